"""The alert history as files for other programs."""

import io
import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

from wakeline.consumers.results.spreadsheet import write_rows
from wakeline.consumers.store.verdicts import Verdicts, with_its_verdict

_COLUMNS = (
    *("episode", "raised", "cleared", "mmsi", "name", "type", "kind", "severity", "lat", "lon", "summary"),
    *("verdict", "comment", "verdict_time", "operator", "log"),
)


def _said_text(said: dict[str, Any]) -> str:
    action = "" if said["action"] == "comment" else f" {said['action']}"
    comment = f": {said['comment']}" if said["comment"] else ""
    return f"{said['time']} {said['operator'] or 'No name given'}{action}{comment}"


def _flat(episode: dict[str, Any], verdicts: Verdicts) -> dict[str, Any]:
    log = verdicts.of(episode["episode"]) if episode["verdict_time"] or episode["comment"] else []
    merged = episode | episode["vessel"] | episode["position"] | with_its_verdict(log, episode["verdict"])
    merged["log"] = " | ".join(map(_said_text, log)) or None
    return {name: merged[name] for name in _COLUMNS}


def _pages(episodes: Iterator[dict[str, Any]], verdicts: Verdicts) -> Iterator[list[dict[str, Any]]]:
    while page := [_flat(episode, verdicts) for episode in islice(episodes, 500)]:
        yield page


def _csv(rows: list[Any]) -> str:
    text = io.StringIO()
    write_rows(text, rows)
    return text.getvalue()


def as_csv(episodes: Iterator[dict[str, Any]], verdicts: Verdicts) -> Iterator[str]:
    yield _csv([_COLUMNS])
    for page in _pages(episodes, verdicts):
        yield _csv([list(flat.values()) for flat in page])


def _feature(flat: dict[str, Any]) -> str:
    point = None if flat["lat"] is None else {"type": "Point", "coordinates": [flat["lon"], flat["lat"]]}
    return json.dumps({"type": "Feature", "id": flat["episode"], "geometry": point, "properties": flat})


def as_geojson(episodes: Iterator[dict[str, Any]], verdicts: Verdicts) -> Iterator[str]:
    yield '{"type": "FeatureCollection", "features": ['
    for number, page in enumerate(_pages(episodes, verdicts)):
        yield "," * bool(number) + ",".join(map(_feature, page))
    yield "]}"
