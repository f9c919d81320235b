"""Grids from 35 km down to 500 m, with cells apart for small vessels and large ships."""

import math

import numpy as np

from wakeline.base.codes import Code
from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled

CELL_DEGREES = np.array([0.32, 0.08, 0.02, 0.005])


class GridLevel(Code):
    AREA = 0
    DISTRICT = 1
    BLOCK = 2
    BERTH = 3


LEVELS = len(GridLevel)


@compiled
def cell_key(level: int, lat: float, lon: float, large: bool) -> int:
    row = math.floor((lat + 96) / CELL_DEGREES[level])
    column = math.floor((lon + 192) / CELL_DEGREES[level])
    return level << 48 | row << 24 | column << 1 | large


def level_of(keys: Table) -> Table:
    return keys >> 48


def cell_centres(keys: Table) -> tuple[Table, Table]:
    size = CELL_DEGREES[level_of(keys)]
    return ((keys >> 24 & 0xFFFFFF) + 0.5) * size - 96, (((keys & 0xFFFFFF) >> 1) + 0.5) * size - 192


def blocks_of(keys: Table) -> Table:
    """The block at each cell's centre."""
    rows, columns = (
        (degrees + edge) // CELL_DEGREES[GridLevel.BLOCK]
        for degrees, edge in zip(cell_centres(keys), (96, 192), strict=True)
    )
    return GridLevel.BLOCK << 48 | rows.astype(np.int64) << 24 | columns.astype(np.int64) << 1 | keys & 1


def block_offsets(reach: int) -> Table:
    steps = np.arange(-reach, reach + 1)
    return np.add.outer(steps << 24, steps << 1).ravel()
