import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.stream.scenes import A, bystander, changed, summaries
from tests.stream.traffic.voyages import OCEAN, RULES, unnamed
from tests.traffic import raised, sail, score
from wakeline.base.seamanship import NO_STATUS
from wakeline.stream.log.records import LONG_RANGE, STALE
from wakeline.stream.policy import Policy


def test_a_fall_is_told_with_its_recovery():
    ship = sail(A, [(90, 14, 90), (4, (14, 3.7), 90), (8, 3.7, 90), (4, (3.7, 14), 90), (30, 14, 90)], every=1, **OCEAN)
    heard = ship[(ship["time"] % 60 == 0)]
    told = summaries(score(heard, policy=Policy(muted=frozenset({"stopped"}))))
    assert told and not any("has sped up from 3.7" in sentence for sentence in told)


@pytest.mark.parametrize(("darts", "expected"), [(0, [(A, "sudden-stop")]), (4, [])])
def test_a_cargo_ship_that_handles_like_a_boat_is_taken_for_one(darts, expected):
    darting = [(2, (0, 16), 90), (3, 16, 90), (1, 16, (90, 270)), (3, 16, 270), (4, (16, 0), 270), (3, 0, 270)] * darts
    ship = sail(A, [*darting, (4, (0, 12), 90), (5, 12, 90), (0.5, (12, 0), 90), (30, 0, 90)], length=0, every=20)
    assert raised(score(changed(ship, status=NO_STATUS), policy=RULES)) == expected


@given(st.lists(st.tuples(st.integers(100, 560), st.integers(1, 12), st.integers(-90, 90)), max_size=6))
def test_satellite_fixes_with_wrong_times_raise_no_warning(bursts):
    ship = sail(A, [(600, 12, 90), (10, 12, (90, 120)), (200, 12, 120)], every=60, **OCEAN)
    for first, count, minutes in bursts:
        ship["time"][first : first + count] += 60 * minutes + 7
    assert raised(score(unnamed(ship))) == []


@pytest.mark.parametrize(("coarse", "doubt"), [(LONG_RANGE, "wild fix"), (STALE, "mistimed fix")])
def test_a_long_range_fix_that_may_be_hours_old(coarse, doubt):
    ship = sail(A, [(120, 12, 90)], every=900, **OCEAN)
    ship["lat"][4], ship["coarse"][4] = 41, coarse
    assert score(ship, bystander(2)).doubted == {doubt: 1}
