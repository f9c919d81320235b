"""Tells each report which ships are near it. Only the sequencer can: a worker sees just its own vessels."""

import math

from wakeline.base.geometry import KNOT, METRES_PER_DEGREE, closest_approach, length_of
from wakeline.base.seamanship import STEAMING_KN, STOPPED_KN, UNDER_WAY_KN
from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.vessel_classes import DUTY_OF, Duty, is_large
from wakeline.producers.sequencing.feed import Feed
from wakeline.producers.sequencing.pairs import carrier_of, describe_neighbour, log_approach
from wakeline.producers.sequencing.register import (
    NONE,
    PictureLimit,
    Register,
    Spot,
    Vessel,
    cell_at,
    grid_row,
    next_in_cell,
    next_within_limit,
    reckoned,
)
from wakeline.stream.log.records import (
    ALONGSIDE_M,
    CLOSE_M,
    LOCAL_M,
    LOOK_OUT_S,
    PASSING_M,
    PASSING_S,
    TOGETHER_KN,
    Report,
)

_FRESH_UNDER_WAY_S, _FRESH_STILL_S = 200.0, 600.0
_REMEMBERED_S = 3600.0
_STALENESS_M_PER_S = 0.1  # what an old fix's age adds to its range, when the nearest is chosen
_STATION_KN, _STATION_SHARE = 1.0, 0.1
_HULL_SLACK_M = 50.0
_NEAR_MISS_M = 150.0  # beyond their two lengths; any that is nearer is logged, for the engine to judge
_LOOK_OUT_CELLS = 2  # 5 km or more: five minutes, for two ships that meet at 16 kn each
_SURELY_FAR_M = LOCAL_M + 1  # spares most ships the square root


@compiled
def _is_under_way(spot: Spot) -> bool:
    return spot.sog > UNDER_WAY_KN


@compiled
def _fresh_s(spot: Spot) -> float:
    return _FRESH_UNDER_WAY_S if _is_under_way(spot) else _FRESH_STILL_S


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
def _passing_m(own: Spot, spot: Spot, east: float, north: float, within_s: float) -> float:
    """Infinite unless it is so soon."""
    seconds, metres = closest_approach(
        east, north, spot.east_speed - own.east_speed, spot.north_speed - own.north_speed
    )
    return metres if 0 < seconds <= within_s else math.inf


@compiled
def _note_threat(register: Register, count: int, at: int, rank: float) -> int:
    """Gives how many there now are. At the limit, the one that will pass farthest off is left out."""
    threats, place = register.threats, count
    if count == len(threats):
        register.cut[PictureLimit.APPROACHES] += 1
        place = 0
        for index in range(count):
            place = index if threats[index].rank > threats[place].rank else place
        if threats[place].rank <= rank:
            return count
    threats[place].rank, threats[place].at = rank, at
    return max(count, place + 1)


@compiled
def _distant_passing_m(register: Register, own_row: int, at: int, east: float, north: float) -> float:
    """How near a large ship will pass that is farther off in space or time than others are heeded; or infinity."""
    own, spot = register.spots[own_row], register.spots[at]
    passing_m, range_m = _passing_m(own, spot, east, north, LOOK_OUT_S), length_of(east, north)
    if passing_m > LOCAL_M or range_m <= CLOSE_M:
        return math.inf
    other: Vessel = register.vessels[at]
    is_known = range_m <= LOCAL_M and _passing_m(own, spot, east, north, PASSING_S) < math.inf
    is_near = passing_m <= _NEAR_MISS_M + register.vessels[own_row].length + other.length
    return passing_m if is_near and not is_known and is_large(other.ship_type, other.length) else math.inf


@compiled
def stamp_neighbours(register: Register, own_row: int, report: Report, feed: Feed, log: Table) -> None:
    """What is not in the grid itself is told how many ships are near, but has no nearest one and no threat."""
    own: Spot = register.spots[own_row]
    own_vessel: Vessel = register.vessels[own_row]
    scale = METRES_PER_DEGREE * math.cos(math.radians(report.lat))
    close = under_way = local = threats = tug = attached = 0
    nearest = math.inf, 0.0, NONE  # a rank, a bearing of sorts to settle ties, and a row
    looks_out = own.cell != 0 and own.sog > STEAMING_KN and is_large(own_vessel.ship_type, own_vessel.length)
    lies_stopped = own.sog < STOPPED_KN and is_large(own_vessel.ship_type, own_vessel.length)
    reach = _LOOK_OUT_CELLS if looks_out else 1
    for row in range(grid_row(report.lat) - reach, grid_row(report.lat) + reach + 1):
        for shift in range(-reach, reach + 1):
            cell = cell_at(row, report.lon, shift)
            following, visited = next_in_cell(register, cell, NONE), 0
            while following != NONE:
                visited += 1
                at, following = following, next_within_limit(register, cell, following, visited)
                spot: Spot = register.spots[at]
                age = abs(report.time - spot.time)
                overdue_s = age - _fresh_s(spot)
                if at == own_row or (overdue_s > 0 and (spot.sog > TOGETHER_KN or age > _REMEMBERED_S)):
                    continue
                east, north = reckoned(spot, report, scale)
                if looks_out and overdue_s <= 0:
                    passing_m = _distant_passing_m(register, own_row, at, east, north)
                    if passing_m < math.inf:
                        threats = _note_threat(register, threats, at, passing_m)
                if east * east + north * north > _SURELY_FAR_M**2:
                    continue
                range_m = length_of(east, north)
                if range_m > LOCAL_M:
                    continue
                rank = range_m + _STALENESS_M_PER_S * max(0.0, overdue_s)
                if lies_stopped and rank <= ALONGSIDE_M and spot.sog < STOPPED_KN and overdue_s <= 0:
                    # Those alongside her are all as near as can be, and take turns.
                    rank = min(-1.0, register.vessels[at].named - report.time)
                if rank <= nearest[0] and (rank, east + 2 * north, at) < nearest:
                    nearest = rank, east + 2 * north, at
                if range_m <= CLOSE_M and spot.mmsi == own_vessel.tug:
                    tug = spot.mmsi
                if overdue_s > 0:
                    continue
                local, close = local + 1, close + (range_m <= CLOSE_M)
                other: Vessel = register.vessels[at]
                if range_m <= CLOSE_M and _keeps_station(register, own_row, at, range_m):
                    if DUTY_OF[other.ship_type] == Duty.TOWS and not tug:
                        tug = spot.mmsi
                    if _touches(own_vessel, other, range_m):
                        attached = max(attached, spot.mmsi)
                    continue
                under_way += range_m <= CLOSE_M and _is_under_way(spot)
                if _is_under_way(own) and own.cell:
                    passing_m = _passing_m(own, spot, east, north, PASSING_S)
                    report.close_pass |= passing_m <= PASSING_M and own.sog > STEAMING_KN
                    steaming = own.sog > STEAMING_KN or spot.sog > STEAMING_KN
                    if steaming and passing_m <= _NEAR_MISS_M + own_vessel.length + other.length:
                        threats = _note_threat(register, threats, at, passing_m)
    own_vessel.tug, own_vessel.attached, report.with_tug = tug, attached, tug != 0
    report.close_count, report.close_under_way, report.local_count = (
        min(close, 255),
        min(under_way, 255),
        min(local, 255),
    )
    at, other_one = nearest[2], report.nearest
    if own.cell and at != NONE:
        describe_neighbour(register, own_row, at, report)
        if nearest[0] < 0:
            register.vessels[at].named = report.time
        range_m = length_of(other_one.east, other_one.north)
        other_one.keeps_station = _keeps_station(register, own_row, at, range_m)
        if range_m <= CLOSE_M and max(own.sog, other_one.sog) <= TOGETHER_KN:
            other_one.carries = carrier_of(register, own_row, at) == at
    for index in range(threats if own.time == report.time else 0):  # a late fix is no news of where it is going
        log_approach(register, own_row, register.threats[index].at, report, feed, log)
