"""The tracks that training saw, as points at even times, found by place."""

import math
from typing import NamedTuple

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.records import Record, f4, u2, u4

POINT_EVERY_S = 180.0
CELL_DEGREES = 0.05
_COLUMNS = round(360 / CELL_DEGREES)
HORIZONS_S = 60.0 * np.array([30, 60, 120, 180])
# With these, nine in ten of the starter's forecasts held the vessel off California and the eastern US.
_STARTER_WIDENING = 2.4, 3.2, 3.9, 4.3


class Point(Record):
    lat: f4
    lon: f4
    sog: f4
    cog: f4
    mmsi: u4
    before: u2  # points of the same unbroken run
    after: u2
    large: bool


class Routes(NamedTuple):
    points: Table  # run by run
    cells: Table  # ascending, of the points that are under way
    rows: Table  # of those points
    widening: Table  # for each of the HORIZONS_S: from a forecast's spread to its radius


def no_routes() -> Routes:
    return Routes(Point.table(0), np.empty(0, np.int32), np.empty(0, np.int32), np.array(_STARTER_WIDENING))


@compiled
def cell_of(lat: float, lon: float, north: int, east: int) -> int:
    """That so many cells from the place's own."""
    row, column = math.floor((lat + 90) / CELL_DEGREES) + north, math.floor((lon + 180) / CELL_DEGREES) + east
    return row * _COLUMNS + column % _COLUMNS


@compiled
def first_in(routes: Routes, cell: int) -> int:
    low, high = 0, len(routes.cells)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if routes.cells[middle] < cell else (low, middle)
    return low
