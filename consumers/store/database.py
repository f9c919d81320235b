"""One of Wakeline's SQLite files."""

import logging
import sqlite3
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from wakeline.base.clients.sqlite import check_sqlite
from wakeline.base.errors import WakelineError

logger = logging.getLogger(__name__)

_Result = TypeVar("_Result")
_FULL_PATIENCE_S = 30.0


def open_database(path: Path, version: int, schema: str, upgrades: Sequence[str] = ()) -> sqlite3.Connection:
    """`schema` is that of version 1, and each of the `upgrades` leads to the next."""
    check_sqlite()
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        database = sqlite3.connect(path, timeout=30, check_same_thread=False)
        found = database.execute("PRAGMA user_version").fetchone()[0]
        if found > version:
            raise WakelineError(f"{path} has format {found}, which needs a newer Wakeline")
        database.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 16000000"
        )
        if due := [schema, *upgrades][found:]:
            database.executescript(f"BEGIN; {'; '.join(due)}; PRAGMA user_version = {version}; COMMIT")
    except sqlite3.Error as error:
        raise WakelineError(f"cannot use {path}: {error}") from error
    return database


def transact(database: sqlite3.Connection, work: Callable[[], _Result]) -> _Result:
    """All of the work or none. It outwaits a disk that is full for a moment, so the work may be called again."""
    deadline = None
    while True:
        try:
            with database:
                return work()
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
                raise
            trouble = f"cannot write {database.execute('PRAGMA database_list').fetchone()[2]}: {error}"
            if not deadline:
                deadline = time.monotonic() + _FULL_PATIENCE_S
                logger.warning("%s; waiting for room", trouble)
            if time.monotonic() > deadline:
                raise WakelineError(trouble) from error
            time.sleep(0.2)
