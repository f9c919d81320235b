"""Checks a fix's fields against each other: its course against its heading and positions, and its speed for leaps."""

import math

import numpy as np

from wakeline.base.geometry import bearing, length_of, wrapped
from wakeline.base.seamanship import UNDER_WAY_KN
from wakeline.base.toolkit.compiled import compiled
from wakeline.stream.core.context import Leg
from wakeline.stream.core.state import Track
from wakeline.stream.tracks.scatter import SHORT_LEG_S

# These were chosen on the traffic off Ushant and the US, and on ships that were jammed off Egypt.
_TELLING_M = 30.0  # a shorter leg has no sure direction
_ASTRAY_DEGREES, _TURN_ALLOWANCE = 25.0, 3.0
_LEAP_KN, _LEAP_KN_A_MINUTE, _LEAP_MEMORY_S, _ERRATIC_LEAPS = 5.0, 5.0, 1800.0, 5.0


@compiled
def check_course(track: Track, leg: Leg, east: float, north: float) -> None:
    """One that its heading does not bear out, while its positions run straight another way, gives way to theirs."""
    telling = leg.joined and track.time - leg.before.time <= SHORT_LEG_S and length_of(east, north) >= _TELLING_M
    before, made_good = track.made_good, bearing(east, north) if telling and track.reports > 1 else np.nan
    by_heading = abs(wrapped(made_good - track.heading))
    bend = min(by_heading, abs(wrapped(made_good - before))) if by_heading >= 0 else abs(wrapped(made_good - before))
    astray = abs(wrapped(track.cog - made_good)) > _ASTRAY_DEGREES + _TURN_ALLOWANCE * bend
    borne_out = abs(wrapped(track.cog - track.heading)) <= _ASTRAY_DEGREES
    track.made_good, track.course_doubted = made_good, astray and not borne_out and track.sog > UNDER_WAY_KN
    if track.course_doubted:
        track.cog = made_good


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
