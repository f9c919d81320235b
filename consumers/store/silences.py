"""Keeps a vessel's or a kind's alerts out of the queue and the outputs for a time."""

import secrets
import sqlite3
import time
from typing import Any

from wakeline.base.text import iso_time
from wakeline.consumers.store.history import History, next_id
from wakeline.stream.behaviours.registry import KINDS
from wakeline.stream.log.mmsi import is_beacon

_DOUBLE_CLICK_S = 10.0
_CLOCKS_APART_S = 3600.0  # so that a silence has ended by every console's clock
_STANDING_CRITICAL = """SELECT DISTINCT k.kind FROM episodes e JOIN kinds k USING (episode)
    WHERE mmsi = :mmsi AND severity = 2 AND cleared IS NULL ORDER BY 1"""
_SAME = f"""SELECT id FROM silences WHERE mmsi IS :mmsi AND kind IS :kind AND criticals = :criticals
    AND abs(until - :until) < {_DOUBLE_CLICK_S} AND until > :now"""
_INSERT = """INSERT INTO silences (id, mmsi, kind, until, operator, key, criticals)
    VALUES (:id, :mmsi, :kind, :until, :operator, :key, :criticals)"""


class Silences:
    def __init__(self, history: History) -> None:
        self._history = history

    def _criticals(self, mmsi: int | None, kind: str | None, critical: bool | None) -> list[str]:
        """Unless told, a vessel's silence hides only such critical alerts as stand now, and not her later grounding."""
        if critical is False:
            return []
        if kind or critical:
            return [kind] if kind else list(KINDS)
        standing = [row[0] for row in self._history.database.ask(_STANDING_CRITICAL, {"mmsi": mmsi})]
        return ["distress"] if mmsi and is_beacon(mmsi) else standing

    def add(
        self,
        mmsi: int | None,
        kind: str | None,
        seconds: float,
        operator: str | None = None,
        critical: bool | None = None,
    ) -> int:
        """Asked for twice in a moment, it is made once."""
        values = {"mmsi": mmsi, "kind": kind, "operator": operator, "key": secrets.token_hex(8), "now": time.time()}
        values |= {"until": time.time() + seconds, "criticals": ",".join(self._criticals(mmsi, kind, critical))}

        def make(database: sqlite3.Connection) -> int:
            if made := database.execute(_SAME, values).fetchone():
                return int(made[0])
            database.execute(_INSERT, values | {"id": (number := next_id(database, "silences"))})
            return number

        return self._history.change(make)

    def in_force(self) -> list[dict[str, Any]]:
        statement = """SELECT id, mmsi, kind, until, operator, criticals, (SELECT json_extract(data, '$.vessel.name')
            FROM episodes WHERE mmsi = silences.mmsi ORDER BY rowid DESC LIMIT 1) AS name
            FROM silences WHERE until > ? ORDER BY until"""
        return [
            dict(row)
            | {"until": iso_time(round(row["until"])), "criticals": (row["criticals"] or "").replace(",", " ").split()}
            for row in self._history.database.ask(statement, (time.time(),))
        ]

    def end(self, number: int) -> bool:
        """Its row stays, or another console would bring it back."""
        statement = "UPDATE silences SET until = :ended, shared = 0 WHERE id = :id AND until > :now"
        values = {"id": number, "now": time.time(), "ended": time.time() - _CLOCKS_APART_S}
        return bool(self._history.change(lambda database: database.execute(statement, values).rowcount))
