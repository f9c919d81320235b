"""What sort of vessel it is: its group and duty by its AIS type, its size, and how it can be expected to move."""

from typing import Protocol

import numpy as np

from wakeline.base.seamanship import NO_STATUS
from wakeline.base.toolkit.compiled import compiled

GROUPS = ("unknown", "fishing", "towing", "tug", "pilot", "pleasure", "passenger", "cargo", "tanker", "other")
UNKNOWN, FISHING, TOWING, TUG, PILOT, PLEASURE, PASSENGER, CARGO, TANKER, OTHER = range(len(GROUPS))
NOUNS = (
    *("vessel", "fishing vessel", "towing vessel", "tug", "pilot boat"),
    *("pleasure craft", "passenger ship", "cargo ship", "tanker", "vessel"),
)
GROUP_OF = np.full(256, OTHER)
GROUP_OF[[0, *range(100, 256)]] = UNKNOWN
GROUP_OF[[30, 31, 32, 52, 50, 36, 37]] = FISHING, TOWING, TOWING, TUG, PILOT, PLEASURE, PLEASURE
GROUP_OF[40:50] = GROUP_OF[60:70] = PASSENGER
GROUP_OF[70:80], GROUP_OF[80:90] = CARGO, TANKER
_TRAWLER, TUG_AND_BARGE = 38, 86  # since ITU-R M.1371-6
GROUP_OF[_TRAWLER], GROUP_OF[TUG_AND_BARGE] = FISHING, TOWING
SAILING_TYPE = 36
IS_HIGH_SPEED = np.arange(256) // 10 == 4

# Those with a duty come close to others, and stop, for a living. The tenders include dredgers and patrol boats.
NO_DUTY, TOWS, PILOTS, TENDS = range(4)
DUTY_OF = np.full(256, NO_DUTY)
DUTY_OF[[31, 32, 52, 57, TUG_AND_BARGE]], DUTY_OF[50], DUTY_OF[[33, 34, 39, 51, 53, 54, 55, 56]] = TOWS, PILOTS, TENDS
# Research, icebreaking, buoys, cables, pipes; fish farms, offshore support, construction, crews and other support.
DUTY_OF[[1, 4, 5, 6, 7, 13, 14, 17, 18, 19]] = TENDS

SHIP_M = 50  # a vessel of this length must show a ship's lights (COLREGs, rule 23)
LARGE_M = 80  # by judgement: about the least of a seagoing coaster
UNSIZED, SMALL, LARGE = range(3)
ROLES = ("ship", "tow", "ferry", "fisher", "yacht", "workboat")
AS_SHIP, AS_TOW, AS_FERRY, AS_FISHER, AS_YACHT, AS_WORKBOAT = range(len(ROLES))


class Described(Protocol):
    ship_type: int
    length: int
    size: int
    heading: float
    status: int


@compiled
def size_of(ship_type: int, length: int) -> int:
    """By its own word. With no length, a cargo ship or tanker is taken to be large, and any other type small."""
    if length:
        return LARGE if length >= LARGE_M else SMALL
    return LARGE if CARGO <= GROUP_OF[ship_type] <= TANKER else SMALL if ship_type else UNSIZED


@compiled
def role_of(ship_type: int, size: int) -> int:
    """For the models. A 40 m "cargo ship" is a supply boat, and a long tow is still a tow."""
    group = GROUP_OF[ship_type]
    if DUTY_OF[ship_type] == TOWS:
        return AS_TOW
    if size == LARGE:
        return AS_SHIP
    if group == FISHING:
        return AS_FISHER
    return AS_FERRY if group == PASSENGER else AS_YACHT if group == PLEASURE else AS_WORKBOAT


@compiled
def is_ship(vessel: Described) -> bool:
    """Too big to stop short or slide sideways on purpose. Lengths are often in feet, so it takes a second sign."""
    group = GROUP_OF[vessel.ship_type]
    if DUTY_OF[vessel.ship_type] or group == FISHING or 0 < vessel.length < SHIP_M:
        return False
    if vessel.length:
        return bool(PASSENGER <= group <= TANKER or not np.isnan(vessel.heading))
    return bool(vessel.size == LARGE or (vessel.size == UNSIZED and vessel.status != NO_STATUS))  # only class A has one


@compiled
def is_large(ship_type: int, length: int) -> bool:
    return size_of(ship_type, length) == LARGE
