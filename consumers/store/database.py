"""One of Wakeline's SQLite files. Neither a full disk nor damage to the file stops those who use it.

While the disk is full, changes stay in a transaction that is left open, where this process reads them as usual. A
commit that fails undoes the transaction, so its statements are also kept, and run again.
"""

import logging
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from copy import copy
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from wakeline.base.clients.sqlite import check_sqlite
from wakeline.base.errors import WakelineError
from wakeline.consumers.store.damage import DamagedError, is_damage, readable_rows, set_aside

logger = logging.getLogger(__name__)

_Result = TypeVar("_Result")
Work = Callable[[sqlite3.Connection], _Result]
_Statement = tuple[str, Any]
_MOST_HELD_BYTES = 256 << 20
_RETRY_S, _RETRY_SHARE = 1.0, 0.05  # of the time
_CALM_S = 6.0  # without a failure, before the disk counts as having room
_RESCUE_S = 10.0
_TEMPORARY = ""  # to SQLite, a file of its own that goes when it is closed


@dataclass(frozen=True)
class Schema:
    steps: Sequence[str]  # the script that makes version 1, and each that leads to the next
    # The tables that are copied out of a damaged file, the dearest first, each with a test of a sound row.
    rescued: Mapping[str, str] = field(default_factory=dict)


class _Connection(sqlite3.Connection):
    noted: list[_Statement] | None = None
    is_stand_in = False  # it is not a usual connection to the file, for which there was no room

    def execute(self, statement: str, values: Any = (), /) -> sqlite3.Cursor:
        cursor = super().execute(statement, values)
        if self.noted is not None and not statement.startswith(("SELECT", "WITH")):
            self.noted.append((statement, copy(values)))
        return cursor

    def executemany(self, statement: str, rows: Iterable[Any], /) -> sqlite3.Cursor:
        if self.noted is not None:
            rows = list(rows)
            self.noted += [(statement, copy(values)) for values in rows]
        return super().executemany(statement, rows)


def _is_full(error: Exception) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR) and not is_damage(error)


def _size(statement: _Statement) -> int:
    values = statement[1].values() if isinstance(statement[1], dict) else statement[1]
    return 200 + sum(len(value) for value in values if isinstance(value, str | bytes))


def _insert(table: str, rows: list[dict[str, Any]], connection: sqlite3.Connection) -> None:
    known = {column[0] for column in connection.execute(f"SELECT * FROM {table} LIMIT 0").description}
    if names := [name for name in rows[0] if name in known]:
        statement = f"INSERT OR IGNORE INTO {table} ({', '.join(names)}) VALUES (:{', :'.join(names)})"
        connection.executemany(statement, rows)


class Database:
    """Any thread may use it. Work may be called more than once, and must change nothing but the database.

    Only the `owner` of a file makes it, migrates it or sets it aside. `mend` then makes what was rescued consistent.
    Anyone else reads an older or missing file through a private copy.
    """

    def __init__(self, path: Path, schema: Schema, mend: Work[object] | None = None, owner: bool = True) -> None:
        check_sqlite()
        if owner:
            path.parent.mkdir(parents=True, exist_ok=True)
        self.path, self._schema, self._mend, self._owner = path, schema, mend, owner
        self.replacements = 0
        self.on_skip: Callable[[], None] = lambda: None
        self._lock = threading.RLock()
        self._connection = self._new(":memory:")
        self._held: list[_Statement] | None = None
        self._held_bytes, self._unsynced, self._is_copy = 0, False, False
        self._failure: str | None = None
        self._failed_at = self._retry_at = 0.0
        self._mending(self._open)

    @property
    def is_holding(self) -> bool:
        """Some changes are in memory only."""
        return bool(self._held)

    @property
    def is_unwritable(self) -> bool:
        return self._failure is not None

    @staticmethod
    def _new(target: Path | str) -> _Connection:
        connection = sqlite3.connect(target, timeout=30, check_same_thread=False, factory=_Connection)
        connection.row_factory, connection.is_stand_in = sqlite3.Row, True
        return connection

    def _version(self) -> int:
        (found,) = self._connection.execute("PRAGMA user_version").fetchone()
        if found > len(self._schema.steps):
            raise WakelineError(f"{self.path} has format {found}, which needs a newer Wakeline")
        return int(found)

    def _connect(self) -> None:
        self._connection.close()
        self._connection = self._new(self.path if self._owner or self.path.exists() else _TEMPORARY)
        self._is_copy = self._version() < len(self._schema.steps) and not self._owner
        if self._is_copy:
            with closing(self._connection) as original:
                self._connection = self._new(_TEMPORARY)
                original.backup(self._connection)
        self._connection.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 16000000"
        )
        self._connection.is_stand_in = False

    def _connect_without_room(self) -> None:
        """SQLite's shared index takes room on the disk, and a connection that shares nothing needs none."""
        self._connection.close()
        self._connection = self._new(self.path)
        self._connection.execute("PRAGMA locking_mode = EXCLUSIVE")
        if not self._version():
            self._connection.close()
            self._connection = self._new(":memory:")

    def _begin(self) -> None:
        """A transaction with all that the file still lacks."""
        due = self._schema.steps[self._version() :]
        numbering = [f"PRAGMA user_version = {len(self._schema.steps)}"] if due else []
        self._connection.executescript("; ".join(["BEGIN", *due, *numbering]))
        for statement in self._held or ():
            self._connection.execute(*statement).fetchall()

    def _hold(self, error: Exception) -> None:
        began = time.monotonic()
        if not self._failure:
            logger.warning("Cannot write %s: %s. The watch goes on in memory until there is room", self.path, error)
        self._failure, self._held = str(error), self._held or []
        self._connection.rollback()
        if self._connection.is_stand_in:
            self._connect_without_room()
        self._connection.executescript("PRAGMA cache_spill = OFF; PRAGMA temp_store = MEMORY")
        self._begin()
        self._failed_at = time.monotonic()
        self._retry_at = self._failed_at + max(_RETRY_S, (self._failed_at - began) / _RETRY_SHARE)

    def _open(self) -> None:
        """Also stores what is held, if there is room."""
        try:
            if self._connection.is_stand_in:
                self._connect()
                self._begin()
            self._connection.commit()
            self._connection.executescript("PRAGMA cache_spill = ON; PRAGMA temp_store = DEFAULT")
            self._held, self._held_bytes = None, 0
        except sqlite3.Error as error:
            if not _is_full(error):
                raise
            self._hold(error)

    def _in_memory(self, work: Work[_Result], held: list[_Statement]) -> _Result:
        connection, changes = self._connection, self._connection.total_changes
        connection.execute("SAVEPOINT work")
        noted: list[_Statement] = []
        connection.noted = noted
        try:
            result = work(connection)
        except BaseException as error:
            connection.noted = None
            if connection.in_transaction:
                connection.execute("ROLLBACK TO work")
                connection.execute("RELEASE work")
            elif isinstance(error, Exception) and not is_damage(error):
                self._hold(error)
            raise
        connection.noted = None
        connection.execute("RELEASE work")
        if connection.total_changes != changes:
            held += noted
            self._held_bytes += sum(map(_size, noted))
            if self._held_bytes > _MOST_HELD_BYTES:
                raise WakelineError(f"cannot write {self.path}, nor keep more in memory: {self._failure}")
        return result

    def _on_disk(self, work: Work[_Result], synced: bool) -> list[_Result]:
        """Empty if there is no room."""
        if self._held is not None and time.monotonic() >= self._retry_at:
            self._open()
        if self._held is not None:
            return []
        connection, changes = self._connection, self._connection.total_changes
        try:
            try:
                if not synced:
                    connection.execute("PRAGMA synchronous = NORMAL")
                with connection:
                    result = work(connection)
            finally:
                if not synced:
                    connection.execute("PRAGMA synchronous = FULL")
        except sqlite3.Error as error:
            if not _is_full(error):
                raise
            self._hold(error)
            return []
        self._unsynced |= not synced and connection.total_changes != changes
        return [result]

    def _anywhere(self, work: Work[_Result], synced: bool = True) -> _Result:
        done = self._on_disk(work, synced)
        return done[0] if self._held is None else self._in_memory(work, self._held)

    def _rescue(self, aside: Path) -> None:
        deadline = time.monotonic() + _RESCUE_S
        for table, sound in self._schema.rescued.items():
            for rows in filter(None, readable_rows(aside, table, sound)):
                if time.monotonic() > deadline or self._held_bytes > _MOST_HELD_BYTES / 2:
                    logger.warning("The rest of %s, from its table %s on, is not copied", aside, table)
                    return
                with suppress(sqlite3.IntegrityError):  # a key that is no number
                    self._anywhere(partial(_insert, table, rows), synced=False)

    def replace(self, cause: object) -> None:
        """Sets the file aside, and goes on with a new one that has what could be read."""
        with self._lock:
            self._connection.close()
            aside, held = set_aside(self.path, cause), self._held or []
            self._connection, self._held, self._held_bytes = self._new(":memory:"), None, 0
            self._open()
            self._rescue(aside)
            for statement in held:
                with suppress(sqlite3.IntegrityError):
                    self._anywhere(lambda new, statement=statement: new.execute(*statement).fetchall(), False)  # type: ignore[misc]
            if self._mend:
                self._anywhere(self._mend)
            self.replacements += 1

    def _mending(self, action: Callable[[], _Result]) -> _Result:
        with self._lock:
            try:
                try:
                    return action()
                except Exception as error:
                    if not (self._owner and is_damage(error)):
                        raise
                    self.replace(error)
                return action()
            except Exception as error:
                if is_damage(error) or isinstance(error, sqlite3.OperationalError):
                    raise WakelineError(f"cannot use {self.path}: {error}") from error
                raise

    def transact(self, work: Work[_Result], synced: bool = True) -> _Result:
        """All of the work or none. It outlasts a power cut at once or, if not `synced`, from the next `sync`."""
        return self._mending(lambda: self._anywhere(work, synced))

    def write_if_room(self, work: Work[object], synced: bool = False) -> bool:
        """For what is too bulky to keep in memory, or will be written again."""
        if not (done := bool(self._mending(lambda: self._on_disk(work, synced)))):
            self.on_skip()
        return done

    def ask(self, statement: str, values: Any = ()) -> list[sqlite3.Row]:
        return self.transact(lambda connection: connection.execute(statement, values).fetchall())

    def read_apart(self, work: Work[_Result]) -> _Result:
        """On a connection of its own if it can, so that a long search holds up no write."""
        if self._held is None and not self._is_copy:
            with suppress(sqlite3.Error, ValueError, DamagedError), closing(self._new(self.path)) as connection:
                return work(connection)
        return self.transact(work)

    def sync(self) -> None:
        with self._lock:
            if self._unsynced:  # any commit syncs all before it
                self._unsynced, numbering = False, f"PRAGMA user_version = {len(self._schema.steps)}"
                self._mending(lambda: self._on_disk(lambda connection: connection.execute(numbering), True))

    def review(self) -> None:
        """To be called every second or so."""
        with self._lock:
            self.transact(lambda _: None)
            self.sync()
            if self._failure and self._held is None and time.monotonic() - self._failed_at > _CALM_S:
                self._failure = None
                logger.info("%s is being written again", self.path)

    def retry_now(self) -> None:
        self._retry_at = 0.0

    def close(self) -> None:
        """Leaves all in the one file."""
        with self._lock:
            try:
                self.retry_now()
                if self._held:
                    self.transact(lambda _: None)
                if self._held:
                    raise WakelineError(f"cannot write {self.path}, so its latest changes are lost: {self._failure}")
            finally:
                self._connection.close()
