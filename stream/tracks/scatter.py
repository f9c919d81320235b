"""Notices fixes that fall to either side of where the reported speed and course would put them.

Only the error across the course counts, and it must fall both ways: a wrong clock, log or compass does neither.
"""

import math

from wakeline.base.geometry import KNOT, offset, wrapped
from wakeline.base.seamanship import UNDER_WAY_KN
from wakeline.base.toolkit.compiled import compiled
from wakeline.stream.core.context import Leg
from wakeline.stream.core.state import Scatter, Track

LEGS = 12
SCATTER_M = 25.0
_SIDEWAYS_SHARE = 0.08  # of a leg's length, besides
_STRAIGHT_DEGREES = 15.0
SHORT_LEG_S = 200.0  # over a longer one, a ship may well have turned or stopped only just now
_LEAST_EACH_WAY = 2
_CLEAN_LEGS = 20


@compiled
def _count(legs: int) -> int:
    count = 0
    for leg in range(LEGS):
        count += legs >> leg & 1
    return count


@compiled
def was_clean(scatter: Scatter) -> bool:
    return bool(scatter.clean_legs >= _CLEAN_LEGS)


@compiled
def note_scatter(track: Track, leg: Leg) -> None:
    scatter, before = track.scatter, leg.before
    seconds, turn = track.time - before.time, wrapped(track.cog - before.cog)
    if not (min(track.sog, before.sog) > UNDER_WAY_KN and abs(turn) < _STRAIGHT_DEGREES and seconds <= SHORT_LEG_S):
        return
    (east, north), course = offset(before.lat, before.lon, track.lat, track.lon), math.radians(before.cog + turn / 2)
    aside_m = east * math.cos(course) - north * math.sin(course)
    off = abs(aside_m) > SCATTER_M + _SIDEWAYS_SHARE * track.sog * KNOT * seconds
    off = off and not leg.aside_m < SCATTER_M  # or it is the course that wavers
    if not (scatter.to_port or scatter.to_starboard):
        scatter.since = before.time
    scatter.to_port = (scatter.to_port << 1 | (off and aside_m < 0)) & (1 << LEGS) - 1
    scatter.to_starboard = (scatter.to_starboard << 1 | (off and aside_m > 0)) & (1 << LEGS) - 1
    if not was_clean(scatter):
        scatter.clean_legs = 0 if off else scatter.clean_legs + 1


@compiled
def scattered_legs(scatter: Scatter) -> int:
    port, starboard = _count(scatter.to_port), _count(scatter.to_starboard)
    return port + starboard if min(port, starboard) >= _LEAST_EACH_WAY else 0
