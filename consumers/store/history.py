"""Every alert, and what operators have said of it."""

import json
import secrets
import sqlite3
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, product
from pathlib import Path
from typing import Any, Literal, TypeVar

from wakeline.base.text import iso_seconds, iso_time, number_in, squashed
from wakeline.consumers.store.database import Database, Schema
from wakeline.consumers.store.history_schema import AFTER_RESCUE, RESCUED, TO_VERSION_2, TO_VERSION_3, VERSION_1
from wakeline.stream.alerts.kinds import SEVERITIES
from wakeline.stream.behaviours.registry import BY_NAME
from wakeline.stream.output import Alert

_SCHEMA = Schema([VERSION_1, TO_VERSION_2, TO_VERSION_3], RESCUED)
FILE = "history.sqlite"
KEPT_TRACKS = 100_000
_PAGE = 500
_Result = TypeVar("_Result")
_REOPENING = ("found", "worse")  # the news that asks for a new verdict
_COVERED = """EXISTS (SELECT 1 FROM silences s
    WHERE s.until > :now AND coalesce(s.mmsi, e.mmsi) = e.mmsi AND coalesce(s.kind, {0}) = {0}
    AND (e.severity < 2 OR instr(',' || s.criticals || ',', ',' || {0} || ',')))"""
# Of the episode `e`.
SILENCED = f"""({_COVERED.format("e.kind")} AND NOT EXISTS (
    SELECT 1 FROM kinds k WHERE k.episode = e.episode AND k.binds AND NOT {_COVERED.format("k.kind")}))"""
_EPISODES = f"SELECT *, {SILENCED} AS silenced FROM episodes e"
_IS_NEW = "(:severity > severity OR :reopens)"
_NOTE_KIND = """INSERT INTO kinds VALUES (?, ?, ?)
    ON CONFLICT DO UPDATE SET binds = CASE WHEN binds = 2 THEN 2 ELSE excluded.binds END"""
_UPSERT = f"""
INSERT INTO episodes (episode, mmsi, name, kind, severity, raised, found, data, reopened)
VALUES (:episode, :mmsi, :name, :kind, :severity, :time, :found, :data, :sequence)
ON CONFLICT DO UPDATE SET name = :name, kind = :kind, severity = :severity, data = :data, found = :found,
    findings = findings + {_IS_NEW}, reopened = CASE WHEN {_IS_NEW} THEN :sequence ELSE reopened END
WHERE :news
"""
_LAST_SAID = "FROM verdicts v WHERE v.episode = :episode AND {} ORDER BY v.id DESC LIMIT 1"
_JUDGED = "action <> 'comment'"
_STANDS = f"{_JUDGED} AND (SELECT sequence FROM events WHERE events.id = seen) >= reopened"
# From the log alone, so that it is the same whether a verdict or an alert came first.
SETTLE = f"""UPDATE episodes SET
    verdict = (SELECT nullif(action, 'reopened') {_LAST_SAID.format(_STANDS)}),
    (verdict_time, operator) = (SELECT time, v.operator {_LAST_SAID.format(_JUDGED)}),
    comment = (SELECT v.comment {_LAST_SAID.format("v.comment IS NOT NULL")})
    WHERE episode = :episode AND EXISTS (SELECT 1 FROM verdicts v WHERE v.episode = :episode)"""
State = Literal["waiting", "unsilenced", "active", "acknowledged", "confirmed", "false", "all"]
_VERDICTS = ("acknowledged", "confirmed", "false")
_STATES = {
    "waiting": "verdict IS NULL AND NOT silenced",
    "unsilenced": "NOT silenced",
    "active": "cleared IS NULL",
    **{verdict: f"+verdict = '{verdict}'" for verdict in _VERDICTS},  # the plus keeps SQLite to the index
    "all": "1",
}
_IS_SOUGHT = """(mmsi IN (SELECT value FROM json_each(:mmsis))
    OR (:is_number AND instr(substr(1000000000 + mmsi, 2), :text)))"""
_FILTERS = {
    "kind": "(kind = :kind OR episode IN (SELECT episode FROM kinds WHERE kind = :kind))",
    "since": "(cleared IS NULL OR cleared >= :since)",
    "until": "raised <= :until",
    "text": f"(instr(name, :text) OR {_IS_SOUGHT} OR episode IN (SELECT episode FROM others WHERE {_IS_SOUGHT}))",
}


@dataclass(frozen=True)
class Search:
    text: str = ""  # part of a name, a call sign, an IMO number or an MMSI
    kind: str | None = None
    severity: str = "info"  # the least
    state: State = "all"
    since: float | None = None
    until: float | None = None
    limit: int | None = None
    offset: int = 0
    gravest: str = "critical"
    mmsis: Sequence[int] = ()  # of the vessels that the text is known to fit. Either ship of an alert may be one


def next_id(database: sqlite3.Connection, table: str) -> int:
    """Above all that are known here, and not another console's: the time in milliseconds, and three digits by lot."""
    (last,) = database.execute(f"SELECT coalesce(max(id), 0) FROM {table}").fetchone()
    return int(max(int(time.time() * 1000), last // 1000 + 1) * 1000 + secrets.randbelow(1000))


def _episode(row: sqlite3.Row) -> dict[str, Any]:
    times = {name: row[name] and iso_time(row[name]) for name in ("raised", "cleared", "verdict_time")}
    data = json.loads(row["data"])
    return (
        data
        | {"kinds": data.get("findings", [data["kind"]]), "excused": data.get("excused", [])}
        | times
        | {name: row[name] for name in ("verdict", "comment", "operator", "found", "findings")}
        | {"silenced": bool(row["silenced"])}
    )


def _body(row: sqlite3.Row) -> dict[str, Any]:
    return json.loads(row["body"])


def _sought_in(vessel: dict[str, Any]) -> str:
    return " ".join(squashed(str(vessel.get(name) or "")) for name in ("name", "call_sign", "imo"))


def _kinds(data: dict[str, Any]) -> Iterator[tuple[str, str, int]]:
    """A finding that only says that something is odd does not bind: one that names the thing has explained it."""
    for kind in (data["kind"], *data["related"]):
        stands = kind in data.get("findings", ()) and kind in BY_NAME and not BY_NAME[kind].kind.learned
        yield data["episode"], kind, 2 if (kind, data["severity"]) == (data["kind"], "critical") else int(stands)


class History:
    """Any thread may use it. `revision` rises with every change."""

    def __init__(self, folder: Path, owner: bool = True) -> None:
        self.revision = self._highest = 0
        self.database = Database(folder / FILE, _SCHEMA, self._mend, owner)
        self._highest = self.last_sequence()

    def _mend(self, database: sqlite3.Connection) -> None:
        """Outputs and pages know events by their sequence, which must therefore not start again."""
        for statement in AFTER_RESCUE:
            database.execute(statement, {"highest": self._highest})
        self.revision += 1

    def transact(self, work: Callable[[sqlite3.Connection], _Result], synced: bool = True) -> _Result:
        return self.database.transact(work, synced)

    def _run(self, statement: str, values: Any = ()) -> list[sqlite3.Row]:
        return self.database.ask(statement, values)

    def _read(self, read: Callable[[sqlite3.Row], _Result], statement: str, values: Any) -> list[_Result]:
        """Within the transaction, so that a row that cannot be read counts as damage."""
        return self.transact(lambda database: list(map(read, database.execute(statement, values).fetchall())))

    def change(self, work: Callable[[sqlite3.Connection], _Result]) -> _Result:
        """A transaction that pages should hear of."""
        result = self.transact(work)
        self.revision += 1
        return result

    def _add(self, database: sqlite3.Connection, alert: Alert, sent_to: Sequence[str]) -> bool:
        data, cleared = alert["data"], alert["type"] == "wakeline.alert.cleared"
        values = {name: data[name] for name in ("episode", "mmsi", "kind")} | {
            **{"id": alert["id"], "body": json.dumps(alert), "data": json.dumps(data), "news": not cleared},
            **{"name": _sought_in(data["vessel"]), "severity": SEVERITIES.index(data["severity"])},
            **{"time": iso_seconds(alert["time"]), "now": time.time()},
            **{"found": alert["time"], "reopens": data.get("news", "found") in _REOPENING},
        }
        insert = "INSERT OR IGNORE INTO events VALUES (NULL, :id, :episode, 0, :body)"
        if is_new := bool((event := database.execute(insert, values)).rowcount):
            self._highest = max(self._highest, event.lastrowid or 0)
            sent = "INSERT INTO outbox (output, sequence, episode, state) VALUES (?, ?, ?, 'sent')"
            database.executemany(sent, [(output, event.lastrowid, data["episode"]) for output in sent_to])
            database.execute(_UPSERT, values | {"sequence": event.lastrowid})
            database.execute(SETTLE, values)
            others = {data.get("other_mmsi"), *(data.get("mmsis") or ())} - {None, data["mmsi"]}
            database.executemany("INSERT OR IGNORE INTO others VALUES (?, ?)", product(others, [data["episode"]]))
            if routine := data.get("routine"):
                database.execute("INSERT OR IGNORE INTO routines VALUES (?, ?)", (routine["id"], data["episode"]))
            if cleared:
                database.execute("UPDATE episodes SET cleared = :time WHERE episode = :episode", values)
            else:
                database.executemany(_NOTE_KIND, _kinds(data))
                silenced = f"EXISTS (SELECT 1 FROM episodes e WHERE episode = :episode AND {SILENCED})"
                database.execute(f"UPDATE events SET silenced = 1 WHERE id = :id AND {silenced}", values)
        return is_new

    def add(self, alerts: Sequence[Alert], sent_to: Sequence[str] = (), synced: bool = True) -> None:
        """An alert that is already known changes nothing. The outputs in `sent_to` have had these from elsewhere."""
        added = self.transact(lambda database: sum(self._add(database, alert, sent_to) for alert in alerts), synced)
        self.revision += added

    def _decoded(self, row: sqlite3.Row) -> dict[str, Any]:
        try:
            return _episode(row)
        except json.JSONDecodeError:
            self.episode(row["episode"])  # meets the damage where it is dealt with
            raise

    def _newest_first(self, condition: str, values: dict[str, Any], skip: int) -> Iterator[dict[str, Any]]:
        """A page at a time, so that no alert waits long to be stored."""
        statement = f"""{_EPISODES} WHERE {condition} AND (raised, episode) < (:raised, :episode)
            ORDER BY raised DESC, episode DESC LIMIT {_PAGE} OFFSET :skip"""
        values = values | {"raised": float("inf"), "episode": "", "skip": skip}
        while page := self._run(statement, values):
            yield from map(self._decoded, page)
            values |= {"raised": page[-1]["raised"], "episode": page[-1]["episode"], "skip": 0}

    def _wanted(self, search: Search) -> tuple[str, dict[str, Any]]:
        number = number_in(search.text)
        text = number or squashed(search.text) or search.text.strip() or None
        values = vars(search) | {"text": text, "is_number": bool(number), "now": time.time()}
        values["mmsis"] = json.dumps(search.mmsis)
        return " AND ".join(["1", *(test for name, test in _FILTERS.items() if values[name] is not None)]), values

    def _matching(self, search: Search) -> Iterator[dict[str, Any]]:
        wanted, values = self._wanted(search)
        # Written as the indexes are, which SQLite matches by their text.
        with_silenced = search.state in ("active", "all") and self._has_silences()
        dealt_with = "(verdict IS NOT NULL OR silenced)" if with_silenced else "(verdict IS NULL) = 0"
        ranks = product(
            ["(verdict IS NULL) = 1 AND NOT silenced"] * (search.state not in _VERDICTS)
            + [dealt_with] * (search.state != "waiting"),
            (1,) if search.state == "active" else (1, 0),
            reversed(range(SEVERITIES.index(search.severity), SEVERITIES.index(search.gravest) + 1)),
        )
        skip = search.offset
        for dealt, is_open, severity in ranks:
            rank = f"{dealt} AND (cleared IS NULL) = {is_open} AND severity = {severity}"
            condition = f"{wanted} AND {rank} AND {_STATES[search.state]}"
            counting = f"SELECT count(*) FROM ({_EPISODES} WHERE {condition})"
            if skip and (count := self._run(counting, values)[0][0]) <= skip:
                skip -= count
            else:
                yield from self._newest_first(condition, values, skip)
                skip = 0

    def has_silenced(self, search: Search) -> bool:
        wanted, values = self._wanted(search)
        statement = f"""SELECT 1 FROM episodes e INDEXED BY episodes_in_order
            WHERE severity >= :least AND {wanted} AND {SILENCED} LIMIT 1"""
        return bool(self._run(statement, values | {"least": SEVERITIES.index(search.severity)}))

    def involving(self, mmsi: int, limit: int) -> list[dict[str, Any]]:
        """The vessel's own episodes and those that name it, the latest first."""
        statement = f"""{_EPISODES} WHERE mmsi = :mmsi OR episode IN (SELECT episode FROM others WHERE mmsi = :mmsi)
            ORDER BY +raised DESC LIMIT :limit"""
        return self._read(_episode, statement, {"mmsi": mmsi, "limit": limit, "now": time.time()})

    def where(self, condition: str, values: dict[str, Any], limit: int) -> list[dict[str, Any]]:
        """The latest first. However long it takes, it holds up no alert."""
        statement = f"{_EPISODES} WHERE {condition} ORDER BY raised DESC LIMIT {limit}"
        values = values | {"now": time.time()}
        return self.database.read_apart(lambda database: list(map(_episode, database.execute(statement, values))))

    def found(self, search: Search) -> Iterator[dict[str, Any]]:
        """Worst first: what nobody has dealt with, what is still going on, the most severe, the newest."""
        return islice(self._matching(search), search.limit)

    def search(self, search: Search) -> list[dict[str, Any]]:
        return list(self.found(search))

    def open_episode_ids(self) -> list[str]:
        return [row[0] for row in self._run("SELECT episode FROM episodes WHERE (cleared IS NULL) = 1")]

    def forget_before(self, moment: float) -> int:
        """Deletes some of the episodes that had cleared by then, if no output still waits for them."""

        def forget(database: sqlite3.Connection) -> int:
            statement = f"""SELECT episode FROM episodes WHERE raised < :moment AND cleared < :moment
                AND episode NOT IN (SELECT episode FROM outbox) LIMIT {_PAGE}"""
            episodes = [tuple(row) for row in database.execute(statement, {"moment": moment})]
            for table in ("episodes", "events", "tracks", "others", "kinds", "verdicts", "routines"):
                database.executemany(f"DELETE FROM {table} WHERE episode = ?", episodes)
            return len(episodes)

        return self.transact(forget)

    def episode(self, episode: str) -> dict[str, Any] | None:
        events = self._read(_body, "SELECT body FROM events WHERE episode = ? ORDER BY sequence", (episode,))
        found = self._read(_episode, f"{_EPISODES} WHERE episode = :episode", {"episode": episode, "now": time.time()})
        return found[0] | {"events": events} if found else None

    def track(self, episode: str) -> dict[str, Any] | None:
        return next(iter(self._read(_body, "SELECT body FROM tracks WHERE episode = ?", (episode,))), None)

    def keep_track(self, episode: str, track: dict[str, Any]) -> None:
        """Tracks are most of the history's size, so only those of the latest episodes are kept."""
        statement = "INSERT INTO tracks VALUES (?, ?) ON CONFLICT DO UPDATE SET body = excluded.body RETURNING rowid"

        def keep(database: sqlite3.Connection) -> None:
            ((kept,),) = database.execute(statement, (episode, json.dumps(track, separators=(",", ":"))))
            database.execute("DELETE FROM tracks WHERE rowid <= ?", (kept - KEPT_TRACKS,))

        self.database.write_if_room(keep)

    def _has_silences(self) -> bool:
        return bool(self._run("SELECT 1 FROM silences WHERE until > ? LIMIT 1", (time.time(),)))

    def last_sequence(self) -> int:
        return self._run("SELECT coalesce(max(sequence), 0) FROM events")[0][0]

    def events_after(self, sequence: int, limit: int = 200) -> Sequence[sqlite3.Row]:
        return self._run("SELECT * FROM events WHERE sequence > ? ORDER BY sequence LIMIT ?", (sequence, limit))

    def cursor(self, name: str) -> Any:
        rows = self._run("SELECT position FROM cursors WHERE name = ?", (name,))
        return rows[0][0] if rows else None

    def move_cursor(self, name: str, position: int) -> None:
        self._run("REPLACE INTO cursors VALUES (?, ?)", (name, position))

    def note_read(self, positions: Mapping[str, int]) -> None:
        """Moves the cursors of topics. One that is left behind only has some records read twice."""
        self.database.write_if_room(
            lambda database: database.executemany("REPLACE INTO cursors VALUES (?, ?)", positions.items())
        )
