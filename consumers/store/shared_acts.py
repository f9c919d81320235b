"""Carries verdicts, silences and the log of changes between a cluster's consoles, by a stream in Redis.

Each history keeps them all, in an order that does not depend on when it learned of them. So whatever Redis loses, the
consoles put back.
"""

import json
import logging
import sqlite3
import time
import zlib
from functools import partial
from typing import Any

from wakeline.base.errors import WakelineError
from wakeline.consumers.store import changes, verdicts
from wakeline.consumers.store.history import History

logger = logging.getLogger(__name__)

VERSION = 1
_KEPT_S = 90 * 86400  # as long as Kafka keeps alerts
_PAGE = 100
_CURSOR = "shared acts"
_ADOPT_SILENCE = """INSERT INTO silences (id, mmsi, kind, until, operator, key, criticals, shared)
    VALUES (:id, :mmsi, :kind, :until, :operator, :key, :criticals, 1)
    ON CONFLICT (key) DO UPDATE SET until = min(until, :until), shared = :until <= until"""
_TIMES = {"verdicts": "time", "silences": "until", "changes": "time"}
_SAME = {"verdicts": "episode = :episode AND time = :time", "silences": "key = :key", "changes": "time = :time"}


def _adopt(database: sqlite3.Connection, table: str, act: dict[str, Any]) -> None:
    """Consoles of earlier releases each counted from 1, so an id may be another act's here."""
    same = _SAME[table]
    if database.execute(f"SELECT 1 FROM {table} WHERE id = :id AND NOT ({same})", act).fetchone():
        act = act | {"id": int((act.get("time") or act["until"]) * 1e6) or None}
    if table == "silences":
        database.execute(_ADOPT_SILENCE, act)
    elif not database.execute(f"UPDATE {table} SET shared = 1 WHERE {same}", act).rowcount:
        (verdicts if table == "verdicts" else changes).record(database, act | {"shared": 1})


class SharedActs:
    def __init__(self, client: Any, prefix: str, history: History) -> None:
        self._redis, self._key, self._history = client, f"{prefix}:acts", history

    def _take(self, entries: list[Any], database: sqlite3.Connection) -> None:
        for number, fields in entries:
            try:
                if int(fields[b"version"]) > VERSION:
                    raise WakelineError("another console shares its verdicts in a format that needs a newer Wakeline")
                _adopt(database, fields[b"table"].decode(), json.loads(zlib.decompress(fields[b"act"])))
            except (ValueError, LookupError, TypeError, zlib.error, sqlite3.ProgrammingError) as error:
                logger.warning("Skipped the entry %s of %s: %r", number.decode(), self._key, error)
        database.execute("REPLACE INTO cursors VALUES (?, ?)", (_CURSOR, entries[-1][0].decode()))

    @staticmethod
    def _start_over(database: sqlite3.Connection) -> None:
        database.execute("DELETE FROM cursors WHERE name = ?", (_CURSOR,))
        for table in _TIMES:
            database.execute(f"UPDATE {table} SET shared = 0 WHERE shared")

    def _read(self) -> None:
        while True:
            last = self._history.cursor(_CURSOR)
            entries = self._redis.xrange(self._key, last or "-", count=_PAGE)
            if last and (not entries or entries.pop(0)[0].decode() != last):  # Redis has come back empty or older
                self._history.transact(self._start_over)
            elif entries:
                self._history.transact(partial(self._take, entries))
                self._history.revision += 1
            else:
                return

    def _offer(self, table: str) -> bool:
        since = time.time() - _KEPT_S
        statement = f"SELECT * FROM {table} WHERE NOT shared AND {_TIMES[table]} > ? LIMIT {_PAGE}"
        rows = self._history.transact(lambda database: database.execute(statement, (since,)).fetchall())
        for row in rows:
            fields = {"version": VERSION, "table": table, "act": zlib.compress(json.dumps(dict(row)).encode())}
            self._redis.xadd(self._key, fields, minid=int(since * 1000))
        return bool(rows)

    def exchange(self) -> None:
        """An act counts as shared once it has been read back."""
        self._read()
        if sum(map(self._offer, _TIMES)):
            self._read()
