"""What vessels of one size do at each place, and what each regular vessel does there itself."""

import math
from typing import Annotated, NamedTuple

import numpy as np

from wakeline.base.codes import Code
from wakeline.base.seamanship import UNDER_WAY_KN
from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.record_ops import prefetcher
from wakeline.base.toolkit.records import Record, f4, f8
from wakeline.base.vessel_classes import Size
from wakeline.models.chart.marks import find_key
from wakeline.models.minute import Minute
from wakeline.models.places.grid import LEVELS, GridLevel, block_offsets, blocks_of, cell_key, level_of

DIRECTIONS = 16
BAND_KN = np.array([0.0, 2.0, 4.0, 6.5, 9.5, 13.0, 17.0, 23.0])  # the middle of each band of speed
BANDS = len(BAND_KN)
_STOP_REACHES = (1, 3)  # in blocks


class StopReach(Code):
    NEAR = 0
    AROUND = 1


_OFTEN_STOPPED = 0.1
STOPPING_SHARE = 0.3  # of its time in a block, for a vessel to have stopped there
_OTHER_OCCASION_S = 3 * 3600.0


class Usage(Record):
    """Averages in which every vessel counts once. A thin cell leans on the coarser one around it."""

    speed: f4  # log(1 + knots)
    speed_squared: f4
    stopped: f4  # the share of the time
    slowed: f4  # below its own half hour's speed, as a share of that
    hastened: f4
    turning: f4  # log(1 + tens of degrees in six minutes)
    company: f4  # log(1 + vessels within 500 m)
    headed: Annotated[Table, "<f4", DIRECTIONS]
    paced: Annotated[Table, "<f4", BANDS]


class Place(Usage):
    vessels: Annotated[Table, "<f4", LEVELS]  # seen in this cell and the coarser ones; 0 at finer levels
    lane: f4  # the commonest course
    stops: Annotated[Table, "<f4", len(_STOP_REACHES)]  # made by vessels of its size within about 3 and 7 km


_prefetch_place = prefetcher([range(Place.dtype.itemsize)])


class Occasions(Record):
    first: f8
    last: f8


class Traffic(NamedTuple):
    keys: Table  # of cells, ascending
    places: Table  # one for each key; then a blank one, for anywhere else
    routine_keys: Table  # ascending
    routines: Table  # the occasions of each


def no_traffic() -> Traffic:
    return Traffic(np.empty(0, np.int64), Place.table(1), np.empty(0, np.int64), Occasions.table(0))


@compiled
def place_row(traffic: Traffic, minute: Minute) -> int:
    """The finest cell in which training saw vessels of this size."""
    large = minute.size == Size.LARGE
    for level in range(LEVELS - 1, -1, -1):
        row = find_key(traffic.keys, cell_key(level, minute.lat, minute.lon, large))
        if row >= 0:
            _prefetch_place(traffic.places[row])
            return row
    return len(traffic.keys)


@compiled
def band_of(knots: float) -> float:
    """Between two bands, a fraction."""
    for band in range(1, BANDS):
        if knots < BAND_KN[band]:
            return band - (BAND_KN[band] - knots) / (BAND_KN[band] - BAND_KN[band - 1])
    return BANDS - 1.0


@compiled
def _between(shares: Table, at: float) -> float:
    before, after = shares[int(at) % len(shares)], shares[(int(at) + 1) % len(shares)]
    return before + (at - int(at)) * (after - before)


@compiled
def speed_share(place: Place, knots: float) -> float:
    return _between(place.paced, band_of(knots))


@compiled
def direction_share(place: Place, cog: float) -> float:
    """Of the vessels under way."""
    return _between(place.headed, cog / 360 * DIRECTIONS) / (1.001 - place.stopped)


@compiled
def speed_spread(place: Place) -> float:
    return math.sqrt(max(0.0, place.speed_squared - place.speed**2) + 0.01)


@compiled
def usual_speeds(place: Place) -> tuple[float, float]:
    """About the range that four vessels in five keep within."""
    reach = 1.28 * speed_spread(place)
    low, high, band, faster = math.expm1(place.speed - reach), math.expm1(place.speed + reach), BANDS - 1, 0.0
    # Where some lie still and the rest pass, a bell curve reaches speeds that nobody makes.
    while band > 0 and faster + place.paced[band] < 0.1:
        faster, band = faster + place.paced[band], band - 1
    high = high if band == BANDS - 1 else min(high, (BAND_KN[band] + BAND_KN[band + 1]) / 2)
    return 0.0 if place.stopped > _OFTEN_STOPPED else max(0.0, min(low, high - 1)), high


@compiled
def routine_key(minute: Minute, with_motion: bool) -> int:
    """A digest of the vessel and its 2 km cell; and, if asked, of its rough speed and course."""
    motion = 0
    if with_motion:
        steering = minute.sog > UNDER_WAY_KN and not np.isnan(minute.cog)
        motion = 1 + (int(band_of(minute.sog) + 0.5) + 1) // 2 * 8 + (int(minute.cog / 60) if steering else 7)
    cell = np.uint64(cell_key(GridLevel.BLOCK, minute.lat, minute.lon, False))
    return int(np.int64(cell * np.uint64(0x9E3779B97F4A7C15) + np.uint64(np.int64(minute.mmsi) << 8 | motion)))


@compiled
def is_routine(traffic: Traffic, minute: Minute, with_motion: bool) -> bool:
    """Whether training saw this vessel here, on another occasion."""
    row = find_key(traffic.routine_keys, routine_key(minute, with_motion))
    if row < 0:
        return False
    seen = traffic.routines[row]
    return bool(max(minute.time - seen.first, seen.last - minute.time) > _OTHER_OCCASION_S)


def with_lanes(places: Table) -> Table:
    """Fills in each place's commonest course, from its shares of directions."""
    headed, rows = places["headed"], np.arange(len(places))
    peak = (headed + np.roll(headed, 1, axis=1) / 2 + np.roll(headed, -1, axis=1) / 2).argmax(axis=1)
    before, at, after = (headed[rows, (peak + step) % DIRECTIONS] for step in (-1, 0, 1))
    places["lane"] = (peak + (after - before) / (before + at + after + 1e-9)) * 360 / DIRECTIONS % 360
    return places


def with_stops(keys: Table, places: Table, blocks: Table, stops: Table) -> Table:
    """Fills in the stops around each place, from the number in each of these blocks, whose keys ascend."""
    rows = np.flatnonzero(level_of(keys) > GridLevel.AREA)
    centres, centre_of = np.unique(blocks_of(keys[rows]), return_inverse=True)
    blocks, stops = np.append(blocks, np.iinfo(np.int64).max), np.append(stops, 0)
    for index, reach in enumerate(_STOP_REACHES):
        around = centres[:, None] + block_offsets(reach)
        found = np.searchsorted(blocks, around)
        places["stops"][rows, index] = (stops[found] * (blocks[found] == around)).sum(axis=1)[centre_of]
    return places
