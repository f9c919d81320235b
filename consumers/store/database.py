"""Opens one of Wakeline's SQLite files."""

import sqlite3
from pathlib import Path

from wakeline.stream.errors import WakelineError


def open_database(path: Path, version: int, schema: str) -> sqlite3.Connection:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        database = sqlite3.connect(path, timeout=30, check_same_thread=False)
        found = database.execute("PRAGMA user_version").fetchone()[0]
        if found > version:
            raise WakelineError(f"{path} has format {found}, which needs a newer Wakeline")
        database.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 16000000"
        )
        if not found:
            database.executescript(f"BEGIN; {schema}; PRAGMA user_version = {version}; COMMIT")
    except sqlite3.Error as error:
        raise WakelineError(f"cannot use {path}: {error}") from error
    return database
