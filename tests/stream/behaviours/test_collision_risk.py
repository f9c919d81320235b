import pytest

from tests.stream.scenes import A, B, lives, rules
from tests.stream.traffic.meetings import meetings
from tests.traffic import LAT, LON, METRES, START, became_critical, sail, score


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
