import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.stream.scenes import A, bystander, changed, lives
from tests.stream.traffic.voyages import OCEAN, PASSAGE, RULES, graded, stories, unnamed, waits
from tests.stream.waters import TWO_HOURS, ship, told
from tests.traffic import raised, sail, score


def test_a_second_stop_is_told_as_one():
    halt = [(5, (12, 0), 90), (30, 0, 90)]
    last = told("stopped", ship(0, [TWO_HOURS, *halt, (5, (0, 12), 90), (15, 12, 90), *halt]))[-1]
    assert "lost its way again at 12:5" in last["summary"]


@given(st.sampled_from([10, 180, 1200, 3600]), st.booleans(), st.sampled_from([0, 1.5, 3]))
def test_a_stop_in_mid_ocean_is_told_and_so_is_the_resumption(every, is_bare, knots):
    legs = [PASSAGE, (20, (12, knots), 90), (180, knots, 90), (15, (knots, 12), 90), (180, 12, 90)]
    ship = sail(A, legs, every=every, **OCEAN)
    (life,) = stories(unnamed(ship) if is_bare else ship)
    first, last = life[0]["data"], life[-1]["data"]
    assert (first["kind"], first["severity"]) == ("stopped", "warning")
    assert re.search(r"on passage, from (12.0|11.\d) kn", first["summary"]) and "NM from Horta" in first["summary"]
    assert every == 3600 or any("is under way again after" in alert["data"]["summary"] for alert in life)
    assert "has resumed its passage" in last["summary"]


@pytest.mark.parametrize("knots", [6, 9])
def test_slowing_for_weather_is_no_stop(knots):
    assert graded(sail(A, [PASSAGE, (30, (12, knots), 90), (300, knots, 90)], **OCEAN)) == []


def test_a_dead_log_is_no_stop():
    assert graded(changed(sail(A, [PASSAGE], **OCEAN), slice(300, None), sog=0)) == []


@pytest.mark.parametrize(
    "ship",
    [waits(slowing_minutes=6), waits(**OCEAN), waits(course=110, hours=1, lon=-73.6)],
    ids=["at once", "far out", "outbound"],
)
def test_any_other_stop_is_one_warning(ship):
    assert [kind for _, kind in raised(score(ship, policy=RULES))] in (["stopped"], ["drift"])


@pytest.mark.parametrize("details", [{"ship_type": 35}, {"name": "US GOV VESSEL", "ship_type": 90}])
def test_a_warship_is_at_work(details):
    ship = sail(A, [PASSAGE, (20, (12, 0), 90), (60, 0, 90)], **OCEAN | details)
    assert graded(ship) == [("stopped", "info", "at-work")]


def test_one_that_is_under_way_again_and_then_unheard_is_not_left_stopped():
    ship = sail(A, [PASSAGE, (20, (12, 0), 90), (90, 0, 90), (10, (0, 12), 0), (10, 12, 0)], **OCEAN)
    (life,) = lives(score(ship, bystander(10), policy=RULES).alerts)
    assert "the feed has ended" not in life[-1]["data"]["summary"]
