"""The picture of the sea: where every vessel is, and where it has lately been."""

import threading
import time
from collections import defaultdict, deque
from typing import Any

import numpy as np

from wakeline.base.text import iso_time, name_text
from wakeline.base.toolkit.arrays import Table, put, take
from wakeline.base.vessel_classes import GROUP_OF, GROUPS
from wakeline.consumers import fields
from wakeline.stream.log.records import RowKind
from wakeline.stream.output import STEP

TRAIL_POINTS = 240
_BEACON_TRACK = -1
_SHOWN_S, _KEPT_S = 3600.0, 4 * 3600.0
_UPHELD_S = 120.0
_TAIL_POINTS, _MOST_WITH_TAILS = 6, 3000
_POINT = np.dtype([("time", "<u4"), *((name, "<f4") for name in ("lat", "lon", "sog", "score", "dbn_bits"))])


def _lists(table: Table, **digits: int) -> dict[str, list[Any]]:
    return {name: column.tolist() for name, column in fields.rounded(table, **digits).items()}


class Picture:
    """One thread observes; any may look."""

    def __init__(self) -> None:
        self.now = self._upheld_at = 0.0
        self._lock = threading.Lock()
        self._slots: dict[int, int] = {}
        self._latest = np.zeros(0, STEP)
        self._trails = np.zeros((0, TRAIL_POINTS), _POINT)
        self._counts = np.zeros(0, np.int64)
        self._odd_segments: dict[int, deque[tuple[str, str]]] = defaultdict(lambda: deque(maxlen=20))

    def _make_room(self, mmsis: list[int]) -> None:
        used, more = len(self._slots), len(mmsis)
        if used + len(set(mmsis).difference(self._slots)) <= len(self._latest):
            return
        kept = np.flatnonzero(np.abs(self._latest["time"][:used] - self.now) < _KEPT_S)
        size = (len(kept) + more) * 3 // 2 + 256
        tables = self._latest, self._trails, self._counts
        self._latest, self._trails, self._counts = (np.zeros((size, *old.shape[1:]), old.dtype) for old in tables)
        for new, old in zip((self._latest, self._trails, self._counts), tables, strict=True):
            put(new, np.arange(len(kept)), take(old, kept))
        self._slots = {mmsi: slot for slot, mmsi in enumerate(self._latest["mmsi"][: len(kept)].tolist())}
        for mmsi in self._odd_segments.keys() - self._slots.keys():
            del self._odd_segments[mmsi]

    def _move_clock(self, newest: float) -> None:
        """Late reports and backfills do not set it back, unless they are all that comes."""
        if newest > self.now - _KEPT_S or time.monotonic() - self._upheld_at > _UPHELD_S:
            self.now = max(self.now, newest) if newest > self.now - _KEPT_S else newest
            self._upheld_at = time.monotonic()

    def observe(self, steps: Table) -> None:
        if not len(steps):
            return
        steps = take(steps, np.argsort(steps["mmsi"], kind="stable"))
        mmsis, firsts, counts = np.unique(steps["mmsi"], return_index=True, return_counts=True)
        points = np.empty(len(steps), _POINT)
        for name in _POINT.names or ():
            points[name] = steps[name]
        with self._lock:
            self._move_clock(float(steps["time"].max()))
            self._make_room(mmsis.tolist())
            slots = np.array([self._slots.setdefault(mmsi, len(self._slots)) for mmsi in mmsis.tolist()])
            places = np.arange(len(steps)) + np.repeat(self._counts[slots] - firsts, counts)
            put(self._trails.reshape(-1), np.repeat(slots, counts) * TRAIL_POINTS + places % TRAIL_POINTS, points)
            self._counts[slots] += counts
            newest, shown = take(steps, firsts + counts - 1), self._latest["time"][slots]
            newer = (newest["time"] >= shown) | (shown > self.now)
            put(self._latest, slots[newer], take(newest, newer))

    def observe_beacons(self, reports: Table) -> None:
        """The engine makes no steps of a beacon, so its reports are shown as they are."""
        beacons = take(reports, (reports["kind"] == RowKind.BEACON) & np.isfinite(reports["lat"]))
        steps = np.zeros(len(beacons), STEP)
        for name in ("mmsi", "time", "lat", "lon", "sog", "cog", "heading", "status", "name"):
            steps[name] = beacons[name]
        steps["track"], steps["sighting"], steps["score"], steps["dbn_bits"] = _BEACON_TRACK, True, np.nan, np.nan
        self.observe(steps)

    def mark_segment(self, mmsi: int, start: str, end: str) -> None:
        with self._lock:
            self._odd_segments[mmsi].append((start, end))

    def _shown(self) -> Table:
        return np.flatnonzero(self._latest["time"][: len(self._slots)] > self.now - _SHOWN_S)

    def vessels(self, west: float, south: float, east: float, north: float) -> dict[str, Any]:
        with self._lock:
            slots = self._shown()
            lats, lons = self._latest["lat"][slots], self._latest["lon"][slots]
            slots = slots[
                (lats >= south) & (lats <= north) & (((lons - west) % 360 <= east - west) | (east - west >= 360))
            ]
            latest, tails = take(self._latest, slots), []
            if len(slots) <= _MOST_WITH_TAILS:
                places = np.maximum(0, self._counts[slots, None] - 1 - np.arange(1, _TAIL_POINTS)) % TRAIL_POINTS
                points = self._trails[slots[:, None], places]
                recent = latest["time"][:, None] - points["time"] < 900
                axes = [np.where(recent, points[axis], latest[axis][:, None]) for axis in ("lat", "lon")]
                tails = np.stack(axes, axis=2).reshape(len(slots), 2 * _TAIL_POINTS - 2).round(5).tolist()
        groups = np.array(GROUPS)[GROUP_OF[latest["ship_type"]]]
        return {
            **{"mmsi": latest["mmsi"].tolist(), "name": list(map(name_text, latest["name"].tolist()))},
            **{"type": np.where(latest["track"] == _BEACON_TRACK, "beacon", groups).tolist(), "tail": tails},
            **_lists(latest, lat=5, lon=5, sog=1, cog=0, heading=0, score=1),
        }

    def extent(self) -> list[list[float]] | None:
        """Where most vessels are: the south-west and north-east corners."""
        with self._lock:
            latest = take(self._latest, self._shown())
        return np.quantile([latest["lat"], latest["lon"]], [0.03, 0.97], axis=1).tolist() if len(latest) else None

    def track(self, mmsi: int) -> dict[str, Any]:
        """`points` holds time, latitude, longitude, speed, score and bits."""
        with self._lock:
            slot = self._slots.get(mmsi)
            points = (
                np.empty(0, _POINT) if slot is None else np.sort(self._trails[slot, : self._counts[slot]], order="time")
            )
            segments = [list(span) for span in self._odd_segments.get(mmsi, ())]
        columns = _lists(points, time=0, lat=5, lon=5, sog=1, score=2, dbn_bits=1)
        return {
            "points": [list(point) for point in zip(*columns.values(), strict=True)],
            "anomalous_segments": segments,
        }

    def vessel(self, mmsi: int) -> dict[str, Any] | None:
        """Its latest step."""
        with self._lock:
            if mmsi not in self._slots:
                return None
            own = self._latest[[self._slots[mmsi]]]
        return fields.records(fields.step_columns(own, named=True))[0]

    def clock(self) -> str | None:
        return iso_time(self.now) if self.now else None
