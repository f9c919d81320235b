import pytest

from tests.stream.scenes import A, box, bystander, cable, changed, changes, lives, riding, rules, steaming, voyage
from tests.stream.traffic.zones import PASSAGE, told
from tests.traffic import START, raised, sail, score


@pytest.mark.parametrize(("ship_type", "found"), [(38, [(A, "zone")]), (30, [(A, "zone")]), (39, [])])
def test_a_trawler_is_a_fishing_vessel(ship_type, found):
    boat = sail(A, [(180, 3.5, 90)], ship_type=ship_type, length=30)
    assert (
        raised(score(boat, policy=rules(box(0.02, 0.4, name="Closed", alert="fishing", ship_types="fishing")))) == found
    )


@pytest.mark.parametrize(
    ("properties", "expected"),
    [
        ({}, ["has entered Reef"]),
        ({"Alert": "Entry, exit"}, ["has entered Reef", "has left Reef"]),
        ({"alert": "both"}, ["has entered Reef", "has left Reef"]),
        ({"max_speed": "10,5"}, ["is at 12.0 kn in Reef, where the limit is 10.5 kn"]),
        ({"Max Speed": "14 kn"}, []),
        ({"min_speed": 13}, ["is at 12.0 kn in Reef, where the minimum is 13 kn"]),
        ({"max_stay": 30}, ["has overstayed in Reef: 30 min, where the limit is 30 min"]),
        ({"max_stay": "2 h"}, []),
        ({"ship_types": ["tanker", 30]}, []),
        ({"ship_types": "Cargo", "fid": 7, "type": "reserve", "names": "x"}, ["has entered Reef"]),
    ],
)
def test_rules(properties, expected):
    assert told(PASSAGE, box(0.05, 0.4, name="Reef", **properties)) == expected


def test_a_narrow_zone_is_not_missed_between_two_fixes():
    ship = sail(A, [(40, 12, 90)], every=300)
    assert told(ship, box(0.1, 0.101, name="Strip")) == ["has passed through Strip"]
    assert told(ship[::4], box(0.1, 0.101)) == ["seems to have passed through zone 1 while unheard for 20 min"]


def slowing_to(knots, minutes=60):
    return sail(A, [(40, 12, 90), (8, (12, knots), 90), (minutes, knots, 90)])


def test_a_cable_may_be_crossed_at_a_ships_usual_speed_whatever_that_is():
    assert told(PASSAGE, cable(0.3)) == told(sail(A, [(200, 6, 90)]), cable(0.3)) == []


def test_crossing_a_cable_well_below_it_is_told_unless_it_is_a_boat():
    (sentence,) = told(slowing_to(6), cable(0.3))
    assert sentence.startswith("is crossing Baltic Link at 6.0 kn, after averaging 1")
    boat = slowing_to(6)
    boat["length"], boat["ship_type"] = 12, 37
    assert told(boat, cable(0.3)) == []


def test_slowing_stopping_and_anchoring_over_a_cable_are_one_episode():
    ship = voyage(steaming((40, 12, 90), (10, (12, 0), 90)), riding(90))
    (life,) = lives(score(ship, policy=rules(cable(0.26))).alerts)
    assert changes(life) == ["raised", "updated", "updated", "cleared"]
    for alert, words in zip(life, ("is crossing", "has been stopped", "is at anchor over"), strict=False):
        assert words in alert["data"]["summary"]


def test_drifting_and_fishing_over_a_cable_say_so():
    adrift = sail(A, [(120, 1.5, 90)])
    adrift["heading"] = 0
    assert "is drifting over Baltic Link" in told(adrift, cable(0.05))
    trawler = sail(A, [(300, 3, 90)], ship_type=30, length=25)
    assert told(trawler, cable(0.3)) == ["is moving as if fishing over Baltic Link"]
    assert told(trawler, box(0.3, 0.4, name="Reserve", alert="fishing")) == ["is moving as if fishing in Reserve"]


def test_a_zone_that_keeps_a_silent_vessel_changes_nothing_of_what_she_next_says():
    later = changed(sail(A, [(10, 12, 90)], start=START + 8 * 3600), status=6)
    ships = sail(A, [(0.5, 12, 90)]), later, bystander(9)

    def aground(*zones):
        return [alert for alert in score(*ships, policy=rules(*zones)).alerts if alert["data"]["kind"] == "aground"]

    assert aground(box(-0.1, 0.1, name="Reef")) == aground() != []
