"""The alert history as files for other programs."""

import io
from typing import Any

from wakeline.consumers.results.spreadsheet import write_rows

_COLUMNS = (
    *("episode", "raised", "cleared", "mmsi", "name", "type", "kind", "severity", "lat", "lon", "summary"),
    *("verdict", "comment", "verdict_time"),
)


def _flat(episode: dict[str, Any]) -> dict[str, Any]:
    merged = episode | episode["vessel"] | episode["position"]
    return {name: merged[name] for name in _COLUMNS}


def as_csv(episodes: list[dict[str, Any]]) -> str:
    text = io.StringIO()
    write_rows(text, [_COLUMNS, *(list(_flat(episode).values()) for episode in episodes)])
    return text.getvalue()


def as_geojson(episodes: list[dict[str, Any]]) -> dict[str, Any]:
    features = [
        {
            "type": "Feature",
            "id": flat["episode"],
            "geometry": None if flat["lat"] is None else {"type": "Point", "coordinates": [flat["lon"], flat["lat"]]},
            "properties": flat,
        }
        for flat in map(_flat, episodes)
    ]
    return {"type": "FeatureCollection", "features": features}
