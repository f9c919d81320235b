"""Routines, rules and the watch list: how they are proposed, tried, kept and joined to the policy."""

import json
import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.consumers.served import served, show
from tests.stream.excuses.test_excuses import ADRIFT, COLLIDING
from tests.stream.scenes import A, B, box, changed, geojson, rules
from tests.traffic import LAT, LON, START, csv_text, log_of, raised, sail, score, together
from wakeline import score as score_files
from wakeline.api.policy import policy_of
from wakeline.base.errors import WakelineError
from wakeline.consumers.store.kept_list import KeptList, Layout
from wakeline.consumers.store.orders import Orders
from wakeline.learning.confirmed import confirmed_in
from wakeline.learning.training import gather_lessons
from wakeline.stream.policy import Policy
from wakeline.stream.watch_list import Entry, WatchList

TANKER, FAR = A + 10, A + 11


def drifter(number, mmsi=None, north=0.0, **fields):
    moved = {"time": ADRIFT["time"] + 4 * 3600 * number, "lat": ADRIFT["lat"] + north + 0.002 * number}
    return changed(ADRIFT, mmsi=mmsi or A + number, **moved, **fields)


DRIFTERS = together(*map(drifter, range(4)), drifter(4, TANKER, ship_type=80), drifter(5, FAR, north=-0.4))


@pytest.fixture
def console(tmp_path):
    with served(tmp_path) as (client, state):
        show(state, log_of(DRIFTERS), rules())
        yield client, state, {alert["mmsi"]: alert["episode"] for alert in client.get("alerts").json()}


def judge(client, episode, verdict):
    client.put(f"alerts/{episode}/verdict", json={"verdict": verdict}).raise_for_status()


def test_an_episode_alone_makes_the_routine_that_was_tried_and_score_uses_its_export(console, tmp_path):
    client, state, episodes = console
    judge(client, episodes[A + 2], "confirmed")
    trial = client.post("routines/try", json={"episode": episodes[A]}).json()
    assert [alert["mmsi"] for alert in trial["alerts"]] == [A + 2, A + 3, A + 1, A] and trial["confirmed"] == 1
    assert client.post("routines/try", json={"episode": episodes[A], "mmsi": A + 1}).json()["count"] == 1
    assert client.get("routines").json() == []
    made = client.post("routines", json={"episode": episodes[A]}).json()
    assert made["geometry"] == trial["routine"]["geometry"] and made["properties"]["ship_types"] == ["cargo"]
    later = changed(DRIFTERS, time=DRIFTERS["time"] + 5 * 86400)
    show(state, log_of(later), state.orders.joined_to(rules()))
    assert client.get("routines").json()[0]["properties"]["excused"] == 4
    (tmp_path / "routines.geojson").write_bytes(client.get("routines.geojson").content)
    (tmp_path / "day.csv").write_text(csv_text(later))
    alerts = score_files(
        tmp_path / "day.csv", "starter", mute=rules().muted, routines=tmp_path / "routines.geojson"
    ).alerts
    assert set(alerts[alerts["severity"] == "warning"]["mmsi"]) == {TANKER, FAR}


def test_what_cannot_be_routine_is_refused_with_its_cause(console):
    client, state, episodes = console
    show(state, log_of(together(*(changed(ship, time=ship["time"] + 9 * 86400) for ship in COLLIDING))), rules())
    (critical,) = client.get("alerts?severity=critical").json()
    for body, words in [
        ({"episode": critical["episode"]}, "critical alert cannot be routine"),
        ({"episode": episodes[A], "kinds": ["distress"]}, "kinds must be"),
        ({"episode": episodes[A], "until": "2020-01-01"}, "already have ended"),
        ({"kinds": ["drift"]}, "needs an area"),
    ]:
        answer = client.post("routines", json=body)
        assert answer.status_code == 422 and words in answer.text
    assert client.get("routines").json() == []


def test_three_like_false_alerts_bring_an_offer_and_shares_are_counted(console):
    client, _, episodes = console
    for mmsi in (A, A + 1, TANKER, FAR):
        judge(client, episodes[mmsi], "false")
    assert client.get("routines/proposed").json() == []
    judge(client, episodes[A + 2], "false")
    (offer,) = client.get("routines/proposed").json()
    assert set(offer["episodes"]) == {episodes[A + number] for number in range(3)}
    judge(client, episodes[A + 3], "confirmed")
    assert client.get("routines/proposed").json() == []
    (drift,) = client.get("verdicts/by-kind").json()
    assert [drift[name] for name in ("kind", "alerts", "confirmed", "false", "confirmed_share")] == [
        "drift",
        6,
        1,
        5,
        0.167,
    ]
    judge(client, episodes[A + 3], "acknowledged")
    assert client.get("routines/proposed").json()
    client.post("routines", json={"episode": episodes[A]}).raise_for_status()
    assert client.get("routines/proposed").json() == []


@pytest.mark.parametrize(
    "rule",
    [
        box(0.05, 0.06, name="Gate", ship_types="tanker"),
        box(0.1, 0.4, name="Roads", min_speed=4),
        {"geometry": None, "properties": {"name": "Slow", "everywhere": True, "min_speed": 4, "hours": "night"}},
    ],
)
def test_a_rule_tried_on_stored_tracks_gives_the_ships_that_it_raises_live(console, rule):
    client, state, _ = console
    trial = client.post("rules/try?since=2024-03-01", json=rule).raise_for_status().json()
    client.post("rules", json=rule).raise_for_status()
    live = [mmsi for mmsi, kind in raised(score(DRIFTERS, policy=state.orders.joined_to(rules()))) if kind == "zone"]
    assert live and [alert["mmsi"] for alert in trial["alerts"]] == live[::-1]


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        (box(0, 1, name="R", colour="red"), "no property 'colour'"),
        (box(0, 1, name="R", hours="dusk"), "hours takes"),
        (box(0, 1), "needs a name"),
        (box(0, 1, name="\ud83d"), "unicode"),
        (box(0, np.nan, name="R"), "finite"),
        (box(0, 1, name=[[["R"]]]), "valid string"),
        ({"properties": {"name": "R"}}, "needs an area"),
    ],
)
def test_a_rule_that_cannot_be_used_is_refused(tmp_path, rule, words):
    with served(tmp_path) as (client, _):
        answer = client.post("rules", content=json.dumps(rule), headers={"Content-Type": "application/json"})
        assert answer.status_code == 422 and words in answer.text and client.get("rules").json() == []


def test_the_policy_follows_its_file_and_the_console(tmp_path):
    (path := tmp_path / "zones.json").write_bytes(geojson(box(0, 1, name="Old")))
    orders = Orders.kept_in(tmp_path)
    policy = orders.joined_to(policy_of(1, (), (), None, zones=path))
    assert policy.changed() is None
    orders.rules.put("r", box(0, 1, name="Drawn"))
    assert policy.changed().zones.names == ("Old", "Drawn")
    path.write_text("{")
    assert (broken := policy.changed()).zones.names == ("Old", "Drawn") and "zones.json is not in use" in broken.faults[
        0
    ]
    path.write_bytes(geojson(box(0, 1, name="New")))
    assert (mended := policy.changed()).zones.names == ("New", "Drawn") and not mended.faults


def test_a_released_watch_list_joins_the_given_one_and_a_newer_is_refused(tmp_path):
    released = {"mmsi": B, "name": None, "note": "x", "operator": None, "time": "2024-03-04T10:00:00Z"}
    (tmp_path / "watch-list.json").write_text(json.dumps({"version": 1, "vessels": [released]}))
    orders = Orders.kept_in(tmp_path)
    policy = orders.joined_to(Policy(watch_list=WatchList((Entry(A),))))
    assert orders.vessels.all() == [released] and [entry.mmsi for entry in policy.watch_list.entries] == [A, B]
    orders.vessels.put(B, None)
    assert [entry.mmsi for entry in policy.changed().watch_list.entries] == [A]
    (tmp_path / "watch-list.json").write_text('{"version": 2}')
    with pytest.raises(WakelineError, match="newer Wakeline"):
        orders.vessels.all()


class InMemory:
    content = None

    def read(self):
        return self.content

    def rewrite(self, change):
        self.content = change(self.content)

    def discard(self, cause):
        raise cause


@given(st.lists(st.tuples(st.integers(0, 1), st.sampled_from(["put", "remove", "lose", "restart"]), st.integers(0, 2))))
def test_copies_of_a_list_agree_whatever_redis_loses(steps):
    layout, shared, shelves = Layout("list", "entries", "id"), InMemory(), [InMemory(), InMemory()]
    copies, wanted = [KeptList(layout, shelf, shared) for shelf in shelves], {}
    for number, (at, action, key) in enumerate(steps):
        if action == "lose":
            shared.content = None
        elif action == "restart":
            copies[at] = KeptList(layout, shelves[at], shared)
        else:
            time.sleep(0.002)  # the clock decides between changes that did not know of each other
            wanted[key] = {"id": key, "step": number} if action == "put" else None
            copies[at].put(key, wanted[key])
    for copy in copies * 2:
        copy.exchange()
    for copy in (*copies, KeptList(layout, shared), KeptList(layout, shelves[0])):
        assert sorted(copy.all(), key=str) == sorted(filter(None, wanted.values()), key=str)


def test_training_leaves_out_what_was_confirmed(console, tmp_path):
    client, _, episodes = console
    for mmsi, verdicts in {A: ["confirmed"], A + 1: ["confirmed", "false"], A + 2: ["acknowledged"]}.items():
        for verdict in verdicts:
            judge(client, episodes[mmsi], verdict)
    (tmp_path / "verdicts.jsonl").write_bytes(client.get("verdicts.jsonl").content)
    (stretch,) = confirmed = confirmed_in(tmp_path)
    assert confirmed_in(tmp_path / "verdicts.jsonl") == confirmed and stretch.mmsi == A
    log = log_of(together(DRIFTERS, sail(A, [(60, 12, 90)], start=START - 86400, lat=LAT, lon=LON)))
    whole, left = (gather_lessons([[log]], confirmed=each) for each in ((), confirmed))
    assert np.count_nonzero(left.minutes["mmsi"] != A) == np.count_nonzero(whole.minutes["mmsi"] != A)
    own = left.minutes[left.minutes["mmsi"] == A]
    assert len(own) > 50 and own["sog"].min() > 11 and len(left.tracks) == len(whole.tracks) - 1
