"""Messages on their way to Kafka: a queue that outlives an outage and a crash."""

import logging
import secrets
import sqlite3
import threading
from collections import deque
from contextlib import closing, suppress
from itertools import chain
from pathlib import Path

from wakeline.base.clients.sqlite import check_sqlite
from wakeline.base.errors import WakelineError

logger = logging.getLogger(__name__)

_MOST_IN_MEMORY = 64 << 20
VERSION = 2  # version 1 held batches of reports, which may still be at the front
_SCHEMA = f"""
PRAGMA locking_mode = EXCLUSIVE; PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS batches (id INTEGER PRIMARY KEY AUTOINCREMENT, rows INTEGER, data BLOB);
CREATE TABLE IF NOT EXISTS ingest (id INTEGER);
INSERT INTO ingest SELECT {{ingest}} WHERE NOT EXISTS (SELECT * FROM ingest);
DROP TABLE IF EXISTS sending;
PRAGMA user_version = {VERSION};
"""


class Spool:
    """One thread adds and another takes. `ingest` is a lasting name for it.

    Without a path it is held in memory. So is what the disk has no room for, so that a full disk holds nothing back.
    """

    def __init__(self, path: Path | None, max_bytes: int) -> None:
        check_sqlite()
        self.max_bytes, self._path = max_bytes, path
        self._ready = threading.Condition()
        self._overflow: deque[bytes] = deque()  # it follows all that is on the disk
        self._removed, self._overflow_bytes, self.is_disk_failing = 0, 0, False
        self._db = sqlite3.connect(path or ":memory:", timeout=1, isolation_level=None, check_same_thread=False)
        try:
            if self._db.execute("PRAGMA user_version").fetchone()[0] > VERSION:
                raise WakelineError(f"{path} was written by a newer Wakeline")
            self._db.executescript(_SCHEMA.format(ingest=1 + secrets.randbelow(2**32 - 1)))
            self.ingest: int = self._db.execute("SELECT id FROM ingest").fetchone()[0]
            self.bytes: int = self._db.execute("SELECT coalesce(sum(length(data)), 0) FROM batches").fetchone()[0]
        except sqlite3.Error as error:
            raise WakelineError(f"cannot use the spool {path}, which another ingest may hold: {error}") from error

    @property
    def is_durable(self) -> bool:
        """All that it holds would outlast a crash."""
        return not self._overflow

    def _insert(self, data: bytes) -> bool:
        try:
            self._db.execute("INSERT INTO batches (data) VALUES (?)", (data,))
        except sqlite3.OperationalError as error:
            if not self.is_disk_failing:
                logger.warning("Cannot write %s (%s); messages wait in memory instead", self._path, error)
            self.is_disk_failing = True
        else:
            self.is_disk_failing = False
        return not self.is_disk_failing

    def add(self, data: bytes) -> bool:
        """False if it is full."""
        with self._ready:
            if (self.bytes and self.bytes + len(data) > self.max_bytes) or self._overflow_bytes > _MOST_IN_MEMORY:
                return False
            if self._overflow or not self._insert(data):
                self._overflow.append(data)
                self._overflow_bytes += len(data)
            self.bytes += len(data)
            self._ready.notify_all()
        return True

    def oldest(self, wait_s: float, most_bytes: int) -> list[tuple[int, bytes]]:
        """As many as fit, but at least one, each with its number on the disk or 0. They stay until they are removed."""
        found: list[tuple[int, bytes]] = []
        with self._ready:
            self._ready.wait_for(lambda: self.bytes, wait_s)
            stored = self._db.execute("SELECT id, data FROM batches WHERE id > ? ORDER BY id", (self._removed,))
            with closing(stored):
                for number, data in chain(stored, ((0, each) for each in self._overflow)):
                    if (most_bytes := most_bytes - len(data)) < 0 and found:
                        break
                    found.append((number, data))
        return found

    def remove(self, oldest: list[tuple[int, bytes]]) -> None:
        with self._ready:
            for number, data in oldest:
                self._removed, self.bytes = max(self._removed, number), self.bytes - len(data)
                self._overflow_bytes -= 0 if number else len(self._overflow.popleft())
            with suppress(sqlite3.OperationalError):  # the next makes up for it, or else they are sent twice
                self._db.execute("DELETE FROM batches WHERE id <= ?", (self._removed,))
            self._ready.notify_all()

    def wait_below(self, size: int, wait_s: float) -> bool:
        with self._ready:
            return self._ready.wait_for(lambda: self.bytes <= size, wait_s)
