"""What sort of vessel it is: its group and duty by its AIS type, its size, and how it can be expected to move."""

from typing import Protocol

import numpy as np

from wakeline.base.codes import Code
from wakeline.base.seamanship import NO_STATUS
from wakeline.base.toolkit.compiled import compiled

GROUPS = ("unknown", "fishing", "towing", "tug", "pilot", "pleasure", "passenger", "cargo", "tanker", "other")


class Group(Code):
    UNKNOWN = 0
    FISHING = 1
    TOWING = 2
    TUG = 3
    PILOT = 4
    PLEASURE = 5
    PASSENGER = 6
    CARGO = 7
    TANKER = 8
    OTHER = 9


NOUNS = (
    *("vessel", "fishing vessel", "towing vessel", "tug", "pilot boat"),
    *("pleasure craft", "passenger ship", "cargo ship", "tanker", "vessel"),
)
GROUP_OF = np.full(256, Group.OTHER)
GROUP_OF[[0, *range(100, 256)]] = Group.UNKNOWN
GROUP_OF[[30, 31, 32, 52, 50, 36, 37]] = (
    Group.FISHING,
    Group.TOWING,
    Group.TOWING,
    Group.TUG,
    Group.PILOT,
    Group.PLEASURE,
    Group.PLEASURE,
)
GROUP_OF[40:50] = GROUP_OF[60:70] = Group.PASSENGER
GROUP_OF[70:80], GROUP_OF[80:90] = Group.CARGO, Group.TANKER
_TRAWLER, TUG_AND_BARGE = 38, 86  # since ITU-R M.1371-6
GROUP_OF[_TRAWLER], GROUP_OF[TUG_AND_BARGE] = Group.FISHING, Group.TOWING
SAILING_TYPE = 36
IS_HIGH_SPEED = np.arange(256) // 10 == 4


# Those with a duty come close to others, and stop, for a living. The tenders include dredgers and patrol boats.
class Duty(Code):
    NONE = 0
    TOWS = 1
    PILOTS = 2
    TENDS = 3


DUTY_OF = np.full(256, Duty.NONE)
DUTY_OF[[31, 32, 52, 57, TUG_AND_BARGE]], DUTY_OF[50], DUTY_OF[[33, 34, 39, 51, 53, 54, 55, 56]] = (
    Duty.TOWS,
    Duty.PILOTS,
    Duty.TENDS,
)
# Research, icebreaking, buoys, cables, pipes; fish farms, offshore support, construction, crews and other support.
DUTY_OF[[1, 4, 5, 6, 7, 13, 14, 17, 18, 19]] = Duty.TENDS

SHIP_M = 50  # a vessel of this length must show a ship's lights (COLREGs, rule 23)
LARGE_M = 80  # by judgement: about the least of a seagoing coaster


class Size(Code):
    UNKNOWN = 0
    SMALL = 1
    LARGE = 2


ROLES = ("ship", "tow", "ferry", "fisher", "yacht", "workboat")


class Role(Code):
    SHIP = 0
    TOW = 1
    FERRY = 2
    FISHER = 3
    YACHT = 4
    WORKBOAT = 5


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
        return Size.LARGE if length >= LARGE_M else Size.SMALL
    return (
        Size.LARGE if Group.CARGO <= GROUP_OF[ship_type] <= Group.TANKER else Size.SMALL if ship_type else Size.UNKNOWN
    )


@compiled
def role_of(ship_type: int, size: int) -> int:
    """For the models. A 40 m "cargo ship" is a supply boat, and a long tow is still a tow."""
    group = GROUP_OF[ship_type]
    if DUTY_OF[ship_type] == Duty.TOWS:
        return Role.TOW
    if size == Size.LARGE:
        return Role.SHIP
    if group == Group.FISHING:
        return Role.FISHER
    return Role.FERRY if group == Group.PASSENGER else Role.YACHT if group == Group.PLEASURE else Role.WORKBOAT


@compiled
def is_ship(vessel: Described) -> bool:
    """Too big to stop short or slide sideways on purpose. Lengths are often in feet, so it takes a second sign."""
    group = GROUP_OF[vessel.ship_type]
    if DUTY_OF[vessel.ship_type] or group == Group.FISHING or 0 < vessel.length < SHIP_M:
        return False
    if vessel.length:
        return bool(Group.PASSENGER <= group <= Group.TANKER or not np.isnan(vessel.heading))
    return bool(
        vessel.size == Size.LARGE or (vessel.size == Size.UNKNOWN and vessel.status != NO_STATUS)
    )  # only class A has one


@compiled
def is_large(ship_type: int, length: int) -> bool:
    return size_of(ship_type, length) == Size.LARGE
