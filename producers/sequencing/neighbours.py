"""Tells each report which ships are near it. Only the sequencer can: a worker sees just its own vessels."""

import math

from wakeline.base.geometry import KNOT, METRES_PER_DEGREE, closest_approach, length_of, wrapped
from wakeline.base.toolkit.compiled import compiled
from wakeline.producers.sequencing.register import NONE, Register, Spot, Vessel, cell_at, grid_row, next_in_cell
from wakeline.stream.log.copying import copy_particulars
from wakeline.stream.log.records import CLOSE_M, LOCAL_M, MOORED, UNDER_WAY_KN, Neighbour, Report

_FRESH_UNDER_WAY_S, _FRESH_STILL_S = 200.0, 600.0
_SLOW_KN, _REMEMBERED_S = 6.0, 3600.0
_STALENESS_M_PER_S = 0.1  # what an old fix's age adds to its range, when the nearest is chosen
_LOOK_AHEAD_S = 300.0
# Added to the distance at which a ship will pass, when the threat is chosen. To pass these closely is routine.
_STILL_ALLOWANCE_M, _ROUTINE_ALLOWANCE_M = 50.0, 250.0
_STATION_KN, _STATION_SHARE = 1.0, 0.1
_HULL_SLACK_M = 50.0
_MOST_VISITED = 2000
_SURELY_FAR_M = LOCAL_M + 1  # spares most ships the square root


@compiled
def _is_tug(vessel: Vessel) -> bool:
    return vessel.ship_type == 31 or vessel.ship_type == 32 or vessel.ship_type == 52


@compiled
def _is_pilot_boat(vessel: Vessel) -> bool:
    return vessel.ship_type == 50


@compiled
def _relative(spot: Spot, report: Report, east_scale: float) -> tuple[float, float]:
    age = report.time - spot.time
    east = wrapped(spot.lon - report.lon) * east_scale + spot.east_speed * age
    return east, (spot.lat - report.lat) * METRES_PER_DEGREE + spot.north_speed * age


@compiled
def _is_under_way(spot: Spot) -> bool:
    return spot.sog > UNDER_WAY_KN


@compiled
def _moves_alike(own: Spot, other: Spot) -> bool:
    apart = length_of(other.east_speed - own.east_speed, other.north_speed - own.north_speed) / KNOT
    return _is_under_way(own) and _is_under_way(other) and apart <= max(_STATION_KN, _STATION_SHARE * own.sog)


@compiled
def _touches(own: Vessel, other: Vessel, range_m: float) -> bool:
    return range_m <= (own.length + other.length) / 2 + _HULL_SLACK_M


@compiled
def _keeps_station(register: Register, own_row: int, at: int, range_m: float) -> bool:
    """Two that have been hull to hull still are, though in a turn their last courses differ."""
    own, other = register.vessels[own_row], register.vessels[at]
    attached = own.attached == register.spots[at].mmsi and _touches(own, other, range_m)
    return range_m <= CLOSE_M and (attached or _moves_alike(register.spots[own_row], register.spots[at]))


@compiled
def _clearance(own: Spot, spot: Spot, vessel: Vessel, east: float, north: float) -> float:
    """How far off another ship will pass, as a rank among threats; infinite if it is none."""
    seconds, metres = closest_approach(
        east, north, spot.east_speed - own.east_speed, spot.north_speed - own.north_speed
    )
    if not 0 < seconds <= _LOOK_AHEAD_S or metres >= LOCAL_M or vessel.doubtful:
        return math.inf
    still = not _is_under_way(spot)
    routine = _is_pilot_boat(vessel) or _is_tug(vessel) or (still and vessel.status == MOORED)
    return metres - vessel.length / 2 + (_ROUTINE_ALLOWANCE_M if routine else _STILL_ALLOWANCE_M * still)


@compiled
def _describe(register: Register, own_row: int, at: int, report: Report, scale: float, neighbour: Neighbour) -> None:
    spot, vessel = register.spots[at], register.vessels[at]
    neighbour.mmsi, neighbour.age_s = spot.mmsi, report.time - spot.time
    neighbour.east, neighbour.north = _relative(spot, report, scale)
    neighbour.sog, neighbour.cog, neighbour.heading = spot.sog, spot.cog, vessel.heading
    neighbour.status, neighbour.with_tug = vessel.status, vessel.tug != 0
    neighbour.keeps_station = _keeps_station(register, own_row, at, length_of(neighbour.east, neighbour.north))
    copy_particulars(neighbour, vessel)


@compiled
def stamp_neighbours(register: Register, own_row: int, report: Report) -> None:
    """What is not in the grid itself is told how many ships are near, but has no nearest one and no threat."""
    own: Spot = register.spots[own_row]
    own_vessel: Vessel = register.vessels[own_row]
    scale = METRES_PER_DEGREE * math.cos(math.radians(report.lat))
    close = under_way = local = visited = tug = attached = 0
    nearest = threat = math.inf, own.mmsi, NONE  # a rank, an MMSI to settle ties, and a row
    for row in range(grid_row(report.lat) - 1, grid_row(report.lat) + 2):
        for shift in (0, -1, 1):
            cell = cell_at(row, report.lon, shift)
            following = next_in_cell(register, cell, NONE)
            while following != NONE and visited < _MOST_VISITED:
                at, following = following, next_in_cell(register, cell, following)
                spot: Spot = register.spots[at]
                visited += 1
                age = abs(report.time - spot.time)
                overdue_s = age - (_FRESH_UNDER_WAY_S if _is_under_way(spot) else _FRESH_STILL_S)
                if at == own_row or (overdue_s > 0 and (spot.sog > _SLOW_KN or age > _REMEMBERED_S)):
                    continue
                east, north = _relative(spot, report, scale)
                if east * east + north * north > _SURELY_FAR_M**2:
                    continue
                range_m = length_of(east, north)
                if range_m > LOCAL_M:
                    continue
                rank = range_m + _STALENESS_M_PER_S * max(0.0, overdue_s)
                if rank <= nearest[0] and (rank, spot.mmsi, at) < nearest:
                    nearest = rank, spot.mmsi, at
                if range_m <= CLOSE_M and spot.mmsi == own_vessel.tug:
                    tug = spot.mmsi
                if overdue_s > 0:
                    continue
                local, close = local + 1, close + (range_m <= CLOSE_M)
                other: Vessel = register.vessels[at]
                if range_m <= CLOSE_M and _keeps_station(register, own_row, at, range_m):
                    if _is_tug(other) and not tug:
                        tug = spot.mmsi
                    if _touches(own_vessel, other, range_m):
                        attached = max(attached, spot.mmsi)
                    continue
                under_way += range_m <= CLOSE_M and _is_under_way(spot)
                if _is_under_way(own):
                    rank = _clearance(own, spot, other, east, north)
                    if rank < math.inf and (rank, spot.mmsi, at) < threat:
                        threat = rank, spot.mmsi, at
    own_vessel.tug, own_vessel.attached, report.with_tug = tug, attached, tug != 0
    report.close_count, report.close_under_way, report.local_count = (
        min(close, 255),
        min(under_way, 255),
        min(local, 255),
    )
    for (_, _, at), neighbour in ((nearest, report.nearest), (threat, report.threat)):
        if own.cell and at != NONE:
            _describe(register, own_row, at, report, scale, neighbour)
