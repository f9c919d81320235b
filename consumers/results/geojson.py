"""A scoring's tracks and alerts as GeoJSON, for a program such as QGIS."""

import json
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import IO, Any

import numpy as np
import shapely

from wakeline.base.toolkit.arrays import Table, take
from wakeline.base.writing import iso_times
from wakeline.consumers import fields
from wakeline.consumers.results.trails import Trails
from wakeline.consumers.rival_tracks import rival_lines
from wakeline.stream.core.state import DOUBTS
from wakeline.stream.output import Alert
from wakeline.stream.zones.shapes import geometry_of

MARK = b'"generator": "wakeline"'
_TOLERANCE_DEGREES = 0.0001
_GAP_S = 3600
_TRACK_BITS = 40
_PARTS = 16  # of a load, each of which fits in the processor's cache
_ALERT_FIELDS = ("episode", "mmsi", "other_mmsi", "kind", "severity", "since", "summary")


def wound(feature: Mapping[str, Any]) -> Mapping[str, Any]:
    """With its rings as RFC 7946 wants them, whichever way they were drawn."""
    with suppress(LookupError, TypeError, ValueError):  # it has no rings, or none that are used
        if feature["geometry"]["type"].endswith("Polygon"):
            return {**feature, "geometry": geometry_of(shapely.geometry.shape(feature["geometry"]))}
    return feature


def outline_rings(outline: Mapping[str, Any]) -> list[Table]:
    """An area's outline is in two parts if it lies across 180 degrees."""
    return [shapely.get_coordinates(part) for part in shapely.get_parts(shapely.geometry.shape(outline))]


def _write(file: IO[str], features: Iterable[tuple[Mapping[str, Any], str]]) -> None:
    """Each feature is its properties, and its geometry as JSON."""
    file.write(f'{{"type": "FeatureCollection", {MARK.decode()}, "features": [')
    for number, (properties, geometry) in enumerate(features):
        file.write(",\n" if number else "\n")
        file.write(f'{{"type": "Feature", "properties": {json.dumps(properties)}, "geometry": {geometry}}}')
    file.write("\n]}\n")


def _by_track(points: Table) -> Table:
    """They are by vessel and time already, but two tracks of one MMSI may be mingled."""
    new_vessel = np.diff(points["mmsi"], prepend=0) != 0
    keys = np.cumsum(new_vessel) << _TRACK_BITS | points["track"]
    return take(points, np.argsort(keys, kind="stable")) if (np.diff(keys) < 0).any() else points


def _geometries(trails: Trails, mmsis: Table) -> list[tuple[tuple[int, int], str]]:
    """A track's line is cut at long silences and at 180 degrees."""
    if not len(points := _by_track(trails.of(mmsis))):
        return []
    new_track = np.append(True, (np.diff(points["mmsi"]) != 0) | (np.diff(points["track"]) != 0))
    new_line = new_track | np.append(True, (np.diff(points["time"]) > _GAP_S) | (np.abs(np.diff(points["lon"])) > 180))
    corners = np.column_stack([points["lon"], points["lat"]]).astype(float).round(5)
    line_ends, places = np.append(new_line[1:], True), corners.view(complex)[:, 0]
    moved = np.append(True, places[1:] != places[:-1])
    rows = np.repeat(np.arange(len(points)), np.add(new_line | (moved & ~line_ends), line_ends, dtype=int))
    lines = shapely.linestrings(corners[rows], indices=(np.cumsum(new_line) - 1)[rows])
    lines = shapely.simplify(lines, _TOLERANCE_DEGREES, preserve_topology=False)
    shapes = shapely.multilinestrings(lines, indices=(np.cumsum(new_track) - 1)[new_line])
    return list(zip(take(points, new_track)[["mmsi", "track"]].tolist(), shapely.to_geojson(shapes), strict=True))


def _track_features(tracks: fields.Columns, trails: Trails) -> Iterator[tuple[Mapping[str, Any], str]]:
    for mmsis in np.array_split(np.unique(tracks["mmsi"]), trails.loads):
        with ThreadPoolExecutor(2) as cores:
            parts = cores.map(partial(_geometries, trails), np.array_split(mmsis, _PARTS))
            geometries = dict(chain.from_iterable(parts))
        rows = np.isin(tracks["mmsi"], mmsis)
        for record in fields.records({name: column[rows] for name, column in tracks.items()}):
            yield record, geometries.get((record["mmsi"], record["track"]), "null")


def write_tracks(file: IO[str], tracks: fields.Columns, trails: Trails) -> None:
    _write(file, _track_features(tracks, trails))


def write_alerts(file: IO[str], alerts: Iterable[Alert]) -> None:
    """One point for each raising and each update, where it happened."""

    def feature(alert: Alert) -> tuple[Mapping[str, Any], str]:
        data, place = alert["data"], alert["data"]["position"]
        point = None if place["lat"] is None else {"type": "Point", "coordinates": [place["lon"], place["lat"]]}
        change = {"time": alert["time"], "change": alert["type"].rpartition(".")[2]}
        return change | {name: data[name] for name in _ALERT_FIELDS} | data["vessel"], json.dumps(point)

    _write(file, map(feature, alerts))


def write_rivals(file: IO[str], rivals: Table) -> None:
    """The fixes of each rival track."""

    def feature(line: Table) -> tuple[Mapping[str, Any], str]:
        facts = {"mmsi": int(line["mmsi"][0]), "track": int(line["track"][0]), "doubt": DOUBTS[line["doubt"][0]]}
        places = {"type": "MultiPoint", "coordinates": np.column_stack([line["lon"], line["lat"]]).round(6).tolist()}
        return facts | {"times": iso_times(line["time"])}, json.dumps(places)

    _write(file, map(feature, rival_lines(rivals)))
