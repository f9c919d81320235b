import numpy as np
import pytest

from tests.stream.scenes import A, B, changed, rules, summaries
from tests.stream.traffic.meetings import meetings
from tests.traffic import LAT, LON, METRES, START, raised, sail, score


def moved(ship, north, east):
    ship["lat"] += north
    ship["lon"] += east
    return ship


def pair(legs, abeam_m=70, ahead_m=0, every=(30, 30), **details):
    place = {"lat": LAT + abeam_m / METRES, "start": START + 7, "every": every[1]}
    place["lon"] = details.get("lon", LON) + ahead_m / METRES / np.cos(np.radians(LAT))
    return sail(A, legs, every=every[0], **details), sail(B, legs, **details | place)


@pytest.mark.parametrize("knots", [0.7, 4])
@pytest.mark.parametrize("every", [(30, 30), (30, 1200), (1200, 30)])
def test_two_ships_alongside_at_sea_meet_with_no_model_however_seldom_one_is_heard(knots, every):
    output = score(*pair([(240, knots, 90)], every=every), policy=rules())
    assert raised(output) == [(B, "rendezvous")]
    assert "cargo ship SHIP 1 (MMSI 219800001)" in summaries(output)[0]


@pytest.mark.parametrize(
    "ships",
    [
        pair([(240, 0, 90)]),
        pair([(30, 5, 90), (5, (5, 0), 90), (60, 0, 90), (30, 5, 90)], abeam_m=0, ahead_m=150),
        pair([(60, 10, 90), (10, (10, 3), 90), (90, 3, 90)]),
        pair([(240, 1, 90)], ship_type=52),
        [moved(ship, 29.75 - LAT, -95.28 - LON) for ship in pair([(60, 1, 90)])],
    ],
    ids=["at berths", "in line through a lock", "a tug and barge with ships' types", "tugs", "in a harbour"],
)
def test_routine_company_is_no_rendezvous(ships):
    assert meetings(*ships) == []


@pytest.mark.parametrize("status", [0, 5], ids=["under way", "moored"])
def test_tankers_that_are_first_heard_stopped_alongside_in_mid_ocean_meet(status):
    tankers = (moved(ship, 40 - LAT, -40 - LON) for ship in pair([(180, 0, 90)], ship_type=80))
    assert meetings(*(changed(ship, status=status) for ship in tankers)) == [(B, "rendezvous")]


def test_boats_meet_only_where_the_model_knows_that_few_stop(model):
    boats = pair([(60, 0.3, 90)], lon=LON + 0.2, ship_type=30, length=20)
    assert (meetings(*boats, model=model), meetings(*boats)) == ([(B, "rendezvous")], [])
