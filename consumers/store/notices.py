"""Safety texts and aids to navigation, from the log. Their tables lie in the file of the tracks."""

import sqlite3
import time
from typing import Any

import numpy as np

from wakeline.base.text import iso_time, name_text
from wakeline.base.toolkit.arrays import Table, take
from wakeline.consumers.shoreline import Box
from wakeline.consumers.store.database import Database
from wakeline.stream.log.records import RowKind
from wakeline.stream.log.texts import text_in

TABLES = """
CREATE TABLE texts (mmsi INTEGER, time REAL, text TEXT, mayday INTEGER, PRIMARY KEY (mmsi, time, text)) WITHOUT ROWID;
CREATE TABLE aids (
    mmsi INTEGER PRIMARY KEY, time REAL, lat REAL, lon REAL, name TEXT, aid_type INTEGER, is_virtual INTEGER,
    off_position INTEGER)"""
MOST_TEXTS = 100  # of one sender
_SAME_TEXT_S = 60  # within this it is a copy, through another receiver or sent again for want of an answer
_AID_SHOWN_S, _TIDY_S = 86400, 3600
_AID_COLUMNS = ["mmsi", "time", "lat", "lon", "name", "aid_type", "is_virtual", "off_position"]
_ADD_TEXT = f"""INSERT INTO texts SELECT ?1, ?2, ?3, ?4 WHERE NOT EXISTS (
    SELECT 1 FROM texts WHERE mmsi = ?1 AND time BETWEEN ?2 - {_SAME_TEXT_S} AND ?2 + {_SAME_TEXT_S} AND text = ?3)"""
_LIMIT_TEXTS = f"""DELETE FROM texts WHERE mmsi = ?1 AND time <= (
    SELECT time FROM texts WHERE mmsi = ?1 ORDER BY time DESC LIMIT 1 OFFSET {MOST_TEXTS})"""
# Message 28 has no name, and an aid that is lost may have no position.
_NOTE_AID = f"""INSERT INTO aids VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
    time = excluded.time, lat = coalesce(excluded.lat, lat), lon = coalesce(excluded.lon, lon),
    name = coalesce(nullif(excluded.name, ''), name), aid_type = excluded.aid_type, is_virtual = excluded.is_virtual,
    off_position = excluded.off_position
    WHERE excluded.time >= time OR time > strftime('%s', 'now') + {_TIDY_S}"""
_AIDS_IN_BOX = f"""SELECT * FROM aids WHERE time > :now - {_AID_SHOWN_S}
    AND lat BETWEEN :south AND :north AND lon - :west + 360 * (lon < :west) <= :wide
    ORDER BY off_position DESC, mmsi LIMIT :limit"""


class Notices:
    """One thread lets it `hear`; any may ask."""

    def __init__(self, database: Database, days: float) -> None:
        self._database, self._kept_s = database, days * 86400
        self._tidied = 0.0

    def _tidy(self, database: sqlite3.Connection, now: float) -> None:
        if abs(now - self._tidied) > _TIDY_S:
            self._tidied = now
            for table in ("texts", "aids"):
                database.execute(f"DELETE FROM {table} WHERE time < ?", (now - self._kept_s,))

    def hear(self, reports: Table) -> None:
        """Takes rows of the log, of any kind."""
        if not len(notices := take(reports, (reports["kind"] >= RowKind.AID) & (reports["kind"] <= RowKind.REMARK))):
            return
        aids, texts = (take(notices, rows) for rows in (notices["kind"] == RowKind.AID, notices["kind"] != RowKind.AID))
        aid_rows = [(*row[:4], name_text(row[4]), *row[5:]) for row in aids[_AID_COLUMNS].tolist()]
        sent = texts[["mmsi", "time", "kind", "name", "call_sign", "destination"]].tolist()
        text_rows = [
            (mmsi, at, text, kind == RowKind.MAYDAY) for mmsi, at, kind, *parts in sent if (text := text_in(*parts))
        ]

        def write(database: sqlite3.Connection) -> None:
            database.executemany(_NOTE_AID, aid_rows)
            database.executemany(_ADD_TEXT, text_rows)
            database.executemany(_LIMIT_TEXTS, [(mmsi,) for mmsi in {row[0] for row in text_rows}])
            self._tidy(database, min(time.time(), float(np.median(notices["known"]))))

        self._database.write_if_room(write)

    def texts(self, mmsi: int) -> list[dict[str, Any]]:
        """The latest first."""
        rows = self._database.ask("SELECT time, text, mayday FROM texts WHERE mmsi = ? ORDER BY time DESC", (mmsi,))
        return [{"time": iso_time(sent), "text": text, "mayday": bool(mayday)} for sent, text, mayday in rows]

    def aids(self, box: Box, now: float, limit: int) -> list[dict[str, Any]]:
        """Those heard in the day before `now`, any that are off position first. The box may go beyond 180 degrees."""
        west, south, east, north = box
        values = {"west": (west + 180) % 360 - 180, "wide": east - west, "south": south, "north": north}
        return [
            {"mmsi": mmsi, "time": iso_time(heard), "lat": round(lat, 6), "lon": round(lon, 6), "name": name or None}
            | {"aid_type": aid_type or None, "virtual": bool(is_virtual), "off_position": bool(off_position)}
            for mmsi, heard, lat, lon, name, aid_type, is_virtual, off_position in self._database.ask(
                _AIDS_IN_BOX, values | {"now": now, "limit": limit}
            )
        ]
