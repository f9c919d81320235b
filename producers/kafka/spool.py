"""The log on its way to Kafka: a queue that outlives an outage and a crash."""

import secrets
import sqlite3
import threading
import time
from pathlib import Path
from typing import Any

import numpy as np

from wakeline.base.clients.sqlite import check_sqlite
from wakeline.base.errors import WakelineError
from wakeline.base.toolkit.arrays import Table, joined
from wakeline.stream.log.partitions import rows_by_partition
from wakeline.stream.log.records import REPORT
from wakeline.stream.log.wire import MAX_BATCH_ROWS, Batch, decode_batch

VERSION = 1
_MOST_AT_ONCE = 1 << 15  # rows
_SCHEMA = f"""
PRAGMA locking_mode = EXCLUSIVE; PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS batches (id INTEGER PRIMARY KEY AUTOINCREMENT, rows INTEGER, data BLOB);
CREATE TABLE IF NOT EXISTS sending (id INTEGER PRIMARY KEY);
PRAGMA user_version = {VERSION};
"""


class SpoolError(WakelineError):
    """As on a full disk, which may pass."""


class Spool:
    """One thread adds and another takes. Without a path it is held in memory."""

    def __init__(self, path: Path | None, max_bytes: int) -> None:
        check_sqlite()
        self.max_bytes, self._path = max_bytes, path
        self._sender = secrets.randbits(63)
        self._ready = threading.Condition()
        self._db = sqlite3.connect(path or ":memory:", timeout=1, isolation_level=None, check_same_thread=False)
        try:
            if self._db.execute("PRAGMA user_version").fetchone()[0] > VERSION:
                raise WakelineError(f"{path} was written by a newer Wakeline")
            self._db.executescript(_SCHEMA)
            self.bytes: int = self._db.execute("SELECT coalesce(sum(length(data)), 0) FROM batches").fetchone()[0]
        except sqlite3.Error as error:
            raise WakelineError(f"cannot use the spool {path}, which another ingest may hold: {error}") from error

    def _write(self, statement: str, *values: object) -> list[Any]:
        try:
            return self._db.execute(statement, values).fetchall()
        except sqlite3.OperationalError as error:
            raise SpoolError(f"cannot write {self._path}: {error}") from error

    def add(self, reports: Table) -> bool:
        """False if it is full."""
        data = Batch(reports, sender=self._sender, logged=time.time()).encode()
        with self._ready:
            if self.bytes and self.bytes + len(data) > self.max_bytes:
                return False
            self._write("INSERT INTO batches (rows, data) VALUES (?, ?)", len(reports), data)
            self.bytes += len(data)
            self._ready.notify_all()
        return True

    def oldest(self, wait_s: float, partitions: int = 1) -> Batch | None:
        """As many of the oldest batches as make one record for each partition. They stay until they are removed.

        Until then it is the same ones, even after a crash, since a worker knows a repeat by the last one's number.
        """
        found: list[Batch] = []
        with self._ready:
            self._ready.wait_for(lambda: self.bytes, wait_s)
            filled = np.zeros(partitions, int)
            (sending,) = self._db.execute("SELECT max(id) FROM sending").fetchone()
            cursor = self._db.execute("SELECT id, data FROM batches ORDER BY id")
            for number, data in cursor:
                batch = decode_batch(data)._replace(sequence=number)
                filled += list(map(len, rows_by_partition(batch.reports, partitions)))
                # An earlier release's batches may have more rows than a record should.
                too_many = filled.max() > MAX_BATCH_ROWS or filled.sum() > _MOST_AT_ONCE
                if found and (too_many or batch.sender != found[0].sender):
                    break
                found.append(batch)
                if number == sending:
                    break
            cursor.close()
            if not found:
                return None
            self._write("REPLACE INTO sending VALUES (?)", found[-1].sequence)
        return found[0]._replace(
            reports=joined([batch.reports for batch in found], REPORT), sequence=found[-1].sequence
        )

    def remove(self, up_to: int) -> None:
        with self._ready:
            sizes = self._write("DELETE FROM batches WHERE id <= ? RETURNING length(data)", up_to)
            self.bytes -= sum(size for (size,) in sizes)
            self._write("DELETE FROM sending WHERE id <= ?", up_to)
            self._ready.notify_all()

    def wait_below(self, size: int, wait_s: float) -> bool:
        with self._ready:
            return self._ready.wait_for(lambda: self.bytes <= size, wait_s)
