"""An excused finding is a note that says why, is counted, and becomes a warning when its excuse stops holding."""

from dataclasses import replace

import pytest

from tests.stream.scenes import A, B, changed, changes, feature, lives, riding, rules, voyage
from tests.traffic import LAT, LON, METRES, raised, sail, score
from wakeline.stream.watch_list import Entry, WatchList

ADRIFT = changed(sail(A, [(30, 12, 90), (10, (12, 2), 90), (90, 2, 170)]), heading=90)
COLLIDING = sail(A, [(20, 12, 90)], every=10), sail(B, [(20, 10, 270)], lon=LON + 0.11, every=10)


def test_a_note_names_its_excuse_and_gives_way_to_a_warning():
    output = score(changed(ADRIFT, slice(0, 180), status=3), policy=rules())
    note, warning = lives(output.alerts)
    assert (note[0]["data"]["severity"], note[0]["data"]["excused"]) == ("info", ["at-work"])
    assert note[0]["data"]["summary"].endswith("; this may be routine, as it may be at work.")
    assert (warning[0]["data"]["severity"], warning[0]["data"]["excused"]) == ("warning", [])
    assert note[-1]["time"] == warning[0]["time"] == "2024-03-04T11:30:00Z"
    assert output.excused["drift", "at-work"] == output.excused_alone["drift", "at-work"] == 1


def test_an_excuse_that_comes_later_ends_no_warning():
    (life,) = lives(score(changed(ADRIFT, slice(120, None), status=3), policy=rules()).alerts)
    assert changes(life) == ["raised", "cleared"] and life[-1]["data"]["summary"].endswith("the feed has ended.")


def test_what_is_too_common_for_a_note_is_counted_once():
    output = score(changed(ADRIFT, length=20, status=3), policy=rules())
    assert output.alerts == []
    assert {key: count for key, count in output.excused.items() if key[0] == "drift"} == {
        ("drift", "small-craft"): 1,
        ("drift", "at-work"): 1,
    }
    assert not any(kind == "drift" for kind, _ in output.excused_alone)


def test_an_excuse_for_a_warning_does_not_cover_it_when_it_is_critical():
    ship = voyage(riding(120, 10), riding(90, 0, drag_kn=2.2))
    tug = changed(ship, mmsi=B, ship_type=52, length=30, lon=ship["lon"] + 0.002, time=ship["time"] - 1)
    ahead = LAT - 5000 / METRES
    cable = feature("LineString", [[LON - 1, ahead], [LON + 1, ahead]], name="Link", width=200)
    alerts = score(ship, tug, policy=rules(cable)).alerts
    firsts = [life[0]["data"] for life in lives(alerts) if life[0]["data"]["kind"] == "anchor-dragging"]
    assert [(data["severity"], data["excused"]) for data in firsts] == [("info", ["attended"]), ("critical", [])]


@pytest.mark.parametrize("mmsi", [A, B])
def test_either_of_a_pair_can_be_exempt_or_listed(mmsi):
    assert score(*COLLIDING, policy=replace(rules(), exempt=frozenset({mmsi}))).alerts == []
    boat_closing = changed(COLLIDING[0], length=20), COLLIDING[1]
    assert raised(score(*boat_closing, policy=rules())) == []
    listing = replace(rules(), watch_list=WatchList((Entry(mmsi=mmsi, severity=0),)))
    assert raised(score(*boat_closing, policy=listing)) == [(A, "collision-risk")]
