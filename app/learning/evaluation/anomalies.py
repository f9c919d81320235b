"""Ways to spoil a real voyage. Each takes one vessel's messages and the row at which the trouble starts."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import shapely

from wakeline.base.geometry import KNOT, METRES_PER_DEGREE
from wakeline.base.toolkit.arrays import Table, joined, take
from wakeline.consumers.shoreline import shore_rings
from wakeline.producers.messages import MESSAGE
from wakeline.stream.log.records import RowKind

Random = np.random.Generator
_INTERVAL_S = 30
_VOYAGE_S, _LEAD_S = 4500, 1200
_UNDER_WAY_KN = 4


class Spoiled(NamedTuple):
    messages: Table
    start: float
    end: float


def _metres(messages: Table) -> Table:
    """East and north of the first, as complex numbers."""
    east = (messages["lon"] - messages["lon"][0] + 180) % 360 - 180
    return (
        east * np.cos(np.radians(messages["lat"][0])) + 1j * (messages["lat"] - messages["lat"][0])
    ) * METRES_PER_DEGREE


def _shifted(messages: Table, metres: Any, seconds: Table | float = 0) -> Table:
    moved = messages.copy()
    moved["lon"] = (
        moved["lon"] + np.real(metres) / METRES_PER_DEGREE / np.cos(np.radians(moved["lat"])) + 180
    ) % 360 - 180
    moved["lat"] = np.clip(moved["lat"] + np.imag(metres) / METRES_PER_DEGREE, -90, 90)
    moved["time"] += seconds
    return moved


def vessels_of(messages: Table) -> dict[int, Table]:
    """Each vessel's positions, from messages in time order."""
    rows = np.flatnonzero(messages["kind"] == RowKind.POSITION)
    positions = take(messages, rows[np.argsort(messages["mmsi"][rows], kind="stable")])
    mmsis, firsts = np.unique(positions["mmsi"], return_index=True)
    return dict(zip(mmsis.tolist(), np.split(positions, firsts[1:]), strict=False))


def legs_of(vessel: Table) -> tuple[Table, Table]:
    """The seconds and the knots from each fix to the next."""
    gaps = np.diff(vessel["time"])
    implied = np.abs(np.diff(_metres(vessel))) / np.maximum(gaps, 1) / KNOT
    return gaps, np.where(np.isnan(vessel["sog"][1:]), implied, vessel["sog"][1:])


def voyage_rows(vessel: Table) -> Table:
    """The rows with twenty minutes of unbroken passage behind them, and nearly an hour ahead."""
    times, (gaps, knots) = vessel["time"], legs_of(vessel)
    passage = np.append(0, np.cumsum((gaps > 600) | (knots < _UNDER_WAY_KN)))
    began, ended = times[np.searchsorted(passage, passage)], times[np.searchsorted(passage, passage, "right") - 1]
    return np.flatnonzero((times - began >= _LEAD_S) & (ended - times >= _VOYAGE_S - _LEAD_S))


def _motion_at(vessel: Table, row: int) -> tuple[float, float]:
    earlier = max(0, int(np.searchsorted(vessel["time"], vessel["time"][row] - 180)) - 1)
    velocity = _metres(vessel[[earlier, row]])[1] / (vessel["time"][row] - vessel["time"][earlier])
    return abs(velocity) / KNOT, float(90 - np.angle(velocity, deg=True))


def _manoeuvre(
    vessel: Table, row: int, knots: Table, courses: Table, off_heading: float = 0, goes_on: bool = True
) -> Spoiled:
    """The vessel sails these speeds and courses, and then the rest of its voyage from wherever they left it."""
    path = np.cumsum(knots * KNOT * _INTERVAL_S * np.exp(1j * np.radians(90 - courses)))
    added = _shifted(np.repeat(vessel[row : row + 1], len(path)), path, _INTERVAL_S * np.arange(1, len(path) + 1))
    for name, values in (("sog", knots), ("cog", courses % 360), ("heading", np.round(courses + off_heading) % 360)):
        if off_heading or not np.isnan(vessel[name][row]):
            added[name] = values
    rest = _shifted(vessel[row + 1 :], path[-1], _INTERVAL_S * len(path)) if goes_on else vessel[:0]
    return Spoiled(joined([vessel[: row + 1], added, rest], MESSAGE), vessel["time"][row], added["time"][-1])


def _eased(count: int) -> Table:
    """From 0 to 1 in five minutes, and back at the end."""
    steps = np.arange(count)
    return np.clip(np.minimum(steps, steps[::-1]) * _INTERVAL_S / 300, 0, 1)


def circles(vessel: Table, row: int, random: Random) -> Spoiled:
    knots, course = _motion_at(vessel, row)
    turned = np.linspace(0, 720 * random.choice([-1, 1]), random.integers(50, 90))
    return _manoeuvre(vessel, row, np.full(len(turned), knots), course + turned)


def unusual_stop(vessel: Table, row: int, random: Random) -> Spoiled:
    knots, course = _motion_at(vessel, row)
    speeds = 0.1 + knots * (1 - _eased(int(random.integers(80, 160))))
    return _manoeuvre(vessel, row, speeds, np.full(len(speeds), course))


def drift(vessel: Table, row: int, random: Random) -> Spoiled:
    knots, course = _motion_at(vessel, row)
    adrift = _eased(int(random.integers(70, 90)))
    return _manoeuvre(vessel, row, knots + (2 - knots) * adrift, course + 15 * adrift, off_heading=80)


def over_land(vessel: Table, row: int, _: Random) -> Spoiled | None:
    knots, course = _motion_at(vessel, row)
    lat, lon = vessel["lat"][row], vessel["lon"][row]
    if not (rings := shore_rings((lon - 0.4, lat - 0.4, lon + 0.4, lat + 0.4), 0.005)):
        return None
    land = shapely.Polygon(max(rings, key=len))
    target = np.repeat(vessel[row : row + 1], 2)
    shore, _ship = shapely.get_coordinates(shapely.shortest_line(land, shapely.Point(lon, lat)))
    target["lon"][1], target["lat"][1] = shore
    way = _metres(target)[1]
    count = int((abs(way) + 5000) / (knots * KNOT * _INTERVAL_S))
    turn = (90 - np.angle(way, deg=True) - course + 180) % 360 - 180
    return _manoeuvre(
        vessel, row, np.full(count, knots), course + turn * np.minimum(1, np.arange(count) / 8), goes_on=False
    )


def too_short(vessel: Table, row: int, _: Random) -> Spoiled:
    kept = vessel[row : np.searchsorted(vessel["time"], vessel["time"][row] + 600, "right")]
    return Spoiled(kept, kept["time"][0], kept["time"][-1])


def _next_minutes(vessel: Table, row: int, minutes: float) -> slice:
    return slice(row, int(np.searchsorted(vessel["time"], vessel["time"][row] + 60 * minutes)))


def close_interactions(vessel: Table, row: int, random: Random) -> Spoiled:
    stretch = vessel[_next_minutes(vessel, row, 40)]
    escorts = [_shifted(stretch, random.uniform(120, 300) * np.exp(2j * np.pi * place / 4)) for place in range(4)]
    for escort in escorts:
        escort["mmsi"] = random.integers(299_100_000, 299_900_000)
    return Spoiled(joined([vessel, *escorts], MESSAGE), stretch["time"][0], stretch["time"][-1])


def noisy(vessel: Table, row: int, random: Random) -> Spoiled:
    rows, spoiled = _next_minutes(vessel, row, 45), vessel.copy()
    spoiled[rows] = _shifted(vessel[rows], random.normal(0, 100, (rows.stop - row, 2)) @ [1, 1j])
    return Spoiled(spoiled, vessel["time"][row], vessel["time"][rows][-1])


def spliced(vessel: Table, row: int, donor: Table, donor_row: int) -> Spoiled:
    """The rest of another vessel's voyage, under this one's name and times."""
    tail = _shifted(donor[donor_row + 1 :], 0, vessel["time"][row] - donor["time"][donor_row])
    for name in ("mmsi", "name", "ship_type", "length", "width"):
        tail[name] = vessel[name][row]
    return Spoiled(joined([vessel[: row + 1], tail], MESSAGE), vessel["time"][row], tail["time"][0] + 1800)


DRAWN: dict[str, Callable[[Table, int, Random], Spoiled | None]] = {
    "circles": circles,
    "unusual stop": unusual_stop,
    "over land": over_land,
    "too short": too_short,
    "close interactions": close_interactions,
    "noisy": noisy,
}
