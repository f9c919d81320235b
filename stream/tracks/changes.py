"""What a vessel has lately done that could be put into words, found among its reported fixes."""

import math
from typing import Annotated

import numpy as np

from wakeline.base.codes import Code
from wakeline.base.geometry import wrapped
from wakeline.base.seamanship import LOST_WAY_SHARE, STEAMING_KN, TURN_ABOUT_DEGREES, UNDER_WAY_KN, NavStatus
from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.record_ops import copy_record
from wakeline.base.toolkit.records import Record, f4, u1
from wakeline.base.vessel_classes import GROUP_OF, SAILING_TYPE, Group
from wakeline.models.places.grid import GridLevel
from wakeline.models.places.traffic import Place, direction_share, usual_speeds
from wakeline.stream.core.state import SAMPLES, Sample, Track


class MotionChange(Code):
    SLOWED = 0
    SPED_UP = 1
    SURGING = 2
    TURNED = 3
    WEAVING = 4
    ACROSS = 5
    SLOW_HERE = 6
    FAST_HERE = 7


CHANGES = len(MotionChange)

_CHANGE_SHARE, _CHANGE_KN = 0.25, 2.0  # a smaller change of speed is nothing
_LEAST_TURN, _LEAST_SWING = 30.0, 20.0
_SWING_PER_NOISE = 6.0  # chosen on ocean voyages
_ORDINARY_KN = 15.0
SPIKE_KN = 3.0  # by judgement: no ship gains and loses so much between three fixes
_WAYPOINT_TURN, _WELL_ACROSS = 70.0, 1.5
_ROUND_DEGREES = 270.0
_SAMPLES_GAP_S = 2400.0
_KNOWN_VESSELS = 5
_RARE_DIRECTION, _CLEAR_LANE = 0.02, 0.2


class Changes(Record):
    now: Sample
    fastest: Sample
    slowest: Sample
    before_slowest: Sample  # the fastest before it, however long ago
    before_turn: Sample  # from which it has turned farthest
    portmost: Sample
    starboardmost: Sample
    swings: u1  # alterations of course, each the other way from the last
    usual_low_kn: f4  # these three are of other vessels here, and NaN if too few were seen
    usual_high_kn: f4
    lane: f4
    two_way: bool
    strengths: Annotated[Table, "<f4", CHANGES]  # 1 is just worth telling


@compiled
def sample(track: Track, back: int) -> Sample:
    """The latest fix that was believed, or an earlier one. Its time is 0 if there is none so far back."""
    return track.samples[(track.newest_sample - back) % SAMPLES]


@compiled
def speed_strength(high: float, low: float) -> float:
    return min((high - low) / _CHANGE_KN, math.log((high + 1) / (low + 1)) / _CHANGE_SHARE)


@compiled
def _least_swing(track: Track) -> float:
    return _LEAST_SWING + _SWING_PER_NOISE * track.course_noise


@compiled
def _is_spike(track: Track, back: int) -> bool:
    """One speed well above those before and after it."""
    around = max(sample(track, back - 1).sog, sample(track, back + 1).sog)
    return bool(sample(track, back + 1).time and sample(track, back).sog - around > SPIKE_KN)


@compiled
def _look_back(track: Track, since: float, out: Changes) -> None:
    now = sample(track, 0)
    for extreme in (out.now, out.fastest, out.slowest, out.before_turn, out.portmost, out.starboardmost):
        copy_record(extreme, now)
    out.swings, way, turning_point = 0, 0.0, now.turned
    for back in range(1, SAMPLES):
        earlier, later = sample(track, back), sample(track, back - 1)
        if later.time < since or later.time - earlier.time > _SAMPLES_GAP_S:
            break
        if earlier.sog > out.fastest.sog and not _is_spike(track, back):
            copy_record(out.fastest, earlier)
        if earlier.sog < out.slowest.sog:
            copy_record(out.slowest, earlier)
        if earlier.sog <= UNDER_WAY_KN or np.isnan(earlier.cog):
            continue
        if abs(earlier.turned - now.turned) > abs(out.before_turn.turned - now.turned):
            copy_record(out.before_turn, earlier)
        if earlier.turned < out.portmost.turned:
            copy_record(out.portmost, earlier)
        if earlier.turned > out.starboardmost.turned:
            copy_record(out.starboardmost, earlier)
        moved = earlier.turned - turning_point
        if moved * way > 0:
            turning_point = earlier.turned
        elif abs(moved) >= _least_swing(track):
            out.swings, way, turning_point = out.swings + 1, math.copysign(1, moved), earlier.turned


@compiled
def _look_for_a_fall(track: Track, out: Changes) -> None:
    copy_record(out.before_slowest, out.slowest)
    for back in range(1, SAMPLES):
        earlier = sample(track, back)
        if sample(track, back - 1).time - earlier.time > _SAMPLES_GAP_S:
            break
        if earlier.time < out.slowest.time and earlier.sog > out.before_slowest.sog and not _is_spike(track, back):
            copy_record(out.before_slowest, earlier)


@compiled
def _compare_with_others(place: Place, out: Changes) -> None:
    out.usual_low_kn = out.usual_high_kn = out.lane = np.nan
    out.strengths[MotionChange.SLOW_HERE] = out.strengths[MotionChange.FAST_HERE] = out.strengths[
        MotionChange.ACROSS
    ] = 0
    if place.vessels[GridLevel.DISTRICT] < _KNOWN_VESSELS:
        return
    now, (out.usual_low_kn, out.usual_high_kn) = out.now, usual_speeds(place)
    out.strengths[MotionChange.SLOW_HERE] = speed_strength(out.usual_low_kn, now.sog)
    out.strengths[MotionChange.FAST_HERE] = speed_strength(now.sog, out.usual_high_kn)
    if direction_share(place, place.lane) >= _CLEAR_LANE:
        out.lane, out.two_way = place.lane, direction_share(place, (place.lane + 180) % 360) >= _CLEAR_LANE / 4
        if now.sog > UNDER_WAY_KN and not np.isnan(now.cog) and direction_share(place, now.cog) < _RARE_DIRECTION:
            out.strengths[MotionChange.ACROSS] = min(_WELL_ACROSS, abs(wrapped(now.cog - place.lane)) / _LEAST_TURN)


@compiled
def is_one_alteration(seen: Changes) -> bool:
    """Of its course, at an unchanged speed."""
    return bool(
        max(
            seen.strengths[MotionChange.SLOWED],
            seen.strengths[MotionChange.SPED_UP],
            seen.strengths[MotionChange.WEAVING],
        )
        < 1
    )


@compiled
def _is_slight_alteration(seen: Changes) -> bool:
    """As ships make to give way, or to leave a lane for their port."""
    return is_one_alteration(seen) and 1 <= seen.strengths[MotionChange.TURNED] < _WAYPOINT_TURN / _LEAST_TURN


@compiled
def is_only_steering(seen: Changes) -> bool:
    """Its turns tell more than its speed does, and it has neither lost its way nor come round."""
    strengths = seen.strengths
    turns, speeds = (
        max(strengths[MotionChange.TURNED], strengths[MotionChange.WEAVING]),
        max(strengths[MotionChange.SLOWED], strengths[MotionChange.SPED_UP]),
    )
    return bool(
        turns > speeds and seen.now.sog > STEAMING_KN and strengths[MotionChange.TURNED] < _ROUND_DEGREES / _LEAST_TURN
    )


@compiled
def is_grave(seen: Changes) -> bool:
    """It has lost most of its way, turned about, or is steering across the traffic."""
    lost_way = (
        seen.now.sog < min(STEAMING_KN, LOST_WAY_SHARE * seen.fastest.sog) and seen.strengths[MotionChange.SLOWED] >= 1
    )
    return bool(
        lost_way
        or seen.strengths[MotionChange.TURNED] >= TURN_ABOUT_DEGREES / _LEAST_TURN
        or (seen.strengths[MotionChange.ACROSS] >= _WELL_ACROSS and not _is_slight_alteration(seen))
    )


@compiled
def is_everyday(seen: Changes) -> bool:
    """No more than one alteration, as at a waypoint, and gathering way to an ordinary speed."""
    strengths = seen.strengths
    ordinary = strengths[MotionChange.FAST_HERE] <= 0 and (
        seen.now.sog <= _ORDINARY_KN or not np.isnan(seen.usual_high_kn)
    )
    if strengths[MotionChange.SPED_UP] >= 1 and not ordinary:
        return False
    across = 0.0 if _is_slight_alteration(seen) else strengths[MotionChange.ACROSS]
    other = max(
        strengths[MotionChange.SLOWED],
        strengths[MotionChange.WEAVING],
        across,
        strengths[MotionChange.SLOW_HERE],
        strengths[MotionChange.FAST_HERE],
    )
    surging = strengths[MotionChange.SURGING] > max(1, strengths[MotionChange.SPED_UP])
    return bool(other < 1 and not surging and strengths[MotionChange.TURNED] < _WAYPOINT_TURN / _LEAST_TURN)


@compiled
def find_changes(track: Track, since: float, place: Place, out: Changes) -> int:
    """Gives the strongest."""
    _look_back(track, since, out)
    _look_for_a_fall(track, out)
    _compare_with_others(place, out)
    strengths, now = out.strengths, out.now
    strengths[MotionChange.SLOWED] = speed_strength(out.fastest.sog, now.sog)
    strengths[MotionChange.SPED_UP] = speed_strength(now.sog, out.slowest.sog)
    strengths[MotionChange.SURGING] = 0.6 * speed_strength(out.fastest.sog, out.slowest.sog)
    strengths[MotionChange.TURNED] = abs(now.turned - out.before_turn.turned) / max(_LEAST_TURN, _least_swing(track))
    swung = out.starboardmost.turned - out.portmost.turned
    # The two courses must show it, as they do not after a full circle or a turn while stopped.
    plain = abs(wrapped(out.starboardmost.cog - out.portmost.cog) - swung) < 1 and now.sog > UNDER_WAY_KN
    strengths[MotionChange.WEAVING] = (
        swung / _LEAST_TURN * (0.2 + 0.3 * min(out.swings, 4)) if out.swings > 1 and plain else 0.0
    )
    # Ships send the status "under way sailing" by mistake.
    if track.ship_type == SAILING_TYPE or (
        track.status == NavStatus.UNDER_SAIL and GROUP_OF[track.ship_type] == Group.PLEASURE
    ):
        strengths[MotionChange.TURNED] = strengths[MotionChange.WEAVING] = strengths[MotionChange.ACROSS] = strengths[
            MotionChange.SPED_UP
        ] = strengths[MotionChange.SURGING] = 0
    strongest = 0
    for change in range(CHANGES):
        if strengths[change] > strengths[strongest]:
            strongest = change
    return strongest
