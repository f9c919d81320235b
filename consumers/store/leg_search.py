"""Finds, in the stored tracks, the legs and silences that may have passed a place."""

import json
import sqlite3
from typing import Any

import numpy as np

from wakeline.base.errors import WakelineError
from wakeline.base.toolkit.arrays import Table, joined, take
from wakeline.consumers.shoreline import Box
from wakeline.consumers.store import legs
from wakeline.consumers.store.damage import DamagedError
from wakeline.consumers.store.legs import FIX, LEG, POINT
from wakeline.consumers.store.tracks import (
    HOUR_S,
    IS_TALL,
    TALL_DEGREES,
    Tracks,
    changes,
    filed_ends,
    fix_keys,
    stored_table,
)
from wakeline.stream.core.state import Doubt

_ACROSS = """((east >= :west AND west <= :east) OR east - 360 >= :west OR west + 360 <= :east
    OR east - west > 180)"""  # the last has crossed 180 degrees
_BOXED = f"""SELECT hour, mmsi FROM json_each(:hours) CROSS JOIN filed INDEXED BY filed_by_place
    WHERE hour = value AND ({IS_TALL}) = {{}} AND south BETWEEN {{}} AND :north AND north >= :south AND {_ACROSS}"""
_PASSING = f"{_BOXED.format(0, f':south - {TALL_DEGREES}')} UNION ALL {_BOXED.format(1, -90)} LIMIT :most"
_FILED_AT = """SELECT mmsi, points FROM json_each(?) CROSS JOIN filed
    WHERE hour = value >> 32 AND mmsi = value & 0xFFFFFFFF"""
_SILENCES = f"""SELECT leg FROM silences WHERE since BETWEEN :since - {legs.LONGEST_S} AND :until
    AND north >= :south AND south <= :north AND until >= :since AND {_ACROSS}"""
_MOST_VESSEL_HOURS = 200_000


def _passing(database: sqlite3.Connection, values: dict[str, Any]) -> Table:
    """The filed fixes of each vessel in the hours in which it may have passed the box, and in the hour before."""
    hits = [hour << 32 | mmsi for hour, mmsi in database.execute(_PASSING, values | {"most": _MOST_VESSEL_HOURS + 1})]
    if len(hits) > _MOST_VESSEL_HOURS:
        raise WakelineError("there is too much traffic in that area and period; choose less of either")
    keys = np.union1d(hits, np.array(hits, np.int64) - (1 << 32)).astype(np.int64)
    rows = database.execute(_FILED_AT, (json.dumps(keys.tolist()),)).fetchall()
    if not all(isinstance(points, bytes) and not len(points) % POINT.itemsize for _, points in rows):
        raise DamagedError("its fixes cannot be read")
    points = np.frombuffer(b"".join([points for _, points in rows]), f"V{POINT.itemsize}")
    fixes = np.empty(len(points), [("mmsi", "<u4"), ("point", points.dtype)])
    fixes["point"] = points
    fixes["mmsi"] = np.repeat([mmsi for mmsi, _ in rows], [len(each) // POINT.itemsize for _, each in rows])
    return fixes.view(FIX)


def _believed(tracks: Tracks, fixes: Table, since: float, until: float) -> Table:
    """In order of vessel and time, each once, and without those in doubt."""
    statement = f"""SELECT time, lat FROM rivals WHERE mmsi IN (SELECT value FROM json_each(?))
        AND time BETWEEN ? AND ? AND doubt <> {Doubt.SECOND}"""
    fixes = legs.by_vessel(fixes)
    rows = tracks.database.ask(statement, (json.dumps(fixes["mmsi"][legs.last_rows(fixes)].tolist()), since, until + 1))
    rivals = np.array(list(map(tuple, rows)), [("time", "f8"), ("lat", "f8")])
    doubted = np.isin(fix_keys(fixes["point"]), fix_keys(rivals))
    return take(fixes, (changes(fixes["mmsi"]) | changes(fixes["point"]["time"]))[: len(fixes)] & ~doubted)


def legs_near(tracks: Tracks, box: Box, since: float, until: float) -> tuple[Table, Table]:
    """The joined legs, by vessel and time, and the silences that may have passed the box then; and some others."""
    first, last = max(0, since - legs.STILL_GAP_S), until + legs.STILL_GAP_S
    values: dict[str, Any] = dict(zip(("west", "south", "east", "north"), map(float, box), strict=True))
    values |= {"since": float(since), "until": float(until)}

    def read(database: sqlite3.Connection) -> tuple[Table, Table, Table]:
        hours, hour = [], first // HOUR_S - 1
        following = "SELECT min(hour) FROM filed WHERE hour > ? AND hour <= ?"
        while (hour := database.execute(following, (hour, last // HOUR_S)).fetchone()[0]) is not None:
            hours.append(hour)
        silences = stored_table(b"".join([leg for (leg,) in database.execute(_SILENCES, values)]), LEG)
        return _passing(database, values | {"hours": json.dumps(hours)}), silences, filed_ends(database)

    (filed, silences, ends), loose = tracks.read_with_loose(read)
    recent, latest = legs.new_silences(ends, loose)
    recent = legs.during(joined([recent, legs.going_on(latest)], LEG), since, until)
    silences = joined([silences, take(recent, legs.overlap(legs.reaches(recent), box))], LEG)
    fixes = joined([filed, legs.near(ends, box), legs.near(loose, box)], FIX)
    fixes = _believed(
        tracks, take(fixes, (fixes["point"]["time"] >= first) & (fixes["point"]["time"] <= last)), first, last
    )
    return legs.during(legs.joined_legs(fixes), since, until), legs.unbroken(silences, fixes)
