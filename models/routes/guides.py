"""Finds the vessels in training that were most like this one here. One that went the other way serves too, reversed."""

import math
from typing import Annotated

from wakeline.base.geometry import KNOT, METRES_PER_DEGREE, offset, velocity, wrapped
from wakeline.base.seamanship import UNDER_WAY_KN
from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.records import Record, f4, f8, i1, i4, u4
from wakeline.models.routes.points import POINT_EVERY_S, Point, Routes, cell_of, first_in

GUIDES = 24
# These were chosen for the least error off California, the eastern US and Ushant.
_REACH_CELLS, _MOST_DEGREES = 3, 60.0
_ABEAM_M, _AHEAD_M, _COURSE_DEGREES, _SPEED_SHARE, _PAST_M = 1000.0, 3200.0, 8.0, 0.33, 2400.0
_PLACE_COST, _COURSE_COST, _PAST_COST, _NO_PAST_COST = 0.8, 0.8, 1.2, 0.84
_OTHER_SIZE_COST, _REVERSED_COST, _SHORT_COST, _OWN_GAIN = 2.5, 0.7, 0.33, 0.6
_LONG_POINTS, _SAME_PASSAGE_POINTS = 40, 20


class Outset(Record):
    """What a forecast is made from."""

    mmsi: u4
    time: f8
    lat: f8
    lon: f8
    sog: f4
    cog: f4
    large: bool
    past_s: f4  # how long before it was at the next two; 0 if that is not known
    past_lat: f8
    past_lon: f8
    issued: f8
    own_row: i4 = -1  # while radii are set, it is itself this point, and its own run is no guide. Else negative


class Guide(Record):
    row: i4  # negative if there is none
    way: i1  # 1, or -1 if it is followed backwards
    cost: f8


class Guides(Record):
    guides: Annotated[Table, Guide, GUIDES]


@compiled
def points_ahead(point: Point, way: int) -> int:
    return point.after if way > 0 else point.before


@compiled
def _past_cost(routes: Routes, outset: Outset, row: int, way: int) -> float:
    """For having come by another way."""
    point: Point = routes.points[row]
    back = round(outset.past_s / POINT_EVERY_S * outset.sog / point.sog)
    if back > points_ahead(point, -way):
        return _NO_PAST_COST
    earlier: Point = routes.points[row - way * back]
    east, north = offset(point.lat, point.lon, earlier.lat, earlier.lon)
    own_east, own_north = offset(outset.lat, outset.lon, outset.past_lat, outset.past_lon)
    return _PAST_COST * math.log1p(((east - own_east) ** 2 + (north - own_north) ** 2) / _PAST_M**2)


@compiled
def _keep(routes: Routes, found: Guides, row: int, way: int, cost: float) -> float:
    """In place of a worse point of the same passage, or else of the worst. Gives the worst cost that is kept."""
    guides, place = found.guides, 0
    for at in range(GUIDES):
        other = guides[at].row
        if (
            other >= 0
            and abs(other - row) < _SAME_PASSAGE_POINTS
            and routes.points[other].mmsi == routes.points[row].mmsi
        ):
            place = at
            break
        place = at if guides[at].cost > guides[place].cost else place
    if cost < guides[place].cost:
        guides[place].row, guides[place].way, guides[place].cost = row, way, cost
    worst = guides[0].cost
    for at in range(GUIDES):
        worst = max(worst, guides[at].cost)
    return worst


@compiled
def _is_own_run(routes: Routes, outset: Outset, row: int) -> bool:
    own: Point = routes.points[max(0, outset.own_row)]
    return bool(outset.own_row >= 0 and row + own.before >= outset.own_row >= row - own.after)


@compiled
def find_guides(routes: Routes, outset: Outset, found: Guides) -> None:
    for at in range(GUIDES):
        found.guides[at].row, found.guides[at].cost = -1, math.inf
    if not (outset.sog > UNDER_WAY_KN and len(routes.cells)):
        return
    (ahead_east, ahead_north), worst = velocity(1 / KNOT, outset.cog), math.inf
    scale = METRES_PER_DEGREE * math.cos(math.radians(outset.lat))
    side = 2 * _REACH_CELLS + 1
    for step in range(side * side):
        # From the middle outwards, so that most points are ruled out by their place alone.
        north_cells, east_cells = ((step // side + _REACH_CELLS) % side, (step + _REACH_CELLS) % side)
        cell = cell_of(outset.lat, outset.lon, north_cells - _REACH_CELLS, east_cells - _REACH_CELLS)
        for at in range(first_in(routes, cell), first_in(routes, cell + 1)):
            row = routes.rows[at]
            point: Point = routes.points[row]
            east, north = wrapped(point.lon - outset.lon) * scale, (point.lat - outset.lat) * METRES_PER_DEGREE
            abeam, ahead = east * ahead_north - north * ahead_east, east * ahead_east + north * ahead_north
            cost = _PLACE_COST * math.log1p((abeam / _ABEAM_M) ** 2 + (ahead / _AHEAD_M) ** 2)
            cost += _OTHER_SIZE_COST * (point.large != outset.large) - _OWN_GAIN * (point.mmsi == outset.mmsi)
            degrees = abs(wrapped(point.cog - outset.cog))
            way, degrees = (1, degrees) if degrees <= 90 else (-1, 180 - degrees)
            if cost >= worst or not degrees < _MOST_DEGREES or points_ahead(point, way) < 2:
                continue
            cost += _COURSE_COST * math.log1p((degrees / _COURSE_DEGREES) ** 2) + _REVERSED_COST * (way < 0)
            cost += (math.log(point.sog / outset.sog) / _SPEED_SHARE) ** 2
            cost += _SHORT_COST * max(0.0, 1 - points_ahead(point, way) / _LONG_POINTS)
            if cost < worst and not _is_own_run(routes, outset, row):
                worst = _keep(
                    routes, found, row, way, cost + (_past_cost(routes, outset, row, way) if outset.past_s else 0)
                )


@compiled
def is_on_route(routes: Routes, lat: float, lon: float, cog: float, within_m: float, within_degrees: float) -> bool:
    """Whether a large ship in training passed so near, along that line."""
    ahead_east, ahead_north = velocity(1 / KNOT, cog)
    for step in range(9):
        cell = cell_of(lat, lon, step // 3 - 1, step % 3 - 1)
        for at in range(first_in(routes, cell), first_in(routes, cell + 1)):
            point: Point = routes.points[routes.rows[at]]
            degrees = abs(wrapped(point.cog - cog))
            if point.large and min(degrees, 180 - degrees) <= within_degrees:
                east, north = offset(lat, lon, point.lat, point.lon)
                is_level = abs(east * ahead_east + north * ahead_north) <= point.sog * KNOT * POINT_EVERY_S / 2
                if is_level and abs(east * ahead_north - north * ahead_east) <= within_m:
                    return True
    return False
