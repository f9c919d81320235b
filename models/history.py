"""A vessel's own past, as the same few averages over several spans of time. No model is involved."""

import math
from typing import Annotated

import numpy as np

from wakeline.base.codes import Code
from wakeline.base.geometry import wrapped
from wakeline.base.seamanship import UNDER_WAY_KN
from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.record_ops import copy_record
from wakeline.base.toolkit.records import Record, f4, f8, i4
from wakeline.models.minute import Minute

SPAN_MINUTES = np.array([3.0, 10.0, 30.0, 120.0])
SPANS = len(SPAN_MINUTES)


class TimeSpan(Code):
    THREE_MINUTES = 0
    TEN_MINUTES = 1
    HALF_HOUR = 2
    TWO_HOURS = 3


_KEPT = np.exp(-1 / SPAN_MINUTES)
_FORGET_AFTER_S = 3600.0
_HABIT_EVERY_MINUTES, _HABITS = 5, 13
_CRUISE_KEPT = 0.995
_HARDEST_KEPT = 0.96
_STEERING_SLACK = 2.0  # degrees of yaw that are no turn
_SPEED_SLACK = 0.12  # and knots that are no change of speed


class Averages(Record):
    weight: f4
    speed: f4  # knots
    east: f4
    north: f4
    unsteadiness: f4  # change of speed, in knots a minute
    net_acceleration: f4
    turning: f4  # degrees a minute, either way
    net_turning: f4  # to starboard


class History(Record):
    """All zero for a vessel with no past."""

    time: f8
    minutes: i4
    way_minutes: i4  # under way without a break
    sog: f4
    cog: f4
    east: f4
    north: f4
    acceleration: f4  # knots in the last minute
    turn: f4  # degrees in the last minute
    turn_slack: f4
    speed_slack: f4
    hardest_braking: f4  # these three fade within about half an hour
    hardest_speeding_up: f4
    hardest_turn: f4
    cruise: f4  # the highest speed that it has held, slowly forgotten
    crowd: f4  # vessels within 2 km, over the last half hour
    spans: Annotated[Table, Averages, SPANS]
    habits: Annotated[Table, Averages, _HABITS]  # the half hour's averages, as they were every five minutes


@compiled
def steerage(knots: float) -> float:
    """Course means little at a crawl."""
    return min(1.0, max(0.0, (knots - 1.0) / 3))


@compiled
def habit(history: History, minutes_ago: int) -> Averages:
    """The oldest there is, if the history does not go back so far."""
    return history.habits[max(0, history.minutes - 1 - minutes_ago) // _HABIT_EVERY_MINUTES % _HABITS]


@compiled
def _turn(history: History, minute: Minute) -> float:
    if np.isnan(minute.cog - history.cog):
        return 0.0
    wanted = history.turn_slack + wrapped(minute.cog - history.cog) * steerage(min(minute.sog, history.sog))
    history.turn_slack = min(_STEERING_SLACK, max(-_STEERING_SLACK, wanted))
    return wanted - history.turn_slack


@compiled
def _speed_change(history: History, minute: Minute) -> float:
    wanted = history.speed_slack + minute.sog - history.sog
    history.speed_slack = min(_SPEED_SLACK, max(-_SPEED_SLACK, wanted))
    return wanted - history.speed_slack


@compiled
def _average(history: History, averages: Averages, kept: float) -> None:
    averages.weight = averages.weight * kept + (1 - kept)
    share = (1 - kept) / averages.weight
    averages.speed += share * (history.sog - averages.speed)
    averages.east += share * (history.east - averages.east)
    averages.north += share * (history.north - averages.north)
    averages.unsteadiness += share * (abs(history.acceleration) - averages.unsteadiness)
    averages.net_acceleration += share * (history.acceleration - averages.net_acceleration)
    averages.turning += share * (abs(history.turn) - averages.turning)
    averages.net_turning += share * (history.turn - averages.net_turning)


@compiled
def remember(history: History, minute: Minute) -> None:
    passed = (minute.time - history.time) / 60
    fresh = not 0 < passed <= _FORGET_AFTER_S / 60
    if fresh:
        history.minutes = history.way_minutes = 0
        history.acceleration = history.turn = history.turn_slack = history.cruise = 0
        history.speed_slack = history.hardest_braking = history.hardest_speeding_up = history.hardest_turn = 0
        history.crowd = minute.local_count
    else:
        history.acceleration, history.turn = _speed_change(history, minute) / passed, _turn(history, minute) / passed
    history.time, history.sog, history.cog = minute.time, minute.sog, minute.cog
    course = math.radians(minute.cog)
    history.east = 0 if np.isnan(course) else minute.sog * math.sin(course)
    history.north = 0 if np.isnan(course) else minute.sog * math.cos(course)
    for span in range(SPANS):
        _average(history, history.spans[span], 0.0 if fresh else _KEPT[span] if passed == 1 else _KEPT[span] ** passed)
    history.cruise = max(history.cruise * _CRUISE_KEPT, history.spans[TimeSpan.TEN_MINUTES].speed)
    history.hardest_braking = max(history.hardest_braking * _HARDEST_KEPT, -history.acceleration)
    history.hardest_speeding_up = max(history.hardest_speeding_up * _HARDEST_KEPT, history.acceleration)
    history.hardest_turn = max(history.hardest_turn * _HARDEST_KEPT, abs(history.turn) * history.sog)
    history.crowd += (minute.local_count - history.crowd) * (1 - _KEPT[TimeSpan.HALF_HOUR])
    history.way_minutes = history.way_minutes + 1 if minute.sog > UNDER_WAY_KN else 0
    if history.minutes % _HABIT_EVERY_MINUTES == 0:
        copy_record(
            history.habits[history.minutes // _HABIT_EVERY_MINUTES % _HABITS], history.spans[TimeSpan.HALF_HOUR]
        )
    history.minutes += 1
