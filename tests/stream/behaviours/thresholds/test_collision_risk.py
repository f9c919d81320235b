"""Each threshold of `collision-risk` and of its excuses, from both sides."""

import numpy as np
import pytest
import shapely
from pytest import approx

from tests.stream.scenes import B, changed
from tests.stream.waters import KM_A_MINUTE, ship, told, worst
from tests.traffic import START, log_of, together
from wakeline.stream.engine import Engine

KIND = "collision-risk"
UNSIZED = {"length": 0}


def meeting(course=270, knots=(12, 12), aside_m=0, minutes=10, until=0.0, own=None, other=None):
    """The aerials would meet at the origin, but that the other's way is shifted north."""
    pair = []
    for mmsi, speed, way, north, more in zip((B - 1, B), knots, (90, course), (0, aside_m), (own, other), strict=True):
        back = -minutes * speed * KM_A_MINUTE
        x, y = back * np.sin(np.radians(way)), back * np.cos(np.radians(way)) + north / 1000
        pair.append(ship(x, [(minutes - until, speed, way)], y, mmsi, **{"every": 2} | (more or {})))
    return pair


def beamy(pair, width):
    return [changed(each, width=width) for each in pair]


def shore_to_the_south(km):
    return shapely.box(-150, -150, 150, -km)


def between_shores(km):
    return shapely.MultiPolygon([shore_to_the_south(km / 2), shapely.box(-150, km / 2, 150, 150)])


@pytest.mark.parametrize(("aside_m", "severity"), [(45, "critical"), (90, None)])
def test_aerials_that_pass_within_sixty_metres(aside_m, severity):
    assert worst(KIND, *meeting(aside_m=aside_m, own=UNSIZED, other=UNSIZED)) == severity


@pytest.mark.parametrize(("clear_m", "severity"), [(11, "critical"), (23, None)])
def test_hulls_that_all_but_touch(clear_m, severity):
    assert worst(KIND, *beamy(meeting(aside_m=60 + clear_m), 60)) == severity


@pytest.mark.parametrize(("clear_m", "severity"), [(35, "critical"), (70, None)])
def test_sparse_fixes_leave_more_doubt(clear_m, severity):
    own, other = beamy(meeting(aside_m=60 + clear_m, other={"every": 120}), 60)
    assert worst(KIND, own, other) == severity


@pytest.mark.parametrize(("aside_m", "severity"), [(68, "critical"), (100, None)])
def test_a_ship_that_gives_no_beam_has_a_usual_one(aside_m, severity):
    assert worst(KIND, *meeting(aside_m=aside_m, own={"length": 400}, other={"length": 400})) == severity


@pytest.mark.parametrize(("aside_m", "severity"), [(220, "critical"), (-100, None)])
def test_a_hull_lies_about_its_aerial_as_she_says(aside_m, severity):
    own, other = meeting(0, (14, 0), -aside_m, other={"length": 300})
    assert worst(KIND, own, changed(other, bow=260, port=20, width=40)) == severity


def test_large_ships_at_sea_get_six_minutes_and_it_is_critical_from_three():
    warning, critical = told(KIND, *meeting(0))
    assert (warning["severity"], critical["severity"]) == ("warning", "critical")
    assert (warning["TCPA"], critical["TCPA"]) == (approx(340, abs=5), approx(195, abs=6))
    assert "crossing" in warning["summary"] and "their hulls will touch" in warning["summary"]
    assert warning["forecast"][-1] == warning["other_forecast"][-1] | {
        axis: approx(warning["other_forecast"][-1][axis], abs=1e-4) for axis in ("lat", "lon")
    }


@pytest.mark.parametrize(("room_km", "first"), [(20, "warning"), (11, "critical")])
def test_but_only_with_sea_room(room_km, first):
    assert told(KIND, *meeting(0), land=between_shores(room_km))[0]["severity"] == first


@pytest.mark.parametrize(("aside_m", "severity"), [(350, "warning"), (460, None)])
def test_large_ships_that_cross_close_are_warned_of(aside_m, severity):
    assert worst(KIND, *meeting(0, aside_m=aside_m)) == severity


@pytest.mark.parametrize(
    ("course", "knots", "words"),
    [(255, (12, 12), "meeting head on"), (235, (12, 12), "crossing"), (105, (16, 6), "one overtaking the other")],
)
def test_the_situation_is_named(course, knots, words):
    assert words in told(KIND, *meeting(course, knots))[0]["summary"]


@pytest.mark.parametrize(
    ("knots", "severity"),
    [((6, 3), "critical"), ((4, 4), None), ((9, 0), "critical"), ((7, 0), None), ((7, 1.5), None)],
)
def test_one_must_be_steaming_and_faster_still_if_the_other_lies(knots, severity):
    assert worst(KIND, *meeting(0, knots)) == severity


@pytest.mark.parametrize(("lasts_s", "severity"), [(30, "critical"), (14, None)])
def test_it_must_last(lasts_s, severity):
    assert worst(KIND, *meeting(0, minutes=2, until=2 - lasts_s / 60)) == severity


@pytest.mark.parametrize(
    ("course", "knots", "shore_km", "severity"),
    [
        (270, (12, 12), 8, "info"),
        (270, (12, 12), 15, "critical"),
        (300, (12, 12), 8, "info"),
        (330, (12, 12), 8, "critical"),
        (0, (9, 0), 8, "info"),
        (0, (13, 0), 8, "critical"),
    ],
)
def test_inshore_they_may_be_in_a_fairway(course, knots, shore_km, severity):
    assert worst(KIND, *meeting(course, knots, until=1.5), land=shore_to_the_south(shore_km)) == severity


def test_until_it_is_too_late_to_part():
    critical = told(KIND, *meeting(), land=shore_to_the_south(8))[-1]
    assert (critical["severity"], critical["TCPA"]) == ("critical", approx(34, abs=3))


def test_a_port_excuses_no_crossing():
    assert worst(KIND, *meeting(0), land=shore_to_the_south(8), port=(0, -8)) == "critical"


@pytest.mark.parametrize(("minutes", "severity"), [(0.9, "info"), (1.9, "critical")])
def test_what_has_not_said_its_size_and_closes_from_near_by_may_be_a_pilot(minutes, severity):
    pair = meeting(0, (9, 14), minutes=minutes + 0.3, until=0.3, other={"length": 0, "ship_type": 0})
    assert worst(KIND, *pair, land=shore_to_the_south(8)) == severity


@pytest.mark.parametrize(("width_km", "severity"), [(2.2, None), (4.5, "critical")])
def test_in_a_river_it_is_only_counted(width_km, severity):
    assert worst(KIND, *meeting(0, (12, 3)), land=between_shores(width_km)) == severity


@pytest.mark.parametrize(
    ("off_km", "status", "severity"), [(0.7, 0, None), (1.6, 0, "critical"), (0.7, 1, "critical"), (9, 5, None)]
)
def test_so_is_passing_a_ship_at_a_quay(off_km, status, severity):
    own, other = meeting(0, (13, 0), other={"start": START + 1})
    assert worst(KIND, own, changed(other, status=status), land=shore_to_the_south(off_km)) == severity


@pytest.mark.parametrize(("knots", "severity"), [(3, "critical"), (1.5, None)])
def test_with_no_heading_a_hull_lies_along_its_course_if_it_is_under_way(knots, severity):
    own, other = meeting(0, (14, knots), 110, own={"length": 90}, other={"length": 300})
    assert worst(KIND, own, changed(other, heading=np.nan)) == severity


@pytest.mark.parametrize(("knots", "is_told"), [(6, True), (4, False)])
def test_slow_approaches_that_an_earlier_release_logged_are_no_risk(knots, is_told):
    log = log_of(together(*meeting(0, (8, 8))))
    log["sog"] = log["nearest"]["sog"] = knots
    assert any(alert["data"]["kind"] == KIND for alert in Engine().process(log).alerts) == is_told


def test_boats_about_a_ship_do_not_shorten_her_warning():
    pair = meeting(0)
    boats = [
        changed(each[::10], mmsi=B + 10 * side + n, length=12, ship_type=37, lat=each["lat"][::10] - (6 + n) / 1000)
        for side, each in enumerate(pair, 1)
        for n in range(5)
    ]
    first = next(each for each in told(KIND, *pair, *boats) if {each["mmsi"], each["other_mmsi"]} == {B - 1, B})
    assert first["severity"] == "warning" and first["TCPA"] > 300
