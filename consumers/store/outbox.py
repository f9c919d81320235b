"""The alerts that one output has yet to accept. It is kept in the history, so a restart loses nothing."""

import json
import sqlite3
import time
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from wakeline.consumers.store.history import SILENCED, History
from wakeline.stream.output import Alert

_TAKEN_AT_ONCE = 1000
_OF_EPISODE = "output = :output AND episode = :episode"
_AGAIN = "again"
_BY_EPISODE = "outbox INDEXED BY outbox_by_episode"


class Waiting(NamedTuple):
    sequence: int
    alert: Alert
    attempts: int
    critical: bool  # its episode is
    again: bool  # an operator has asked for it, whatever became of it before


def _urgency(data: Mapping[str, Any]) -> int:
    """For the column `critical`."""
    return 2 if data["kind"] == "distress" else int(data["severity"] == "critical")


def _waiting(row: sqlite3.Row) -> Waiting:
    alert, again = json.loads(row["body"]), row["reason"] == _AGAIN
    return Waiting(row["sequence"], alert, row["attempts"], bool(row["critical"]), again)


class Outbox:
    """An event is `waiting`, `silenced` or `refused`, or `sent` already. It holds only those whose data it `takes`.

    Distresses go first and then other critical episodes, each in order.
    """

    def __init__(
        self, history: History, name: str, takes: Callable[[Mapping[str, Any]], bool] = lambda _: True
    ) -> None:
        self._history, self.name, self._takes = history, name, takes
        position = history.cursor(name)
        self._position = history.last_sequence() if position is None else position
        history.move_cursor(name, self._position)
        self._run("UPDATE outbox SET due = 0, attempts = 0 WHERE output = :output")

    def _execute(self, database: sqlite3.Connection, statement: str, **values: Any) -> list[sqlite3.Row]:
        return database.execute(statement, {"output": self.name, "now": time.time(), **values}).fetchall()

    def _run(self, statement: str, **values: Any) -> list[sqlite3.Row]:
        return self._history.transact(lambda database: self._execute(database, statement, **values))

    def _take(self, database: sqlite3.Connection, event: sqlite3.Row) -> None:
        def run(statement: str, **values: Any) -> list[sqlite3.Row]:
            return self._execute(database, statement, episode=event["episode"], sequence=event["sequence"], **values)

        was_sent = run("DELETE FROM outbox WHERE output = :output AND sequence = :sequence RETURNING 1")
        if was_sent and not event["silenced"]:  # a silenced one may have been held back by the other console too
            run(f"DELETE FROM {_BY_EPISODE} WHERE {_OF_EPISODE} AND state = 'silenced'")
            return
        alert = json.loads(event["body"])
        if not self._takes(alert["data"]):
            return
        if alert["type"].endswith("cleared"):
            unsent = run(f"DELETE FROM {_BY_EPISODE} WHERE {_OF_EPISODE} AND state = 'silenced' RETURNING sequence")
            stored = (
                run("SELECT sequence, body FROM events WHERE episode = :episode ORDER BY sequence") if unsent else []
            )
            first = next((row["sequence"] for row in stored if self._takes(json.loads(row["body"])["data"])), None)
            if first in (row["sequence"] for row in unsent):
                return
        elif not event["silenced"]:
            run(f"UPDATE {_BY_EPISODE} SET state = 'waiting' WHERE {_OF_EPISODE} AND state = 'silenced'")
        state = "silenced" if event["silenced"] else "waiting"
        run(
            "INSERT INTO outbox (output, sequence, episode, state) VALUES (:output, :sequence, :episode, :state)",
            state=state,
        )
        ((critical, due),) = run(f"SELECT max(critical), max(due) FROM {_BY_EPISODE} WHERE {_OF_EPISODE}")
        critical = max(critical, _urgency(alert["data"]))
        run(
            f"UPDATE {_BY_EPISODE} SET critical = :critical, due = :due WHERE {_OF_EPISODE}", critical=critical, due=due
        )

    def take_news(self) -> None:
        def take(database: sqlite3.Connection) -> int | None:
            statement = f"SELECT * FROM events WHERE sequence > :position ORDER BY sequence LIMIT {_TAKEN_AT_ONCE}"
            if not (events := self._execute(database, statement, position=self._position)):
                return None
            for event in events:
                self._take(database, event)
            self._execute(database, "REPLACE INTO cursors VALUES (:output, :position)", position=events[-1]["sequence"])
            return int(events[-1]["sequence"])

        while position := self._history.transact(take, synced=False):
            self._position = position

    def release_unsilenced(self) -> None:
        """What is still going on when its silence ends is sent after all."""
        self._run(f"""UPDATE outbox SET state = 'waiting' WHERE output = :output AND state = 'silenced' AND EXISTS (
            SELECT 1 FROM episodes e WHERE e.episode = outbox.episode AND cleared IS NULL
            AND NOT {SILENCED})""")

    def next(self) -> Waiting | None:
        statement = """SELECT sequence, body, attempts, critical, reason FROM outbox JOIN events USING (sequence)
            WHERE output = :output AND state = 'waiting' AND due <= :now ORDER BY critical DESC, sequence LIMIT 1"""
        return self._history.transact(lambda database: next(map(_waiting, self._execute(database, statement)), None))

    def held_back(self) -> dict[str, int]:
        """The latest that are silenced or refused: their ids, and their places in the history."""
        statement = f"""SELECT id, sequence FROM outbox JOIN events USING (sequence)
            WHERE output = :output AND state IN ('silenced', 'refused') ORDER BY sequence DESC LIMIT {_TAKEN_AT_ONCE}"""
        return dict(map(tuple, self._run(statement)))

    def remove(self, sequence: int) -> None:
        self._run("DELETE FROM outbox WHERE output = :output AND sequence = :sequence", sequence=sequence)

    def put_off(self, event: Waiting, seconds: float) -> None:
        """With the rest of its episode."""
        self._run(
            f"""UPDATE {_BY_EPISODE} SET due = :now + :seconds, attempts = attempts + (sequence = :sequence)
            WHERE {_OF_EPISODE}""",
            **{"episode": event.alert["data"]["episode"], "sequence": event.sequence, "seconds": seconds},
        )

    def set_aside(self, sequence: int, reason: str) -> None:
        statement = (
            "UPDATE outbox SET state = 'refused', reason = :reason WHERE output = :output AND sequence = :sequence"
        )
        self._run(statement, sequence=sequence, reason=reason)

    def refused(self, limit: int) -> list[dict[str, Any]]:
        statement = """SELECT reason, body FROM outbox JOIN events USING (sequence)
            WHERE output = :output AND state = 'refused' ORDER BY critical DESC, sequence LIMIT :limit"""
        return [
            {"reason": row["reason"], "alert": json.loads(row["body"])} for row in self._run(statement, limit=limit)
        ]

    def send_again(self) -> int:
        """What was refused, and the later events of its episodes, or an alert that has cleared would seem to stand."""
        statement = """REPLACE INTO outbox (output, sequence, episode, state, critical, reason)
            SELECT :output, e.sequence, episode, 'waiting', critical, :again FROM events e JOIN (
                SELECT episode, min(sequence) AS first, critical FROM outbox
                WHERE output = :output AND state = 'refused' GROUP BY episode) USING (episode)
            WHERE e.sequence BETWEEN first AND (SELECT position FROM cursors WHERE name = :output) RETURNING 1"""
        return len(self._run(statement, again=_AGAIN))

    def count(self, state: str) -> int:
        return self._run("SELECT count(*) FROM outbox WHERE output = :output AND state = :state", state=state)[0][0]

    def has_put_off(self) -> bool:
        return bool(self._run("SELECT 1 FROM outbox WHERE output = :output AND state = 'waiting' AND attempts LIMIT 1"))

    def is_empty(self) -> bool:
        return self._position >= self._history.last_sequence() and not self.count("waiting")
