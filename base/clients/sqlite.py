"""The SQLite that the spool, the state folder and the history need."""

import sqlite3

from wakeline.base.errors import WakelineError


def check_sqlite() -> None:
    if sqlite3.sqlite_version_info < (3, 35):
        found = ".".join(map(str, sqlite3.sqlite_version_info))
        raise WakelineError(f"SQLite 3.35 or later is needed, and this Python has {found}")
