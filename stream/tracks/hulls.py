"""How near two hulls will pass. Each is a rectangle, placed by its aerial and turned by its heading."""

from typing import Protocol

import numpy as np

from wakeline.base.codes import Code
from wakeline.base.geometry import KNOT, length_of, velocity, wrapped
from wakeline.base.seamanship import UNDER_WAY_KN
from wakeline.base.toolkit.compiled import compiled

SITUATIONS = ("crossing", "meeting head on", "one overtaking the other")


class Aspect(Code):
    CROSSING = 0
    HEAD_ON = 1
    OVERTAKING = 2


_IN_LINE_DEGREES = 22.5
_BEAM_SHARE = 0.15  # of its length, for one that gives no beam


class Hull(Protocol):
    length: int
    width: int
    bow: int
    port: int
    sog: float
    cog: float
    heading: float


@compiled
def _span(hull: Hull, east: float, north: float) -> tuple[float, float]:
    """How far its middle lies from its aerial in that direction, and half its extent there."""
    heading = hull.heading if not np.isnan(hull.heading) else hull.cog if hull.sog >= UNDER_WAY_KN else np.nan
    length, beam = float(hull.length), float(hull.width) or _BEAM_SHARE * hull.length
    if np.isnan(heading):
        return 0.0, beam / 2
    bow_east, bow_north = velocity(1 / KNOT, heading)
    along, abeam = bow_east * east + bow_north * north, bow_north * east - bow_east * north
    forward_m, starboard_m = (
        (hull.bow - length / 2, hull.width / 2 - hull.port) if hull.bow or hull.port else (0.0, 0.0)
    )
    return forward_m * along + starboard_m * abeam, (length * abs(along) + beam * abs(abeam)) / 2


@compiled
def clearance(own: Hull, other: Hull, east: float, north: float) -> tuple[float, float]:
    """The other's aerial lies so far from this one's. Gives the clear water between them as they pass, which is
    negative if they will touch, and the seconds until they begin to pass."""
    (own_east, own_north), (other_east, other_north) = velocity(own.sog, own.cog), velocity(other.sog, other.cog)
    speed = length_of(other_east - own_east, other_north - own_north)
    way_east, way_north = (other_east - own_east) / speed, (other_north - own_north) / speed
    (own_off, own_half), (other_off, other_half) = _span(own, way_north, -way_east), _span(other, way_north, -way_east)
    gap_m = abs(east * way_north - north * way_east + other_off - own_off) - own_half - other_half
    (own_off, own_half), (other_off, other_half) = _span(own, way_east, way_north), _span(other, way_east, way_north)
    ahead_m = -(east * way_east + north * way_north + other_off - own_off) - own_half - other_half
    return gap_m, max(0.0, ahead_m) / speed


@compiled
def situation_of(course: float, other_course: float) -> int:
    """By their courses, to within two points of the compass."""
    apart = abs(wrapped(course - other_course))
    return (
        Aspect.HEAD_ON
        if apart >= 180 - _IN_LINE_DEGREES
        else Aspect.OVERTAKING
        if apart <= _IN_LINE_DEGREES
        else Aspect.CROSSING
    )
