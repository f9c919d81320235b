"""Puts any number of messages in time order, in bounded memory."""

import os
import tempfile
import zlib
from collections.abc import Iterable, Iterator

import numpy as np

from wakeline.producers.messages import MESSAGE
from wakeline.stream.errors import WakelineError
from wakeline.stream.log.records import Table, joined, take

RUN_ROWS = 1 << 20
_BLOCK_ROWS = 1 << 15


def in_time_order(messages: Table) -> Table:
    """Ties are settled by content, so the order in which the messages were written changes nothing."""
    times, mmsis = np.ascontiguousarray(messages["time"]), np.ascontiguousarray(messages["mmsi"])
    order = np.lexsort((mmsis, times))
    tied = (np.diff(times[order]) == 0) & (np.diff(mmsis[order]) == 0)
    if tied.any():
        places = np.flatnonzero(np.append(tied, False) | np.append(False, tied))
        rows = take(messages, order[places])
        keys = ("receiver", "doubtful", "name", "heading", "cog", "sog", "lon", "lat", "coarse", "kind", "mmsi", "time")
        order[places] = order[places][np.lexsort([rows[key] for key in keys])]
    return take(messages, order)


class SortedMessages:
    """Sorted runs in a temporary file, merged each time that they are read."""

    def __init__(self, tables: Iterable[Table], run_rows: int = RUN_ROWS) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 - it lasts as long as this object
        self._runs: list[range] = []
        self.count = self.digest = 0
        held: list[Table] = []
        for table in tables:
            held.append(table)
            if sum(map(len, held)) >= run_rows:
                self._write(held)
        self._write(held)

    def _write(self, held: list[Table]) -> None:
        run = in_time_order(joined(held, MESSAGE))
        held.clear()
        try:
            self._file.write(run.view(np.uint8).data)
            self._file.flush()
        except OSError as error:
            raise WakelineError(f"cannot sort in {tempfile.gettempdir()}, which TMPDIR can change: {error}") from error
        for name in ("time", "mmsi", "lat"):  # not whole rows, so that it outlasts a change to their layout
            self.digest = zlib.crc32(np.ascontiguousarray(run[name]).data, self.digest)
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
                ready = pool["time"] < min(reached, default=np.inf)
                held, fresh = [take(pool, ~ready)], 0
                if ready.any():
                    yield in_time_order(take(pool, ready)) if len(self._runs) > 1 else take(pool, ready)
