"""Where vessels will be, worked out when it is asked from what each last reported."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from wakeline.base.geometry import KNOT, METRES_PER_DEGREE, bearing, length_of, offset
from wakeline.base.seamanship import STEAMING_KN, UNDER_WAY_KN
from wakeline.base.text import iso_seconds
from wakeline.base.toolkit.arrays import Table
from wakeline.consumers.shoreline import Box
from wakeline.consumers.store.tracks import Tracks
from wakeline.models.routes.forecasting import forecast
from wakeline.models.routes.guides import Outset
from wakeline.models.routes.points import Routes
from wakeline.stream.alerts.paths import path_point
from wakeline.stream.log.records import SILENT_AFTER_S

Vessel = dict[str, Any]

FOLLOWED_S = 6 * 3600.0  # after a longer silence, a search area says nothing
AHEAD_S = 600.0 * np.arange(19)
_SET_OVER_S, _LEAST_SET_KN = 1800.0, 0.5  # a ship that swings at anchor makes less good
_FORK_AT, _FORK_DEGREES, _LEAST_CHANCE = 12, 12.0, 0.1  # ways are told apart by their bearings after two hours
_MOST_SILENT = 300


def outsets_of(vessels: Sequence[Vessel], now: float) -> Table:
    outsets = Outset.table(len(vessels))
    for name in ("mmsi", "lat", "lon", "sog", "cog", "large"):
        outsets[name] = [vessel[name] for vessel in vessels]
    outsets["time"] = [iso_seconds(vessel["time"]) for vessel in vessels]
    outsets["issued"] = np.maximum(outsets["time"], now)
    return outsets


def moving_vessel(tracks: Tracks, mmsi: int, now: float) -> Vessel | None:
    """With the motion to go by: what it reported, or if it is slow, what it has lately made good."""
    vessel = next(iter(tracks.moving(now - FOLLOWED_S, -1, mmsi=mmsi)), None)
    if not vessel or vessel["sog"] > UNDER_WAY_KN:
        return vessel
    points = tracks.points(mmsi, iso_seconds(vessel["time"]) - _SET_OVER_S)
    if len(points) < 2 or (lasted_s := float(points["time"][-1] - points["time"][0])) < _SET_OVER_S / 2:
        return None
    east, north = offset(float(points["lat"][0]), float(points["lon"][0]), vessel["lat"], vessel["lon"])
    knots = length_of(east, north) / lasted_s / KNOT
    return vessel | {"sog": knots, "cog": bearing(east, north)} if _LEAST_SET_KN <= knots <= UNDER_WAY_KN else None


def _branches(vessel: Vessel, choices: Table, times: Table) -> list[dict[str, Any]]:
    """The likeliest bearing takes the ways that are near it, and so on for the rest."""
    at_fork, branches = choices[_FORK_AT], []
    left, bearings = at_fork["weight"] / at_fork["weight"].sum(), np.arctan2(at_fork["east"], at_fork["north"])
    near = np.cos(bearings[:, None] - bearings) >= np.cos(np.radians(_FORK_DEGREES))
    while (near @ left).max() >= _LEAST_CHANCE:
        taken = left * near[(near @ left).argmax()]
        east, north = (choices[axis] @ taken / taken.sum() / METRES_PER_DEGREE for axis in ("east", "north"))
        lats, lons = vessel["lat"] + north, (vessel["lon"] + east / np.cos(np.radians(vessel["lat"])) + 180) % 360 - 180
        points = map(path_point, times.tolist(), lats.tolist(), lons.tolist())
        branches.append({"chance": round(float(taken.sum()), 2), "points": list(points)})
        left = left - taken
    return branches if len(branches) > 1 else []


def outlook_of(routes: Routes, vessel: Vessel, now: float) -> dict[str, Any]:
    outsets = outsets_of([vessel], now)
    (places,), (choices,) = forecast(routes, outsets, AHEAD_S, with_choices=True)
    times, spots = outsets["issued"] + AHEAD_S, places[["lat", "lon", "radius_m"]].tolist()
    points = [path_point(time, *spot) for time, spot in zip(times.tolist(), spots, strict=True)]
    return {"points": points, "branches": _branches(vessel, choices, times)}


def silent_vessels(routes: Routes, tracks: Tracks, box: Box, now: float) -> list[dict[str, Any]]:
    """Those that were last heard in the box, making way."""
    vessels = tracks.moving(now - FOLLOWED_S, STEAMING_KN, now - SILENT_AFTER_S, box, limit=_MOST_SILENT)
    spots = forecast(routes, outsets_of(vessels, now), AHEAD_S[:1]).places[["lat", "lon", "radius_m"]].ravel().tolist()
    return [
        {"mmsi": vessel["mmsi"], "name": vessel["name"], "heard": vessel["time"], **path_point(now, *spot)}
        for vessel, spot in zip(vessels, spots, strict=True)
    ]
