"""What other vessels of the same size did at each place, on grids from 35 km down to 500 m."""

import math
from typing import NamedTuple

import numpy as np

from wakeline.models.arrays import Table
from wakeline.models.compiled import compiled

CELL_DEGREES = np.array([0.32, 0.08, 0.02, 0.005])
AREA_LEVEL, DISTRICT_LEVEL, MARK_LEVEL = 0, 1, 2
DIRECTIONS = 16

# A place's averages, in which every vessel counts once; then the vessels seen in its area and in its district.
SPEED, SPEED_SQUARED, STOPPED, SLOW, FAST, TURN, COURSE, JITTER, CROWD, SILENCE, HEADED = range(11)
AVERAGES = HEADED + DIRECTIONS
AREA_VESSELS, DISTRICT_VESSELS = AVERAGES, AVERAGES + 1
WIDTH = AVERAGES + 2

VISITED, STOPS, CLOSE_PASSES, LAND = 1, 2, 4, 8


class Places(NamedTuple):
    keys: Table  # ascending
    values: Table  # a row for each key; then the prior for small vessels, and that for large ones
    mark_keys: Table
    marks: Table


def no_places() -> Places:
    return Places(np.empty(0, np.int64), np.zeros((2, WIDTH), np.float32), np.empty(0, np.int64), np.empty(0, np.uint8))


@compiled
def cell_key(level: int, lat: float, lon: float, large: bool) -> int:
    row = math.floor((lat + 96) / CELL_DEGREES[level])
    column = math.floor((lon + 192) / CELL_DEGREES[level])
    return level << 48 | row << 24 | column << 1 | large


def cell_centres(keys: Table) -> tuple[Table, Table]:
    size = CELL_DEGREES[keys >> 48]
    return ((keys >> 24 & 0xFFFFFF) + 0.5) * size - 96, (((keys & 0xFFFFFF) >> 1) + 0.5) * size - 192


@compiled
def _find(keys: Table, key: int) -> int:
    low, high = 0, len(keys)
    while low < high:
        middle = (low + high) >> 1
        if keys[middle] < key:
            low = middle + 1
        else:
            high = middle
    return low if low < len(keys) and keys[low] == key else -1


@compiled
def place_row(keys: Table, lat: float, lon: float, large: bool) -> int:
    """The finest cell that training saw. Its averages already lean on the coarser ones."""
    for level in range(len(CELL_DEGREES) - 1, -1, -1):
        row = _find(keys, cell_key(level, lat, lon, large))
        if row >= 0:
            return row
    return len(keys) + large


@compiled
def district_row(keys: Table, lat: float, lon: float, large: bool) -> int:
    row = _find(keys, cell_key(DISTRICT_LEVEL, lat, lon, large))
    return row if row >= 0 else len(keys) + large


@compiled
def is_marked(places: Places, mark: int, lat: float, lon: float) -> bool:
    row = _find(places.mark_keys, cell_key(AREA_LEVEL if mark == VISITED else MARK_LEVEL, lat, lon, False))
    return bool(row >= 0 and places.marks[row] & mark != 0)


def usual_speeds(place: Table) -> tuple[float, float]:
    """About the range that four vessels in five keep within."""
    spread = math.sqrt(max(0.0, float(place[SPEED_SQUARED] - place[SPEED] ** 2)))
    return max(0.0, math.expm1(place[SPEED] - 1.28 * spread)), math.expm1(place[SPEED] + 1.28 * spread)
