"""Stretches between two fixes of one vessel, against which a file's speeds, courses and times are checked."""

from typing import NamedTuple

import numpy as np

from wakeline.base.geometry import KNOT, METRES_PER_DEGREE
from wakeline.base.toolkit.arrays import Table
from wakeline.stream.log.records import RowKind

_SHORTEST_S, _SHORTEST_M = 30.0, 30.0
_NO_SPEED = np.array([102, 102.2, 102.3, 102.4, 1022, 1023, 1024], np.float32)


class Legs(NamedTuple):
    mmsi: Table
    seconds: Table
    knots: Table  # by the positions
    bearing: Table
    sog: Table  # as reported
    cog: Table

    def where(self, kept: Table) -> "Legs":
        return Legs(*(column[kept] for column in self))


def has_speed(messages: Table) -> Table:
    return (messages["kind"] == RowKind.POSITION) & (messages["sog"] > 0) & ~np.isin(messages["sog"], _NO_SPEED)


def steady_legs(messages: Table) -> Legs:
    """Those with much the same reported speed and course at both ends."""
    usable = has_speed(messages) & (np.abs(messages["lat"]) <= 90) & (messages["time"] > 0) & (messages["mmsi"] > 0)
    # One key for both: each vessel's times lie beyond those of the one before.
    keys = np.unique(messages["mmsi"][usable], return_inverse=True)[1] * 1e10 + messages["time"][usable]
    order = np.argsort(keys, kind="stable")
    rows = np.flatnonzero(usable)[order]
    later = np.minimum(np.searchsorted(keys[order], keys[order] + _SHORTEST_S), len(rows) - 1)
    start, end = (
        {field: messages[field][each] for field in ("mmsi", "time", "lat", "lon", "sog", "cog")}
        for each in (rows, rows[later])
    )
    with np.errstate(all="ignore"):
        north, seconds, sog = end["lat"] - start["lat"], end["time"] - start["time"], (start["sog"] + end["sog"]) / 2
        east = ((end["lon"] - start["lon"] + 180) % 360 - 180) * np.cos(np.radians(start["lat"] + north / 2))
        metres = np.hypot(east, north) * METRES_PER_DEGREE
        turned = np.abs((end["cog"] - start["cog"] + 180) % 360 - 180) > 20
        legs = Legs(
            start["mmsi"], seconds, metres / seconds / KNOT, np.degrees(np.arctan2(east, north)), sog, end["cog"]
        )
        steady = (np.abs(end["sog"] - start["sog"]) <= sog / 5) & ~turned
    return legs.where((start["mmsi"] == end["mmsi"]) & (seconds >= _SHORTEST_S) & (metres >= _SHORTEST_M) & steady)
