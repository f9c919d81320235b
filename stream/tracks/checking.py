"""Checks a fix's fields against each other: its course against its heading and positions, and its speed for leaps."""

import math

import numpy as np

from wakeline.base.geometry import bearing, length_of, wrapped
from wakeline.base.seamanship import STEAMING_KN, UNDER_WAY_KN
from wakeline.base.toolkit.compiled import compiled
from wakeline.stream.core.context import Leg
from wakeline.stream.core.state import Track
from wakeline.stream.tracks.samples import forget_motion
from wakeline.stream.tracks.scatter import SHORT_LEG_S

# These were chosen on the traffic off Ushant and the US, and on ships that were jammed off Egypt.
_LEAST_DIRECTED_LEG_M = 30.0  # a shorter leg has no sure direction
_ASTRAY_DEGREES, _BEND_ALLOWANCE, _BACK_DEGREES = 25.0, 3.0, 155.0
_NOISE_SHARE = 0.05  # of each leg, in the running mean
_LEAP_KN, _LEAP_KN_A_MINUTE, _LEAP_MEMORY_S, _ERRATIC_LEAPS = 5.0, 5.0, 1800.0, 5.0


@compiled
def _note_course_noise(track: Track, leg: Leg, made_good: float) -> None:
    """In a true turn the course made good lies between those reported at its ends."""
    before, after = wrapped(leg.before.cog - made_good), wrapped(track.cog - made_good)
    if not np.isnan(before + after):
        beyond = min(abs(before), abs(after)) * (before * after > 0)
        track.course_noise += _NOISE_SHARE * (min(beyond, _ASTRAY_DEGREES) - track.course_noise)


@compiled
def check_course(track: Track, leg: Leg, east: float, north: float) -> None:
    """One that its heading does not bear out, while its positions run straight another way, gives way to theirs."""
    moved_m, was_doubted = length_of(east, north), track.course_doubted
    has_direction = track.reports > 1 and moved_m >= _LEAST_DIRECTED_LEG_M and (leg.joined or was_doubted)
    made_good = bearing(east, north) if has_direction else np.nan
    if abs(wrapped(made_good - leg.before.cog)) > _BACK_DEGREES:  # fixes that are out of time step back along its track
        made_good = np.nan
    bend, by_heading = abs(wrapped(made_good - track.made_good)), abs(wrapped(made_good - track.heading))
    leg.aside_m, track.made_good = moved_m * math.sin(math.radians(90.0 if bend > 90 else bend)), made_good
    if leg.joined and track.time - leg.before.time <= SHORT_LEG_S and min(track.sog, leg.before.sog) > STEAMING_KN:
        _note_course_noise(track, leg, made_good)
    own = leg.before.cog if np.isnan(made_good) else made_good
    allowed = _ASTRAY_DEGREES + _BEND_ALLOWANCE * (by_heading if by_heading < bend else bend)
    allowed = _ASTRAY_DEGREES / 2 if was_doubted else allowed
    astray = abs(wrapped(track.cog - own)) > allowed
    borne_out = abs(wrapped(track.cog - track.heading)) <= min(allowed, _ASTRAY_DEGREES)
    track.course_doubted = astray and not borne_out and track.sog > UNDER_WAY_KN
    if track.course_doubted:
        if not was_doubted and abs(wrapped(leg.before.cog - own)) > _ASTRAY_DEGREES:  # it was wrong before it was seen
            leg.before.cog = own
            forget_motion(track)
        track.cog = own


@compiled
def count_leaps(track: Track, leg: Leg) -> None:
    seconds = track.time - leg.before.time
    if track.leaps:
        track.leaps = track.leaps * math.exp(-seconds / _LEAP_MEMORY_S) if track.leaps > 0.1 else 0.0
    track.leaps += track.measured and abs(track.sog - leg.before.sog) > _LEAP_KN + _LEAP_KN_A_MINUTE * seconds / 60


@compiled
def is_erratic(track: Track) -> bool:
    """Its speed leaps up and down as no ship's can, and as a jammed receiver's does."""
    return bool(track.leaps >= _ERRATIC_LEAPS)
