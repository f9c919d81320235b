"""Makes a chart from lists of cells."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import kernel
from wakeline.models.chart.marks import (
    ANCHORAGE,
    BERTH,
    CELL_DEGREES,
    ONE_WAY,
    Cell,
    Chart,
    Mark,
    cell_centres,
    cell_key,
    offsets_within,
)
from wakeline.models.chart.sites import patch_numbers


class Lanes(NamedTuple):
    keys: Table
    courses: Table
    ships: Table


@kernel
def _find_cells(level: int, lats: Table, lons: Table, keys: Table) -> None:
    for row in range(len(keys)):
        keys[row] = cell_key(level, lats[row], lons[row])


def cells_at(level: int, lats: Table, lons: Table) -> Table:
    keys = np.empty(len(lats), np.int64)
    _find_cells(level, np.array(lats, float), np.array(lons, float), keys)
    return keys


def around(keys: Table, reach: int = 1) -> Table:
    return np.unique(np.add.outer(np.unique(keys), offsets_within(reach)))


def subdivided(keys: Table, level: int, finer: int) -> Table:
    across = round(CELL_DEGREES[level] / CELL_DEGREES[finer])
    steps, (lats, lons) = (np.arange(across) - (across - 1) / 2) * CELL_DEGREES[finer], cell_centres(keys)
    lats, lons = np.add.outer(lats, np.repeat(steps, across)), np.add.outer(lons, np.tile(steps, across))
    return cells_at(finer, lats.ravel(), lons.ravel())


def drawn(marked: Mapping[Mark, Table], lanes: Lanes) -> Chart:
    marked = {**marked, ONE_WAY: lanes.keys}
    keys = np.unique(np.concatenate(list(marked.values())))
    cells = Cell.table(len(keys))
    for mark, where in marked.items():
        cells["marks"][np.searchsorted(keys, where)] |= mark.bit
    for mark in {BERTH, ANCHORAGE} & set(marked):
        cells["site"][np.searchsorted(keys, marked[mark])] = np.minimum(patch_numbers(marked[mark]), 65535)
    rows = np.searchsorted(keys, lanes.keys)
    cells["lane_course"][rows], cells["lane_ships"][rows] = (
        np.round(lanes.courses) % 360,
        np.minimum(lanes.ships, 65535),
    )
    return Chart(keys, cells)
