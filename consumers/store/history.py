"""Every alert, and what operators have said of it."""

import json
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import islice, product
from pathlib import Path
from typing import Any, Literal, TypeVar

from wakeline.consumers.store.database import open_database, transact
from wakeline.stream.alerts.kinds import SEVERITIES
from wakeline.stream.output import Alert
from wakeline.stream.text import iso_time

VERSION = 2
FILE = "history.sqlite"
KEPT_TRACKS = 100_000
_PAGE = 500
_Result = TypeVar("_Result")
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
# What was silenced of an open episode is put in each outbox, to be sent when the silence ends.
_TO_VERSION_2 = """
CREATE INDEX episodes_in_order ON episodes (cleared IS NULL, severity, raised, episode);
CREATE INDEX episodes_in_queue ON episodes (verdict IS NULL, cleared IS NULL, severity, raised, episode);
CREATE TABLE outbox (
    output TEXT, sequence INTEGER, episode TEXT, state TEXT, critical INTEGER DEFAULT 0, due REAL DEFAULT 0,
    attempts INTEGER DEFAULT 0, reason TEXT, PRIMARY KEY (output, sequence));
CREATE INDEX outbox_in_order ON outbox (output, state, critical DESC, sequence);
CREATE INDEX outbox_by_episode ON outbox (output, episode);
INSERT INTO outbox (output, sequence, episode, state)
    SELECT cursors.name, sequence, episode, 'silenced' FROM cursors, events JOIN episodes USING (episode)
    WHERE cursors.name NOT LIKE 'kafka %' AND sequence <= position AND silenced AND cleared IS NULL
"""
SILENCED = """EXISTS (SELECT 1 FROM silences s
    WHERE s.until > :now AND coalesce(s.mmsi, {0}) = {0} AND coalesce(s.kind, {1}) = {1})"""
_EPISODES = f"SELECT *, {SILENCED.format('e.mmsi', 'e.kind')} AS silenced FROM episodes e"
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
    "acknowledged": "+verdict = 'acknowledged'",  # the plus keeps SQLite to the index
    "false": "+verdict = 'false'",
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
    limit: int | None = None
    offset: int = 0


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
        self._db = open_database(folder / FILE, VERSION, _SCHEMA, [_TO_VERSION_2])
        self._db.row_factory = sqlite3.Row
        self._lock = threading.RLock()
        self.revision = 0

    def transact(self, work: Callable[[sqlite3.Connection], _Result]) -> _Result:
        with self._lock:
            return transact(self._db, lambda: work(self._db))

    def _run(self, statement: str, values: Any = ()) -> list[sqlite3.Row]:
        return self.transact(lambda database: database.execute(statement, values).fetchall())

    def _change(self, statement: str, values: Any) -> list[sqlite3.Row]:
        rows = self._run(statement, values)
        self.revision += 1
        return rows

    def _add(self, alert: Alert) -> bool:
        data, cleared = alert["data"], alert["type"] == "wakeline.alert.cleared"
        values = {name: data[name] for name in ("episode", "mmsi", "kind")} | {
            **{"id": alert["id"], "body": json.dumps(alert), "data": json.dumps(data), "news": not cleared},
            **{"name": (data["vessel"]["name"] or "").casefold(), "severity": SEVERITIES.index(data["severity"])},
            **{"time": datetime.fromisoformat(alert["time"]).timestamp(), "now": time.time()},
        }
        silenced = f":news AND {SILENCED.format(':mmsi', ':kind')}"
        insert = f"INSERT OR IGNORE INTO events VALUES (NULL, :id, :episode, {silenced}, :body)"
        if is_new := bool(self._db.execute(insert, values).rowcount):
            self._db.execute(_UPSERT, values)
            if cleared:
                self._db.execute("UPDATE episodes SET cleared = :time WHERE episode = :episode", values)
        return is_new

    def add(self, alerts: Sequence[Alert]) -> None:
        """An alert that is already known changes nothing."""
        added = self.transact(lambda _: sum(map(self._add, alerts)))
        self.revision += added

    def _newest_first(self, condition: str, values: dict[str, Any]) -> Iterator[sqlite3.Row]:
        """A page at a time, so that no alert waits long to be stored."""
        statement = f"""{_EPISODES} WHERE {condition} AND (raised, episode) < (:raised, :episode)
            ORDER BY raised DESC, episode DESC LIMIT {_PAGE}"""
        values = values | {"raised": float("inf"), "episode": ""}
        while page := self._run(statement, values):
            yield from page
            values |= {"raised": page[-1]["raised"], "episode": page[-1]["episode"]}

    def _matching(self, search: Search) -> Iterator[sqlite3.Row]:
        wanted = f"""{_STATES[search.state]} AND coalesce(:kind, kind) = kind
            AND (instr(name, :text) OR instr(printf('%09d', mmsi), :text))
            AND (:since IS NULL OR cleared IS NULL OR cleared >= :since) AND (:until IS NULL OR raised <= :until)"""
        values = vars(search) | {"text": search.text.strip().casefold(), "now": time.time()}
        # Written as the indexes are, which SQLite matches by their text.
        dealt_with = "(verdict IS NOT NULL OR silenced)" if self.silences() else "(verdict IS NULL) = 0"
        ranks = product(
            ["(verdict IS NULL) = 1 AND NOT silenced"] * (search.state not in ("acknowledged", "false"))
            + [dealt_with] * (search.state != "waiting"),
            (1,) if search.state == "active" else (1, 0),
            reversed(range(SEVERITIES.index(search.severity), len(SEVERITIES))),
        )
        for dealt, is_open, severity in ranks:
            rank = f"{dealt} AND (cleared IS NULL) = {is_open} AND severity = {severity}"
            yield from self._newest_first(f"{rank} AND {wanted}", values)

    def found(self, search: Search) -> Iterator[dict[str, Any]]:
        """Worst first: what nobody has dealt with, what is still going on, the most severe, the newest."""
        end = None if search.limit is None else search.offset + search.limit
        return map(_episode, islice(self._matching(search), search.offset, end))

    def search(self, search: Search) -> list[dict[str, Any]]:
        return list(self.found(search))

    def open_episodes(self) -> Iterator[dict[str, Any]]:
        return self.found(Search(state="active"))

    def open_episode_ids(self) -> list[str]:
        return [row[0] for row in self._run("SELECT episode FROM episodes WHERE (cleared IS NULL) = 1")]

    def forget_before(self, moment: float) -> int:
        """Deletes some of the episodes that had cleared by then, if no output still waits for them."""

        def forget(database: sqlite3.Connection) -> int:
            statement = f"""SELECT episode FROM episodes WHERE raised < :moment AND cleared < :moment
                AND episode NOT IN (SELECT episode FROM outbox) LIMIT {_PAGE}"""
            episodes = [tuple(row) for row in database.execute(statement, {"moment": moment})]
            for table in ("episodes", "events", "tracks"):
                database.executemany(f"DELETE FROM {table} WHERE episode = ?", episodes)
            return len(episodes)

        return self.transact(forget)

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
        """Tracks are most of the history's size, so only those of the latest episodes are kept."""
        statement = "INSERT INTO tracks VALUES (?, ?) ON CONFLICT DO UPDATE SET body = excluded.body RETURNING rowid"
        (kept,) = self._run(statement, (episode, json.dumps(track, separators=(",", ":"))))
        self._run("DELETE FROM tracks WHERE rowid <= ?", (kept[0] - KEPT_TRACKS,))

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
