"""The detections that a console was given, and what each was matched with. They are kept as long as the tracks."""

import json
from collections.abc import Sequence
from typing import Any

from wakeline.base.text import iso_seconds
from wakeline.consumers.store.tracks import Tracks


def keep_detections(tracks: Tracks, rows: Sequence[dict[str, Any]]) -> None:
    """One that is given again replaces itself."""
    values = [(iso_seconds(row["time"]), row["lat"], row["lon"], json.dumps(row)) for row in rows]
    tracks.database.write_if_room(
        lambda database: database.executemany("REPLACE INTO detections VALUES (?, ?, ?, ?)", values)
    )


def kept_detections(tracks: Tracks, since: float, until: float, dark: bool | None, limit: int) -> list[dict[str, Any]]:
    """The latest first."""
    statement = """SELECT data FROM detections WHERE time BETWEEN ? AND ?
        AND (?3 IS NULL OR ?3 = (json_extract(data, '$.mmsi') IS NULL)) ORDER BY time DESC LIMIT ?"""
    return [json.loads(data) for (data,) in tracks.database.ask(statement, (since, until, dark, limit))]
