"""Whether two fixes can be of one vessel. The sequencer and the engine both ask."""

from typing import Protocol

import numpy as np

from wakeline.base.geometry import KNOT, distance, length_of, offset, velocity, wrapped
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.vessel_classes import IS_HIGH_SPEED, is_large
from wakeline.stream.log.records import Particulars

FASTEST_FLIGHT_KN = 700.0
_POSITION_SLACK_M = 500.0
CLOCK_SLACK_S = 30.0  # by judgement: how far a receiver's stamp may be out
_SHIP_KN, _BOAT_KN = 32.0, 55.0
_SPEED_MARGIN = 1.5

_STEERING_KN = 3.0
_SAME_COURSE_DEG, _SAME_SPEED_SHARE = 45.0, 0.3
_MISTIMED_S, OLDEST_FIX_S = 900.0, 7 * 3600.0  # message 27 may be six hours old
_OFF_LINE_M, _OFF_LINE_SHARE, _ON_LINE_SHARE = 300.0, 0.3, 0.1


class Fix(Protocol):
    time: float
    lat: float
    lon: float
    sog: float
    cog: float


@compiled
def top_speed(vessel: Particulars, earlier_sog: float, later_sog: float) -> float:
    """Knots. Only a ship that reports its speed is held to that of a ship: it may be a fast ferry."""
    is_fast = IS_HIGH_SPEED[vessel.ship_type] or np.isnan(later_sog)
    knots = _SHIP_KN if is_large(vessel.ship_type, vessel.length) and not is_fast else _BOAT_KN
    for sog in (earlier_sog, later_sog):
        if _SPEED_MARGIN * sog > knots:
            knots = _SPEED_MARGIN * sog
    return knots


@compiled
def could_reach(earlier: Fix, later: Fix, knots: float) -> bool:
    reach_m = _POSITION_SLACK_M + knots * KNOT * (abs(later.time - earlier.time) + CLOCK_SLACK_S)
    return distance(earlier.lat, earlier.lon, later.lat, later.lon) <= reach_m


@compiled
def is_mistimed(earlier: Fix, later: Fix) -> bool:
    """`later` lies on the vessel's own line, where it was or will be some minutes or hours from then."""
    sog = earlier.sog if np.isnan(later.sog) else later.sog
    cog = earlier.cog if np.isnan(later.cog) else later.cog
    turn = wrapped(cog - earlier.cog)
    alike = abs(turn) <= _SAME_COURSE_DEG and abs(sog - earlier.sog) <= _SAME_SPEED_SHARE * max(sog, earlier.sog)
    if not (alike and earlier.sog >= _STEERING_KN):
        return False
    east, north = offset(earlier.lat, earlier.lon, later.lat, later.lon)
    east_speed, north_speed = velocity((earlier.sog + sog) / 2, earlier.cog + turn / 2)
    speed = length_of(east_speed, north_speed)
    along_m = (east * east_speed + north * north_speed) / speed
    abeam_m = abs(east * north_speed - north * east_speed) / speed
    error_s = abs(along_m / speed - (later.time - earlier.time))
    if error_s <= _MISTIMED_S:
        return abeam_m <= _OFF_LINE_M + _OFF_LINE_SHARE * abs(along_m)
    return error_s <= OLDEST_FIX_S and abeam_m <= _OFF_LINE_M + _ON_LINE_SHARE * abs(along_m)
