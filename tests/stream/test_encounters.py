"""Rendezvous and collision risk, and the routine meetings that are neither."""

import numpy as np
import pytest

from tests.stream.scenes import A, B, lives, rules, summaries
from tests.traffic import LAT, LON, METRES, START, became_critical, raised, sail, score


def meetings(*ships, model=None):
    output = score(*ships, model=model, policy=rules())
    return [(mmsi, kind) for mmsi, kind in raised(output) if kind in ("rendezvous", "collision-risk")]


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


def test_boats_meet_only_where_the_model_knows_that_few_stop(model):
    boats = pair([(60, 0.3, 90)], lon=LON + 0.2, ship_type=30, length=20)
    assert (meetings(*boats, model=model), meetings(*boats)) == ([(B, "rendezvous")], [])


def oncoming(mmsi=B, start=START, lon=LON + 0.11, **details):
    return sail(mmsi, [(20, 10, 270)], lon=lon, start=start, every=10, **details)


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        (oncoming(), True),
        (oncoming(length=15, ship_type=30), True),
        (sail(B, [(20, 0, 0)], lon=LON + 0.06, every=180), True),
        (oncoming(lat=LAT + 0.004), False),
        (oncoming(ship_type=52), False),
        (sail(B, [(20, 0, 0)], lon=LON + 0.06, lat=LAT + 0.002, every=180), False),
    ],
    ids=["head on", "a boat", "at anchor", "clear", "a tug", "clear of one at anchor"],
)
def test_collision_risk_comes_before_the_meeting(other, expected):
    output = score(sail(A, [(20, 12, 90)], every=10), other, policy=rules())
    assert became_critical(output) == [(A, "collision-risk")] * expected
    assert all(alert["time"] < "2024-03-04T10:10" for alert in output.alerts[:1])


def test_each_other_ship_is_its_own_episode():
    output = score(
        sail(A, [(30, 12, 90)], every=10), oncoming(), oncoming(B + 1, START + 300, LON + 0.16), policy=rules()
    )
    assert [life[0]["data"]["other_mmsi"] for life in lives(output.alerts)] == [B, B + 1]


@pytest.mark.parametrize(
    "where", [{"lat": 29.55, "lon": -94.95}, {"lat": 32.3, "lon": -91.0}], ids=["a port", "a river"]
)
def test_ships_meet_close_in_a_channel_that_no_model_knows(where):
    ship = sail(A, **{"legs": [(25, 12, 90)], "every": 10} | where)
    other = sail(B, [(25, 10, 270)], lat=ship["lat"][-1] + 50 / METRES, lon=ship["lon"][-1], every=10)
    assert meetings(ship, other) == []


def test_vessels_passed_and_bends_made_on_the_way_excuse_no_collision_course():
    moored = [sail(B + 1 + n, [(20, 0, 0)], lat=LAT + 0.005 + n / 500, every=180) for n in range(4)]
    ship = sail(A, [(2, 12, 60), (2, 12, 120), (16, 12, 90)], every=10)
    assert meetings(ship, oncoming(), *moored) == [(A, "collision-risk")]


@pytest.mark.parametrize("every", [(10, 10), (10, 150), (150, 10)])
def test_a_collision_course_is_one_episode_whichever_ship_is_heard(every):
    ships = sail(A, [(20, 12, 90)], every=every[0]), sail(B, [(20, 10, 270)], lon=LON + 0.11, every=every[1])
    alerts = score(*ships, policy=rules()).alerts
    assert (len(lives(alerts)), alerts[0]["data"]["mmsi"], alerts[0]["time"] < "2024-03-04T10:08:30") == (1, A, True)
