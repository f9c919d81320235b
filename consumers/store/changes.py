"""The log of who changed a silence, a routine, a rule, the watch list or an account. Verdicts have their own."""

import sqlite3
import time
from typing import Any

from wakeline.base.text import iso_time
from wakeline.consumers.store.history import History, next_id


def record(database: sqlite3.Connection, change: dict[str, Any]) -> None:
    """Takes a row of the log, made here or on another console."""
    database.execute("INSERT INTO changes VALUES (:id, :time, :operator, :what, :action, :subject, :shared)", change)


class Changes:
    def __init__(self, history: History) -> None:
        self._history = history

    def add(self, operator: str | None, what: str, action: str, subject: str) -> None:
        values = {"time": time.time(), "operator": operator, "what": what, "action": action, "subject": subject}

        def add(database: sqlite3.Connection) -> None:
            record(database, values | {"id": next_id(database, "changes"), "shared": 0})

        self._history.change(add)

    def latest(self, since: float | None, until: float | None, limit: int) -> list[dict[str, Any]]:
        """With the verdicts and comments among them."""
        statement = """SELECT time, operator, what, action, subject, NULL AS episode, NULL AS comment FROM changes
            WHERE time BETWEEN :since AND :until UNION ALL
            SELECT time, operator, 'alert', action, json_extract(alert, '$.summary'), episode, comment FROM verdicts
            WHERE time BETWEEN :since AND :until ORDER BY time DESC LIMIT :limit"""
        rows = self._history.database.ask(statement, {"since": since or 0, "until": until or 2**62, "limit": limit})
        return [dict(row) | {"time": iso_time(round(row["time"]))} for row in rows]
