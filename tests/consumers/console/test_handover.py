"""What one watch prints for the next."""

import re

import numpy as np
import pytest

from tests.consumers.events import event
from tests.consumers.served import home, served, show
from tests.stream.scenes import A, beacon, bystander, changed, rules
from tests.stream.traffic.calls import ARRIVING, HOUSTON, LEAVING
from tests.traffic import START, log_of, sail, together
from wakeline.consumers.console import handover
from wakeline.consumers.store.history import History
from wakeline.consumers.store.outages import Outages
from wakeline.consumers.store.verdicts import Said
from wakeline.stream.engine import Engine
from wakeline.stream.log.records import RowKind


def section(client, name, hours=8):
    return re.search(f'id="{name}".*?</section>', client.get(f"{home(client)}handover?hours={hours}").text, re.S)[0]


def spans(outages, heard, now):
    return [tuple(each.values()) for each in outages.since(0, [{"name": "roof", "heard": heard}], now)]


def test_every_outage_that_was_bannered_is_listed_to_the_second(tmp_path):
    outages, heard = Outages(History(tmp_path)), None
    for now in range(1000, 1400):
        heard = heard if 1013 < now < 1137 or 1200 < now < 1319 else now
        outages.observe([{"name": "roof", "heard": heard}], None, now)
    assert spans(outages, heard, 1400) == [("roof", 1013, 1137)]


def test_an_outage_keeps_its_start_across_a_restart_and_wakelines_own_are_listed(tmp_path):
    def watch(moments, heard, trouble=None):
        for now in moments:
            outages.observe([{"name": "roof", "heard": heard and min(now, heard)}], trouble, now)

    outages = Outages(History(tmp_path))
    watch(range(1000, 1101), 1013)
    outages = Outages(History(tmp_path))
    watch(range(1130, 1200), None)
    stopped = ("Wakeline was stopped", 1100, 1130)
    assert spans(outages, None, 1200) == [stopped, ("roof", 1013, None)]
    watch(range(1200, 1210), 2000, "No worker is running")
    watch([1210], 2000)
    assert spans(outages, 1210, 1210) == [("roof", 1013, 1200), stopped, ("No worker is running", 1199, 1210)]


@pytest.mark.parametrize("last_fix", [{}, {"lat": np.nan, "lon": np.nan}])
def test_an_unheard_beacon_that_was_judged_last_shift_has_its_place_and_its_log(tmp_path, last_fix):
    log = log_of(together(changed(beacon(9), slice(4, None), **last_fix), bystander(3)))
    with served(tmp_path) as (client, state):
        show(state, log[log["kind"] != RowKind.END], rules())
        state.verdicts.add(client.get("alerts").json()[0]["episode"], Said("confirmed", "Lifeboat sent", "Åsa"))
        assert "None." in section(client, "verdicts", 1e-9)
        shown = section(client, "open", 1e-9)
    assert re.search("not been heard.*54°51.00.N 15°00.00.E <small>as at 04 Mar 10:0", shown)
    assert "Åsa confirmed: Lifeboat sent" in shown


def test_hand_overs_one_after_another_list_each_arrival_and_departure_once(tmp_path):
    log = log_of(sail(A, [*ARRIVING, (120, 0, 270), *LEAVING], every=60, **HOUSTON))
    engine, listed, shift_s = Engine(None, rules(), 60), [], 1200
    with served(tmp_path) as (client, state):
        for start in np.arange(START + 30, log["time"].max() - shift_s, shift_s):
            output = engine.process(log[(start - 30 <= log["known"]) & (log["known"] < start - 30 + shift_s)])
            state.activities.add(output.activities)
            state.picture.now = start - 60 + shift_s
            listed += re.findall("<td>(Arrived|Left)", section(client, "movements", (shift_s - 30) / 3600))
    assert listed == ["Arrived", "Left"]


def test_past_the_limit_the_oldest_are_cut(tmp_path, monkeypatch):
    monkeypatch.setattr(handover, "_MOST_ROWS", 3)
    with served(tmp_path) as (client, state):
        state.history.add([event(number) for number in range(6)])
        for number in range(6):
            state.verdicts.add(f"{number:06}", Said("acknowledged", f"said {number}"))
        assert re.findall(r"said (\d)", section(client, "verdicts")) == list("345")
        assert re.findall(r"said (\d)", section(client, "open")) == list("543")
