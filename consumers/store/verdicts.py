"""The log of what operators have said of alerts. Nothing in it is overwritten."""

import json
import sqlite3
import time
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from wakeline.base.text import iso_time
from wakeline.consumers.store.history import SETTLE, History, next_id

Action = Literal["acknowledged", "confirmed", "false", "reopened", "comment"]
_PAGE = 100
_SAID = "verdicts.id, episode, time, verdicts.operator, action, verdicts.comment"


class Said(NamedTuple):
    action: Action
    comment: str | None = None
    operator: str | None = None


class OutdatedError(Exception):
    """The episode has a finding that the operator has not seen."""


def _entry(row: sqlite3.Row) -> dict[str, Any]:
    stored = {name: json.loads(row[name] or "null") for name in ("alert", "track") if name in row.keys()}  # noqa: SIM118
    return dict(row) | stored | {"time": iso_time(round(row["time"]))}


def record(database: sqlite3.Connection, said: dict[str, Any]) -> None:
    """Takes a row of the log, made here or on another console."""
    database.execute(
        """INSERT INTO verdicts
        VALUES (:id, :episode, :time, :operator, :action, :comment, :alert, :track, :seen, :shared)""",
        said,
    )
    database.execute(SETTLE, said)


class Verdicts:
    def __init__(self, history: History) -> None:
        self._history = history

    def add(self, episode: str, said: Said, findings: int | None = None, track: dict[str, Any] | None = None) -> None:
        """`findings` is how many of the episode's the operator was shown."""
        verdict = None if said.action == "reopened" else said.action
        values = said._asdict() | {"episode": episode, "time": time.time(), "shared": 0}
        values["track"] = track and json.dumps(track, separators=(",", ":"))

        def add(database: sqlite3.Connection) -> None:
            if not (row := database.execute("SELECT * FROM episodes WHERE episode = ?", (episode,)).fetchone()):
                return
            if findings is not None and findings < row["findings"]:
                raise OutdatedError
            if verdict == row["verdict"] and said.operator == row["operator"] and not said.comment:  # a double click
                return
            latest = "SELECT id, max(sequence) FROM events WHERE episode = ?"
            seen, _ = database.execute(latest, (episode,)).fetchone()
            record(database, values | {"id": next_id(database, "verdicts"), "alert": row["data"], "seen": seen})

        self._history.transact(add)
        self._history.revision += 1

    def _ask(self, statement: str, *values: Any) -> list[dict[str, Any]]:
        return self._history.transact(lambda db: list(map(_entry, db.execute(statement, values).fetchall())))

    def of(self, episode: str) -> list[dict[str, Any]]:
        return self._ask(f"SELECT {_SAID} FROM verdicts WHERE episode = ? ORDER BY id", episode)

    def since(self, moment: float, with_tracks: bool = False) -> Iterator[dict[str, Any]]:
        """The oldest first, each with the alert as it stood."""
        statement = f"""SELECT {_SAID}, alert {", track" * with_tracks} FROM verdicts
            WHERE id > ? AND time >= ? ORDER BY id LIMIT {_PAGE}"""
        (first,) = self._history.transact(
            lambda db: db.execute("SELECT min(+id) FROM verdicts WHERE time >= ?", (moment,)).fetchone()
        )
        after = (first or 2**62) - 1
        while page := self._ask(statement, after, moment):
            yield from page
            after = page[-1]["id"]
