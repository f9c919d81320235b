"""When vessels will reach a port or a zone."""

import json
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import shapely

from wakeline.base.geometry import KNOT, METRES_PER_DEGREE
from wakeline.base.seamanship import UNDER_WAY_KN
from wakeline.base.text import iso_time
from wakeline.base.toolkit.arrays import Table
from wakeline.consumers.console.outlook import FOLLOWED_S, Vessel, outsets_of
from wakeline.consumers.console.scenes import range_m
from wakeline.consumers.store.tracks import Tracks
from wakeline.models.routes.forecasting import forecast
from wakeline.models.routes.points import Routes
from wakeline.models.sea.ports import NO_PORT, port_at, ports

MOST_HOURS = 6
_STEP_S = 300.0
_HARBOUR_M = 3000.0  # from a port's point. Farther out, a vessel has arrived only if it will stop
_FASTEST_KN = 45.0
_SHOWN = ("mmsi", "name", "type", "length", "flag", "destination")


@lru_cache(1)
def _zone_features(layers: bytes) -> list[Any]:
    return list(json.loads(layers)["zones"]["features"])


def places_named(text: str, layers: bytes) -> list[tuple[str, Any]]:
    """The zones with that name, each with its shape; or else the ports with that name or code, each with its row."""
    wanted, known = " ".join(text.split()).casefold(), ports()
    zones = [
        (zone["properties"]["name"], shapely.geometry.shape(zone["geometry"]))
        for zone in _zone_features(layers)
        if zone["properties"]["name"].casefold() == wanted
    ]
    return zones or [
        (name, row)
        for row, (name, code) in enumerate(zip(known.names, known.locodes, strict=True))
        if wanted and (wanted == name.casefold() or wanted.replace(" ", "") == code.casefold())
    ]


def _steps_to_port(row: int, places: Table) -> Table:
    port = ports().table[row]
    away_m = range_m(port["lat"], port["lon"], places["lat"], places["lon"])
    run_m = range_m(places["lat"][:, :-1], places["lon"][:, :-1], places["lat"][:, 1:], places["lon"][:, 1:])
    stops = (run_m < UNDER_WAY_KN * KNOT * _STEP_S) & (away_m[:, :-1] <= port["reach_m"])
    there = (stops | (away_m[:, :-1] <= _HARBOUR_M)) & (away_m[:, :-1] < away_m[:, :1])
    return np.where(there.any(axis=1) & (away_m[:, 0] > _HARBOUR_M), there.argmax(axis=1), np.nan)


def _steps_to_zone(shape: Any, places: Table) -> Table:
    spots = np.stack([places["lon"], places["lat"]], axis=2)
    legs = shapely.linestrings(np.stack([spots[:, :-1], spots[:, 1:]], axis=2))
    shapely.prepare(shape)
    enters = shapely.intersects(shape, legs) & (np.abs(np.diff(places["lon"])) < 180)
    steps = np.full(len(places), np.nan)
    for at in np.flatnonzero(enters.any(axis=1) & ~shapely.intersects_xy(shape, spots[:, 0])):
        step = enters[at].argmax()
        outside = shapely.distance(shapely.Point(spots[at, step]), shapely.intersection(shape, legs[at, step]))
        steps[at] = step + outside / legs[at, step].length
    return steps


def _ways(routes: Routes, vessels: Sequence[Vessel], now: float, hours: float) -> Table:
    return forecast(routes, outsets_of(vessels, now), _STEP_S * np.arange(hours * 3600 // _STEP_S + 2)).places


def _due_at(name: str, place: Any, routes: Routes, tracks: Tracks, now: float, hours: float) -> list[dict[str, Any]]:
    is_port = isinstance(place, int)
    west, south, east, north = (*ports().table[["lon", "lat"]][place].tolist(),) * 2 if is_port else place.bounds
    reach = _FASTEST_KN * KNOT * hours * 3600 / METRES_PER_DEGREE + 1
    across = min(180.0, reach / max(0.01, np.cos(np.radians(north))))
    box = west - across, south - reach, east + across, north + reach
    if not (vessels := tracks.moving(now - FOLLOWED_S, UNDER_WAY_KN, box=box)):
        return []
    places = _ways(routes, vessels, now, hours)
    steps = _steps_to_port(place, places) if is_port else _steps_to_zone(place, places)
    return [
        {key: vessel[key] for key in _SHOWN}
        | {"place": name, "time": iso_time(round(now + step * _STEP_S))}
        | {"radius_m": round(way["radius_m"][round(step)]), "reported_eta": vessel["eta"], "heard": vessel["time"]}
        for vessel, way, step in zip(vessels, places, steps.tolist(), strict=True)
        if step * _STEP_S <= hours * 3600
    ]


def arrivals(
    places: Sequence[tuple[str, Any]], routes: Routes, tracks: Tracks, now: float, hours: float
) -> list[dict[str, Any]]:
    due = (each for name, place in places for each in _due_at(name, place, routes, tracks, now, hours))
    return sorted(due, key=lambda each: each["time"])


def port_ahead(routes: Routes, vessel: Vessel, now: float) -> dict[str, Any] | None:
    """The port at which its forecast ends, and when."""
    places, known = _ways(routes, [vessel], now, MOST_HOURS), ports()
    row = port_at(known.table, float(places["lat"][0, -1]), float(places["lon"][0, -1]), 1.0)
    if row == NO_PORT or np.isnan(step := _steps_to_port(row, places)[0]):
        return None
    return {"place": known.names[row], "time": iso_time(round(now + step * _STEP_S))}
