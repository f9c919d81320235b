"""Each threshold of `aground` and `distress`, from both sides."""

import numpy as np
import pytest

from tests.stream.scenes import beacon, changed
from tests.stream.waters import endings, ship, told, worst
from tests.traffic import LAT, METRES, START

AGROUND = 6


def aground_from(fixes, minute, until=np.inf):
    minutes = (fixes["time"] - START) / 60
    return changed(fixes, (minutes >= minute) & (minutes < until), status=AGROUND)


@pytest.mark.parametrize(("knots", "severity"), [(4, "critical"), (7, "warning")])
def test_her_speed_may_belie_her(knots, severity):
    assert worst("aground", aground_from(ship(0, [(20, knots, 90)]), 10)) == severity


@pytest.mark.parametrize(("moves_kn", "severity"), [(0.3, "critical"), (0.8, "warning")])
def test_unless_it_is_stuck(moves_kn, severity):
    fixes = changed(ship(0, [(40, moves_kn, 90)], every=120), sog=12)
    assert worst("aground", aground_from(fixes, 20)) == severity


@pytest.mark.parametrize(
    ("was_kn", "still_minutes", "knots", "at_once"),
    [(9, 20, 0, True), (9, 45, 0, False), (3, 5, 1.5, True), (1.5, 5, 0, False), (9, 5, 3, False)],
)
def test_one_report_is_enough_if_she_has_just_stopped(was_kn, still_minutes, knots, at_once):
    fixes = ship(0, [(10, was_kn, 90), (still_minutes + 5, knots, 90)])
    assert (told("aground", aground_from(fixes, 10 + still_minutes))[0]["at"] == 60 * (10 + still_minutes)) == at_once


@pytest.mark.parametrize(("every", "at_once"), [(450, False), (900, True)])
def test_or_if_she_is_seldom_heard(every, at_once):
    assert (told("aground", aground_from(ship(0, [(120, 0, 90)], every=every), 60))[0]["at"] == 3600) == at_once


@pytest.mark.parametrize(("between_minutes", "times_told"), [(4, 1), (8, 2)])
def test_a_status_that_flickers_is_one_grounding(between_minutes, times_told):
    fixes = aground_from(aground_from(ship(0, [(60, 0, 90)]), 10, 20), 20 + between_minutes)
    assert len(told("aground", fixes)) == times_told


def test_a_status_is_forgotten_after_half_an_hour_of_steaming():
    note = told("aground", aground_from(ship(0, [(150, 12, 90)]), 10))[-1]
    assert (note["severity"], note["at"]) == ("info", pytest.approx(2410, abs=20))


@pytest.mark.parametrize(("knots", "stands"), [(1.5, True), (3, False)])
def test_with_no_status_it_stands_until_she_is_under_way(knots, stands):
    fixes = changed(aground_from(ship(0, [(20, 0, 90), (100, knots, 90)]), 10), slice(120, None), status=255)
    assert ("the feed has ended" in endings("aground", fixes)[0]) == stands


def test_a_beacon_is_told_again_for_each_hundred_metres():
    drifting = beacon(10, east_per_minute=30 / METRES / np.cos(np.radians(LAT)))
    assert [each["at"] for each in told("distress", drifting)] == [0, 240, 480]
