"""What lies around a place. It is worked out for the middle of a cell, which is smaller the nearer the shore is."""

import math
from typing import NamedTuple

import numpy as np

from wakeline.base.geometry import METRES_PER_DEGREE, wrapped
from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.records import Record, f4, i8
from wakeline.models.sea.ports import first_north_of, ports
from wakeline.models.sea.shore import nearest_shore, shore_along
from wakeline.models.sea.shore_index import Shore, world_shore

FAR_M = 200 * 1852.0  # no distance is given as more
FAR_REACHES = 40.0
MOST_ROOM_M = 50_000.0
OFFSHORE_M = 12 * 1852.0  # beyond the territorial sea
OPEN_WATER_M = 15_000.0  # of room, by judgement: enough for two ships to give each other a mile
_CELL_DEGREES = np.array([0.08, 0.02, 0.005])
_CELLS_CLEAR = 4  # a cell serves if the shore is so many times its size away
_REMEMBERED = 262_139


class Surroundings(Record):
    cell: i8  # 0 until it is filled in
    shore_m: f4  # negative where the shoreline shows land, as in most rivers and docks
    room_m: f4  # the width of the water, from the nearest shore straight across
    port_m: f4
    port_reaches: f4  # the least distance from a port, in its own reach: under 1 is within its waters


class Sea(NamedTuple):
    shore: Shore
    ports: Table
    remembered: Table  # `Surroundings`, by the remainder of their cell


def new_sea() -> Sea:
    """Each thread needs its own."""
    return Sea(world_shore(), ports().table, np.zeros(_REMEMBERED, Surroundings.dtype))


@compiled
def _survey(sea: Sea, lat: float, lon: float, out: Surroundings) -> None:
    shore_m, east, north = nearest_shore(sea.shore, lat, lon)
    out.shore_m, out.room_m = min(FAR_M, max(-FAR_M, shore_m)), min(max(0.0, shore_m), MOST_ROOM_M)
    if 0 < shore_m < MOST_ROOM_M:
        out.room_m += shore_along(sea.shore, lat, lon, -east, -north, MOST_ROOM_M - shore_m)
    band, shrink, port_m, reaches = FAR_M / METRES_PER_DEGREE, math.cos(math.radians(lat)), FAR_M, FAR_REACHES
    for at in range(first_north_of(sea.ports, lat - band), first_north_of(sea.ports, lat + band)):
        port = sea.ports[at]
        across = wrapped(port.lon - lon) * shrink
        if abs(across) < band:
            metres = math.sqrt(across**2 + (port.lat - lat) ** 2) * METRES_PER_DEGREE
            port_m, reaches = min(port_m, metres), min(reaches, metres / port.reach_m)
    out.port_m, out.port_reaches = port_m, reaches


@compiled
def surroundings(sea: Sea, lat: float, lon: float) -> Surroundings:
    """It holds until the next call."""
    for level in range(len(_CELL_DEGREES)):
        size = _CELL_DEGREES[level]
        row, column = math.floor((lat + 90) / size), math.floor((lon + 180) / size)
        cell = level + 1 << 48 | row << 24 | column
        known: Surroundings = sea.remembered[cell % _REMEMBERED]
        if known.cell != cell:
            known.cell = cell
            _survey(sea, min(90.0, (row + 0.5) * size - 90), (column + 0.5) * size - 180, known)
        if abs(known.shore_m) > _CELLS_CLEAR * size * METRES_PER_DEGREE:
            break
    return known
