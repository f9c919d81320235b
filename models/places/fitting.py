"""Learns the grids of places. Minutes must be in order of vessel, track and time."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from wakeline.models.arrays import Table
from wakeline.models.compiled import kernel
from wakeline.models.detector import cues
from wakeline.models.places import grid as places
from wakeline.models.places.grid import AREA_LEVEL, AVERAGES, CELL_DEGREES, DIRECTIONS, MARK_LEVEL, Places, cell_key
from wakeline.models.ship_types import is_large

Inland = Callable[[Table, Table], Table]  # from latitudes and longitudes

_PRIOR_VESSELS = 3  # a cell counts its parent's averages as so many vessels
_SILENCE_S = 1200
_STOPPED_KN = 1.0


@kernel
def _find_cells(minutes: Table, level: int, keys: Table) -> None:
    for row, minute in enumerate(minutes):
        keys[row] = cell_key(level, minute.lat, minute.lon, is_large(minute.ship_type, minute.length))


def _cells(minutes: Table, level: int) -> Table:
    keys = np.empty(len(minutes), np.int64)
    _find_cells(minutes, level, keys)
    return keys


def _measures(minutes: Table) -> Table:
    sog, own = minutes["sog"], minutes["cues"]
    measures = np.zeros((len(minutes), AVERAGES), np.float32)
    measures[:, places.SPEED], measures[:, places.SPEED_SQUARED] = np.log1p(sog), np.log1p(sog) ** 2
    measures[:, places.STOPPED] = sog < cues.UNDER_WAY_KN
    measures[:, [places.SLOW, places.FAST, places.JITTER]] = own[:, [cues.SLOW, cues.FAST, cues.JITTER]]
    measures[:, [places.TURN, places.COURSE]] = np.log1p(own[:, [cues.TURN, cues.COURSE]] / 10)
    measures[:, places.CROWD] = np.log1p(own[:, cues.CROWD])
    following = np.append(np.where(np.diff(minutes["mmsi"]) == 0, minutes["time"][1:], np.inf), np.inf)
    silent_s = np.minimum(following, minutes["time"].max()) - minutes["time"]
    measures[:, places.SILENCE] = (silent_s > _SILENCE_S) & (sog > cues.UNDER_WAY_KN)
    rows = np.flatnonzero((sog > cues.UNDER_WAY_KN) & ~np.isnan(minutes["cog"]))
    beyond, sector = np.modf(minutes["cog"][rows] / 360 * DIRECTIONS)
    measures[rows, places.HEADED + sector.astype(int) % DIRECTIONS] = 1 - beyond
    measures[rows, places.HEADED + (sector.astype(int) + 1) % DIRECTIONS] = beyond
    return measures


def _sums(groups: Table, values: Table, weights: Table) -> Table:
    return sparse.csr_array((weights.astype(np.float32), (groups, np.arange(len(groups))))) @ values


def _visits(cells: Table, mmsis: Table) -> tuple[Table, Table]:
    """A visit is all of one vessel's minutes in one cell. Gives each minute's visit, and each visit's cell."""
    visit_of, visits = pd.factorize(cells.astype(np.int64) << 32 | mmsis)
    return visit_of, visits >> 32


def _with_neighbours(cells: Table) -> Table:
    return np.unique([cells + (row << 24) + (column << 1) for row in (-1, 0, 1) for column in (-1, 0, 1)])


def _around(minutes: Table) -> Table:
    return _with_neighbours(np.unique(_cells(minutes, MARK_LEVEL) & ~1))


def _untravelled_land(minutes: Table, inland: Inland) -> Table:
    """Rivers and canals are land to a shoreline, so only cells that no vessel came near count."""
    areas, vessels = np.unique(
        np.unique(np.stack([_cells(minutes, AREA_LEVEL) & ~1, minutes["mmsi"]]), axis=1)[0], return_counts=True
    )
    lats, lons = places.cell_centres(_with_neighbours(areas[vessels >= _PRIOR_VESSELS]))
    size, across = CELL_DEGREES[MARK_LEVEL], round(CELL_DEGREES[AREA_LEVEL] / CELL_DEGREES[MARK_LEVEL])
    offsets = (np.arange(across) - (across - 1) / 2) * size
    points = np.zeros(len(lats) * across**2, [("lat", "<f8"), ("lon", "<f8"), ("ship_type", "u1"), ("length", "<u2")])
    points["lat"], points["lon"] = (
        (lats[:, None] + np.repeat(offsets, across)).ravel(),
        (lons[:, None] + np.tile(offsets, across)).ravel(),
    )
    return np.setdiff1d(_cells(points, MARK_LEVEL)[inland(points["lat"], points["lon"])], _around(minutes))


def _marks(minutes: Table, inland: Inland) -> tuple[Table, Table]:
    marked = {
        places.VISITED: np.unique(_cells(minutes, AREA_LEVEL) & ~1),
        places.STOPS: _around(minutes[minutes["sog"] < _STOPPED_KN]),
        places.CLOSE_PASSES: _around(minutes[minutes["close_pass"]]),
        places.LAND: _untravelled_land(minutes, inland),
    }
    keys = np.unique(np.concatenate(list(marked.values())))
    return keys, sum(np.isin(keys, cells) * mark for mark, cells in marked.items()).astype(np.uint8)  # type: ignore[union-attr]


class PlaceFit(NamedTuple):
    places: Places
    others: Table  # for each active minute, its place as it would be had this vessel never been seen
    outside: Table  # likewise


def fit_places(minutes: Table, inland: Inland) -> PlaceFit:
    measures, active = _measures(minutes), minutes["active"]
    weights = np.where(active, 1, cues.RESTING_SAMPLE_MINUTES)
    large = _cells(minutes, AREA_LEVEL) & 1
    prior = np.zeros((2, places.WIDTH), np.float32)
    for size in (0, 1):
        alike = active & (large == size)
        prior[size, :AVERAGES] = measures[alike if alike.any() else active].mean(axis=0)
    prior[:, places.HEADED : AVERAGES], prior[:, places.SILENCE] = 1 / DIRECTIONS, 0.5
    parents, parent_of, others = prior, large, prior[large[active]]
    all_keys, all_values = [], []
    for level in range(len(CELL_DEGREES)):
        keys, first, cell_of = np.unique(_cells(minutes, level), return_index=True, return_inverse=True)
        visit_of, visit_cell = _visits(cell_of, minutes["mmsi"])
        visits = _sums(visit_of, measures, weights)
        fell_silent = visits[:, places.SILENCE] > 0
        visits /= np.bincount(visit_of, weights)[:, None]
        visits[:, places.SILENCE] = fell_silent
        totals, vessels = _sums(visit_cell, visits, np.ones(len(visits))), np.bincount(visit_cell)
        values, cells = parents[parent_of[first]], cell_of[active]
        values[:, :AVERAGES] = (totals + _PRIOR_VESSELS * values[:, :AVERAGES]) / (vessels + _PRIOR_VESSELS)[:, None]
        without = np.maximum(totals[cells] - visits[visit_of[active]], 0) + _PRIOR_VESSELS * others[:, :AVERAGES]
        others[:, :AVERAGES] = without / (vessels[cells] - 1 + _PRIOR_VESSELS)[:, None]
        if level <= places.DISTRICT_LEVEL:
            values[:, AVERAGES + level], others[:, AVERAGES + level] = vessels, vessels[cells] - 1
        all_keys.append(keys)
        all_values.append(values)
        parents, parent_of = values, cell_of
    area_of = pd.factorize(_cells(minutes, AREA_LEVEL) & ~1)[0]
    alone = np.bincount(_visits(area_of, minutes["mmsi"])[1])[area_of[active]] == 1
    return PlaceFit(
        Places(np.concatenate(all_keys), np.concatenate([*all_values, prior]), *_marks(minutes, inland)), others, alone
    )
