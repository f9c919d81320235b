"""The latest fix of every vessel, in a grid, so that each report can be told who is near it."""

import math
from typing import NamedTuple

import numpy as np

from wakeline.stream.compiled import compiled, kernel, raw
from wakeline.stream.geometry import METRES_PER_DEGREE, closest_approach, wrapped
from wakeline.stream.log.records import CLOSE_M, LOCAL_M, PARTICULARS, Row, Table

NONE = -1
RECENT_FIXES = 48
_CELL_DEGREES = 0.0225  # 2.5 km: LOCAL_M, and some way for a vessel to have moved since its fix
_ROWS = round(180 / _CELL_DEGREES)
# Cells in each row of the grid: fewer towards the poles, so that none is narrower than it is high.
_POLEWARD = np.minimum(90, np.abs((np.arange(_ROWS + 2) + 0.5) * _CELL_DEGREES - 90) + _CELL_DEGREES)
_COLUMNS = np.maximum(3, 360 / _CELL_DEGREES * np.cos(np.radians(_POLEWARD))).astype(np.int64)
_MOVING_FRESH_S, _STILL_FRESH_S = 200.0, 600.0
_MOVING_SPEED = 1.0  # metres a second
_LOOK_AHEAD_S = 300.0
_MOST_VISITED = 2000

# What a search reads is kept small, apart from the rest.
SPOT = np.dtype(
    [
        *((name, "<f8") for name in ("time", "lat", "lon")),
        *((name, "<f4") for name in ("east_speed", "north_speed")),
        *((name, "<i4") for name in ("cell", "next", "previous")),
        ("mmsi", "<u4"),
    ]
)
VESSEL = np.dtype(
    [
        ("next", "<i4"),  # with the same remainder of its MMSI
        ("feed", "<u4"),
        ("known", "<f8"),
        ("missed", "?"),  # its silence has been told
        ("shared", "?"),  # several boats use its MMSI
        ("sog", "<f4"),
        ("cog", "<f4"),
        *PARTICULARS,
        ("recent", "<u4", (RECENT_FIXES,)),  # digests of its last fixes
        ("recent_times", "<u4", (RECENT_FIXES,)),
        ("fixes", "<u4"),
    ]
)


class Register(NamedTuple):
    spots: Table
    vessels: Table
    by_mmsi: Table
    by_cell: Table
    used: Table


def new_register(spots: Table, vessels: Table, capacity: int) -> Register:
    heads = (np.full(2 * capacity + 1, NONE, np.int32) for _ in range(2))
    register = Register(np.zeros(capacity, SPOT), raw(np.zeros(capacity, VESSEL)), *heads, np.array([len(spots)]))  # type: ignore[call-arg]
    register.spots[: len(spots)], register.vessels[: len(spots)] = spots, vessels
    _index(register)
    return register


@compiled
def _cell(row: int, lon: float, shift: int) -> int:
    column = int((lon + 180) * (1 / 360) * _COLUMNS[row]) + shift
    return 1 + row * 2 * _ROWS + (column if 0 <= column < _COLUMNS[row] else column % _COLUMNS[row])


@compiled
def _enter_cell(register: Register, at: int) -> None:
    spot = register.spots[at]
    bucket = spot.cell % len(register.by_cell)
    spot.next, spot.previous = register.by_cell[bucket], NONE
    if spot.next != NONE:
        register.spots[spot.next].previous = at
    register.by_cell[bucket] = at


@compiled
def _list_vessel(register: Register, at: int) -> None:
    bucket = register.spots[at].mmsi % len(register.by_mmsi)
    register.vessels[at].next = register.by_mmsi[bucket]
    register.by_mmsi[bucket] = at


@kernel
def _index(register: Register) -> None:
    for at in range(register.used[0]):
        _list_vessel(register, at)
        if register.spots[at].cell:
            _enter_cell(register, at)


@compiled
def look_up(register: Register, mmsi: int) -> int:
    """The vessel's row, which is made if it is new and there is room."""
    at = register.by_mmsi[mmsi % len(register.by_mmsi)]
    while at != NONE and register.spots[at].mmsi != mmsi:
        at = register.vessels[at].next
    if at == NONE and register.used[0] < len(register.spots):
        at = register.used[0]
        register.used[0] += 1
        register.spots[at].mmsi = mmsi
        _list_vessel(register, at)
    return at


@compiled
def move(register: Register, at: int, lat: float, lon: float) -> None:
    spot, cell = register.spots[at], _cell(int((lat + 90) / _CELL_DEGREES), lon, 0)
    spot.lat, spot.lon = lat, lon
    if cell == spot.cell:
        return
    if spot.cell:
        if spot.previous == NONE:
            register.by_cell[spot.cell % len(register.by_cell)] = spot.next
        else:
            register.spots[spot.previous].next = spot.next
        if spot.next != NONE:
            register.spots[spot.next].previous = spot.previous
    spot.cell = cell
    _enter_cell(register, at)


@compiled
def _relative(spot: Row, report: Row, east_scale: float) -> tuple[float, float]:
    age = report.time - spot.time
    east = wrapped(spot.lon - report.lon) * east_scale + spot.east_speed * age
    return east, (spot.lat - report.lat) * METRES_PER_DEGREE + spot.north_speed * age


@compiled
def _is_moving(spot: Row) -> bool:
    return bool(abs(spot.east_speed) + abs(spot.north_speed) > _MOVING_SPEED)


@compiled
def _describe(register: Register, at: int, report: Row, east_scale: float, neighbour: Row) -> None:
    if register.spots[at].mmsi != report.mmsi:
        vessel, neighbour.mmsi = register.vessels[at], register.spots[at].mmsi
        neighbour.east, neighbour.north = _relative(register.spots[at], report, east_scale)
        neighbour.sog, neighbour.cog = vessel.sog, vessel.cog
        neighbour.ship_type, neighbour.length, neighbour.width = vessel.ship_type, vessel.length, vessel.width


@compiled
def stamp_neighbours(register: Register, own_row: int, report: Row) -> None:
    spots, own = register.spots, register.spots[own_row]
    east_scale, moving = METRES_PER_DEGREE * math.cos(math.radians(report.lat)), _is_moving(own)
    close = local = visited = 0
    nearest, threat = (
        (LOCAL_M * LOCAL_M, own.mmsi, own_row),
        (LOCAL_M, own.mmsi, own_row),
    )  # itself, until another is found
    middle = int((report.lat + 90) / _CELL_DEGREES)
    for row in range(max(0, middle - 1), middle + 2):
        for shift in (0, -1, 1):
            cell = _cell(row, report.lon, shift)
            following = register.by_cell[cell % len(register.by_cell)]
            while following != NONE and visited < _MOST_VISITED:
                at, spot = following, spots[following]
                following = spot.next
                if spot.cell != cell or at == own_row:
                    continue
                visited += 1
                if abs(report.time - spot.time) > (_MOVING_FRESH_S if _is_moving(spot) else _STILL_FRESH_S):
                    continue
                east, north = _relative(spot, report, east_scale)
                squared = east * east + north * north
                if squared > LOCAL_M * LOCAL_M:
                    continue
                local, close = local + 1, close + (squared <= CLOSE_M * CLOSE_M)
                if squared < nearest[0] or (squared == nearest[0] and spot.mmsi < nearest[1]):
                    nearest = squared, spot.mmsi, at
                if moving and _is_moving(spot):
                    closing = (
                        np.float64(spot.east_speed - own.east_speed),
                        np.float64(spot.north_speed - own.north_speed),
                    )
                    seconds, metres = closest_approach(east, north, closing[0], closing[1])
                    if 0 < seconds <= _LOOK_AHEAD_S and (metres, spot.mmsi) < (threat[0], threat[1]):
                        threat = metres, spot.mmsi, at
    report.close_count, report.local_count = min(close, 255), min(local, 255)
    _describe(register, nearest[2], report, east_scale, report.nearest)
    _describe(register, threat[2], report, east_scale, report.threat)
