"""The log of what operators have said of alerts. Nothing in it is overwritten."""

import json
import sqlite3
import time
from collections.abc import Container, Iterator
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
    key: str | None = None  # the same in a retry, whose comment is then not logged again


class OutdatedError(Exception):
    """The episode has a finding or a verdict that the operator has not seen."""


def _entry(row: sqlite3.Row) -> dict[str, Any]:
    stored = {name: json.loads(row[name] or "null") for name in ("alert", "track") if name in row.keys()}  # noqa: SIM118
    return dict(row) | stored | {"time": iso_time(round(row["time"]))}


def record(database: sqlite3.Connection, said: dict[str, Any]) -> None:
    """Takes a row of the log, made here or on another console."""
    database.execute(
        """INSERT INTO verdicts
        VALUES (:id, :episode, :time, :operator, :action, :comment, :alert, :track, :seen, :shared, :key)""",
        said,
    )
    database.execute(SETTLE, said)


class Verdicts:
    def __init__(self, history: History) -> None:
        self._history = history

    def add(
        self,
        episode: str,
        said: Said,
        findings: int | None = None,
        track: dict[str, Any] | None = None,
        over: Container[str | None] | None = None,
    ) -> None:
        """`findings` is how many of the episode's the operator saw, and `over` the verdicts that it may replace."""
        verdict = None if said.action == "reopened" else said.action
        values = said._asdict() | {"episode": episode, "time": time.time(), "shared": 0}
        values["track"] = track and json.dumps(track, separators=(",", ":"))

        def add(database: sqlite3.Connection) -> None:
            if not (row := database.execute("SELECT * FROM episodes WHERE episode = ?", (episode,)).fetchone()):
                return
            is_retry = database.execute("SELECT 1 FROM verdicts WHERE episode = :episode AND key = :key", values)
            comment = None if is_retry.fetchone() else said.comment
            is_repeat = verdict == row["verdict"] and said.operator == row["operator"]
            if findings is not None and findings < row["findings"]:
                raise OutdatedError("The alert has a new finding; read it first.")
            if (is_repeat or said.action == "comment") and not comment:
                return
            if over is not None and row["verdict"] not in over and not is_repeat:
                now = f"judged {row['verdict']}" if row["verdict"] else "reopened"
                raise OutdatedError(
                    f"The alert has just been {now}{f' by {name}' if (name := row['operator']) else ''}."
                )
            latest = "SELECT id, max(sequence) FROM events WHERE episode = ?"
            seen, _ = database.execute(latest, (episode,)).fetchone()
            made = {"id": next_id(database, "verdicts"), "alert": row["data"], "seen": seen, "comment": comment}
            record(database, values | made)

        self._history.change(add)

    def _ask(self, statement: str, *values: Any) -> list[dict[str, Any]]:
        return self._history.transact(lambda db: list(map(_entry, db.execute(statement, values).fetchall())))

    def of(self, episode: str) -> list[dict[str, Any]]:
        return self._ask(f"SELECT {_SAID} FROM verdicts WHERE episode = ? ORDER BY id", episode)

    def since(self, moment: float, with_tracks: bool = False) -> Iterator[dict[str, Any]]:
        """The oldest first, each with the alert as it stood, and when that has since `cleared`."""
        statement = f"""SELECT {_SAID}, alert {", track" * with_tracks}, (SELECT strftime('%Y-%m-%dT%H:%M:%SZ', cleared,
            'unixepoch') FROM episodes e WHERE e.episode = verdicts.episode) AS cleared FROM verdicts
            WHERE id > ? AND time >= ? ORDER BY id LIMIT {_PAGE}"""
        (first,) = self._history.transact(
            lambda db: db.execute("SELECT min(+id) FROM verdicts WHERE time >= ?", (moment,)).fetchone()
        )
        after = (first or 2**62) - 1
        while page := self._ask(statement, after, moment):
            yield from page
            after = page[-1]["id"]

    def by_kind(self, since: float | None, until: float | None) -> list[dict[str, Any]]:
        """Of warnings and critical alerts, by when they were raised."""
        statement = """SELECT kind, count(*) AS alerts, sum(verdict IS 'acknowledged') AS acknowledged,
            sum(verdict IS 'confirmed') AS confirmed, sum(verdict IS 'false') AS false,
            round(avg(CASE verdict WHEN 'confirmed' THEN 1 WHEN 'false' THEN 0 END), 3) AS confirmed_share
            FROM episodes WHERE severity > 0 AND +raised BETWEEN ? AND ? GROUP BY kind ORDER BY alerts DESC, kind"""
        period = since or 0, until or 2**62
        return self._history.database.read_apart(lambda database: list(map(dict, database.execute(statement, period))))


def with_its_verdict(log: list[dict[str, Any]], verdict: str | None) -> dict[str, Any]:
    """Of an episode's log, the `operator` whose verdict stands, and that operator's own latest `comment`."""
    judge = next((said["operator"] for said in reversed(log) if said["action"] == verdict), None)
    comments = [said for said in log if said["comment"] and (not verdict or said["operator"] == judge)]
    last = comments[-1] if comments else {"comment": None, "operator": judge}
    return {"operator": last["operator"], "comment": last["comment"]}
