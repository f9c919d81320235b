"""Every activity, for look-up."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wakeline.base.text import iso_seconds
from wakeline.consumers.store.database import Database, Schema
from wakeline.stream.output import CloudEvent

FILE = "activities.sqlite"
_MOST_FORGOTTEN = 2000  # at a time, so that scoring does not wait
_VERSION_1 = """
CREATE TABLE activities (
    activity TEXT PRIMARY KEY, kind TEXT, mmsi INTEGER, other_mmsi INTEGER, place TEXT,
    started REAL, ended REAL, data TEXT);
CREATE INDEX activities_by_vessel ON activities (mmsi, started);
CREATE INDEX activities_by_other ON activities (other_mmsi, started) WHERE other_mmsi IS NOT NULL;
CREATE INDEX activities_by_kind ON activities (kind, started);
CREATE INDEX activities_by_time ON activities (started)
"""
# A start or an end is dated back, by hours if it took so long to be sure of it.
_VERSION_2 = """
ALTER TABLE activities ADD start_known REAL;
ALTER TABLE activities ADD end_known REAL
"""
_SCHEMA = Schema([_VERSION_1, _VERSION_2], {"activities": "json_valid(data)"})
_UPSERT = """
INSERT INTO activities
VALUES (:activity, :kind, :mmsi, :other_mmsi, :place, :started, :ended, :data, :known, :end_known)
ON CONFLICT DO UPDATE SET ended = :ended, data = :data, end_known = :end_known WHERE :ended IS NOT NULL
"""
_CONDITIONS = {
    "kind": "kind = :kind",
    "mmsis": "(mmsi IN (SELECT value FROM json_each(:mmsis)) OR other_mmsi IN (SELECT value FROM json_each(:mmsis)))",
    "place": "instr(place, :place)",
    "since": "(ended IS NULL OR ended >= :since)",
    "until": "started <= :until",
    "opened_since": "coalesce(start_known, started) >= :opened_since",
    "closed_since": "coalesce(end_known, ended) >= :closed_since",
}


@dataclass(frozen=True)
class ActivitySearch:
    kind: str | None = None
    mmsis: Sequence[int] | None = None  # of either vessel
    place: str | None = None  # part of its name or its UN/LOCODE
    since: float | None = None
    until: float | None = None
    limit: int = 200
    offset: int = 0
    opened_since: float | None = None  # these two go by when it became known
    closed_since: float | None = None


def _row(event: CloudEvent) -> dict[str, Any]:
    data, known = event["data"], iso_seconds(event["time"])
    started, ended = (data[name] and iso_seconds(data[name]) for name in ("start", "end"))
    place = f"{data['place'] or ''} {data.get('locode') or ''}".casefold()
    times = {"started": started, "ended": ended, "known": known, "end_known": ended and known}
    return data | times | {"place": place, "data": json.dumps(data)}


class Activities:
    """Any thread may use it. Searches have their own connection, since scoring must not wait for a long one."""

    def __init__(self, folder: Path, owner: bool = True) -> None:
        self.database = Database(folder / FILE, _SCHEMA, owner=owner)

    def add(self, events: Iterable[CloudEvent]) -> None:
        """An opening that comes again after its closing changes nothing. `database.sync` must follow."""
        rows = [_row(event) for event in events]
        self.database.transact(lambda database: database.executemany(_UPSERT, rows), synced=False)

    def forget_before(self, moment: float) -> None:
        """Deletes some of those that had ended by then."""
        statement = f"""DELETE FROM activities WHERE rowid IN (
            SELECT rowid FROM activities WHERE started < :moment AND ended < :moment LIMIT {_MOST_FORGOTTEN})"""
        self.database.ask(statement, {"moment": moment})

    def search(self, search: ActivitySearch) -> list[dict[str, Any]]:
        """The latest to start come first."""
        values = vars(search) | {"place": search.place and search.place.strip().casefold()}
        values["mmsis"] = json.dumps(search.mmsis) if search.mmsis else None
        wanted = " AND ".join(["1", *(test for name, test in _CONDITIONS.items() if values[name] is not None)])
        statement = (
            f"SELECT data FROM activities WHERE {wanted} ORDER BY started DESC, rowid DESC LIMIT :limit OFFSET :offset"
        )
        return self.database.read_apart(lambda db: [json.loads(data) for (data,) in db.execute(statement, values)])
