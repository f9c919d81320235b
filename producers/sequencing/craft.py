"""Tells ships from the other things that send position reports as if they were ships."""

import numpy as np

from wakeline.base.geometry import KNOT, bearing, length_of, offset, wrapped
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.vessel_classes import GROUP_OF, SHIP_M, Group, is_large
from wakeline.producers.messages import Message
from wakeline.producers.sequencing.gear_names import is_called_gear, is_digit_at, names_a_voltage, names_its_charge
from wakeline.producers.sequencing.register import Spot, Vessel
from wakeline.stream.log.mmsi import is_carried, is_marker, is_placeholder
from wakeline.stream.log.names import name_length
from wakeline.stream.log.records import MAX_GAP_S, Craft, Particulars
from wakeline.stream.tracks.reach import FASTEST_FLIGHT_KN

_FLYING_KN = 75.0
_LEAST_LEG_M, _SHARPEST_TURN_DEG = 100.0, 45.0
_HOVER_S = 1800.0
_ADRIFT_KN = 3.0
_LONGEST_GEAR_M = 10  # that a buoy gives as its length


@compiled
def _is_gear(named: Particulars, message: Message) -> bool:
    """Net buoys use any number. Most add their battery's charge to their name, and have no type."""
    made_up, length = is_placeholder(message.mmsi), name_length(named)
    if not is_large(named.ship_type, named.length) and names_a_voltage(named, length):
        return True
    if not (made_up or named.ship_type == 0 or GROUP_OF[named.ship_type] == Group.FISHING):
        return False
    numbered, adrift = is_digit_at(named, length - 1), not message.sog > _ADRIFT_KN
    unlike_a_name = numbered or not length or message.mmsi >= 900_000_000
    if made_up and unlike_a_name and adrift and not (named.ship_type or named.length):
        return True
    may_be_called_so = made_up or (numbered and adrift and named.length <= _LONGEST_GEAR_M)
    return names_its_charge(named, length) or (may_be_called_so and is_called_gear(named, length))


@compiled
def note_flight(vessel: Vessel, spot: Spot, message: Message) -> None:
    """Neither one wild speed nor one wild position is flight: the two must agree, or two legs must."""
    seconds = message.time - spot.time
    if message.sog < _FLYING_KN or not 0 < seconds <= MAX_GAP_S:
        vessel.flying_legs = 0
        return
    east, north = offset(spot.lat, spot.lon, message.lat, message.lon)
    if length_of(east, north) < _LEAST_LEG_M:
        return
    onward = not abs(wrapped(bearing(east, north) - spot.cog)) > _SHARPEST_TURN_DEG
    if _FLYING_KN <= length_of(east, north) / seconds / KNOT <= FASTEST_FLIGHT_KN and onward:
        vessel.flying_legs = min(2, vessel.flying_legs + (1 if np.isnan(message.sog) else 2))
    else:
        vessel.flying_legs = 0
    if vessel.flying_legs == 2:
        vessel.flew = message.time


@compiled
def craft_of(vessel: Vessel, spot: Spot, named: Particulars, message: Message) -> int:
    flies = message.time - vessel.flew <= _HOVER_S or (not spot.time and message.sog >= _FLYING_KN)
    # One that says it is a ship is a ship, whatever its receiver makes of its speed.
    if flies and not (named.length >= SHIP_M or is_large(named.ship_type, named.length)):
        return Craft.AIRCRAFT
    if is_carried(message.mmsi):
        return Craft.CARRIED
    return Craft.GEAR if is_marker(message.mmsi) or _is_gear(named, message) else Craft.SHIP
