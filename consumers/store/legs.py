"""The ways between a vessel's fixes: joined legs, along which she was heard, and silences."""

import numpy as np

from wakeline.base.geometry import KNOT, METRES_PER_DEGREE
from wakeline.base.seamanship import FASTEST_KN
from wakeline.base.toolkit.arrays import Table, joined, put, take
from wakeline.consumers.shoreline import Box
from wakeline.stream.log.records import MAX_GAP_S

PLACE = np.dtype([("lat", "f8"), ("lon", "f8")])
POINT = np.dtype([("time", "<u4"), ("lat", "<f4"), ("lon", "<f4"), ("sog", "<f2"), ("cog", "<f2")])
FIX = np.dtype([("mmsi", "<u4"), ("point", POINT)])
# A silence with only one known end is open: the other has a time, and no position.
LEG = np.dtype([("mmsi", "<u4"), ("before", POINT), ("after", POINT)])
LONGEST_S, OPEN_S = 12 * 3600, 6 * 3600  # a longer silence is taken as two open ones
STILL_GAP_S, _STILL_M = 2 * MAX_GAP_S, 100.0  # the fixes of a vessel that lies still are thinned
_STRAYING_SHARE, _STRAYING_M = 0.8, 2000.0
_EARTH_M = np.degrees(METRES_PER_DEGREE)
_LONGEST_LEG_DEGREES = FASTEST_KN * KNOT * MAX_GAP_S / METRES_PER_DEGREE


def apart_m(one: Table, other: Table) -> tuple[Table, Table]:
    """Metres east and north, from rows with a `lat` and a `lon` to others."""
    lat, other_lat = one["lat"].astype(float), other["lat"].astype(float)
    east = ((other["lon"].astype(float) - one["lon"] + 180) % 360 - 180) * np.cos(np.radians((lat + other_lat) / 2))
    return east * METRES_PER_DEGREE, (other_lat - lat) * METRES_PER_DEGREE


def offsets(one: Table, other: Table) -> Table:
    """The same as complex numbers, with east as the real part and north as the imaginary."""
    east, north = apart_m(one, other)
    return east + 1j * north


def moved(origins: Table, metres: Table) -> Table:
    """The places that lie at those offsets."""
    places, degrees = np.empty(metres.shape, PLACE), metres / METRES_PER_DEGREE
    lon = origins["lon"] + degrees.real / np.maximum(0.01, np.cos(np.radians(origins["lat"] + degrees.imag / 2)))
    places["lat"], places["lon"] = np.clip(origins["lat"] + degrees.imag, -90, 90), (lon + 180) % 360 - 180
    return places


def in_space(places: Table) -> Table:
    """Metres from the Earth's centre, so that distances hold across 180 degrees and at the poles."""
    north, east = np.radians(places["lat"].astype(float)), np.radians(places["lon"].astype(float))
    return _EARTH_M * np.stack([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)], axis=-1)


def seconds_of(legs: Table) -> Table:
    return legs["after"]["time"].astype(float) - legs["before"]["time"]


def is_joined(legs: Table) -> Table:
    seconds = seconds_of(legs)
    heard, unsure = seconds <= MAX_GAP_S, np.flatnonzero((seconds > MAX_GAP_S) & (seconds <= STILL_GAP_S))
    slow = take(legs, unsure)
    heard[unsure] = np.hypot(*apart_m(slow["before"], slow["after"])) <= _STILL_M
    return heard


def is_sailable(legs: Table) -> Table:
    return ~(np.hypot(*apart_m(legs["before"], legs["after"])) > FASTEST_KN * KNOT * seconds_of(legs) + _STILL_M)


def by_vessel(fixes: Table) -> Table:
    return take(fixes, np.argsort(fixes["mmsi"].astype(np.uint64) << 32 | fixes["point"]["time"], kind="stable"))


def legs_between(fixes: Table, firsts: Table, seconds: Table) -> Table:
    """From the fixes at some rows to those at others."""
    parts = np.empty(len(firsts), [("fix", f"V{FIX.itemsize}"), ("after", f"V{POINT.itemsize}")])
    parts["fix"] = fixes.view(f"V{FIX.itemsize}")[firsts]
    parts["after"] = fixes.view([("mmsi", "<u4"), ("point", f"V{POINT.itemsize}")])["point"][seconds]
    return parts.view(LEG)


def _open(fixes: Table, rows: Table, end: str) -> Table:
    legs = legs_between(fixes, rows, rows)
    legs[end]["time"] = np.maximum(0, legs[end]["time"].astype(np.int64) + (OPEN_S if end == "after" else -OPEN_S))
    legs[end]["lat"] = legs[end]["lon"] = np.nan
    return legs


def last_rows(fixes: Table) -> Table:
    return np.flatnonzero(np.diff(fixes["mmsi"].astype(np.int64), append=-1))


def going_on(ends: Table) -> Table:
    """The silences that follow each vessel's last fix."""
    return _open(ends, np.arange(len(ends)), "after")


def new_silences(ends: Table, fixes: Table) -> tuple[Table, Table]:
    """Takes each vessel's last fix so far, and further fixes. Gives the silences that those end, and the last anew.

    A fix that comes late does not mend a silence that has been given.
    """
    every = by_vessel(joined([ends, fixes], FIX))
    mmsis, times = every["mmsi"].astype(np.int64), every["point"]["time"].astype(np.int64)
    firsts = np.diff(mmsis, prepend=-1) != 0
    rows = np.flatnonzero(firsts | (np.diff(times, prepend=0) > MAX_GAP_S))
    known = ends["mmsi"].astype(np.int64) << 32 | ends["point"]["time"]
    rows = rows[~np.isin(mmsis[rows] << 32 | times[rows], known)]
    begun, ended = rows[firsts[rows]], rows[~firsts[rows]]
    closed = legs_between(every, ended - 1, ended)
    whole = (seconds_of(closed) <= LONGEST_S) & is_sailable(closed)
    parts = take(closed, whole & ~is_joined(closed)), _open(every, ended[~whole] - 1, "after")
    return joined([*parts, _open(every, np.append(begun, ended[~whole]), "before")], LEG), take(every, last_rows(every))


def joined_legs(fixes: Table) -> Table:
    """Of fixes in order of vessel and time. A fix that no leg leaves makes a leg of no length."""
    rows = np.arange(len(fixes))
    legs = legs_between(fixes, rows, np.minimum(rows + 1, len(fixes) - 1))
    alone = np.flatnonzero(
        ~((np.diff(fixes["mmsi"].astype(np.int64), append=-1) == 0) & is_joined(legs) & is_sailable(legs))
    )
    put(legs, alone, legs_between(fixes, alone, alone))
    return legs


def reaches(silences: Table) -> tuple[Table, Table, Table, Table]:
    """West, south, east and north of where each vessel may have been. The longitudes may lie beyond 180 degrees."""
    before, after = silences["before"], silences["after"]
    is_open = np.isnan(before["lat"] + after["lat"])
    lat, lon = (np.where(np.isnan(before["lat"]), after[axis], before[axis]).astype(float) for axis in ("lat", "lon"))
    north, east = np.nan_to_num(after["lat"] - lat), np.nan_to_num((after["lon"] - lon + 180) % 360 - 180)
    knots = np.minimum(FASTEST_KN, np.nan_to_num(np.fmax(before["sog"], after["sog"]).astype(float)))
    run_m = np.fmax(knots * KNOT * seconds_of(silences), np.hypot(*apart_m(before, after)))
    high = (run_m * np.where(is_open, 1 + _STRAYING_SHARE, _STRAYING_SHARE) + _STRAYING_M) / METRES_PER_DEGREE
    wide = high / np.maximum(0.01, np.cos(np.radians(lat)))
    lows = lon + np.minimum(0, east) - wide, lat + np.minimum(0, north) - high
    return *lows, lon + np.maximum(0, east) + wide, lat + np.maximum(0, north) + high


def overlap(boxes: tuple[Table, Table, Table, Table], box: Box) -> Table:
    (west, south, east, north), wide = boxes, box[2] - box[0]
    across = ((west - box[0]) % 360 <= wide) | ((box[0] - west) % 360 <= east - west)
    return across & (north >= box[1]) & (south <= box[3])


def during(legs: Table, since: float, until: float) -> Table:
    return take(legs, (legs["after"]["time"] >= since) & (legs["before"]["time"] <= until))


def near(fixes: Table, box: Box) -> Table:
    """Those from which a joined leg could reach the box."""
    lats, high = fixes["point"]["lat"], _LONGEST_LEG_DEGREES
    fixes = take(fixes, (lats >= box[1] - high) & (lats <= box[3] + high))
    wide = high / max(0.01, np.cos(np.radians(max(abs(box[1]), abs(box[3])))))
    return take(fixes, (fixes["point"]["lon"] - box[0] + wide) % 360 <= box[2] - box[0] + 2 * wide)


def unbroken(silences: Table, fixes: Table) -> Table:
    """Without those in which one of these fixes, which are in order, came late."""
    keys, mmsis = fixes["mmsi"].astype(np.int64) << 32 | fixes["point"]["time"], silences["mmsi"].astype(np.int64) << 32
    first = np.searchsorted(keys, mmsis | silences["before"]["time"], "right")
    return take(silences, first >= np.searchsorted(keys, mmsis | silences["after"]["time"]))
