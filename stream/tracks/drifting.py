"""Follows whether a vessel moves as one without power does: sideways, astern, or too slowly to steer."""

import numpy as np

from wakeline.base.geometry import KNOT, bearing, length_of, offset, wrapped
from wakeline.base.seamanship import STEAMING_KN, STOPPED_KN, UNDER_WAY_KN
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.record_ops import copy_record
from wakeline.stream.core.conduct import Drift, Drifting, Rest, Waymark
from wakeline.stream.core.context import Leg
from wakeline.stream.core.state import Track

SIDEWAYS_DEGREES, _SLIDE_S, _SLIDE_M = 45.0, 600.0, 500.0  # AisAbnormal's
LATELY_S = 3 * 3600.0  # by judgement: a ship that was on passage so lately has lost her way, and is not lying idle
# These were chosen on the traffic off California and the eastern US.
_HELD_KN = 0.25  # a slower one is held by something
_COURSE_M = 60.0  # the least track made good that gives a direction
_KEPT_HEAD_DEGREES, _SWING_M = 30.0, 1200.0  # at anchor, a ship moves sideways only as it turns, and no farther
_CREEP_S, _CREEP_M = 1200.0, 800.0
_STEERAGE_KN, _NO_STEERAGE_S = 1.5, 3600.0
_COMPASS_DEGREES, _LEAST_COMPASS_S, _COMPASS_S = 20.0, 240.0, 1200.0  # a ship also slides as it is put hard over
_UNSEEN_S = 3600.0
_POWER_MARGIN = 1.2


@compiled
def _mark(mark: Waymark, track: Track) -> None:
    mark.time, mark.lat, mark.lon, mark.heading = track.time, track.lat, track.lon, track.heading


@compiled
def _note_passage(track: Track, drift: Drifting, seconds: float) -> None:
    error = abs(wrapped(track.cog - track.heading))
    if seconds > 0 and not np.isnan(error):
        seconds = min(seconds, _COMPASS_S / 2)
        drift.compass_s = min(_COMPASS_S, drift.compass_s + seconds)
        drift.compass_error += (error - drift.compass_error) * seconds / drift.compass_s
    drift.passage_time, drift.passage_cog = track.time, track.cog


@compiled
def _made_good(mark: Waymark, track: Track, most_kn: float, gap_s: float) -> tuple[float, float, float]:
    """Metres, seconds and direction since the mark, which is moved up if the vessel was held or under power."""
    east, north = offset(mark.lat, mark.lon, track.lat, track.lon)
    moved_m, seconds = length_of(east, north), track.time - mark.time
    held = seconds >= _SLIDE_S and moved_m < _HELD_KN * KNOT * seconds
    under_power = moved_m > _COURSE_M + _POWER_MARGIN * most_kn * KNOT * seconds
    if held or under_power or gap_s > _UNSEEN_S or not mark.time:
        _mark(mark, track)
        return 0.0, 0.0, np.nan
    return moved_m, seconds, bearing(east, north) if moved_m >= _COURSE_M else np.nan


@compiled
def _find(drift: Drifting, how: int, mark: Waymark, moved_m: float, off_heading: float) -> None:
    drift.how, drift.distance_m, drift.off_heading_deg = how, moved_m, off_heading
    copy_record(drift.start, mark)


@compiled
def _note_sliding(track: Track, drift: Drifting, gap_s: float) -> None:
    mark = drift.sliding
    moved_m, seconds, course = _made_good(mark, track, STEAMING_KN, gap_s)
    off_heading = abs(wrapped((track.cog if track.sog >= STOPPED_KN else course) - track.heading))
    if off_heading <= SIDEWAYS_DEGREES or off_heading >= 180 - SIDEWAYS_DEGREES:
        mark.time = 0
    elif seconds >= _SLIDE_S and moved_m >= _SLIDE_M and not np.isnan(off_heading):
        kept_head = abs(wrapped(track.heading - mark.heading)) <= _KEPT_HEAD_DEGREES
        if kept_head or moved_m >= _SWING_M or moved_m >= STOPPED_KN * KNOT * seconds:
            _find(drift, Drift.SIDEWAYS, mark, moved_m, off_heading)


@compiled
def _note_creeping(track: Track, drift: Drifting, gap_s: float, blind: bool) -> None:
    """With so little to go by, it must lately have been on passage."""
    mark = drift.creeping
    moved_m, seconds, course = _made_good(mark, track, UNDER_WAY_KN, gap_s)
    if drift.how or seconds < _CREEP_S or moved_m < _CREEP_M or mark.time - drift.passage_time > LATELY_S:
        return
    off_heading = np.nan if blind else abs(wrapped(course - track.heading))
    if off_heading >= 180 - SIDEWAYS_DEGREES and abs(wrapped(track.heading - mark.heading)) <= _KEPT_HEAD_DEGREES:
        _find(drift, Drift.ASTERN, mark, moved_m, off_heading)
    elif blind and abs(wrapped(course - drift.passage_cog)) > _KEPT_HEAD_DEGREES:
        _find(drift, Drift.OFF_COURSE, mark, moved_m, off_heading)
    elif seconds >= _NO_STEERAGE_S and _SWING_M <= moved_m <= _STEERAGE_KN * KNOT * seconds:
        _find(drift, Drift.NO_STEERAGE, mark, moved_m, off_heading)


@compiled
def drift_motion(track: Track) -> tuple[float, float]:
    """Knots and direction. Under a knot, what it has made good is surer than what it reports."""
    start = track.drift.start
    east, north = offset(start.lat, start.lon, track.lat, track.lon)
    if track.sog >= STOPPED_KN and not np.isnan(track.cog):
        return track.sog * 1.0, track.cog * 1.0
    return length_of(east, north) / (track.time - start.time) / KNOT, bearing(east, north)


@compiled
def note_drifting(track: Track, leg: Leg) -> None:
    drift, gap_s = track.drift, track.time - leg.before.time
    drift.how = Drift.NONE
    if min(track.sog, leg.before.sog) > STEAMING_KN:
        _note_passage(track, drift, gap_s)
    blind = np.isnan(track.heading) or (drift.compass_error > _COMPASS_DEGREES and drift.compass_s >= _LEAST_COMPASS_S)
    if track.sog <= STEAMING_KN and not blind and track.lying.how != Rest.AT_BERTH:
        _note_sliding(track, drift, gap_s)
    else:
        drift.sliding.time = 0
    if track.sog <= UNDER_WAY_KN and drift.passage_time and track.lying.how != Rest.AT_BERTH:
        _note_creeping(track, drift, gap_s, blind)
    else:
        drift.creeping.time = 0


@compiled
def motion_over_ground(track: Track) -> tuple[float, float]:
    """Knots and a course to reckon on from."""
    return drift_motion(track) if track.drift.how else (track.sog * 1.0, track.cog * 1.0)
