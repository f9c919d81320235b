"""What is a manoeuvre and what only looks like one, and the words for it."""

import re

import numpy as np
import pytest
import shapely

from tests.stream.scenes import A, changed
from tests.stream.waters import ship, told, worst
from tests.traffic import sail, score

PASSAGE = (120, 12, 90)
SHORE_TO_THE_NORTH = shapely.box(-150, 6, 150, 150)


@pytest.mark.parametrize(
    ("turn", "words"),
    [
        ([(30, 12, (90, 235)), (10, 12, 235)], "has turned 12"),
        ([(1, 12, (90, 270)), (10, 12, 270)], "has turned about"),
    ],
)
def test_a_slow_rounding_is_no_turn_about(turn, words):
    assert words in told("turned-about", ship(0, [PASSAGE, *turn], every=60))[0]["summary"]


def test_a_turn_that_is_told_late_is_told_at_its_farthest():
    legs = [PASSAGE, (3, 12, (90, -50)), (2, 12, -50), (2, 12, (-50, 40)), (15, 12, 40)]
    last = told("turned-about", changed(ship(0, legs), slice(None, 6 * 128), status=3))[-1]
    assert last["severity"] == "warning" and re.search(r"has turned 1[34]\d° to port", last["summary"])
    assert "swung back to 040°" in last["summary"]


@pytest.mark.parametrize(("knots", "severity"), [(12, "warning"), (8, "info")])
def test_in_the_roads_only_a_slow_ship_turns_about_to_wait(knots, severity):
    legs = [(60, knots, 90), (6, knots, (90, 270)), (10, knots, 270)]
    assert worst("turned-about", ship(-1.852 * knots, legs), port=(20, 0)) == severity


@pytest.mark.parametrize(("port", "severity"), [((900, 900), "warning"), ((0, 20), None)])
@pytest.mark.parametrize(("kind", "knots"), [("checked", 6), ("stopped", 2)])
def test_a_ship_that_is_coasting_has_no_pilot_to_slow_for(kind, knots, port, severity):
    legs = [PASSAGE, (2, (12, knots), 90), (20, knots, 90)]
    assert worst(kind, ship(-45, legs), land=SHORE_TO_THE_NORTH, port=port) == severity


@pytest.mark.parametrize("kind", ["checked", "unusual-motion"])
def test_one_wild_speed_after_a_silence_is_nothing_to_slow_from(kind):
    steady = changed(ship(0, [(240, 12, 90)], every=120), 75, sog=18)
    assert told(kind, np.delete(steady, slice(55, 75))) == []


def zigzag():
    return ship(-45, [PASSAGE, *[(2, 12, (55, 125)), (4, 12, 125), (2, 12, (125, 55)), (4, 12, 55)] * 5])


def test_a_ship_in_a_river_follows_its_bends():
    assert worst("unusual-motion", zigzag()) == "warning"
    assert worst("unusual-motion", zigzag(), land=shapely.box(-150, -150, 150, 150)) == "info"


def test_a_course_that_wavers_on_a_straight_track_is_no_zigzag():
    straight = changed(ship(0, [(300, 12, 90)], every=60), heading=np.nan)
    straight["cog"] += np.random.default_rng(0).uniform(-22, 22, len(straight))
    assert [each for each in told("unusual-motion", straight) if each["at"] > 3600] == []


@pytest.mark.parametrize(
    ("kept_minutes", "turn_minutes", "course", "is_told"),
    [(30, 4, 185, True), (30, 4, 150, False), (30, 25, 185, False), (6, 4, 185, False)],
    ids=["hard over", "giving way", "turning off gently", "crossing"],
)
def test_a_sheer_out_of_a_lane(model, kept_minutes, turn_minutes, course, is_told):
    legs = [(kept_minutes, 12, 90), (turn_minutes, 12, (90, course)), (10, 12, course)]
    words = [each["data"]["summary"] for each in score(sail(A, legs), model=model).alerts]
    assert any("has sheered out of a lane where ships average 09" in each for each in words) == is_told


def test_a_second_stop_is_told_as_one():
    halt = [(5, (12, 0), 90), (30, 0, 90)]
    last = told("stopped", ship(0, [PASSAGE, *halt, (5, (0, 12), 90), (15, 12, 90), *halt]))[-1]
    assert "lost its way again at 12:5" in last["summary"]
