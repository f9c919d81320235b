"""A scoring's tracks and alerts as GeoJSON, for a program such as QGIS."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import IO, Any

import numpy as np
import shapely

from wakeline.consumers import fields
from wakeline.consumers.results.report import Trails
from wakeline.stream.log.records import Table
from wakeline.stream.output import Alert

MARK = b'"generator": "wakeline"'
_TOLERANCE_DEGREES = 0.0001
_GAP_S = 3600
_ALERT_FIELDS = ("episode", "mmsi", "other_mmsi", "kind", "severity", "since", "summary")


def _write(file: IO[str], features: Iterable[tuple[Mapping[str, Any], str]]) -> None:
    """Each feature is its properties, and its geometry as JSON."""
    file.write(f'{{"type": "FeatureCollection", {MARK.decode()}, "features": [')
    for number, (properties, geometry) in enumerate(features):
        file.write(",\n" if number else "\n")
        file.write(f'{{"type": "Feature", "properties": {json.dumps(properties)}, "geometry": {geometry}}}')
    file.write("\n]}\n")


def _geometries(points: Table) -> Iterator[tuple[tuple[int, int], str]]:
    """A track's line is cut at long silences and at 180 degrees."""
    points = points[np.lexsort((points["time"], points["track"], points["mmsi"]))]
    new_track = np.append(True, (np.diff(points["mmsi"]) != 0) | (np.diff(points["track"]) != 0))
    new_line = new_track | np.append(True, (np.diff(points["time"]) > _GAP_S) | (np.abs(np.diff(points["lon"])) > 180))
    rows = np.repeat(np.arange(len(points)), 1 + (new_line & np.append(new_line[1:], True)))  # a line needs two points
    corners = np.column_stack([points["lon"], points["lat"]]).astype(float).round(5)
    lines = shapely.linestrings(corners[rows], indices=(np.cumsum(new_line) - 1)[rows])
    lines = shapely.simplify(lines, _TOLERANCE_DEGREES, preserve_topology=False)
    shapes = shapely.multilinestrings(lines, indices=(np.cumsum(new_track) - 1)[new_line])
    return zip(points[["mmsi", "track"]][new_track].tolist(), shapely.to_geojson(shapes).tolist(), strict=True)


def _track_features(tracks: Table, trails: Trails) -> Iterator[tuple[Mapping[str, Any], str]]:
    for mmsis in np.array_split(np.unique(tracks["mmsi"]), trails.loads):
        points = trails.of(mmsis)
        geometries = dict(_geometries(points)) if len(points) else {}
        for record in fields.records(fields.track_columns(tracks[np.isin(tracks["mmsi"], mmsis)])):
            yield record, geometries.get((record["mmsi"], record["track"]), "null")


def write_tracks(file: IO[str], tracks: Table, trails: Trails) -> None:
    _write(file, _track_features(tracks, trails))


def write_alerts(file: IO[str], alerts: Iterable[Alert]) -> None:
    """One point for each raising and each update, where it happened."""

    def feature(alert: Alert) -> tuple[Mapping[str, Any], str]:
        data, place = alert["data"], alert["data"]["position"]
        point = None if place["lat"] is None else {"type": "Point", "coordinates": [place["lon"], place["lat"]]}
        told = {"time": alert["time"], "change": alert["type"].rpartition(".")[2]}
        return told | {name: data[name] for name in _ALERT_FIELDS} | data["vessel"], json.dumps(point)

    _write(file, map(feature, alerts))
