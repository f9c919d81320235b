"""What `wakeline run` keeps between runs: its tracks, and a bounded recording of the feed to learn from."""

import io
import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from wakeline.consumers.store.database import open_database
from wakeline.stream.log.records import REPORT, Table, joined
from wakeline.stream.log.wire import Batch, decode_batch, pieces

VERSION = 1
FILE = "engine.sqlite"
RECORDED_DAYS = 14
_SCHEMA = """
CREATE TABLE tracks (key INTEGER PRIMARY KEY, state BLOB);
CREATE TABLE notes (name TEXT PRIMARY KEY, value);
CREATE TABLE recording (id INTEGER PRIMARY KEY, time REAL, data BLOB)
"""


class StateFolder:
    def __init__(self, folder: Path) -> None:
        self._db = open_database(folder / FILE, VERSION, _SCHEMA)
        self.recorded_bytes: int = self._db.execute("SELECT coalesce(sum(length(data)), 0) FROM recording").fetchone()[
            0
        ]

    def tracks(self) -> list[bytes]:
        return [state for (state,) in self._db.execute("SELECT state FROM tracks")]

    def _note(self, name: str) -> Any:
        return next(self._db.execute("SELECT value FROM notes WHERE name = ?", (name,)), [None])[0]

    def progress(self) -> dict[str, Any]:
        return json.loads(self._note("progress") or "{}")

    def register(self) -> Mapping[str, Table] | None:
        return dict(np.load(io.BytesIO(packed), allow_pickle=False)) if (packed := self._note("register")) else None

    def save_register(self, arrays: Mapping[str, Table]) -> None:
        packed = io.BytesIO()
        np.savez(packed, allow_pickle=False, **arrays)
        with self._db:
            self._db.execute("REPLACE INTO notes VALUES ('register', ?)", (packed.getvalue(),))

    def _record(self, reports: Table, max_bytes: int) -> None:
        for piece in pieces(reports):
            data, now = Batch(piece).encode(), float(piece["known"][-1])
            self._db.execute("INSERT INTO recording (time, data) VALUES (?, ?)", (now, data))
            self.recorded_bytes += len(data)
            freed = 0
            while oldest := self._db.execute(
                "SELECT id, time, length(data) FROM recording ORDER BY id LIMIT 1"
            ).fetchone():
                # Age frees only a little more than was added, so that one wild time cannot wipe the recording.
                aged = now - oldest[1] > RECORDED_DAYS * 86400 and freed < 2 * len(data)
                if self.recorded_bytes <= max_bytes and not aged:
                    break
                self._db.execute("DELETE FROM recording WHERE id = ?", (oldest[0],))
                self.recorded_bytes, freed = self.recorded_bytes - oldest[2], freed + oldest[2]

    def checkpoint(
        self, changes: Mapping[int, bytes | None], heard: Sequence[Table], max_bytes: int, progress: Mapping[str, Any]
    ) -> None:
        with self._db:
            self._db.executemany(
                "DELETE FROM tracks WHERE key = ?", [(key,) for key, state in changes.items() if not state]
            )
            self._db.executemany("REPLACE INTO tracks VALUES (?, ?)", [pair for pair in changes.items() if pair[1]])
            self._db.execute("REPLACE INTO notes VALUES ('progress', ?)", (json.dumps(progress),))
            self._record(joined(heard, REPORT), max_bytes)

    def recording(self) -> Iterator[Table]:
        """As far as it goes now. It is read a page at a time, so that the run that writes it is not held up."""
        at, end = -1, self._db.execute("SELECT coalesce(max(id), 0) FROM recording").fetchone()[0]
        while page := self._db.execute(
            "SELECT id, data FROM recording WHERE id > ? AND id <= ? LIMIT 100", (at, end)
        ).fetchall():
            at = page[-1][0]
            yield joined([decode_batch(data).reports for _, data in page], REPORT)

    def close(self) -> None:
        self._db.close()
