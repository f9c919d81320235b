"""At any limit the least important goes first, and it is counted."""

import numpy as np
import pytest

from tests.stream.scenes import A, B, beacon, box, changed, lives, rules, summaries
from tests.traffic import LAT, LON, START, became_critical, log_of, raised, sail, score, together
from wakeline.producers.messages import Tally
from wakeline.stream.engine import Engine
from wakeline.stream.log.feeds import recording_id

PASSAGE = sail(A, [(90, 12, 90)])


def test_thousands_of_stale_neighbours_hide_no_collision():
    places = np.random.default_rng(0).normal(0, 0.002, (2500, 2))
    stale = [
        sail(A + 10 + n, [(0.5, 0, 0)], lat=LAT + y, lon=LON + 0.06 + x, start=START - 5000)
        for n, (x, y) in enumerate(places)
    ]
    ships, tally = (sail(A, [(20, 12, 90)], every=10), sail(B, [(20, 10, 270)], lon=LON + 0.11, every=10)), Tally()
    output = Engine(None, rules()).process(log_of(together(*stale, *ships), tally))
    assert became_critical(output) == [(A, "collision-risk")] and tally.cut["neighbours"] > 0


@pytest.mark.parametrize("count", [40, 300])
def test_zones_of_notes_hide_no_critical_one(count):
    notes = [box(0.01, 0.5, name=f"Note {n}", severity="info") for n in range(count)]
    output = score(PASSAGE, policy=rules(*notes, box(0.2, 0.3, name="Reef", severity="critical")))
    assert raised(output) == [(A, "zone")]
    assert (output.cut["open findings"] > 0, output.cut["findings at one report"] > 0) == (count > 64, count > 96)
    assert output.cut["zone visits"] > 0
    assert sum("to make room" in alert["data"]["summary"] for alert in output.alerts) == (count > 64)


def test_critical_zones_hide_no_grounding():
    ship = changed(sail(A, [(20, 12, 90), (10, (12, 0), 90), (20, 0, 90)]), slice(62, None), status=6)
    zones = [box(-1, 1, name=f"Zone {n}", severity="critical") for n in range(120)]
    assert (A, "aground") in raised(score(ship, policy=rules(*zones)))


@pytest.mark.parametrize("others", [{"alert": "none"}, {"max_stay": 600, "severity": "info"}])
def test_other_zones_do_not_stop_a_stay_from_being_timed(others):
    zones = [box(-1, 1, name=f"Zone {n}", **others) for n in range(12)]
    output = score(PASSAGE, policy=rules(*zones, box(0.05, 0.4, name="Reef", max_stay=30)))
    assert [text.partition("SHIP 1 ")[2] for text in summaries(output)] == [
        "has overstayed in Reef: 30 min, where the limit is 30 min."
    ]
    assert (output.cut["timed stays"] > 0) == ("max_stay" in others)


def test_wild_fixes_give_way_to_a_transmitter_that_goes_on():
    wild = [sail(A, [(0.5, 0, 0)], lat=-60 + 3 * n, lon=100, start=START + 100 + n) for n in range(30)]
    second = changed(sail(A, [(20, 0, 0)], lat=10, lon=-30, start=START + 607, seed=1), status=6)
    output = score(PASSAGE, *wild, second, policy=rules())
    assert (A, "aground") in raised(output) and output.cut["tracks on one MMSI"] == 16
    assert sorted(output.tracks["reports"]) == [40, 180]


def test_a_beacon_gets_a_row_when_its_number_has_no_room():
    engine, alerts = Engine(), []
    for number in range(20):
        log = log_of(beacon(2, start=START + number))[:-1]
        log["feed"] = recording_id(number)
        alerts += engine.process(log).alerts
    assert len(lives(alerts)) == 20 and engine.active_tracks == 16
