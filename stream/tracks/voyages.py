"""Compares a vessel with its own last hours: whether it is on passage, has lost its way, or has resumed."""

import math

import numpy as np

from wakeline.base.geometry import KNOT, bearing, distance, velocity, wrapped
from wakeline.base.seamanship import LOST_WAY_SHARE, STEAMING_KN, UNDER_WAY_KN, NavStatus
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.record_ops import copy_record, wiper
from wakeline.models.sea.surroundings import Sea, surroundings
from wakeline.stream.core.conduct import Halt, Passing, Rest, Voyage
from wakeline.stream.core.context import Leg
from wakeline.stream.core.state import Track
from wakeline.stream.tracks.changes import SPIKE_KN

# These were chosen on ocean voyages heard by satellite, and on the traffic off California and the eastern US.
ON_PASSAGE_S = 600.0  # of steaming, before there is a speed and a course to compare with
_PASSAGE_KN = 5.5
_SPEED_MEMORY_S, _COURSE_MEMORY_S = 3600.0, 2700.0
_CLEAR_OF_PORT_M = 3000.0
_HELD_SHARE, _CRUISING_SHARE = 0.85, 0.98
_CONFIRMED_S, _SLOW_SLACK_M = 150.0, 200.0
_RESUMED_S, _RESUMED_DEGREES, _DIVERTED_S = 1800.0, 45.0, 3 * 3600.0
WAITED_S = 3600.0  # less is a pause for a pilot
LONG_HALT_S, _SHORT_RUN_M = 6 * 3600.0, 60 * 1852.0  # most repairs take less; a ship that waits steams back less far
_wipe_halt = wiper([range(Halt.dtype.itemsize)])


@compiled
def _note(passing: Passing, track: Track) -> None:
    passing.time, passing.lat, passing.lon = track.time, track.lat, track.lon
    passing.sog, passing.cog = track.sog, track.cog


@compiled
def is_on_passage(voyage: Voyage) -> bool:
    return bool(voyage.steamed_s >= ON_PASSAGE_S and voyage.knots >= _PASSAGE_KN)


@compiled
def passage_course(voyage: Voyage) -> float:
    return bearing(voyage.east, voyage.north)


@compiled
def has_brought_up(track: Track) -> bool:
    """At anchor, or at a berth by its own word. One that merely lies fast may be aground."""
    says_so = track.status == NavStatus.ANCHORED or track.status == NavStatus.MOORED
    return bool(track.lying.how == Rest.AT_ANCHOR or (says_so and track.lying.how != Rest.MOVING))


@compiled
def _share(seconds: float, memory_s: float, steamed_s: float) -> float:
    """In an average that is even until it is as long as its memory."""
    return max(seconds / steamed_s, 1 - math.exp(-seconds / memory_s)) if seconds else 0.0


@compiled
def _steam(voyage: Voyage, track: Track, leg: Leg) -> None:
    """The fix before goes into the averages, so that this one can be compared with them."""
    seconds, before = min(track.time - leg.before.time, _SPEED_MEMORY_S), leg.before
    voyage.steamed_s += seconds
    share = _share(seconds, _SPEED_MEMORY_S, voyage.steamed_s)
    voyage.knots += share * (min(track.sog, before.sog) - voyage.knots)
    if not np.isnan(before.cog):
        (east, north), share = velocity(1 / KNOT, before.cog), _share(seconds, _COURSE_MEMORY_S, voyage.steamed_s)
        voyage.east += share * (east - voyage.east)
        voyage.north += share * (north - voyage.north)
    if track.sog - before.sog > SPIKE_KN:  # until a second fix bears it out
        return
    if track.sog >= _HELD_SHARE * voyage.knots:
        _note(voyage.held, track)
    if track.sog >= _CRUISING_SHARE * voyage.knots:
        _note(voyage.cruising, track)


@compiled
def _go_on(voyage: Voyage, halt: Halt, track: Track) -> None:
    if not halt.going.time:
        _note(halt.going, track)
    onward = halt.before.time and abs(wrapped(passage_course(voyage) - halt.course)) <= _RESUMED_DEGREES
    if halt.adrift_s >= (LONG_HALT_S if halt.before.time else ON_PASSAGE_S):  # else it had lain for who knows how long
        has_left = distance(halt.going.lat, halt.going.lon, track.lat, track.lon) > _SHORT_RUN_M
    else:
        has_left = voyage.steamed_s >= (_RESUMED_S if onward else _DIVERTED_S if halt.before.time else ON_PASSAGE_S)
    if has_left:
        voyage.resumed = track.time
        _wipe_halt(halt)


@compiled
def _stop(voyage: Voyage, halt: Halt) -> None:
    if not halt.began.time:
        copy_record(halt.began, voyage.slow)
    if is_on_passage(voyage) and not halt.before.time:
        copy_record(halt.began, voyage.slow)
        copy_record(halt.before, voyage.held)
        copy_record(halt.cruising, voyage.cruising)
        halt.course = passage_course(voyage)
    copy_record(halt.stopped, voyage.slow)
    halt.going.time = voyage.steamed_s = voyage.slow.time = 0


@compiled
def _slow_down(voyage: Voyage, track: Track, leg: Leg, slow_kn: float) -> None:
    """It takes a second fix and the positions to bear it out; or, after a silence, the positions alone."""
    slow = voyage.slow
    seconds, moved_m = track.time - slow.time, distance(slow.lat, slow.lon, track.lat, track.lon)
    if not slow.time or moved_m > _SLOW_SLACK_M + (slow_kn + UNDER_WAY_KN) * KNOT * seconds:
        _note(slow, track)
        if leg.joined or not leg.seen_sog < _HELD_SHARE * voyage.knots:
            return
    elif seconds < _CONFIRMED_S:
        return
    _stop(voyage, voyage.halt)


@compiled
def note_voyage(sea: Sea, track: Track, leg: Leg) -> None:
    voyage, halt = track.voyage, track.voyage.halt
    lying = halt.began.time and not halt.going.time
    slow_kn = min(STEAMING_KN, LOST_WAY_SHARE * voyage.knots) if is_on_passage(voyage) else UNDER_WAY_KN
    slow_kn = STEAMING_KN if track.drift.how else slow_kn
    if has_brought_up(track):
        halt.before.time = halt.adrift_s = voyage.wake_points = 0
    elif lying and (track.drift.how or track.lying.how == Rest.MOVING):
        is_at_sea = surroundings(sea, track.lat, track.lon).shore_m > _CLEAR_OF_PORT_M
        halt.adrift_s += (track.time - leg.before.time) * is_at_sea
    if not track.sog < slow_kn:
        voyage.slow.time = 0
        if min(track.sog, leg.before.sog) > STEAMING_KN and leg.seen_sog > UNDER_WAY_KN:
            _steam(voyage, track, leg)
            if halt.began.time:
                _go_on(voyage, halt, track)
    elif not lying:
        _slow_down(voyage, track, leg, slow_kn)
