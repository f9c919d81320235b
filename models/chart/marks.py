"""The chart: cells of several sizes, each with its marks."""

import math
from typing import NamedTuple

import numpy as np

from wakeline.base.codes import Code
from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.records import Record, u2

CELL_DEGREES = np.array([0.32, 0.08, 0.02, 0.01])


class ChartLevel(Code):
    AREA = 0
    DISTRICT = 1
    BLOCK = 2
    SPOT = 3


NO_CELL = -1
_LEVEL_SHIFT, _ROW_SHIFT = 48, 24
_SOUTH, _WEST = -96, -192  # whole numbers of every cell, and beyond any neighbour of a real one


class Mark(NamedTuple):
    bit: int  # models hold it, so it is never changed or used again
    level: int


VISITED = Mark(1, ChartLevel.AREA)
SHIPS_PASS, BOATS_PASS = Mark(2, ChartLevel.DISTRICT), Mark(4, ChartLevel.DISTRICT)  # many have, and hardly any stopped
CLOSE_PASSES, LAND = Mark(8, ChartLevel.BLOCK), Mark(16, ChartLevel.BLOCK)
SHIPS_STOP, BOATS_STOP, ONE_WAY = Mark(32, ChartLevel.SPOT), Mark(64, ChartLevel.SPOT), Mark(128, ChartLevel.SPOT)
BERTH, ANCHORAGE = Mark(256, ChartLevel.SPOT), Mark(512, ChartLevel.SPOT)  # no cell is both
SHIPS_WAIT = Mark(2048, ChartLevel.DISTRICT)  # several have lain stopped at sea hereabouts. Bit 1024 has been used
WELL_HEARD = Mark(4096, ChartLevel.DISTRICT)  # ships that pass are hardly ever lost


class Cell(Record):
    marks: u2
    site: u2  # the number of its berth or anchorage
    lane_course: u2  # degrees true, if it is one-way
    lane_ships: u2  # seen to keep to that course


class Chart(NamedTuple):
    keys: Table  # ascending
    cells: Table


def no_chart() -> Chart:
    return Chart(np.empty(0, np.int64), Cell.table(0))


@compiled
def cell_key(level: int, lat: float, lon: float) -> int:
    row, column = math.floor((lat - _SOUTH) / CELL_DEGREES[level]), math.floor((lon - _WEST) / CELL_DEGREES[level])
    return level << _LEVEL_SHIFT | row << _ROW_SHIFT | column


def cell_centres(keys: Table) -> tuple[Table, Table]:
    size, (rows, columns) = CELL_DEGREES[keys >> _LEVEL_SHIFT], np.divmod(keys % (1 << _LEVEL_SHIFT), 1 << _ROW_SHIFT)
    return (rows + 0.5) * size + _SOUTH, (columns + 0.5) * size + _WEST


def offsets_within(reach: int) -> Table:
    """What to add to a cell's key for each of those within so many cells of it, itself included."""
    steps = np.arange(-reach, reach + 1)
    return np.add.outer(steps << _ROW_SHIFT, steps).ravel()


@compiled
def find_key(keys: Table, key: int) -> int:
    """The first place that has it."""
    low, count = 0, len(keys)
    while count > 1:  # with no branch on a key, which the processor would guess wrong half the time
        half = count >> 1
        low, count = low + half * (keys[np.uint64(low + half - 1)] < key), count - half
    return low if count and keys[low] == key else NO_CELL


@compiled
def marked_cell(chart: Chart, mark: Mark, lat: float, lon: float) -> int:
    row = find_key(chart.keys, cell_key(mark.level, lat, lon))
    return row if row != NO_CELL and chart.cells[row].marks & mark.bit else NO_CELL


@compiled
def is_marked(chart: Chart, mark: Mark, lat: float, lon: float) -> bool:
    return marked_cell(chart, mark, lat, lon) != NO_CELL
