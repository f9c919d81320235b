"""Keeps the tracks of training as routes, and sets how wide a forecast's radius must be to hold nine vessels in ten."""

import numpy as np

from wakeline.base.geometry import METRES_PER_DEGREE
from wakeline.base.seamanship import STEAMING_KN, UNDER_WAY_KN
from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import kernel
from wakeline.base.vessel_classes import Size
from wakeline.models.routes.forecasting import forecast
from wakeline.models.routes.guides import Outset
from wakeline.models.routes.points import HORIZONS_S, POINT_EVERY_S, Point, Routes, cell_of, no_routes

_BROKEN_S = 2100.0  # minutes are made across no longer a silence
_PAST_POINTS, _TRIALS, _ENOUGH_TRIALS, _HELD_SHARE = 10, 4000, 100, 0.9
_LONGEST_RUN = np.iinfo(np.uint16).max


def _points_of(run: Table) -> Table:
    times = np.arange(np.ceil(run["time"][0] / POINT_EVERY_S), run["time"][-1] // POINT_EVERY_S + 1) * POINT_EVERY_S
    points, nearest = Point.table(len(times)), np.searchsorted(run["time"], times)
    points["lat"], points["sog"] = (np.interp(times, run["time"], run[name]) for name in ("lat", "sog"))
    points["lon"] = (np.interp(times, run["time"], np.unwrap(run["lon"], period=360)) + 180) % 360 - 180
    points["cog"], points["mmsi"], points["large"] = (
        run["cog"][nearest],
        run["mmsi"][0],
        run["size"][nearest] == Size.LARGE,
    )
    points["before"] = np.minimum(np.arange(len(times)), _LONGEST_RUN)
    points["after"] = points["before"][::-1]
    return points


@kernel
def _find_cells(points: Table, cells: Table) -> None:
    for row in range(len(points)):
        cells[row] = cell_of(points[row].lat, points[row].lon, 0, 0)


def _widening(routes: Routes, random: np.random.Generator) -> Table:
    """Each trial is forecast without its own run."""
    points, widening = routes.points, routes.widening.copy()
    steps = (HORIZONS_S // POINT_EVERY_S).astype(int)
    rows = np.flatnonzero((points["sog"] > STEAMING_KN) & (points["after"] >= steps[0]) & ~np.isnan(points["cog"]))
    rows = random.permutation(rows)[:_TRIALS]
    outsets, back = Outset.table(len(rows)), np.minimum(points["before"][rows], _PAST_POINTS)
    for name in ("mmsi", "lat", "lon", "sog", "cog", "large"):
        outsets[name] = points[name][rows]
    outsets["own_row"], outsets["past_s"] = rows, back * POINT_EVERY_S
    outsets["past_lat"], outsets["past_lon"] = points["lat"][rows - back], points["lon"][rows - back]
    for at, found in enumerate(forecast(routes, outsets).places.T):
        known = points["after"][rows] >= steps[at]
        went, found = points[rows[known] + steps[at]], found[known]
        east = ((went["lon"] - found["lon"] + 180) % 360 - 180) * np.cos(np.radians(went["lat"]))
        if len(went) >= _ENOUGH_TRIALS:
            errors_m = np.hypot(east, went["lat"] - found["lat"]) * METRES_PER_DEGREE
            widening[at] = np.quantile(errors_m / found["spread_m"], _HELD_SHARE)
    return widening


def fit_routes(minutes: Table, random: np.random.Generator) -> Routes:
    """Minutes must be in order of vessel, track and time."""
    fields = minutes[["mmsi", "track", "time", "lat", "lon", "sog", "cog", "size"]]
    parted = (np.diff(minutes["mmsi"]) != 0) | (np.diff(minutes["track"]) != 0) | (np.diff(minutes["time"]) > _BROKEN_S)
    runs = (run for run in np.split(fields, 1 + np.flatnonzero(parted)) if run["sog"].max() > UNDER_WAY_KN)
    points = np.concatenate([Point.table(0), *map(_points_of, runs)])
    cells, rows = np.empty(len(points), np.int32), np.flatnonzero(points["sog"] > UNDER_WAY_KN).astype(np.int32)
    _find_cells(points, cells)
    rows = rows[np.argsort(cells[rows], kind="stable")]
    routes = no_routes()._replace(points=points, cells=cells[rows], rows=rows)
    return routes._replace(widening=_widening(routes, random))
