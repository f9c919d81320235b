"""Each threshold of `sudden-stop`, from both sides."""

import numpy as np
import pytest

from tests.stream.scenes import changed
from tests.stream.waters import endings, ship, told, worst

KIND = "sudden-stop"


def stopping(minutes, knots=14, to=0, before=10, after=10, every=2, **details):
    return ship(0, [(before, knots, 90), (minutes, (knots, to), 90), (after, to, 90)], every=every, **details)


def is_sudden(fixes):
    return worst(KIND, fixes) in ("warning", "critical")


@pytest.mark.parametrize(("knots", "expected"), [(5.5, False), (7, True), (17, True), (26, True), (29, False)])
def test_from_what_speed(knots, expected):
    assert is_sudden(stopping(0.2, knots, every=30)) == expected


@pytest.mark.parametrize(
    ("length", "kn_a_minute", "expected"),
    [(100, 5.5, False), (100, 9, True), (390, 2.4, False), (390, 3.6, True), (0, 5.5, False), (0, 9, True)],
)
def test_how_hard_a_ship_of_her_length_can_brake(length, kn_a_minute, expected):
    assert is_sudden(stopping(14 / kn_a_minute, 20, 6, length=length)) == expected


@pytest.mark.parametrize(("to", "expected"), [(4, True), (7, False)])
def test_she_must_lose_most_of_her_way(to, expected):
    assert is_sudden(stopping(0.1, 14, to)) == expected


@pytest.mark.parametrize(("short_kn", "expected"), [(1.5, False), (3, True)])
def test_a_little_harder_is_allowed(short_kn, expected):
    assert is_sudden(stopping((14 - short_kn) / 6, 20, 6, length=100)) == expected


@pytest.mark.parametrize(("before_s", "expected"), [(40, False), (90, True)])
def test_she_must_have_been_steaming(before_s, expected):
    assert is_sudden(stopping(0.05, before=before_s / 60)) == expected


def test_the_stop_must_hold_for_half_a_minute():
    assert told(KIND, stopping(0.05, to=0.9))[0]["time between them"] == 30


@pytest.mark.parametrize(("runs_kn", "expected"), [(8, True), (13, False)])
def test_her_positions_must_agree(runs_kn, expected):
    assert is_sudden(changed(stopping(0.05, 14, runs_kn), slice(301, None), sog=0)) == expected


def across_a_gap(gap_s, run_m, bearing=90, knots=14, now_kn=0, **details):
    """She is next heard so far on, and stays so slow."""
    before = ship(-knots * 1.852 / 6, [(10.01, knots, 90)], **details)
    x, y = (run_m / 1000 * part(np.radians(bearing)) for part in (np.sin, np.cos))
    after = ship(x, [(10, now_kn, 90)], y, start=before["time"][-1] + gap_s, **details)
    return np.concatenate([before, after])


@pytest.mark.parametrize(("gap_s", "expected"), [(130, False), (250, True), (900, True), (1600, False)])
def test_between_sparse_fixes_a_long_run_shows_how_late_she_slowed(gap_s, expected):
    assert is_sudden(across_a_gap(gap_s, 14 * 0.5144 * (gap_s - 15), length=100)) == expected


@pytest.mark.parametrize(("slowed_s", "expected"), [(70, True), (100, False)])
def test_and_the_clocks_may_be_a_little_out(slowed_s, expected):
    assert is_sudden(across_a_gap(400, 14 * 0.5144 * (400 - slowed_s / 2), length=100)) == expected


@pytest.mark.parametrize(
    ("gap_s", "run_m", "bearing", "now_kn", "expected"),
    [
        (480, 1000, 90, 0, True),
        (480, 1700, 90, 0, False),
        (480, 1000, 105, 0, True),
        (480, 1000, 120, 0, False),
        (480, 70, 180, 0, True),
        (480, 150, 180, 0, False),
        (800, 1000, 90, 0, False),
        (480, 1000, 90, 0.7, True),
        (480, 1000, 90, 1.5, False),
    ],
)
def test_a_short_run_straight_ahead_shows_it_too(gap_s, run_m, bearing, now_kn, expected):
    assert is_sudden(across_a_gap(gap_s, run_m, bearing, now_kn=now_kn, length=300)) == expected


@pytest.mark.parametrize(("knots", "stands"), [(1.5, True), (3, False)])
def test_it_stands_until_she_is_under_way(knots, stands):
    fixes = ship(0, [(10, 14, 90), (5, 0, 90), (55, knots, 90)])
    assert ("the feed has ended" in endings(KIND, fixes)[0]) == stands


@pytest.mark.parametrize(("kn_a_minute", "severity"), [(2.2, None), (4.5, "warning")])
def test_one_that_is_large_by_her_conduct_alone_is_taken_for_200_m(kn_a_minute, severity):
    fixes = stopping(14 / kn_a_minute, before=42, every=60 * round(14 / kn_a_minute), length=0, ship_type=0)
    assert worst(KIND, fixes) == severity


def test_but_that_is_a_note_unless_she_stops_dead():
    assert worst(KIND, stopping(0.2, to=4, before=40, every=30, length=0, ship_type=0)) == "info"
