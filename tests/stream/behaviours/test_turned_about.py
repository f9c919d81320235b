import re

import numpy as np
import pytest

from tests.stream.scenes import A, changed, summaries
from tests.stream.traffic.voyages import OCEAN, PASSAGE, RULES
from tests.stream.waters import TWO_HOURS, ship, told, worst
from tests.traffic import sail, score


@pytest.mark.parametrize(
    ("turn", "words"),
    [
        ([(30, 12, (90, 235)), (10, 12, 235)], "has turned 12"),
        ([(1, 12, (90, 270)), (10, 12, 270)], "has turned about"),
    ],
)
def test_a_slow_rounding_is_no_turn_about(turn, words):
    assert words in told("turned-about", ship(0, [TWO_HOURS, *turn], every=60))[0]["summary"]


def test_a_turn_that_is_told_late_is_told_at_its_farthest():
    legs = [TWO_HOURS, (3, 12, (90, -50)), (2, 12, -50), (2, 12, (-50, 40)), (15, 12, 40)]
    last = told("turned-about", changed(ship(0, legs), slice(None, 6 * 128), status=3))[-1]
    assert last["severity"] == "warning" and re.search(r"has turned 1[34]\d° to port", last["summary"])
    assert "swung back to 040°" in last["summary"]


@pytest.mark.parametrize(("knots", "severity"), [(12, "warning"), (8, "info")])
def test_in_the_roads_only_a_slow_ship_turns_about_to_wait(knots, severity):
    legs = [(60, knots, 90), (6, knots, (90, 270)), (10, knots, 270)]
    assert worst("turned-about", ship(-1.852 * knots, legs), port=(20, 0)) == severity


@pytest.mark.parametrize(
    ("turn", "words"),
    [(80, []), (180, ["has turned about, from 09"]), (740, ["turned about", "circled once", "circled twice"])],
)
def test_turns_are_named(turn, words):
    ship = sail(A, [PASSAGE, (turn / 25, 12, (90, 90 + turn)), (60, 12, 90 + turn)], **OCEAN)
    told = summaries(score(ship, policy=RULES))
    assert len(told) == len(words) and all(word in sentence for word, sentence in zip(words, told, strict=True))


@pytest.mark.parametrize("has_heading", [True, False])
@pytest.mark.parametrize("fault", [lambda rows: rows * 37 % 360, lambda rows: 161 + 0 * rows], ids=["spins", "sticks"])
@pytest.mark.parametrize("every", [20, 240])
def test_a_bad_course_is_no_turn(has_heading, fault, every):
    ship = sail(A, [PASSAGE], every=every, seed=1, **OCEAN)
    rows = np.arange(len(ship) // 2, len(ship) * 3 // 4)
    ship["cog"][rows] = fault(rows)
    assert score(ship if has_heading else changed(ship, heading=np.nan)).alerts == []
