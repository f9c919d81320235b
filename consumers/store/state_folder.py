"""What `wakeline run` keeps between runs: its tracks, and a bounded recording of the feed to learn from."""

import io
import json
import logging
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from wakeline.base.errors import WakelineError
from wakeline.base.toolkit.arrays import Table, joined
from wakeline.consumers.store.database import Database, Schema
from wakeline.stream.core.stored import LAYOUT_KEY
from wakeline.stream.log.records import REPORT
from wakeline.stream.log.wire import MAX_BATCH_ROWS, Batch, decode_batch, pieces

logger = logging.getLogger(__name__)

FILE = "engine.sqlite"
RECORDED_DAYS = 14
_MOST_UNRECORDED_BYTES = 64 << 20  # that wait for room on the disk
_VERSION_1 = """
CREATE TABLE tracks (key INTEGER PRIMARY KEY, state BLOB);
CREATE TABLE notes (name TEXT PRIMARY KEY, value);
CREATE TABLE recording (id INTEGER PRIMARY KEY, time REAL, data BLOB)
"""
_RESCUED = {"notes": "name = 'register' OR json_valid(value)", "tracks": "1", "recording": "1"}


def _note(database: sqlite3.Connection, name: str) -> Any:
    return next(database.execute("SELECT value FROM notes WHERE name = ?", (name,)), [None])[0]


class StateFolder:
    """`progress` and what was given to `record` are written with the tracks, at each commit.

    A commit for which there is no room, or that `may_commit` puts off, is made good by the next. Only the run that is
    the folder's `owner` sets a damaged file aside.
    """

    def __init__(self, folder: Path, max_recorded_bytes: int = 0, owner: bool = True) -> None:
        self._max_recorded_bytes, self.recorded_bytes = max_recorded_bytes, 0
        self.may_commit: Callable[[], bool] = lambda: True
        self.is_saved = True
        self._layout: bytes | None = None
        self._unsaved: dict[int, bytes | None] = {}
        self._unpacked: list[Table] = []
        self._unrecorded: list[tuple[float, bytes]] = []
        self.database = Database(folder / FILE, Schema([_VERSION_1], _RESCUED), self._measure, owner)
        self.database.transact(self._measure)
        self.progress: dict[str, Any] = self.database.transact(lambda db: json.loads(_note(db, "progress") or "{}"))

    def _measure(self, database: sqlite3.Connection) -> None:
        (self.recorded_bytes,) = database.execute("SELECT coalesce(sum(length(data)), 0) FROM recording").fetchone()

    def load_tracks(self) -> list[bytes]:
        return [state for (state,) in self.database.ask("SELECT CAST(coalesce(state, '') AS BLOB) FROM tracks")]

    def discard_tracks(self, damage: object) -> None:
        self.database.replace(damage)
        self.database.ask("DELETE FROM tracks")

    def discard_register(self, damage: object) -> None:
        self.database.replace(damage)
        self.database.ask("DELETE FROM notes WHERE name = 'register'")

    def register(self) -> Mapping[str, Table] | None:
        packed = self.database.transact(lambda database: _note(database, "register"))
        try:
            return dict(np.load(io.BytesIO(packed), allow_pickle=False)) if packed else None
        except Exception as error:  # NumPy and zipfile raise many kinds
            self.discard_register(error)
            return None

    def save_register(self, arrays: Mapping[str, Table]) -> bool:
        """False if it is not stored. It never gets ahead of the tracks."""
        packed, statement = io.BytesIO(), "REPLACE INTO notes VALUES ('register', ?)"
        np.savez(packed, allow_pickle=False, **arrays)
        return self.is_saved and self.database.write_if_room(
            lambda database: database.execute(statement, (packed.getvalue(),)), synced=True
        )

    def record(self, reports: Table) -> None:
        self._unpacked.append(reports)
        if sum(map(len, self._unpacked)) >= MAX_BATCH_ROWS:
            self._pack()

    def _pack(self) -> None:
        reports = self._unpacked[0] if len(self._unpacked) == 1 else joined(self._unpacked, REPORT)
        self._unrecorded += [(float(piece["known"][-1]), Batch(piece).encode()) for piece in pieces(reports)]
        self._unpacked = []

    def _append_to_recording(self, database: sqlite3.Connection, size: int, now: float, data: bytes) -> int:
        """Takes the size of the recording, and gives its new one."""
        database.execute("INSERT INTO recording (time, data) VALUES (?, ?)", (now, data))
        size, freed = size + len(data), 0
        while oldest := database.execute("SELECT id, time, length(data) FROM recording ORDER BY id LIMIT 1").fetchone():
            number, time, length = oldest
            # Age frees only a little more than was added, so that one wild time cannot wipe the recording.
            aged = now - time > RECORDED_DAYS * 86400 and freed < 2 * len(data)
            if size <= self._max_recorded_bytes and not aged:
                break
            database.execute("DELETE FROM recording WHERE id = ?", (number,))
            size, freed = size - length, freed + length
        return size

    def commit(self, changes: Mapping[int, bytes | None]) -> bool:
        self._unsaved.update(changes)
        self._pack()
        size = 0

        def write(database: sqlite3.Connection) -> None:
            nonlocal size
            states, size = self._unsaved.items(), self.recorded_bytes
            database.executemany("DELETE FROM tracks WHERE key = ?", [(key,) for key, state in states if not state])
            database.executemany("REPLACE INTO tracks VALUES (?, ?)", [pair for pair in states if pair[1]])
            if self.database.replacements and self._layout:  # the engine gives it only once
                database.execute("REPLACE INTO tracks VALUES (?, ?)", (LAYOUT_KEY, self._layout))
            database.execute("REPLACE INTO notes VALUES ('progress', ?)", (json.dumps(self.progress),))
            for batch in self._unrecorded:
                size = self._append_to_recording(database, size, *batch)

        self._layout = changes.get(LAYOUT_KEY) or self._layout
        self.is_saved = self.may_commit() and self.database.write_if_room(write, synced=True)
        if self.is_saved:
            self._unsaved, self._unrecorded, self.recorded_bytes = {}, [], size
        elif sum(len(data) for _, data in self._unrecorded) > _MOST_UNRECORDED_BYTES:
            del self._unrecorded[: len(self._unrecorded) // 2]
            logger.warning("The older half of what waits for room in the recording is dropped")
        return True

    def recording(self) -> Iterator[Table]:
        """As far as it goes now. It is read a page at a time, so that the run that writes it is not held up."""
        at, end = -1, self.database.ask("SELECT coalesce(max(id), 0) FROM recording")[0][0]
        while page := self.database.ask("SELECT id, data FROM recording WHERE id > ? AND id <= ? LIMIT 100", (at, end)):
            at, _ = page[-1]
            yield joined([decode_batch(data).reports for _, data in page], REPORT)

    def last_recorded(self) -> Table:
        """The last few batches of the recording."""
        newest = self.database.ask("SELECT data FROM recording ORDER BY id DESC LIMIT 10")
        return joined([decode_batch(data).reports for (data,) in reversed(newest)], REPORT)

    def close(self) -> None:
        with closing(self.database):
            if not self.is_saved:
                self.database.retry_now()
                self.commit({})
            if not self.is_saved:
                raise WakelineError(f"cannot write {self.database.path}, so its latest changes are lost")
