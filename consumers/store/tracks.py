"""What every vessel last reported, and where it has been for the last days."""

import json
import sqlite3
import threading
import time
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar

import numpy as np

from wakeline.base.seamanship import NO_STATUS
from wakeline.base.text import iso_time, name_text, number_in, squashed
from wakeline.base.toolkit.arrays import Table, joined, take
from wakeline.base.vessel_classes import Size, size_of
from wakeline.consumers.rival_tracks import thinned_rivals
from wakeline.consumers.shoreline import Box
from wakeline.consumers.store import legs, notices
from wakeline.consumers.store.damage import DamagedError
from wakeline.consumers.store.database import Database, Schema, Work
from wakeline.consumers.store.legs import FIX, LEG, POINT
from wakeline.stream.countries import state_name
from wakeline.stream.log.eta import eta_text
from wakeline.stream.log.mmsi import is_beacon
from wakeline.stream.log.records import REPORT, Craft, RowKind
from wakeline.stream.output import Rival
from wakeline.stream.vessels import flag_of, vessel_facts

_Result = TypeVar("_Result")
FILE = "tracks.sqlite"
KEPT_DAYS = 14.0
HOUR_S, _DAY_S = 3600, 86400
_VESSEL_DAYS = 90
_MOST_LOOSE = 300_000
_LOOSE_PER_WRITE = 30  # a write counts as at least so many fixes, so that a thin feed is filed too
_STILL_KN, _STILL_DEGREES = 0.5, 0.0005
_MOVING_S, _TURNING_S, _STILL_S, _TURN_DEGREES = 60, 10, 600, 15
_MOTION = ("time", "lat", "lon", "sog", "cog", "heading", "status", "craft")
_IDENTITY = ("name", "call_sign", "destination", "ship_type", "length", "width", "imo", "draught", "eta")
_COLUMNS = ("mmsi", *_MOTION, *_IDENTITY)
_DIGITS = {"lat": 6, "lon": 6, "sog": 1, "cog": 1, "heading": 0}
# New fixes are `loose`, in the order they came. From time to time they are thinned and filed by hour and vessel.
_VERSION_1 = """
CREATE TABLE vessels (
    mmsi INTEGER PRIMARY KEY, time REAL, lat REAL, lon REAL, sog REAL, cog REAL, heading REAL, status INTEGER,
    craft INTEGER, name TEXT, call_sign TEXT, destination TEXT, ship_type INTEGER, length INTEGER, width INTEGER,
    imo INTEGER, draught REAL);
CREATE TABLE loose (fixes BLOB);
CREATE TABLE filed (hour INTEGER, mmsi INTEGER, west REAL, south REAL, east REAL, north REAL, points BLOB);
CREATE UNIQUE INDEX filed_by_hour ON filed (hour, mmsi)
"""
# The `ends` are each vessel's last fix that is filed. A silence's box is of where the vessel may have been.
IS_TALL, TALL_DEGREES = "north - south > 0.75", 0.75
_TO_VERSION_2 = f"""CREATE TABLE rivals (
    mmsi INTEGER, time REAL, track INTEGER, doubt INTEGER, lat REAL, lon REAL, sog REAL, cog REAL,
    PRIMARY KEY (mmsi, time, track)) WITHOUT ROWID;
ALTER TABLE vessels ADD COLUMN eta INTEGER;
CREATE INDEX filed_by_place ON filed (hour, {IS_TALL}, south, north, west, east, mmsi);
CREATE TABLE ends (fixes BLOB);
CREATE TABLE silences (
    since INTEGER, mmsi INTEGER, until INTEGER, west REAL, south REAL, east REAL, north REAL, leg BLOB,
    PRIMARY KEY (since, mmsi)) WITHOUT ROWID;
CREATE TABLE detections (time REAL, lat REAL, lon REAL, data TEXT, PRIMARY KEY (time, lat, lon)) WITHOUT ROWID"""
_SCHEMA = Schema([_VERSION_1, f"{_TO_VERSION_2}; {notices.TABLES}"])
_RIVAL_COLUMNS = ["mmsi", "time", "track", "doubt", "lat", "lon", "sog", "cog"]
_NOTE_VESSEL = f"""INSERT INTO vessels VALUES ({", ".join("?" * len(_COLUMNS))}) ON CONFLICT DO UPDATE SET
    {", ".join(f"{name} = excluded.{name}" for name in _MOTION)},
    {", ".join(f"{name} = coalesce(nullif(nullif(excluded.{name}, 0), ''), {name})" for name in _IDENTITY)}
    WHERE excluded.time >= time OR time > strftime('%s', 'now') + {HOUR_S}"""
_FILE_POINTS = """INSERT INTO filed VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
    west = min(west, excluded.west), south = min(south, excluded.south), east = max(east, excluded.east),
    north = max(north, excluded.north), points = CAST(points || excluded.points AS BLOB)"""
_SEARCH = """SELECT * FROM vessels
    WHERE instr(squashed(name), :text) OR instr(squashed(call_sign), :text) OR name = :typed
        OR (:digits <> '' AND (instr(printf('%09d', mmsi), :digits) OR (imo AND instr(imo, :digits) = 1)))
    ORDER BY :text IN (squashed(name), squashed(call_sign)) OR (:digits <> '' AND 0 + :digits IN (mmsi, imo)) DESC,
        instr(squashed(name), :text) = 1 DESC, time DESC LIMIT :limit"""
_MOVING = f"""SELECT * FROM vessels WHERE {{}} time BETWEEN :since AND :until AND sog > :kn AND cog >= 0
    AND craft = {Craft.SHIP} AND lat BETWEEN :south AND :north AND lon - :west + 360 * (lon < :west) <= :wide
    ORDER BY time DESC LIMIT :limit"""
WORLD = -180.0, -90.0, 180.0, 90.0


def changes(values: Table) -> Table:
    return np.append(True, values[1:] != values[:-1])


def _thinned(fixes: Table) -> Table:
    """By vessel and time: a fix a minute, more in a turn, and one in ten minutes while it lies still."""
    fixes = legs.by_vessel(fixes)
    point, firsts = fixes["point"], changes(fixes["mmsi"])
    moved = sum(np.abs(np.diff(point[axis], prepend=0)) for axis in ("lat", "lon")) > _STILL_DEGREES
    moving = moved | ~(point["sog"] < _STILL_KN)
    turning = changes(np.nan_to_num(point["cog"].astype(np.float32)) // _TURN_DEGREES)
    wanted = changes(point["time"] // _MOVING_S) | (turning & changes(point["time"] // _TURNING_S))
    return take(fixes, firsts | np.roll(firsts, -1) | changes(point["time"] // _STILL_S) | (moving & wanted))


def _origins(ends: Table, fixes: Table) -> Table:
    """For each of these fixes, which are in order, the point that a leg came from. With none, it is its own."""
    keys = [each["mmsi"].astype(np.int64) << 32 | each["point"]["time"] for each in (ends, fixes)]
    order = np.argsort(np.concatenate(keys), kind="stable")
    before = take(joined([ends, fixes], FIX), np.roll(order, 1)[order >= len(ends)])
    seconds = fixes["point"]["time"].astype(np.int64) - before["point"]["time"]
    follows = (before["mmsi"] == fixes["mmsi"]) & (seconds >= 0) & (seconds <= legs.STILL_GAP_S)
    return take(joined([fixes, before], FIX), np.arange(len(fixes)) + len(fixes) * follows)


def _latest_of(reports: Table, rows: Table) -> Table:
    """Each vessel's, among those rows, which are in time order."""
    return take(reports, rows[::-1][np.unique(reports["mmsi"][rows[::-1]], return_index=True)[1]])


def _in_order(parts: list[Table], since: float, until: float) -> Table:
    """A fix that came twice, as after a crash, is given once."""
    points = joined(parts, POINT)
    points = take(points, (points["time"] >= since) & (points["time"] <= until))
    return take(points, np.unique(points["time"], return_index=True)[1])


def fix_keys(fixes: Table) -> Table:
    """The second, and the latitude to some hundred metres."""
    return fixes["time"].astype(np.int64) << 20 | ((fixes["lat"].astype(np.float32) + 90) * 1000).astype(np.int64)


def _vessel(row: tuple[Any, ...]) -> dict[str, Any]:
    stored = dict(zip(_COLUMNS, row, strict=True))
    sent = {name: stored[name].encode() for name in ("name", "call_sign", "destination")}
    facts = vessel_facts(SimpleNamespace(**stored | sent | {"draught": stored["draught"] or 0}))
    return {
        **{"mmsi": stored["mmsi"], "time": iso_time(stored["time"]), **facts, "width": stored["width"] or None},
        **{name: stored[name] and round(stored[name], digits) for name, digits in _DIGITS.items()},
        "eta": eta_text(stored["eta"]),
        "status": None if stored["status"] == NO_STATUS else stored["status"],
        "flag_state": facts["flag"] and state_name(facts["flag"]),
        **({"type": "beacon"} if is_beacon(stored["mmsi"]) else {}),
    }


def _may_be_large(row: tuple[Any, ...]) -> bool:
    return size_of(row[_COLUMNS.index("ship_type")], row[_COLUMNS.index("length")]) != Size.SMALL


def stored_table(content: object, dtype: np.dtype) -> Table:
    if not isinstance(content, bytes) or len(content) % dtype.itemsize:
        raise DamagedError("its fixes cannot be read")
    return np.frombuffer(content, dtype)


def filed_ends(database: sqlite3.Connection) -> Table:
    return joined([stored_table(fixes, FIX) for (fixes,) in database.execute("SELECT fixes FROM ends")], FIX)


class Tracks:
    """Any thread may use it. What a full disk has no room for is left out."""

    def __init__(self, folder: Path, days: float = KEPT_DAYS, owner: bool = True) -> None:
        self.database, self._lock, self.days = Database(folder / FILE, _SCHEMA, owner=owner), threading.Lock(), days
        flag_of(0), is_beacon(0)  # loads compiled code, for which the first search would wait
        self._loose = self.database.transact(
            lambda database: [stored_table(fixes, FIX) for (fixes,) in database.execute("SELECT fixes FROM loose")]
        )
        self._filings = 0
        self._gathered: list[tuple[Table, Table]] = []
        self._load = sum(max(_LOOSE_PER_WRITE, len(fixes)) for fixes in self._loose)

    def gather(self, reports: Table) -> None:
        """Takes rows of the log, of any kind. The same thread then calls `store`, which writes each vessel once."""
        kinds = reports["kind"]
        rows = np.flatnonzero(((kinds == RowKind.POSITION) | (kinds == RowKind.BEACON)) & ~reports["displaced"])
        if not len(rows):
            return
        rows = rows[np.argsort(reports["time"][rows], kind="stable")]
        latest = _latest_of(reports, rows)
        rows = rows[np.isfinite(reports["lat"][rows])]
        fixes = np.empty(len(rows), FIX)
        fixes["mmsi"] = reports["mmsi"][rows]
        for name in POINT.names or ():
            fixes["point"][name] = reports[name][rows]
        self._gathered.append((latest, fixes))

    def store(self) -> None:
        if not self._gathered:
            return
        (latests, all_fixes), self._gathered = zip(*self._gathered, strict=True), []
        latest, fixes = joined(latests, REPORT), joined(all_fixes, FIX)
        latest = _latest_of(latest, np.argsort(latest["time"], kind="stable"))
        columns = (latest[name].tolist() for name in _COLUMNS)
        vessels = list(
            zip(*(map(name_text, each) if isinstance(each[0], bytes) else each for each in columns), strict=True)
        )

        def write(database: sqlite3.Connection) -> None:
            database.executemany(_NOTE_VESSEL, vessels)
            database.execute("INSERT INTO loose VALUES (?)", (fixes.tobytes(),))

        with self._lock:
            self.database.write_if_room(write)
            self._loose.append(fixes)
            self._load += max(_LOOSE_PER_WRITE, len(fixes))
            if self._load >= _MOST_LOOSE and len(self._all_loose()):
                self.database.write_if_room(self._file)
                self._loose, self._load, self._filings = [], 0, self._filings + 1

    def add_rivals(self, rivals: Table) -> None:
        if len(rivals):
            rows, statement = (
                thinned_rivals(rivals)[_RIVAL_COLUMNS].tolist(),
                "REPLACE INTO rivals VALUES (?,?,?,?,?,?,?,?)",
            )
            self.database.write_if_room(lambda database: database.executemany(statement, rows))

    def rivals(self, mmsi: int, since: float = 0, until: float = 2**32) -> Table:
        """The fixes that the engine put on rival tracks. `points` leaves them out."""
        rows = self._ask("SELECT * FROM rivals WHERE mmsi = ? AND time BETWEEN ? AND ?", (mmsi, since, until + 1))
        rivals = Rival.table(len(rows))
        for name, values in zip(_RIVAL_COLUMNS, np.array(rows, float).T, strict=False):
            rivals[name] = values
        return rivals

    def _all_loose(self) -> Table:
        if len(self._loose) != 1:
            self._loose = [joined(self._loose, FIX)]
        return self._loose[0]

    def _file(self, database: sqlite3.Connection) -> None:
        fixes, earlier = _thinned(self._all_loose()), filed_ends(database)
        (silences, ends), order = (
            legs.new_silences(earlier, fixes),
            np.argsort(fixes["point"]["time"] // HOUR_S, kind="stable"),
        )
        fixes, origins = take(fixes, order), take(_origins(earlier, fixes), order)["point"]
        points, hours = np.ascontiguousarray(fixes["point"]), fixes["point"]["time"] // HOUR_S
        starts = np.flatnonzero(changes(hours) | changes(fixes["mmsi"]))
        box = [
            end.reduceat(end(points[axis], origins[axis]), starts)
            for end in (np.minimum, np.maximum)
            for axis in ("lon", "lat")
        ]
        content, edges = points.tobytes(), np.append(starts, len(points)) * POINT.itemsize
        blobs = (content[start:end] for start, end in pairwise(edges.tolist()))
        keys = (column.tolist() for column in (hours[starts], fixes["mmsi"][starts], *box))
        database.executemany(_FILE_POINTS, zip(*keys, blobs, strict=True))
        database.execute("DELETE FROM loose")
        facts = silences["before"]["time"], silences["mmsi"], silences["after"]["time"], *legs.reaches(silences)
        rows = zip(*(column.tolist() for column in (*facts, silences.view(f"V{LEG.itemsize}"))), strict=True)
        database.executemany("REPLACE INTO silences VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)
        # By the reports' own clock, so that a replay of old days is kept; and by most of them, not by a wild one.
        now = min(time.time(), float(np.median(points["time"])))
        database.execute("DELETE FROM filed WHERE hour < ?", ((now - self.days * _DAY_S) // HOUR_S,))
        for table, column in (("rivals", "time"), ("silences", "since"), ("detections", "time")):
            database.execute(f"DELETE FROM {table} WHERE {column} < ?", (now - self.days * _DAY_S,))
        database.execute("DELETE FROM ends")
        ends = take(ends, ends["point"]["time"] >= now - self.days * _DAY_S)
        database.execute("INSERT INTO ends VALUES (?)", (ends.tobytes(),))
        database.execute("DELETE FROM vessels WHERE time < ?", (now - max(self.days, _VESSEL_DAYS) * _DAY_S,))

    def _ask(self, statement: str, values: Any) -> list[Any]:
        return list(map(tuple, self.database.ask(statement, values)))

    def _filed(self, statement: str, values: Any) -> tuple[list[tuple[int, Table]], Table]:
        """The vessels and points that the statement gives, and the loose fixes of the same moment."""
        with self._lock:
            return self.database.transact(
                lambda db: [
                    (mmsi, stored_table(points, POINT)) for mmsi, points in db.execute(statement, values).fetchall()
                ]
            ), self._all_loose()

    def vessel(self, mmsi: int) -> dict[str, Any] | None:
        """Its particulars, and its last reported values."""
        return next(map(_vessel, self._ask("SELECT * FROM vessels WHERE mmsi = ?", (mmsi,))), None)

    def vessels(self, mmsis: Sequence[int]) -> dict[int, dict[str, Any]]:
        rows = self._ask("SELECT * FROM vessels WHERE mmsi IN (SELECT value FROM json_each(?))", (json.dumps(mmsis),))
        return {row[0]: _vessel(row) for row in rows}

    def names(self) -> list[tuple[int, str, int, str]]:
        """Every vessel's MMSI, name, IMO number and call sign."""
        return self._ask("SELECT mmsi, name, imo, call_sign FROM vessels ORDER BY mmsi", ())

    def search(self, text: str, limit: int) -> list[dict[str, Any]]:
        """By part of a name, a call sign, an MMSI or an IMO number. Whole matches first, then the latest heard."""
        typed = " ".join(text.split())
        values = {"typed": typed, "text": squashed(typed) or typed, "digits": number_in(typed), "limit": limit}

        def search(database: sqlite3.Connection) -> list[Any]:
            database.create_function("squashed", 1, squashed, deterministic=True)
            return database.execute(_SEARCH, values).fetchall()

        return list(map(_vessel, self.database.read_apart(search))) if typed else []

    def latest(self) -> float:
        """When a vessel was last heard."""
        return float(self._ask("SELECT max(time) FROM vessels", ())[0][0] or 0)

    def span(self) -> tuple[float, float]:
        """From the hour of the first fix that is kept, to the last."""
        with self._lock:
            loose, ((hour,),) = self._all_loose()["point"]["time"], self._ask("SELECT min(hour) FROM filed", ())
        last = self.latest()
        return float(min(loose.min(initial=int(last)), last if hour is None else hour * HOUR_S)), last

    def read_with_loose(self, read: Work[_Result]) -> tuple[_Result, Table]:
        """What a long search of the file gives, and the loose fixes of the same moment."""
        while True:  # a filing in between would have the same fixes given twice, or not at all
            with self._lock:
                loose, filings = self._all_loose(), self._filings
            found = self.database.read_apart(read)
            with self._lock:
                if filings == self._filings:
                    return found, loose

    def moving(
        self, since: float, over_kn: float, until: float = 2**32, box: Box = WORLD, mmsi: int = 0, limit: int = -1
    ) -> list[dict[str, Any]]:
        """Ships and boats that were last heard then and there, over that speed. The latest come first."""
        west, south, east, north = box
        values = {"since": since, "until": until, "kn": over_kn, "south": south, "north": north, "limit": limit}
        values |= {"west": (west + 180) % 360 - 180, "wide": east - west, "mmsi": mmsi}
        statement = _MOVING.format("mmsi = :mmsi AND" * (mmsi > 0))
        return [_vessel(row) | {"large": _may_be_large(row)} for row in self._ask(statement, values)]

    def points(self, mmsi: int, since: float = 0, until: float = 2**32) -> Table:
        # Goes from each stored hour to the next: an index by vessel would make every filing write all over the file.
        statement = """WITH RECURSIVE hours(hour) AS (
                SELECT min(hour) FROM filed WHERE hour >= :first UNION ALL
                SELECT (SELECT min(hour) FROM filed WHERE hour > hours.hour) FROM hours WHERE hour < :last)
            SELECT mmsi, points FROM hours CROSS JOIN filed ON filed.hour = hours.hour AND mmsi = :mmsi"""
        filed, loose = self._filed(statement, {"mmsi": mmsi, "first": since // HOUR_S, "last": until // HOUR_S})
        recent = np.ascontiguousarray(take(loose, loose["mmsi"] == mmsi)["point"])
        points, rivals = joined([*(each for _, each in filed), recent], POINT), self.rivals(mmsi, since, until)
        return _in_order([take(points, ~np.isin(fix_keys(points), fix_keys(rivals)))], since, until)

    def traffic(self, box: Box, since: float, until: float) -> dict[int, Table]:
        """The points of each vessel that had one in the box, whose edges may lie beyond 180 degrees."""
        west, south, east, north = box
        statement = """SELECT mmsi, points FROM filed WHERE hour BETWEEN ? AND ? AND north >= ? AND south <= ?
            AND ((east >= ?5 AND west <= ?6) OR east - 360 >= ?5 OR west + 360 <= ?6)"""

        def inside(points: Table) -> Table:
            placed = (points["lat"] >= south) & (points["lat"] <= north) & ((points["lon"] - west) % 360 <= east - west)
            return placed & (points["time"] >= since) & (points["time"] <= until)

        parts = defaultdict(list)
        filed, loose = self._filed(statement, (since // HOUR_S, until // HOUR_S, south, north, west, east))
        for mmsi, points in filed:
            parts[mmsi].append(points)
        loose = take(loose, inside(loose["point"]))
        for mmsi in np.unique(loose["mmsi"]).tolist():
            parts[mmsi].append(np.ascontiguousarray(take(loose, loose["mmsi"] == mmsi)["point"]))
        found = {mmsi: _in_order(each, since, until) for mmsi, each in parts.items()}
        return {mmsi: points for mmsi, points in found.items() if inside(points).any()}
