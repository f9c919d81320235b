import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.stream.scenes import A, changed
from tests.stream.traffic.casualties import found, stopping
from tests.traffic import sail


@given(st.sampled_from([2, 10, 30, 60, 90]), st.integers(0, 59), st.integers(160, 390), st.floats(0.1, 1.0))
def test_a_grounding_is_critical_at_any_interval(every, offset, length, minutes):
    ship = stopping(minutes, every=1, length=length)[offset::every]
    assert found(ship) == [("sudden-stop", "critical")]


@given(st.sampled_from([2, 30, 60, 180, 720]), st.integers(0, 719), st.integers(50, 390), st.integers(7, 25))
def test_a_crash_stop_by_the_engines_is_none(every, offset, length, knots):
    ship = stopping(knots / min(2.4, 460 / length), knots, every=1, length=length, seed=1)[offset % every :: every]
    assert found(ship) == []


def test_between_sparse_fixes_the_distance_run_shows_a_sudden_stop():
    assert found(sail(A, [(35, 13, 90), (0.5, (13, 0), 90), (40, 0, 90)], every=720)) == [("sudden-stop", "critical")]


@pytest.mark.parametrize(
    "ship",
    [
        changed(sail(A, [(30, 12, 0)], every=10), slice(60, 61), sog=0),
        changed(sail(A, [(30, 12, 0)], every=10), slice(60, 120), sog=0),
        changed(sail(A, [(30, 12, 0), (20, 12, (0, 180)), (30, 12, 180)]), slice(20, None), sog=0),
        changed(sail(A, [(30, 0, 0)], every=60), slice(10, 11), sog=20),
        changed(sail(A, [(30, 0, 0)], every=60), slice(10, 11), sog=102.2),
        changed(stopping(0.5, length=96, ship_type=0), heading=np.nan),
        sail(A, [(20, 6.5, 90), (3.9, (6.5, 0), 90), (20, 0, 90)], every=280, length=0),
        stopping(0.5, length=20),
        stopping(0.5, ship_type=52),
    ],
    ids=[
        "one zero",
        "a dead log",
        "and a turn",
        "one spike",
        "a wild spike",
        "length in feet",
        "a short reach with no length",
        "a boat",
        "a tug",
    ],
)
def test_what_only_looks_like_a_sudden_stop(ship):
    assert found(ship) == []


@pytest.mark.parametrize(("minutes", "expected"), [(4.4, [("sudden-stop", "critical")]), (9, [])])
def test_a_ship_cannot_stop_within_a_few_of_her_lengths(minutes, expected):
    ship = sail(A, [(27, 8, 90), (minutes, (8, 0), 90), (20, 0, 90)], every=270, length=300)
    assert found(ship) == expected


def test_a_slowing_between_fixes_hours_apart_is_not_sudden():
    assert found(sail(A, [(370, 13, 90), (1, (13, 0), 90), (300, 0, 90)], every=7500)) == []


def test_nor_are_the_leaping_speeds_of_a_jammed_receiver():
    ship = stopping(0.5, every=20)
    ship["sog"][40:60:2] = 30
    assert sorted(found(ship)) == [("impossible-speed", "warning"), ("sudden-stop", "info")]


def test_a_stop_that_a_dead_sensor_shows_is_a_note():
    assert found(changed(stopping(0.2), slice(40, None), doubtful=True)) == [("sudden-stop", "info")]
