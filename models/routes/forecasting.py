"""Where a vessel will be: among the places that its guides reached, and that of dead reckoning, the most central."""

import math
from typing import Annotated, NamedTuple

import numpy as np

from wakeline.base.geometry import KNOT, length_of, moved, offset, velocity, wrapped
from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled, kernel
from wakeline.base.toolkit.record_ops import copy_record
from wakeline.base.toolkit.records import Record, f8
from wakeline.models.routes.guides import GUIDES, Guide, Guides, Outset, find_guides, points_ahead
from wakeline.models.routes.points import HORIZONS_S, POINT_EVERY_S, Point, Routes
from wakeline.models.sea.shore import shore_along
from wakeline.models.sea.surroundings import Sea, new_sea, surroundings

CHOICES = 2 * GUIDES + 1  # each guide as it went, and turned to this vessel's course; and dead reckoning
# These were chosen for the least error off California, the eastern US and Ushant.
_COST_PER_E, _TURNED_WEIGHT, _RECKONED_WEIGHT, _ENDED_COST = 1.1, 0.35, 0.08, 0.12
_OWN_SPEED_POWER, _OWN_SPEED_S, _OWN_SIDE_S, _RECKONED_S = 1.3, 30_000.0, 17_000.0, 7200.0
_WINDING_M, _WINDING_SHARE, _STAND_OFF_M, _NEAR_SHARE = 8000.0, 0.6, 2000.0, 0.9
_ROUNDS, _SOFTENING_M = 20, 800.0
_OWN_DOUBT, _UNGUIDED_DOUBT, _LEAST_SPREAD_M = 0.02, 0.12, 200.0  # the first two are shares of the distance run


class Choice(Record):
    east: f8
    north: f8
    weight: f8


class Forecaster(Guides):
    """Room to work in."""

    choices: Annotated[Table, Choice, CHOICES]
    outset: Outset
    land_m: f8  # how far ahead the shore is; negative if the vessel is in narrow water


class Forecast(Record):
    lat: f8
    lon: f8
    spread_m: f8
    radius_m: f8


@compiled
def _follow(routes: Routes, outset: Outset, guide: Guide, seconds: float, plain: Choice, turned: Choice) -> None:
    start: Point = routes.points[guide.row]
    (ahead_east, ahead_north), last = velocity(1 / KNOT, outset.cog), points_ahead(start, guide.way)
    east, north = offset(outset.lat, outset.lon, start.lat, start.lon)
    abeam, ahead = east * ahead_north - north * ahead_east, east * ahead_east + north * ahead_north
    pace = (outset.sog / start.sog) ** (_OWN_SPEED_POWER * math.exp(-seconds / _OWN_SPEED_S))
    steps = max(0.0, (seconds * pace - ahead / (start.sog * KNOT)) / POINT_EVERY_S)
    whole = min(int(steps), last - 1)  # past its end, it goes straight on
    one, other = routes.points[guide.row + guide.way * whole], routes.points[guide.row + guide.way * (whole + 1)]
    share = steps - whole
    lat, lon = one.lat + (other.lat - one.lat) * share, one.lon + wrapped(other.lon - one.lon) * share
    east, north = offset(outset.lat, outset.lon, lat, lon)
    kept = abeam * math.exp(-seconds / _OWN_SIDE_S)
    plain.east, plain.north = east - ahead_north * kept, north + ahead_east * kept
    plain.weight = math.exp(-guide.cost / _COST_PER_E - _ENDED_COST * max(0.0, share - 1))
    east, north = east - ahead_north * abeam, north + ahead_east * abeam
    angle = math.radians(outset.cog - start.cog + 180 * (guide.way < 0))
    turned.east = east * math.cos(angle) + north * math.sin(angle)
    turned.north, turned.weight = north * math.cos(angle) - east * math.sin(angle), plain.weight * _TURNED_WEIGHT


@compiled
def _reckon(work: Forecaster, seconds: float, choice: Choice) -> None:
    """It stops short of the land, and in narrow water, which winds, it makes less good."""
    run_m = work.outset.sog * KNOT * seconds
    if work.land_m < 0:
        run_m *= _WINDING_SHARE ** (seconds / _RECKONED_S)
    else:
        run_m = min(run_m, max(_NEAR_SHARE * work.land_m, work.land_m - _STAND_OFF_M))
    choice.east, choice.north = velocity(run_m / KNOT, work.outset.cog)
    choice.weight = _RECKONED_WEIGHT * _RECKONED_S / max(seconds, POINT_EVERY_S)


@compiled
def begin(routes: Routes, sea: Sea, work: Forecaster, farthest_s: float) -> None:
    """For the outset that `work` holds."""
    outset = work.outset
    find_guides(routes, outset, work)
    east, north = velocity(1.0, outset.cog)
    reach_m = (outset.sog * KNOT * farthest_s + _STAND_OFF_M) / _NEAR_SHARE
    is_open = surroundings(sea, outset.lat, outset.lon).room_m > _WINDING_M
    work.land_m = shore_along(sea.shore, outset.lat, outset.lon, east, north, reach_m) if is_open else -1.0


@compiled
def _most_central(choices: Table) -> tuple[float, float]:
    """Their weighted geometric median, by Weiszfeld's method."""
    east = north = 0.0
    for done in range(_ROUNDS):
        east_sum = north_sum = total = 0.0
        for at in range(CHOICES):
            choice: Choice = choices[at]
            if choice.weight:
                pull = choice.weight / (length_of(choice.east - east, choice.north - north) * (done > 0) + _SOFTENING_M)
                east_sum, north_sum, total = (
                    east_sum + pull * choice.east,
                    north_sum + pull * choice.north,
                    total + pull,
                )
        east, north = east_sum / total, north_sum / total
    return east, north


@compiled
def _widening(routes: Routes, seconds: float) -> float:
    at = 1
    while at < len(HORIZONS_S) - 1 and HORIZONS_S[at] < seconds:
        at += 1
    share = min(1.0, max(0.0, (seconds - HORIZONS_S[at - 1]) / (HORIZONS_S[at] - HORIZONS_S[at - 1])))
    return routes.widening[at - 1] + share * (routes.widening[at] - routes.widening[at - 1])


@compiled
def look_ahead(routes: Routes, work: Forecaster, seconds: float) -> tuple[float, float, float, float]:
    """After `begin`: latitude, longitude, spread and radius, so long after the outset. It leaves its choices."""
    outset, choices = work.outset, work.choices
    for at in range(GUIDES):
        choices[at].weight = choices[GUIDES + at].weight = 0
        if work.guides[at].row >= 0:
            _follow(routes, outset, work.guides[at], seconds, choices[at], choices[GUIDES + at])
    _reckon(work, seconds, choices[CHOICES - 1])
    (east, north), spread_m, total = _most_central(choices), 0.0, 0.0
    for at in range(CHOICES):
        spread_m += choices[at].weight * length_of(choices[at].east - east, choices[at].north - north)
        total += choices[at].weight
    doubt = _OWN_DOUBT + _UNGUIDED_DOUBT * choices[CHOICES - 1].weight / total
    spread_m = spread_m / total + doubt * outset.sog * KNOT * seconds + _LEAST_SPREAD_M
    lat, lon = moved(outset.lat, outset.lon, east, north)
    return lat, lon, spread_m, spread_m * _widening(routes, seconds)


@kernel
def _forecast_all(
    routes: Routes, sea: Sea, work: Forecaster, outsets: Table, ahead_s: Table, found: Table, choices: Table
) -> None:
    for row in range(len(outsets)):
        copy_record(work.outset, outsets[row])
        age_s = work.outset.issued - work.outset.time
        begin(routes, sea, work, age_s + ahead_s[-1])
        for at in range(len(ahead_s)):
            each: Forecast = found[row, at]
            each.lat, each.lon, each.spread_m, each.radius_m = look_ahead(routes, work, age_s + ahead_s[at])
            for choice in range(choices.shape[2]):
                copy_record(choices[row, at, choice], work.choices[choice])


class Forecasts(NamedTuple):
    """By outset and time ahead."""

    places: Table
    choices: Table  # if they were asked for


def forecast(routes: Routes, outsets: Table, ahead_s: Table = HORIZONS_S, with_choices: bool = False) -> Forecasts:
    """The times ascend, and count from when each outset is issued."""
    shape = len(outsets), len(ahead_s)
    found = Forecasts(np.zeros(shape, Forecast.dtype), np.zeros((*shape, CHOICES * with_choices), Choice.dtype))
    _forecast_all(routes, new_sea(), Forecaster.blank(), outsets, np.array(ahead_s, float), *found)
    return found
