"""What `wakeline run` keeps between runs: its tracks, and a bounded recording of the feed to learn from."""

import io
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from wakeline.base.toolkit.arrays import Table, joined
from wakeline.consumers.store.database import open_database, transact
from wakeline.stream.log.records import REPORT
from wakeline.stream.log.wire import MAX_BATCH_ROWS, Batch, decode_batch, pieces

VERSION = 1
FILE = "engine.sqlite"
RECORDED_DAYS = 14
_SCHEMA = """
CREATE TABLE tracks (key INTEGER PRIMARY KEY, state BLOB);
CREATE TABLE notes (name TEXT PRIMARY KEY, value);
CREATE TABLE recording (id INTEGER PRIMARY KEY, time REAL, data BLOB)
"""


class StateFolder:
    """`progress` and what was given to `record` are written with the tracks, at each commit."""

    def __init__(self, folder: Path, max_recorded_bytes: int = 0) -> None:
        self._db, self._max_recorded_bytes = open_database(folder / FILE, VERSION, _SCHEMA), max_recorded_bytes
        (size,) = self._db.execute("SELECT coalesce(sum(length(data)), 0) FROM recording").fetchone()
        self.recorded_bytes: int = size
        self.progress: dict[str, Any] = json.loads(self._note("progress") or "{}")
        self._unpacked: list[Table] = []
        self._unrecorded: list[tuple[float, bytes]] = []

    def load_tracks(self) -> list[bytes]:
        return [state for (state,) in self._db.execute("SELECT state FROM tracks")]

    def _note(self, name: str) -> Any:
        return next(self._db.execute("SELECT value FROM notes WHERE name = ?", (name,)), [None])[0]

    def register(self) -> Mapping[str, Table] | None:
        return dict(np.load(io.BytesIO(packed), allow_pickle=False)) if (packed := self._note("register")) else None

    def save_register(self, arrays: Mapping[str, Table]) -> None:
        packed = io.BytesIO()
        np.savez(packed, allow_pickle=False, **arrays)
        transact(self._db, lambda: self._db.execute("REPLACE INTO notes VALUES ('register', ?)", (packed.getvalue(),)))

    def record(self, reports: Table) -> None:
        self._unpacked.append(reports)
        if sum(map(len, self._unpacked)) >= MAX_BATCH_ROWS:
            self._pack()

    def _pack(self) -> None:
        reports = self._unpacked[0] if len(self._unpacked) == 1 else joined(self._unpacked, REPORT)
        self._unrecorded += [(float(piece["known"][-1]), Batch(piece).encode()) for piece in pieces(reports)]
        self._unpacked = []

    def _append_to_recording(self, now: float, data: bytes) -> None:
        self._db.execute("INSERT INTO recording (time, data) VALUES (?, ?)", (now, data))
        self.recorded_bytes += len(data)
        freed = 0
        while oldest := self._db.execute("SELECT id, time, length(data) FROM recording ORDER BY id LIMIT 1").fetchone():
            number, time, size = oldest
            # Age frees only a little more than was added, so that one wild time cannot wipe the recording.
            aged = now - time > RECORDED_DAYS * 86400 and freed < 2 * len(data)
            if self.recorded_bytes <= self._max_recorded_bytes and not aged:
                break
            self._db.execute("DELETE FROM recording WHERE id = ?", (number,))
            self.recorded_bytes, freed = self.recorded_bytes - size, freed + size

    def commit(self, changes: Mapping[int, bytes | None]) -> bool:
        ended = [(key,) for key, state in changes.items() if not state]
        changed = [(key, state) for key, state in changes.items() if state]
        recorded_bytes = self.recorded_bytes
        self._pack()

        def write() -> None:
            self.recorded_bytes = recorded_bytes
            self._db.executemany("DELETE FROM tracks WHERE key = ?", ended)
            self._db.executemany("REPLACE INTO tracks VALUES (?, ?)", changed)
            self._db.execute("REPLACE INTO notes VALUES ('progress', ?)", (json.dumps(self.progress),))
            for batch in self._unrecorded:
                self._append_to_recording(*batch)

        transact(self._db, write)
        self._unrecorded = []
        return True

    def recording(self) -> Iterator[Table]:
        """As far as it goes now. It is read a page at a time, so that the run that writes it is not held up."""
        at, end = -1, self._db.execute("SELECT coalesce(max(id), 0) FROM recording").fetchone()[0]
        while page := self._db.execute(
            "SELECT id, data FROM recording WHERE id > ? AND id <= ? LIMIT 100", (at, end)
        ).fetchall():
            at, _ = page[-1]
            yield joined([decode_batch(data).reports for _, data in page], REPORT)

    def last_recorded(self) -> Table:
        """The last few batches of the recording."""
        newest = self._db.execute("SELECT data FROM recording ORDER BY id DESC LIMIT 10").fetchall()
        return joined([decode_batch(data).reports for (data,) in reversed(newest)], REPORT)

    def close(self) -> None:
        self._db.close()
