import numpy as np
import pytest
import shapely
from scipy.stats import poisson

from tests.stream.scenes import A, changed, summaries
from tests.stream.waters import TWO_HOURS, ship, told, worst
from tests.traffic import LAT, LON, START, normal_traffic, raised, sail, score


def test_normal_traffic_of_another_day_stays_within_the_budget(model):
    messages = normal_traffic(24, START + 5 * 86400, seed=3)
    hours = len({(mmsi, time // 3600) for mmsi, time in messages[["mmsi", "time"]].tolist()})
    learned = [kind for _, kind in raised(score(messages, model=model)) if kind.startswith("unusual")]
    assert len(learned) <= poisson.ppf(0.95, hours / 100)


@pytest.mark.parametrize(
    ("legs", "words"),
    [
        ([(30, 12, (90, 810))], "turned|altered course|left the lane"),
        ([(5, (12, 3), 90), (40, 3, 90)], "has slowed, from"),
        ([(5, (12, 24), 90), (30, 24, 90)], "has sped up from"),
        ([(8, 12, (90, 270)), (40, 12, 270)], "turned|altered course|left the lane"),
    ],
)
def test_strange_motion_is_one_explained_episode(model, legs, words):
    output = score(sail(A, [(50, 12, 90), *legs], seed=1), model=model)
    assert raised(output) == [(A, "unusual-motion")]
    assert any(word in summaries(output)[0] for word in words.split("|"))
    assert output.tracks["peak_time"][0] - START > 3000


def test_an_escort_is_strange_where_ships_sail_alone(model):
    ships = [sail(A + n, [(60, 12, 90)], lat=LAT + 0.001 * n, seed=n) for n in range(4)]
    assert "3 vessels within 500 m" in summaries(score(*ships, model=model))[0]


def test_far_from_the_models_area_ordinary_work_is_marked_and_quiet(model):
    messages = normal_traffic(12, seed=3)
    messages["lat"] -= 20
    messages["lon"] = LON + (messages["lon"] - LON) * np.cos(np.radians(LAT)) / np.cos(np.radians(LAT - 20))
    output = score(messages, model=model)
    assert output.steps["outside"].all()
    anchoring = set(messages["mmsi"][(messages["sog"] == 0) & (messages["length"] > 100)].tolist())
    assert {kind for mmsi, kind in raised(output) if mmsi not in anchoring} <= {
        "collision-risk"
    }  # made-up ships do not give way


SHORE_TO_THE_NORTH = shapely.box(-150, 6, 150, 150)


@pytest.mark.parametrize(("port", "severity"), [((900, 900), "warning"), ((0, 20), None)])
@pytest.mark.parametrize(("kind", "knots"), [("checked", 6), ("stopped", 2)])
def test_a_ship_that_is_coasting_has_no_pilot_to_slow_for(kind, knots, port, severity):
    legs = [TWO_HOURS, (2, (12, knots), 90), (20, knots, 90)]
    assert worst(kind, ship(-45, legs), land=SHORE_TO_THE_NORTH, port=port) == severity


@pytest.mark.parametrize("kind", ["checked", "unusual-motion"])
def test_one_wild_speed_after_a_silence_is_nothing_to_slow_from(kind):
    steady = changed(ship(0, [(240, 12, 90)], every=120), 75, sog=18)
    assert told(kind, np.delete(steady, slice(55, 75))) == []


def zigzag():
    return ship(-45, [TWO_HOURS, *[(2, 12, (55, 125)), (4, 12, 125), (2, 12, (125, 55)), (4, 12, 55)] * 5])


def test_a_ship_in_a_river_follows_its_bends():
    assert worst("unusual-motion", zigzag()) == "warning"
    assert worst("unusual-motion", zigzag(), land=shapely.box(-150, -150, 150, 150)) == "info"


def test_a_course_that_wavers_on_a_straight_track_is_no_zigzag():
    straight = changed(ship(0, [(300, 12, 90)], every=60), heading=np.nan)
    straight["cog"] += np.random.default_rng(0).uniform(-22, 22, len(straight))
    assert [each for each in told("unusual-motion", straight) if each["at"] > 3600] == []
