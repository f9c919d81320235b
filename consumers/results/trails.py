"""Every track's path, on disk until it is known which are worth drawing."""

import os
from typing import IO, NamedTuple

import numpy as np

from wakeline.base.toolkit.arrays import Table, joined, take
from wakeline.stream.output import Output

TRAIL_S = 60
_LOAD_BYTES = 100 << 20
_RUN_POINTS = 1 << 19
_POINT = np.dtype(
    [("mmsi", "<u4"), ("track", "<i8"), ("time", "<f8"), *((name, "<f4") for name in ("lat", "lon", "sog", "score"))]
)


class _Run(NamedTuple):
    """Points that were added together, by vessel."""

    mmsis: Table
    offsets: Table  # of each vessel's points in the file, and the end of the last


def _vessel_order(points: Table) -> Table:
    """A stable sort. With the place packed into the key it is many times faster than `argsort`."""
    keys = points["mmsi"].astype(np.uint64) << 32 | np.arange(len(points), dtype=np.uint64)
    return np.sort(keys).astype(np.uint32)


class Trails:
    """After the last `flush`, any thread may read them."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._held: list[Table] = []
        self._runs: list[_Run] = []

    def add(self, output: Output) -> None:
        points = np.empty(len(output.steps), _POINT)
        for name in _POINT.names or ():
            points[name] = output.steps[name]
        self._held.append(points)
        if sum(map(len, self._held)) >= _RUN_POINTS:
            self.flush()

    def flush(self) -> None:
        points, self._held = joined(self._held, _POINT), []
        points = take(points, _vessel_order(points))
        starts = np.flatnonzero(np.diff(points["mmsi"], prepend=-1))
        offsets = self._file.tell() + np.append(starts, len(points)) * _POINT.itemsize
        self._runs.append(_Run(points["mmsi"][starts], offsets))
        self._file.write(points.view(np.uint8).data)
        self._file.flush()

    @property
    def loads(self) -> int:
        """In how many parts all the paths can be held."""
        return 1 + self._file.tell() // _LOAD_BYTES

    def of(self, mmsis: Table) -> Table:
        """By vessel, and each vessel's as they were added."""
        found, wanted = [], np.unique(mmsis)
        for run in self._runs:
            firsts, lasts = (np.searchsorted(run.mmsis, wanted, side) for side in ("left", "right"))
            apart = np.flatnonzero(firsts[1:] != lasts[:-1])  # vessels that lie side by side are read together
            starts, ends = np.append(firsts[:1], firsts[apart + 1]), np.append(lasts[apart], lasts[-1:])
            for start, end in zip(run.offsets[starts].tolist(), run.offsets[ends].tolist(), strict=True):
                found.append(np.frombuffer(os.pread(self._file.fileno(), end - start, start), _POINT))
        points = joined(found, _POINT)
        return take(points, np.argsort(points["mmsi"], kind="stable"))
