"""Every alert, and what operators have said of it."""

import json
import sqlite3
import threading
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from wakeline.consumers.store.database import open_database
from wakeline.stream.alerts.kinds import SEVERITIES
from wakeline.stream.output import Alert
from wakeline.stream.text import iso_time

VERSION = 1
FILE = "history.sqlite"
_SCHEMA = """
CREATE TABLE events (
    sequence INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, episode TEXT, silenced INTEGER, body TEXT);
CREATE INDEX events_by_episode ON events (episode);
CREATE TABLE episodes (
    episode TEXT PRIMARY KEY, mmsi INTEGER, name TEXT, kind TEXT, severity INTEGER, raised REAL, cleared REAL,
    verdict TEXT, comment TEXT, verdict_time REAL, data TEXT);
CREATE INDEX episodes_by_vessel ON episodes (mmsi);
CREATE INDEX episodes_by_time ON episodes (raised);
CREATE TABLE tracks (episode TEXT PRIMARY KEY, body TEXT);
CREATE TABLE silences (id INTEGER PRIMARY KEY AUTOINCREMENT, mmsi INTEGER, kind TEXT, until REAL);
CREATE TABLE cursors (name TEXT PRIMARY KEY, position INTEGER)
"""
_SILENCED = """EXISTS (SELECT 1 FROM silences s
    WHERE s.until > :now AND coalesce(s.mmsi, {0}) = {0} AND coalesce(s.kind, {1}) = {1})"""
_EPISODES = f"SELECT *, {_SILENCED.format('e.mmsi', 'e.kind')} AS silenced FROM episodes e"
_UPSERT = """
INSERT INTO episodes (episode, mmsi, name, kind, severity, raised, data)
VALUES (:episode, :mmsi, :name, :kind, :severity, :time, :data)
ON CONFLICT DO UPDATE SET name = :name, kind = :kind, severity = :severity, data = :data,
    verdict = CASE WHEN :severity > severity THEN NULL ELSE verdict END
WHERE :news
"""
State = Literal["waiting", "active", "acknowledged", "false", "all"]
_STATES = {
    "waiting": "verdict IS NULL AND NOT silenced",
    "active": "cleared IS NULL",
    "acknowledged": "verdict = 'acknowledged'",
    "false": "verdict = 'false'",
    "all": "1",
}


@dataclass(frozen=True)
class Search:
    text: str = ""  # part of a name or an MMSI
    kind: str | None = None
    severity: str = "info"  # the least
    state: State = "all"
    since: float | None = None
    until: float | None = None
    limit: int = -1


def _episode(row: sqlite3.Row) -> dict[str, Any]:
    times = {name: row[name] and iso_time(row[name]) for name in ("raised", "cleared", "verdict_time")}
    return (
        json.loads(row["data"])
        | times
        | {"verdict": row["verdict"], "comment": row["comment"], "silenced": bool(row["silenced"])}
    )


class History:
    """Any thread may use it. `revision` rises with every change."""

    def __init__(self, folder: Path) -> None:
        self._db = open_database(folder / FILE, VERSION, _SCHEMA)
        self._db.row_factory = sqlite3.Row
        self._lock = threading.RLock()
        self.revision = 0

    def _run(self, statement: str, values: Any = ()) -> list[sqlite3.Row]:
        with self._lock, self._db:
            return self._db.execute(statement, values).fetchall()

    def _change(self, statement: str, values: Any) -> list[sqlite3.Row]:
        rows = self._run(statement, values)
        self.revision += 1
        return rows

    def add(self, alerts: Iterable[Alert]) -> None:
        """An alert that is already known changes nothing."""
        with self._lock, self._db:
            for alert in alerts:
                data, cleared = alert["data"], alert["type"] == "wakeline.alert.cleared"
                values = {name: data[name] for name in ("episode", "mmsi", "kind")} | {
                    **{"id": alert["id"], "body": json.dumps(alert), "data": json.dumps(data), "news": not cleared},
                    **{
                        "name": (data["vessel"]["name"] or "").casefold(),
                        "severity": SEVERITIES.index(data["severity"]),
                    },
                    **{"time": datetime.fromisoformat(alert["time"]).timestamp(), "now": time.time()},
                }
                silenced = f":news AND {_SILENCED.format(':mmsi', ':kind')}"
                insert = f"INSERT OR IGNORE INTO events VALUES (NULL, :id, :episode, {silenced}, :body)"
                if self._db.execute(insert, values).rowcount:
                    self._db.execute(_UPSERT, values)
                    if cleared:
                        self._db.execute("UPDATE episodes SET cleared = :time WHERE episode = :episode", values)
                    self.revision += 1

    def search(self, search: Search) -> list[dict[str, Any]]:
        """Worst first: what nobody has dealt with, what is still going on, the most severe, the newest."""
        statement = f"""{_EPISODES} WHERE {_STATES[search.state]} AND severity >= :least
            AND coalesce(:kind, kind) = kind AND (instr(name, :text) OR instr(printf('%09d', mmsi), :text))
            AND (:since IS NULL OR cleared IS NULL OR cleared >= :since) AND (:until IS NULL OR raised <= :until)
            ORDER BY verdict IS NOT NULL OR silenced, cleared IS NOT NULL, severity DESC, raised DESC LIMIT :limit"""
        values = {
            "least": SEVERITIES.index(search.severity),
            "text": search.text.strip().casefold(),
            "now": time.time(),
        }
        return list(map(_episode, self._run(statement, vars(search) | values)))

    def open_episodes(self) -> list[dict[str, Any]]:
        return self.search(Search(state="active"))

    def episode(self, episode: str) -> dict[str, Any] | None:
        rows = self._run(f"{_EPISODES} WHERE episode = :episode", {"episode": episode, "now": time.time()})
        events = self._run("SELECT body FROM events WHERE episode = ? ORDER BY sequence", (episode,))
        return _episode(rows[0]) | {"events": [json.loads(event["body"]) for event in events]} if rows else None

    def set_verdict(self, episode: str, verdict: str | None, comment: str | None) -> bool:
        statement = """UPDATE episodes SET verdict = ?, comment = coalesce(?, comment), verdict_time = ?
            WHERE episode = ? RETURNING 1"""
        return bool(self._change(statement, (verdict, comment, time.time(), episode)))

    def track(self, episode: str) -> dict[str, Any] | None:
        rows = self._run("SELECT body FROM tracks WHERE episode = ?", (episode,))
        return json.loads(rows[0]["body"]) if rows else None

    def keep_track(self, episode: str, track: dict[str, Any]) -> None:
        self._run("REPLACE INTO tracks VALUES (?, ?)", (episode, json.dumps(track, separators=(",", ":"))))

    def silence(self, mmsi: int | None, kind: str | None, seconds: float) -> int:
        statement = "INSERT INTO silences (mmsi, kind, until) VALUES (?, ?, ?) RETURNING id"
        return self._change(statement, (mmsi, kind, time.time() + seconds))[0]["id"]

    def silences(self) -> list[dict[str, Any]]:
        rows = self._run("SELECT * FROM silences WHERE until > ? ORDER BY until", (time.time(),))
        return [dict(row) | {"until": iso_time(round(row["until"]))} for row in rows]

    def end_silence(self, number: int) -> bool:
        return bool(self._change("DELETE FROM silences WHERE id = ? RETURNING 1", (number,)))

    def last_sequence(self) -> int:
        return self._run("SELECT coalesce(max(sequence), 0) FROM events")[0][0]

    def events_after(self, sequence: int, limit: int = 200) -> Sequence[sqlite3.Row]:
        return self._run("SELECT * FROM events WHERE sequence > ? ORDER BY sequence LIMIT ?", (sequence, limit))

    def cursor(self, name: str) -> int | None:
        rows = self._run("SELECT position FROM cursors WHERE name = ?", (name,))
        return rows[0][0] if rows else None

    def move_cursor(self, name: str, position: int) -> None:
        self._run("REPLACE INTO cursors VALUES (?, ?)", (name, position))
