"""Checks a file's speeds and courses against its positions, once, and corrects a unit that is evidently another."""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from wakeline.base.errors import WakelineError
from wakeline.base.toolkit.arrays import Table, joined
from wakeline.producers.formats.archives.units import KMH, MPH, MPS, RADIAN
from wakeline.producers.formats.legs import Legs, has_speed, steady_legs
from wakeline.producers.messages import MESSAGE, Tally, checked
from wakeline.producers.reading import ReadOptions

AIS_UNITS = 600_000  # to the degree
IN_AIS_UNITS = "the positions are in AIS's own unit, 1/600,000 of a degree, and were converted"
_MOST_AS_NMEA = 18_000  # degrees and minutes, run together
_FEWEST_LEGS, _ENOUGH_LEGS, _ENOUGH_VESSELS, _MOST_ROWS = 4, 200, 5, 400_000
_LONGEST_LEG_S, _SLOWEST_KN, _TOO_FAST_KN, _TOO_DEEP_M = 7200.0, 2.0, 50.0, 25.0
# Each with what turns it into knots, and how far the positions may be from that.
_SPEED_UNITS = {
    "knots": (1.0, 0.08),
    "tenths of a knot": (0.1, 0.2),
    "hundredths of a knot": (0.01, 0.2),
    "km/h": (KMH, 0.04),
    "m/s": (MPS, 0.04),
    "mph": (MPH, 0.02),
}
_COURSE_UNITS = {"degrees": 1.0, "tenths of a degree": 0.1, "radians": RADIAN}


def _under_way(messages: Table) -> Legs:
    legs = steady_legs(messages)
    return legs.where((legs.seconds <= _LONGEST_LEG_S) & (legs.knots >= _SLOWEST_KN))


def _are_whole(values: Table) -> bool:
    return not np.any(values[np.isfinite(values)] % 1)


def _vessel_ratios(legs: Legs) -> Table:
    """Each vessel has one vote, so that a faulty transmitter is not taken for a unit."""
    ratios = legs.knots / legs.sog
    _, starts, counts = np.unique(legs.mmsi, return_index=True, return_counts=True)
    return ratios[np.lexsort((ratios, legs.mmsi))][starts + counts // 2]


def _speed_unit(messages: Table, legs: Legs) -> str | None:
    """None if the positions agree with no unit."""
    ratios = _vessel_ratios(legs)
    if len(legs.sog) < _FEWEST_LEGS:
        speeds = messages["sog"][has_speed(messages) & (messages["mmsi"] // 1_000_000 != 111)]
        too_fast = _are_whole(speeds) and np.count_nonzero(speeds > _TOO_FAST_KN) > max(1, len(speeds) / 4)
        return "tenths of a knot" if too_fast and np.all(ratios < 0.2) else "knots"
    for unit, (factor, tolerance) in _SPEED_UNITS.items():
        errors = np.abs(legs.knots / legs.sog / factor - 1)
        if abs(np.median(ratios) / factor - 1) <= tolerance / (2 if len(ratios) < 3 else 1) and (
            np.median(errors) <= 3 * tolerance
        ):
            return unit
    return "knots" if 0.7 < np.median(ratios) < 1.4 else None


def _course_unit(messages: Table, legs: Legs) -> str:
    legs = legs.where(legs.cog >= 0)
    if len(legs.cog) < _FEWEST_LEGS:
        courses = messages["cog"][(messages["cog"] > 0) & ~np.isin(messages["cog"], (360, 511, 999, 3600))]
        beyond = np.count_nonzero((courses > 410) & (courses < 3600)) > len(courses) / 2
        return "tenths of a degree" if beyond and _are_whole(courses) else "degrees"
    errors = {
        unit: np.median(np.abs((legs.cog * factor - legs.bearing + 180) % 360 - 180) + 180 * (legs.cog * factor > 360))
        for unit, factor in _COURSE_UNITS.items()
    }
    best = min(errors, key=errors.__getitem__)
    return best if errors[best] < 3 and errors["degrees"] > 20 else "degrees"


def _position_factor(messages: Table, source: str) -> float:
    sizes = np.fmax(np.abs(messages["lat"]), np.abs(messages["lon"]))
    placed = np.isfinite(sizes) & (sizes > 0)
    if np.count_nonzero(sizes[placed] > 1000) <= np.count_nonzero(placed) / 2:
        return 1.0
    trial = _scaled(messages.copy(), {"lat": 1 / AIS_UNITS, "lon": 1 / AIS_UNITS})
    plausible = _are_whole(sizes) and np.nanmedian(np.abs(trial["lat"][placed])) <= 90 and np.any(messages["sog"] >= 0)
    # Millionths of a degree look much the same, but the vessels would then move faster than they say.
    legs = _under_way(trial)
    ratio = np.median(_vessel_ratios(legs)) if len(legs.sog) else 0.1 if _are_whole(messages["sog"]) else np.nan
    if plausible and np.median(sizes[placed]) > _MOST_AS_NMEA and min(abs(ratio - 1), abs(ratio * 10 - 1)) < 0.1:
        return 1 / AIS_UNITS
    lat, lon = messages[["lat", "lon"]][placed][0].tolist()
    raise WakelineError(f"{source}: positions such as {lat:.10g}, {lon:.10g} are in an unknown unit; give degrees")


def _scaled(messages: Table, factors: dict[str, float]) -> Table:
    for field, factor in factors.items():
        if factor != 1:
            with np.errstate(over="ignore"):
                messages[field] = messages[field].astype(float) * factor
    return messages


def _factors(messages: Table, legs: Legs, source: str, options: ReadOptions, tally: Tally) -> dict[str, float]:
    """`legs` are those under way, if the positions are in degrees."""
    factors = dict.fromkeys(("lat", "lon"), _position_factor(messages, source))
    if factors["lat"] != 1:
        legs = _under_way(_scaled(messages, factors))
    speed, course = _speed_unit(messages, legs), _course_unit(messages, legs)
    if factors["lat"] != 1:
        tally.warn(f"{source}: {IN_AIS_UNITS}")
        if len(legs.sog) < _FEWEST_LEGS and _are_whole(messages["sog"]) and _are_whole(messages["cog"]):
            speed, course = "tenths of a knot", "tenths of a degree"
    if options.speed_unit:
        speed = "knots"  # as they are by now
    if speed is None:
        tally.warn(
            f"{source}: the vessels move {np.median(_vessel_ratios(legs)):.2g} times as fast as their speeds say, "
            "which were read as knots; check the times, or give --speed-unit"
        )
    elif speed != "knots":
        tally.warn(f"{source}: the speeds are evidently in {speed}, and were converted; --speed-unit overrides that")
        factors["sog"] = _SPEED_UNITS[speed][0]
    draughts = messages["draught"][messages["draught"] > 0]
    if len(draughts) and _are_whole(draughts) and (factors.get("sog") == 0.1 or np.median(draughts) > _TOO_DEEP_M):
        tally.warn(f"{source}: the draughts are evidently in tenths of a metre, and were converted")
        factors["draught"] = 0.1
    if course != "degrees":
        tally.warn(f"{source}: the courses are evidently in {course}, and were converted")
        factors["cog"] = _COURSE_UNITS[course]
        factors["heading"] = RADIAN if course == "radians" and not np.any(messages["heading"] > 7) else 1.0
    return factors


def in_our_units(blocks: Iterable[Table], source: str, options: ReadOptions, tally: Tally) -> Iterator[Table]:
    """Checked messages from unchecked ones. The first blocks are held back until they are enough to judge by."""
    rest, held, sample = iter(blocks), [], joined([], MESSAGE)
    legs = None
    for block in rest:
        held.append(block)
        sample = joined(held, MESSAGE)
        vessels = (legs := _under_way(sample)).mmsi
        if len(sample) >= _MOST_ROWS or (len(vessels) >= _ENOUGH_LEGS and len(np.unique(vessels)) >= _ENOUGH_VESSELS):
            break
    factors = _factors(sample, legs or _under_way(sample), source, options, tally)
    for block in chain(held, rest):
        yield checked(_scaled(block, factors), tally)
