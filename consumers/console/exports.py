"""The alert history as files for other programs."""

import io
import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

from wakeline.consumers.results.spreadsheet import write_rows

_COLUMNS = (
    *("episode", "raised", "cleared", "mmsi", "name", "type", "kind", "severity", "lat", "lon", "summary"),
    *("verdict", "comment", "verdict_time"),
)


def _flat(episode: dict[str, Any]) -> dict[str, Any]:
    merged = episode | episode["vessel"] | episode["position"]
    return {name: merged[name] for name in _COLUMNS}


def _pages(episodes: Iterator[dict[str, Any]]) -> Iterator[list[dict[str, Any]]]:
    while page := list(map(_flat, islice(episodes, 500))):
        yield page


def _csv(rows: list[Any]) -> str:
    text = io.StringIO()
    write_rows(text, rows)
    return text.getvalue()


def as_csv(episodes: Iterator[dict[str, Any]]) -> Iterator[str]:
    yield _csv([_COLUMNS])
    for page in _pages(episodes):
        yield _csv([list(flat.values()) for flat in page])


def _feature(flat: dict[str, Any]) -> str:
    point = None if flat["lat"] is None else {"type": "Point", "coordinates": [flat["lon"], flat["lat"]]}
    return json.dumps({"type": "Feature", "id": flat["episode"], "geometry": point, "properties": flat})


def as_geojson(episodes: Iterator[dict[str, Any]]) -> Iterator[str]:
    yield '{"type": "FeatureCollection", "features": ['
    for number, page in enumerate(_pages(episodes)):
        yield "," * bool(number) + ",".join(map(_feature, page))
    yield "]}"
