"""Makes the copies that the classifier learns to tell from real traffic.

A copy is a stretch of a real track in which one smooth random shape changes the speed, the course or the rate of turn,
and the positions follow. No copy imitates a particular kind of incident.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wakeline.base.codes import Code
from wakeline.base.seamanship import NO_STATUS, UNDER_WAY_KN
from wakeline.base.toolkit.arrays import Table, joined, take
from wakeline.base.vessel_classes import Size
from wakeline.models.sea.surroundings import OFFSHORE_M

Random = np.random.Generator

_LEAD_MINUTES = 150
_SHORTEST, _LONGEST = 20, 80
_SPARSE_SHARE, _BARE_SHARE = 0.12, 0.08
_LEAST_KN = 3.0


class _Disturbance(Code):
    SLOWER = 0
    FASTER = 1
    SHIFTED = 2
    TURNED = 3
    SLOWER_AND_SHIFTED = 4


_SHARES_UP_TO = np.cumsum([0.25, 0.12, 0.28, 0.15, 0.2])
_SHOWING_SHARE, _SHOWING_KN, _SHOWING_DEGREES = 0.22, 1.0, 22.0


class Copies(NamedTuple):
    minutes: Table  # each copy is a track of its own
    disturbed: Table  # the minutes in which the disturbance shows
    untouched: Table  # minutes of real motion, as they would be if the vessel were seldom heard or said less


def _between(random: Random, low: float, high: float) -> float:
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


def _shape(random: Random, count: int) -> Table:
    """Starts from 0, and wanders about a random level, between -1 and 1."""
    minutes, scale = np.arange(1, count + 1), _between(random, 1.5, 40)
    rates = random.normal(1, 0.4, 3) / scale
    waves = random.normal(size=3) @ np.sin(rates[:, None] * minutes + random.uniform(0, 2 * np.pi, (3, 1)))
    squared = np.tanh(waves / np.abs(waves).max() * _between(random, 0.5, 8))
    shape = squared / np.abs(squared).max() + random.normal(0, 3) * (random.random() < 0.6)
    return shape / np.abs(shape).max() * np.minimum(1, minutes / _between(random, 1, 5))


def _changes(random: Random, count: int) -> tuple[Table, Table]:
    """The factor on the speed, and the degrees added to the course."""
    factor, degrees, shape = np.ones(count), np.zeros(count), _shape(random, count)
    way = _SHARES_UP_TO.searchsorted(random.random(), "right")
    if way in (_Disturbance.SLOWER, _Disturbance.SLOWER_AND_SHIFTED):
        factor = np.exp(-np.abs(shape) * _between(random, 0.35, 3.5))
    if way == _Disturbance.FASTER:
        factor = np.exp(np.abs(shape) * _between(random, 0.35, 0.9))
    if way == _Disturbance.SHIFTED:
        degrees = shape * _between(random, 30, 180)
    if way == _Disturbance.SLOWER_AND_SHIFTED:
        degrees = _shape(random, count) * _between(random, 4, 120)
    if way == _Disturbance.TURNED:
        degrees = np.cumsum(shape) * _between(random, 3, 30)
    return factor, degrees


def _unwrapped(degrees: Table) -> Table:
    """NumPy takes long to find that there is nothing to do."""
    return degrees if degrees.max() - degrees.min() < 180 else np.unwrap(degrees, period=360)


def _disturb(stretch: Table, start: int, random: Random) -> None:
    changed = stretch[start + 1 :]
    factor, degrees = _changes(random, len(changed))
    shrink = np.cos(np.radians(stretch["lat"][start]))
    legs = np.diff(_unwrapped(stretch["lon"][start:])) * shrink + 1j * np.diff(stretch["lat"][start:])
    path = np.cumsum(legs * factor * np.exp(-1j * np.radians(degrees)))
    changed["lon"] = (stretch["lon"][start] + path.real / shrink + 180) % 360 - 180
    changed["lat"] = np.clip(stretch["lat"][start] + path.imag, -90, 90)
    changed["sog"] = np.round(changed["sog"] * factor, 1)
    changed["cog"] = (changed["cog"] + degrees) % 360


def _thin(stretch: Table, every: int) -> None:
    """As if only one fix in so many minutes had been heard."""
    times = stretch["time"]
    heard = np.arange(len(stretch) - 1, -every, -every).clip(0)[::-1]
    for name in ("lat", "lon", "sog", "cog"):
        values = stretch[name][heard]
        values = values if name in ("lat", "sog") else _unwrapped(np.nan_to_num(values))
        stretch[name] = np.interp(times, times[heard], values) + 0 * stretch[name]
    stretch["cog"] %= 360
    stretch["lon"] = (stretch["lon"] + 180) % 360 - 180
    stretch["interval_s"] = np.maximum(stretch["interval_s"], 60 * every)


def _blank(stretch: Table) -> None:
    """As if it had sent no static data and no status, and its conduct had shown its size only if it is large."""
    stretch["ship_type"], stretch["length"], stretch["status"] = 0, 0, NO_STATUS
    stretch["size"] = np.where(
        (stretch["size"] == Size.LARGE) & (stretch["shore_m"] > OFFSHORE_M), Size.LARGE, Size.UNKNOWN
    )


def _shows(copy: Table, original: Table) -> Table:
    slowest = np.minimum(copy["sog"], original["sog"])
    speed = np.abs(copy["sog"] - original["sog"]) > np.maximum(_SHOWING_KN, _SHOWING_SHARE * original["sog"])
    course = (np.abs((copy["cog"] - original["cog"] + 180) % 360 - 180) > _SHOWING_DEGREES) & (slowest > UNDER_WAY_KN)
    return np.maximum.accumulate(speed | course) & (original["sog"] > UNDER_WAY_KN)


class Copier:
    """`weights` says how likely each minute is to be where a disturbance starts."""

    def __init__(self, minutes: Table, weights: Table) -> None:
        parted = (np.diff(minutes["mmsi"]) != 0) | (np.diff(minutes["track"]) != 0)
        tracks, runs = (np.append(0, np.cumsum(ends)) for ends in (parted, parted | (np.diff(minutes["time"]) != 60)))
        self._minutes, self._track_starts = minutes, np.searchsorted(tracks, tracks)
        self._left = np.searchsorted(runs, runs, "right") - np.arange(len(runs)) - 1
        self._chances = weights * (minutes["sog"] >= _LEAST_KN) * (self._left >= _SHORTEST // 2)

    def _copies_at(self, row: int, random: Random) -> Iterator[Copies]:
        first = max(row - _LEAD_MINUTES, self._track_starts[row])
        rows = np.arange(first, row + 1 + min(self._left[row], random.integers(_SHORTEST, _LONGEST)))
        original, copy = take(self._minutes, rows), take(self._minutes, rows)
        _disturb(copy, row - first, random)
        sparse = random.random() < _SPARSE_SHARE
        bare = random.random() < _BARE_SHARE
        if sparse:
            every = round(_between(random, 5, 30))
            _thin(original, every)
            _thin(copy, every)
        if bare:
            for stretch in (original, copy):
                _blank(stretch)
        if sparse or bare:
            yield Copies(original, np.zeros(len(copy), bool), original["active"])
        yield Copies(copy, _shows(copy, original), np.zeros(len(copy), bool))

    def copies(self, count: int, random: Random) -> Copies:
        if not self._chances.any():
            return Copies(self._minutes[:0], np.zeros(0, bool), np.zeros(0, bool))
        rows = random.choice(len(self._minutes), count, p=self._chances / self._chances.sum())
        parts = (part for row in rows.tolist() for part in self._copies_at(row, random))
        tables, disturbed, untouched = zip(*parts, strict=True)
        minutes = joined(tables, self._minutes.dtype)
        minutes["track"] = np.repeat(np.arange(len(tables)), list(map(len, tables)))
        return Copies(minutes, np.concatenate(disturbed), np.concatenate(untouched))
