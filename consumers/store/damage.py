"""A damaged file is put aside under another name, never deleted, so that the watch can go on without it."""

import json
import logging
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

from wakeline.base.errors import WakelineError
from wakeline.models.errors import ModelError

logger = logging.getLogger(__name__)

_Result = TypeVar("_Result")
_PREFIX = "damaged-"
_PAGE = 200
_SQLITE_WORDS = ("Could not decode", "malformed", "unsupported file format")  # these have no code of their own


class DamagedError(Exception):
    """A database has given back something that was never put in it."""


def is_damage(error: Exception) -> bool:
    if isinstance(error, sqlite3.DatabaseError):
        code = getattr(error, "sqlite_errorcode", 0)
        unreadable = code & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or code == sqlite3.SQLITE_IOERR_READ
        return unreadable or any(words in str(error) for words in _SQLITE_WORDS)
    return isinstance(error, DamagedError | json.JSONDecodeError | UnicodeDecodeError)


def set_aside(path: Path, cause: object) -> Path:
    stamp = time.strftime("%Y%m%dT%H%M%S", time.gmtime())
    names = (path.with_name(f"{_PREFIX}{stamp}{f'.{number}' * (number > 0)}-{path.name}") for number in count())
    aside = next(name for name in names if not name.exists())
    for ending in ("-wal", "-shm", ""):
        with suppress(FileNotFoundError):
            Path(f"{path}{ending}").rename(f"{aside}{ending}")
    logger.warning("%s is damaged (%s). It is set aside as %s, and the watch goes on", path, cause, aside.name)
    return aside


def set_aside_in(folder: Path) -> list[str]:
    return sorted(path.name for path in folder.glob(f"{_PREFIX}*") if not path.name.endswith(("-wal", "-shm")))


def read_or_discard(read: Callable[[], _Result], discard: Callable[[Exception], object]) -> _Result:
    """Reads again once what is damaged has been discarded. What a newer release wrote is refused, not discarded."""
    try:
        return read()
    except (WakelineError, ModelError) as error:
        if "newer Wakeline" in str(error):
            raise
        discard(error)
    return read()


def readable_rows(path: Path, table: str, sound: str) -> Iterator[list[dict[str, Any]]]:
    """Pages of the rows for which `sound` holds: the newest back to the damage, then the oldest up to it."""
    for order in ("ORDER BY rowid DESC", ""):
        page = []
        with suppress(sqlite3.Error, UnicodeDecodeError), closing(sqlite3.connect(path)) as damaged:
            damaged.row_factory, damaged.text_factory = sqlite3.Row, lambda text: text.decode(errors="replace")
            damaged.execute("PRAGMA writable_schema = ON")  # or it refuses a file that has been cut short
            for row in damaged.execute(f"SELECT * FROM {table} NOT INDEXED WHERE {sound} {order}"):
                page.append(dict(row))
                if len(page) == _PAGE:
                    yield page
                    page = []
            yield page
            return
        yield page
