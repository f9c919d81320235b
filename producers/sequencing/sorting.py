"""Puts any number of messages in time order, in bounded memory."""

import os
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle

import numpy as np

from wakeline.base.errors import WakelineError
from wakeline.base.toolkit.arrays import Table, joined, put, take
from wakeline.producers.messages import MESSAGE

RUN_ROWS = 1 << 20
_BLOCK_ROWS = 1 << 14


def _ranked(times: Table, mmsis: Table) -> Table:
    """One number that sorts as the pair does, which is several times faster than `lexsort`."""
    return np.unique(times, return_inverse=True)[1].astype(np.uint64) << 32 | mmsis


def _time_order(messages: Table) -> Table:
    """Ties are settled by content, so the order in which the messages were written changes nothing."""
    ranks = _ranked(messages["time"], messages["mmsi"])
    order = np.argsort(ranks)
    tied = np.diff(ranks[order]) == 0
    if tied.any():
        places = np.flatnonzero(np.append(tied, False) | np.append(False, tied))
        numbers = np.sort(order[places])
        rows = take(messages, numbers)
        keys = ("receiver", "doubtful", "name", "heading", "cog", "sog", "lon", "lat", "coarse", "kind", "mmsi", "time")
        order[places] = numbers[np.lexsort([rows[key] for key in keys])]
    return order


def in_time_order(messages: Table) -> Table:
    return take(messages, _time_order(messages))


def _runs(tables: Iterable[Table], run_rows: int) -> Iterator[Table]:
    """A run is written over by the one after the next, since fresh memory costs more than the copying."""
    rooms, filled = cycle([np.empty(run_rows, MESSAGE), np.empty(run_rows, MESSAGE)]), 0
    room = next(rooms)
    for table in tables:
        while len(table):
            part, table = table[: run_rows - filled], table[run_rows - filled :]
            put(room, slice(filled, filled + len(part)), part)
            if (filled := filled + len(part)) == run_rows:
                yield room
                room, filled = next(rooms), 0
    yield room[:filled]


class SortedMessages:
    """Sorted runs in a temporary file, merged each time that they are read."""

    def __init__(self, tables: Iterable[Table], run_rows: int = RUN_ROWS) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 - it lasts as long as this object
        self._runs: list[range] = []
        self.count = self.digest = 0
        with ThreadPoolExecutor(1) as sorter:
            written = sorter.submit(self._file.flush)
            for run in _runs(tables, run_rows):
                written.result()
                written = sorter.submit(self._write, run)
            written.result()

    def _write(self, run: Table) -> None:
        order = _time_order(run)
        try:
            for start in range(0, len(run), _BLOCK_ROWS):
                self._file.write(take(run, order[start : start + _BLOCK_ROWS]).view(np.uint8).data)
            self._file.flush()
        except OSError as error:
            raise WakelineError(f"cannot sort in {tempfile.gettempdir()}, which TMPDIR can change: {error}") from error
        for name in ("time", "mmsi", "lat"):  # not whole rows, so that it outlasts a change to their layout
            self.digest = zlib.crc32(run[name][order].data, self.digest)
        self._runs.append(range(self.count, self.count + len(run)))
        self.count += len(run)

    def _read(self, rows: range) -> Table:
        size = MESSAGE.itemsize
        return np.frombuffer(os.pread(self._file.fileno(), len(rows) * size, rows.start * size), MESSAGE)

    def __iter__(self) -> Iterator[Table]:
        """Blocks that never part two messages of the same instant."""
        unread = [run for run in self._runs if run]
        reached = [float(self._read(run[:1])["time"][0]) for run in unread]
        block_rows = max(256, _BLOCK_ROWS // max(1, len(unread)))
        held: list[Table] = []
        fresh = 0
        while unread:
            behind = int(np.argmin(reached))
            held.append(self._read(unread[behind][:block_rows]))
            fresh += len(held[-1])
            unread[behind], reached[behind] = unread[behind][block_rows:], float(held[-1]["time"][-1])
            if not unread[behind]:
                del unread[behind], reached[behind]
            if fresh >= _BLOCK_ROWS or not unread:
                pool = joined(held, MESSAGE)
                order, ready = _time_order(pool), np.count_nonzero(pool["time"] < min(reached, default=np.inf))
                held, fresh = [take(pool, order[ready:])], 0
                if ready:
                    yield take(pool, order[:ready])
