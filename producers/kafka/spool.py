"""Messages on their way to Kafka: a queue that outlives an outage and a crash."""

import hashlib
import logging
import secrets
import sqlite3
import threading
from collections import deque
from collections.abc import Generator, Sequence
from contextlib import closing, suppress
from itertools import chain
from pathlib import Path

from wakeline.base.clients.sqlite import check_sqlite
from wakeline.base.errors import WakelineError
from wakeline.producers.messages import Tally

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


class SpoolHeld(WakelineError):
    pass


class Spool:
    """One thread adds and another takes. `ingest` is a lasting name for it.

    Without a path it is held in memory. So is what the disk has no room for, so that a full disk holds nothing back.
    """

    def __init__(self, path: Path | None, max_bytes: int, wait_s: float = 1.0) -> None:
        check_sqlite()
        self.max_bytes, self._path = max_bytes, path
        self._ready = threading.Condition()
        self._overflow: deque[bytes] = deque()  # it follows all that is on the disk
        self._removed, self._overflow_bytes, self.is_disk_failing = 0, 0, False
        self._db = sqlite3.connect(path or ":memory:", timeout=wait_s, isolation_level=None, check_same_thread=False)
        try:
            if self._db.execute("PRAGMA user_version").fetchone()[0] > VERSION:
                self.close()
                raise WakelineError(f"{path} was written by a newer Wakeline")
            self._db.executescript(_SCHEMA.format(ingest=1 + secrets.randbelow(2**32 - 1)))
            self.ingest: int = self._db.execute("SELECT id FROM ingest").fetchone()[0]
            self.bytes: int = self._db.execute("SELECT coalesce(sum(length(data)), 0) FROM batches").fetchone()[0]
        except sqlite3.Error as error:
            self.close()
            if error.sqlite_errorname.startswith("SQLITE_BUSY"):
                raise SpoolHeld(f"cannot use the spool {path}, which another ingest holds") from error
            raise WakelineError(f"cannot use the spool {path}: {error}") from error

    def close(self) -> None:
        self._db.close()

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


class SpoolFolder:
    """The spools of one cluster in a state folder. `own` is that of these live sources, if there are any."""

    def __init__(self, folder: Path, prefix: str, live_names: Sequence[str]) -> None:
        self._folder, self._prefix, self._faults = folder, prefix, Tally()
        digest = hashlib.sha256(repr(list(live_names)).encode()).hexdigest()[:8]
        self.own = folder / f"spool-{prefix}-{digest}.sqlite" if live_names else None

    def left(self) -> Generator[tuple[Path, Spool], None, None]:
        """The others that no ingest holds, oldest first. Each is held until the next is asked for.

        None is ever deleted, since its own ingest may be opening it.
        """
        others = []
        with suppress(OSError):
            named = self._folder.glob(f"spool-{self._prefix}-{'[0-9a-f]' * 8}.sqlite")
            others = sorted((path for path in named if path != self.own), key=lambda path: path.stat().st_mtime)
        for path in others:
            try:
                spool = Spool(path, 0, wait_s=0)
            except SpoolHeld:
                continue
            except WakelineError as error:
                self._faults.warn(f"What another ingest left is not sent: {error}")
                continue
            with closing(spool):
                yield path, spool
