"""A minute as the classifier sees it. Every feature lies between about -1 and 1, and is 0 where nothing is known."""

import math
from typing import Annotated

import numpy as np

from wakeline.base.seamanship import UNDER_WAY_KN
from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.record_ops import copy_record
from wakeline.base.toolkit.records import Record, f4
from wakeline.base.vessel_classes import ROLES, role_of
from wakeline.models.history import SPANS, Averages, History, habit, steerage
from wakeline.models.minute import Minute
from wakeline.models.places.grid import LEVELS, GridLevel
from wakeline.models.places.traffic import Place, StopReach, direction_share, speed_share, speed_spread
from wakeline.models.sea.surroundings import OFFSHORE_M

_HABIT_MINUTES = np.array([10, 25, 60])
_PASTS = SPANS + len(_HABIT_MINUTES)
_OLDEST_MINUTES = 150
_RECENT_KEPT = np.exp(-1 / np.array([5.0, 40.0]))
RECENT = len(_RECENT_KEPT)


class Comparison(Record):
    """The present beside one stretch of the vessel's past."""

    speed: f4
    speed_change: f4
    unsteadiness: f4
    turning: f4
    net_turning: f4
    course_change: f4
    waste: f4
    surging: f4  # changes of speed that undo one another
    weaving: f4  # and of course


class Fit(Record):
    """How well a minute fits what was learned."""

    speed_rarity: f4
    course_rarity: f4
    travelled: f4
    present_before: f4
    routine: f4
    speed_bits: f4
    route_bits: f4
    lane_bits: f4


class Features(Record):
    role: Annotated[Table, "<f4", len(ROLES)]
    age: f4
    way_age: f4
    interval: f4
    close: f4
    local: f4
    crowd: f4
    speed: f4
    slowness: f4
    below_cruise: f4
    acceleration: f4
    turn: f4
    hardest_braking: f4
    hardest_speeding_up: f4
    hardest_turn: f4
    pasts: Annotated[Table, Comparison, _PASTS]
    vessels: Annotated[Table, "<f4", LEVELS]
    place_speed: f4
    place_spread: f4
    place_stopped: f4
    place_slowed: f4
    place_hastened: f4
    place_turning: f4
    place_order: f4
    stops_near: f4
    stops_around: f4
    speed_excess: f4
    fit: Fit
    recent_fit: Annotated[Table, Fit, RECENT]
    shore: f4  # these come last, so that a model from before them gives them no weight
    ashore: f4
    room: f4
    port: f4


FEATURES = Features.dtype.itemsize // 4


@compiled
def squashed(value: float, middle: float) -> float:
    """Rises steeply from 0, is a half at `middle`, and never reaches 1. Keeps the sign."""
    root = math.sqrt(abs(value) / middle)
    return math.copysign(root / (1 + root), value)


@compiled
def _change(now: float, before: float) -> float:
    return squashed((now - before) / (min(now, before) + 2), 0.4)


@compiled
def _compare(out: Comparison, history: History, past: Averages) -> None:
    made_good = math.sqrt(past.east**2 + past.north**2)
    out.speed, out.speed_change = past.speed / (past.speed + 8), _change(history.sog, past.speed)
    out.unsteadiness = squashed(past.unsteadiness / (past.speed + 2), 0.015)
    out.turning, out.net_turning = squashed(past.turning, 2.0), squashed(abs(past.net_turning), 2.0)
    out.surging = squashed((past.unsteadiness - abs(past.net_acceleration)) / (past.speed + 2), 0.007)
    out.weaving = squashed(past.turning - abs(past.net_turning), 1.0)
    out.waste = squashed(max(0.0, past.speed - made_good) / (past.speed + 1), 0.03)
    cosine = (history.east * past.east + history.north * past.north) / (history.sog * made_good + 1e-6)
    out.course_change = squashed(max(0.0, 1 - cosine), 0.13) * steerage(min(history.sog, made_good) + 1)


@compiled
def describe_motion(out: Features, minute: Minute, history: History) -> None:
    role = role_of(minute.ship_type, minute.size)
    for index in range(len(ROLES)):
        out.role[index] = index == role
    out.age = squashed(min(history.minutes, _OLDEST_MINUTES), 30.0)
    out.way_age = squashed(min(history.way_minutes, _OLDEST_MINUTES), 30.0)
    out.interval = squashed(max(0.0, minute.interval_s - 90), 300.0)
    out.close, out.local = squashed(minute.close_count, 2.0), squashed(minute.local_count, 4.0)
    out.shore, out.ashore = squashed(max(0.0, minute.shore_m), OFFSHORE_M), minute.shore_m < 0
    out.room, out.port = squashed(minute.room_m, 8000.0), squashed(minute.port_reaches, 2.0)
    out.crowd = squashed(history.crowd, 4.0)
    out.speed, out.slowness = minute.sog / (minute.sog + 8), 1 / (1 + minute.sog)
    out.below_cruise = _change(minute.sog, history.cruise)
    out.acceleration = squashed(history.acceleration / (minute.sog + 2), 0.03)
    out.turn = squashed(abs(history.turn), 4.0)
    out.hardest_braking = squashed(history.hardest_braking, 1.0)
    out.hardest_speeding_up = squashed(history.hardest_speeding_up, 1.0)
    out.hardest_turn = squashed(history.hardest_turn, 100.0)
    for span in range(SPANS):
        _compare(out.pasts[span], history, history.spans[span])
    for index in range(len(_HABIT_MINUTES)):
        _compare(out.pasts[SPANS + index], history, habit(history, _HABIT_MINUTES[index]))


@compiled
def describe_place(out: Features, minute: Minute, place: Place) -> None:
    known, spread = place.vessels[GridLevel.AREA] > 0, speed_spread(place)
    for level in range(LEVELS):
        out.vessels[level] = squashed(place.vessels[level], 8.0)
    out.place_speed, out.place_spread = place.speed / 3, spread * known
    out.place_stopped, out.place_turning = squashed(place.stopped, 0.05), squashed(place.turning, 0.4)
    out.place_slowed, out.place_hastened = squashed(place.slowed, 0.05), squashed(place.hastened, 0.05)
    out.place_order = direction_share(place, place.lane)
    out.stops_near, out.stops_around = (
        squashed(place.stops[StopReach.NEAR], 4.0),
        squashed(place.stops[StopReach.AROUND], 8.0),
    )
    excess = (math.log1p(minute.sog) - place.speed) / spread
    out.speed_excess = excess / (2 + abs(excess)) * known
    out.fit.speed_rarity = (1 - squashed(speed_share(place, minute.sog), 0.05)) * known
    steering = known and minute.sog > UNDER_WAY_KN and not np.isnan(minute.cog)
    out.fit.course_rarity = 1 - squashed(direction_share(place, minute.cog), 0.05) if steering else 0.0
    out.fit.travelled = (out.vessels[GridLevel.BERTH] + out.vessels[GridLevel.BLOCK]) / 2


@compiled
def average_fit(out: Features, recent: Table, fresh: bool) -> None:
    """Brings the track's running averages of its fit up to this minute."""
    now = out.fit
    for span in range(RECENT):
        mean, share = recent[span], 1.0 if fresh else 1 - _RECENT_KEPT[span]
        mean.speed_rarity += share * (now.speed_rarity - mean.speed_rarity)
        mean.course_rarity += share * (now.course_rarity - mean.course_rarity)
        mean.travelled += share * (now.travelled - mean.travelled)
        mean.present_before += share * (now.present_before - mean.present_before)
        mean.routine += share * (now.routine - mean.routine)
        mean.speed_bits += share * (now.speed_bits - mean.speed_bits)
        mean.route_bits += share * (now.route_bits - mean.route_bits)
        mean.lane_bits += share * (now.lane_bits - mean.lane_bits)
        copy_record(out.recent_fit[span], mean)
