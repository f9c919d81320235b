"""The fixes that a learned alert may quote: reported ones, less any speed that the positions belie."""

import numpy as np

from wakeline.base.geometry import wrapped
from wakeline.base.seamanship import FASTEST_KN, STILL_KN, UNDER_WAY_KN
from wakeline.base.toolkit.compiled import compiled
from wakeline.stream.core.context import Leg
from wakeline.stream.core.state import SAMPLES, Track
from wakeline.stream.log.records import Report
from wakeline.stream.tracks.changes import sample
from wakeline.stream.tracks.scatter import SHORT_LEG_S

_SAMPLE_S = 120.0
_LEAST_LEAP_KN = 3.0
_BORNE_OUT_SHARE = 0.25
_SMOOTHING_S = 120.0


@compiled
def _is_belied(track: Track, leg: Leg, before_kn: float) -> bool:
    leap = track.sog - before_kn
    checkable = leap > _LEAST_LEAP_KN or (-leap > _LEAST_LEAP_KN and track.time - leg.before.time <= SHORT_LEG_S)
    checkable = checkable or (leap > 0 and track.sog > UNDER_WAY_KN and leg.seen_sog < STILL_KN)
    return bool(checkable and (leg.seen_sog - before_kn) / leap < _BORNE_OUT_SHARE)


@compiled
def forget_motion(track: Track) -> None:
    """What it has lately reported was false, and is no past to compare it with."""
    track.memory.history.time = 0
    for index in range(len(track.samples)):
        track.samples[index].time = 0


@compiled
def is_too_fast(track: Track, leg: Leg) -> bool:
    """Its speed and its positions agree on more than any ship can make."""
    return bool(leg.joined and min(track.sog, leg.seen_sog) > FASTEST_KN)


@compiled
def believe_speed(track: Track, leg: Leg, report: Report, follows: bool) -> tuple[float, float]:
    """The speeds to go by, at the fix before and at this one."""
    before_kn = np.float64(track.believed_sog if track.speed_doubted else leg.before.sog)
    derived, knots = np.isnan(report.sog), np.float64(track.sog)
    belied = follows and not derived and _is_belied(track, leg, before_kn)
    if belied:
        knots = before_kn
    elif derived and follows and not np.isnan(before_kn):  # a fix a few seconds out of time would make it leap
        knots = before_kn + (knots - before_kn) * min(1.0, (track.time - leg.before.time) / _SMOOTHING_S)
    track.believed_sog, track.speed_doubted = knots, belied or derived
    if follows and min(track.sog, leg.before.sog) > UNDER_WAY_KN and not np.isnan(track.cog - leg.before.cog):
        track.turned += wrapped(track.cog - leg.before.cog)
    if not (belied or np.isnan(knots)):
        _keep(track, knots, derived or np.isnan(report.cog) or track.course_doubted)
    return before_kn if follows else knots, knots


@compiled
def _keep(track: Track, knots: float, derived: bool) -> None:
    """The newest sample is written over until it is far enough from the one before."""
    if sample(track, 0).time - sample(track, 1).time >= _SAMPLE_S:
        track.newest_sample = (track.newest_sample + 1) % SAMPLES
    newest = sample(track, 0)
    newest.time, newest.sog, newest.cog, newest.turned = track.time, knots, track.cog, track.turned
    newest.derived = derived
