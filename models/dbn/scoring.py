"""Puts a step into the DBN's variables."""

import math
from typing import Annotated

import numpy as np

from wakeline.base.geometry import compass, wrapped
from wakeline.base.seamanship import UNDER_WAY_KN
from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.records import Record, f4
from wakeline.base.vessel_classes import GROUP_OF, role_of
from wakeline.models.dbn.variables import CONDUCT, LAG_MINUTES, STEP_INDEX, PlaceKind
from wakeline.models.history import History, TimeSpan, habit
from wakeline.models.minute import Minute
from wakeline.models.network.tables import Layout, variable_bits
from wakeline.models.network.variables import WEATHER
from wakeline.models.places.grid import GridLevel
from wakeline.models.places.traffic import Place, direction_share

_CONDUCT_COUNT, _TYPE = len(CONDUCT), STEP_INDEX["type"]


class StepValues(Record):
    """In the order of `STEP_VARIABLES`. NaN is unknown."""

    speed: f4
    off_lane: f4
    course_share: f4
    turning: f4
    braking: f4
    scatter: f4
    earlier_speed: f4
    earlier_turning: f4
    earlier_unsteadiness: f4
    place: f4
    pace: f4
    travelled: f4
    role: f4
    type: f4
    length: f4
    hour: f4
    day: f4
    close: f4
    local: f4
    weather: Annotated[Table, "<f4", len(WEATHER)]


class Situation(StepValues):
    """The variables as of a track's last minute, and what the next steps' motion is compared with."""

    lane: f4


@compiled
def _kind_of(place: Place) -> int:
    if place.stopped > 0.2:
        return PlaceKind.STOPPING_PLACE
    if place.slowed > 0.1 or place.turning > 1.0:
        return PlaceKind.MANOEUVRING_AREA
    along, against = direction_share(place, place.lane), direction_share(place, compass(place.lane + 180))
    if along + against < 0.4:
        return PlaceKind.OPEN_WATER
    return PlaceKind.ONE_WAY if against < along / 8 else PlaceKind.TWO_WAY


@compiled
def describe_minute(values: Situation, minute: Minute, history: History, place: Place) -> None:
    """The variables that change only with the minute."""
    earlier, known = habit(history, LAG_MINUTES), place.vessels[GridLevel.AREA] > 0
    values.turning, values.braking = history.spans[TimeSpan.HALF_HOUR].turning, history.hardest_braking
    settled = history.minutes > LAG_MINUTES // 2
    values.earlier_speed = earlier.speed
    values.earlier_turning = earlier.turning if settled else np.nan
    values.earlier_unsteadiness = earlier.unsteadiness if settled else np.nan
    values.travelled = place.vessels[GridLevel.BLOCK] if known else np.nan
    steering = known and minute.sog > UNDER_WAY_KN and not np.isnan(minute.cog)
    values.course_share = 100 * direction_share(place, minute.cog) if steering else np.nan
    values.scatter, values.role = min(2, minute.scattered_legs // 3), role_of(minute.ship_type, minute.size)
    values.place = _kind_of(place) if known else np.nan
    values.pace = math.expm1(place.speed) if known else np.nan
    values.lane = place.lane if known else np.nan
    group = GROUP_OF[minute.ship_type]
    values.type, values.length = group - 1 if group else np.nan, minute.length if minute.length else np.nan
    values.hour, values.day = int(minute.time) % 86400 / 3600, (int(minute.time) // 86400 + 3) % 7 >= 5
    values.close, values.local = min(2, minute.close_count), minute.local_count
    for index in range(len(WEATHER)):
        values.weather[index] = minute.weather[index]


@compiled
def describe_step(values: Situation, sog: float, cog: float) -> None:
    values.speed = sog
    values.off_lane = abs(wrapped(cog - values.lane)) if sog > UNDER_WAY_KN / 2 else np.nan


@compiled
def conduct_bits(layout: Layout, table: Table, states: Table) -> float:
    """What the vessel does given its circumstances, and its type given its length. A rare hour or size is no fault."""
    bits = variable_bits(layout, table, states, _TYPE) if layout.strides[_TYPE, 0] else 0.0
    for variable in range(_CONDUCT_COUNT):
        bits += variable_bits(layout, table, states, variable)
    return bits
