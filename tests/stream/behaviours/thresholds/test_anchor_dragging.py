"""Each threshold of `anchor-dragging`, from both sides."""

import numpy as np
import pytest
import shapely
from pytest import approx

from tests.stream.scenes import B, changed
from tests.stream.waters import place, ship, told, worst

KIND = "anchor-dragging"
ANCHORED_MINUTES = 90
OFFING = shapely.box(-150, 20, 150, 150)  # so that the water is shallow enough to anchor in


def at_anchor(*legs, status=1, anchored_minutes=ANCHORED_MINUTES, heading=0, **details):
    """She heads north and yaws a little, and then goes those legs with that heading."""
    fixes = ship(0, [(anchored_minutes, 0, 180), *legs], every=60, **details)
    yaw = 4 * np.sin(np.arange(anchored_minutes) * 2 * np.pi / 15)
    fixes["lon"][:anchored_minutes] -= place(0.28)["lon"] * np.radians(yaw) - place(0)["lon"] * np.radians(yaw)
    fixes["heading"], fixes["status"] = heading, status
    fixes["heading"][:anchored_minutes] = np.round(yaw) % 360 if not np.isnan(heading) else heading
    return fixes


def dragged_m(fixes):
    """When it is first told; None if it never is."""
    found = told(KIND, fixes, land=OFFING)
    return (place(0)["lat"] - found[0]["position"]["lat"]) * 111_195 if found else None


def drags(fixes):
    return dragged_m(fixes) is not None


ASTERN = 120, 0.8, 180


@pytest.mark.parametrize(
    ("details", "metres"),
    [({}, 440), ({"length": 0}, 640), ({"heading": np.nan}, 1200), ({"heading": np.nan, "length": 0}, 1200)],
)
def test_how_far_she_must_go(details, metres):
    assert dragged_m(at_anchor(ASTERN, **details)) == approx(metres, abs=30)


@pytest.mark.parametrize(("knots", "expected"), [(0.22, False), (0.45, True), (4, True), (7, False)])
def test_how_fast(knots, expected):
    assert drags(at_anchor((240, knots, 180))) == expected


@pytest.mark.parametrize(("course", "expected"), [(45, False), (85, True)])
@pytest.mark.parametrize("knots", [0.8, 1.5])
def test_going_ahead_is_weighing(course, knots, expected):
    assert drags(at_anchor((120, knots, course))) == expected


@pytest.mark.parametrize(("knots", "expected"), [(0.7, True), (1.5, False)])
def test_a_ship_that_has_once_gone_ahead_has_weighed(knots, expected):
    assert drags(at_anchor((3, knots, 0), ASTERN)) == expected


@pytest.mark.parametrize(("knots", "expected"), [(1.5, True), (3, False)])
def test_with_no_heading_her_speed_says_so(knots, expected):
    assert drags(at_anchor((60, knots, 180), heading=np.nan)) == expected


@pytest.mark.parametrize(("turned", "expected"), [(35, True), (70, False)])
def test_with_no_status_she_must_keep_her_head(turned, expected):
    fixes = at_anchor(ASTERN, status=255)
    assert drags(changed(fixes, slice(ANCHORED_MINUTES + 12, None), heading=turned)) == expected


@pytest.mark.parametrize(("anchored_minutes", "expected"), [(45, False), (80, True)])
def test_and_have_lain_for_an_hour(anchored_minutes, expected):
    assert drags(at_anchor(ASTERN, status=255, anchored_minutes=anchored_minutes)) == expected


@pytest.mark.parametrize(
    ("minutes", "knots", "expected"), [(2, 0.5, True), (4, 0.5, False), (150, 0.04, True), (60, 0.09, False)]
)
def test_and_not_have_hauled_in_her_chain(minutes, knots, expected):
    assert drags(at_anchor((minutes, knots, 0), ASTERN, status=255)) == expected


@pytest.mark.parametrize(("radius_m", "expected"), [(110, False), (460, False), (520, True)])
def test_she_swings_at_her_length_and_a_hundred_metres_from_the_anchor(radius_m, expected):
    fixes, swung = (
        at_anchor((40, 0.5, 180), (20, 0, 180)),
        np.radians(np.clip(np.arange(-ANCHORED_MINUTES, 60) * 4.5, 0, 180)),
    )
    spot = place(-radius_m / 1000 * np.sin(swung), radius_m / 1000 * (1 - np.cos(swung)))
    fixes["lat"][ANCHORED_MINUTES:], fixes["lon"][ANCHORED_MINUTES:] = (
        spot["lat"][ANCHORED_MINUTES:],
        spot["lon"][ANCHORED_MINUTES:],
    )
    fixes["heading"][ANCHORED_MINUTES:], fixes["cog"] = np.degrees(swung[ANCHORED_MINUTES:]).round(), np.nan
    assert drags(fixes) == expected


def test_it_is_critical_half_an_hour_from_the_shore():
    found = told(KIND, at_anchor(ASTERN), land=shapely.box(-150, -150, 150, -2.5))
    assert [each["severity"] for each in found] == ["warning", "critical"] and "the shore" in found[1]["summary"]
    assert found[1]["at"] == approx(60 * ANCHORED_MINUTES + 2500 / (0.8 * 0.5144) - 1800, abs=90)


@pytest.mark.parametrize(
    ("aside_m", "knots", "severity"),
    [(150, 0, "critical"), (300, 0, "warning"), (0, 1.5, "critical"), (0, 3, "warning")],
)
def test_or_from_a_ship_that_lies_in_her_way(aside_m, knots, severity):
    other = changed(ship(aside_m / 1000, [(ANCHORED_MINUTES + 60, 0, 0)], -1.5, B, every=60), sog=knots, cog=180)
    assert worst(KIND, at_anchor((50, 0.8, 180)), other, land=OFFING) == severity


@pytest.mark.parametrize(("off_km", "expected"), [(0.95, False), (1.6, True)])
def test_one_that_never_swung_beside_the_shore_lay_at_a_quay(off_km, expected):
    fixes = changed(ship(0, [(ANCHORED_MINUTES, 0, 180), ASTERN], every=60), heading=0, status=255)
    assert bool(told(KIND, fixes, land=shapely.box(off_km, -150, 150, 150))) == expected
