"""The areas in which GNSS is being interfered with: where their ships were, and where those are made to appear."""

from wakeline.base.geometry import length_of, offset
from wakeline.base.seamanship import UNDER_WAY_KN
from wakeline.base.toolkit.compiled import compiled
from wakeline.producers.sequencing.register import NONE, Area, Box, Fix, PictureLimit, Register

_LAPSE_S = 900.0
_LARGEST_SPOT_M, _REMOTE_M = 20_000.0, 3000.0
_HEAP_M = 300.0  # by judgement: within a ship's length, so that several ships cannot all be there
GATHERED_M = 1000.0  # by judgement: the spoofers' circles that have been published are some hundreds of metres across


@compiled
def begin_box(box: Box, lat: float, lon: float) -> None:
    box.lat, box.lon, box.points = lat, lon, 1
    box.west = box.east = box.south = box.north = 0


@compiled
def extend_box(box: Box, lat: float, lon: float) -> None:
    if not box.points:
        begin_box(box, lat, lon)
        return
    east, north = offset(box.lat, box.lon, lat, lon)
    box.west, box.east = min(box.west, east), max(box.east, east)
    box.south, box.north = min(box.south, north), max(box.north, north)
    box.points += 1


@compiled
def distance_to(box: Box, lat: float, lon: float) -> float:
    """Metres; 0 within it."""
    east, north = offset(box.lat, box.lon, lat, lon)
    return length_of(max(0.0, box.west - east, east - box.east), max(0.0, box.south - north, north - box.north))


@compiled
def _across(box: Box) -> float:
    return length_of(box.east - box.west, box.north - box.south)


@compiled
def note_landing(area: Area, landing: Fix) -> None:
    """One that lies far from the others is no part of their spot."""
    lat, lon = landing.lat, landing.lon
    if not area.landings.points or _across(area.landings) + distance_to(area.landings, lat, lon) <= _LARGEST_SPOT_M:
        extend_box(area.landings, lat, lon)
        area.moving_landings += landing.sog > UNDER_WAY_KN


@compiled
def is_remote(area: Area) -> bool:
    """Its ships land well away from where any of them was."""
    return distance_to(area.homes, area.landings.lat, area.landings.lon) > _across(area.landings) + _REMOTE_M


@compiled
def is_on_spot(area: Area, lat: float, lon: float, margin_m: float) -> bool:
    """Ships that are gathered in a heap, or go round and round in one place, are not there. Others may well be."""
    landings = area.landings
    heaped, circling = _across(landings) <= _HEAP_M, 2 * area.moving_landings > landings.points
    gathered = 2 * _across(landings) < _across(area.homes) or (is_remote(area) and heaped)
    return landings.points > 1 and gathered and (heaped or circling) and distance_to(landings, lat, lon) <= margin_m


@compiled
def keeps_among_landings(area: Area, lat: float, lon: float) -> bool:
    """On a wide circle, a ship goes far from where it landed, and yet gets no farther than the others did."""
    circling = 2 * area.moving_landings > area.landings.points
    return circling and is_remote(area) and distance_to(area.landings, lat, lon) <= GATHERED_M


@compiled
def were_gathered(area: Area) -> bool:
    """So it is where its ships were that was false, and their jump has ended that."""
    return area.landings.points > 1 and _across(area.homes) <= min(GATHERED_M, _across(area.landings) / 2)


@compiled
def is_active(area: Area, now: float) -> bool:
    return area.leader != 0 and abs(now - area.heard) <= _LAPSE_S


@compiled
def area_led_by(register: Register, leader: int) -> int:
    """Active or not."""
    for slot in range(len(register.areas) if leader else 0):
        if register.areas[slot].leader == leader:
            return slot
    return NONE


@compiled
def area_around(register: Register, lat: float, lon: float, margin_m: float, now: float) -> int:
    for slot in range(len(register.areas)):
        area: Area = register.areas[slot]
        if is_active(area, now) and distance_to(area.homes, lat, lon) <= margin_m:
            return slot
    return NONE


@compiled
def area_landing_at(register: Register, lat: float, lon: float, margin_m: float, now: float) -> int:
    for slot in range(len(register.areas)):
        area: Area = register.areas[slot]
        if is_active(area, now) and is_on_spot(area, lat, lon, margin_m):
            return slot
    return NONE


@compiled
def open_area(register: Register, leader: int, now: float) -> int:
    """In place of the leader's earlier one, or else of the one that has been quiet for longest."""
    oldest = 0
    for slot in range(len(register.areas)):
        if register.areas[slot].heard < register.areas[oldest].heard:
            oldest = slot
    earlier = area_led_by(register, leader)
    oldest = oldest if earlier == NONE else earlier
    area: Area = register.areas[oldest]
    register.cut[PictureLimit.AREAS] += is_active(area, now)
    area.leader, area.opened, area.heard, area.told = leader, now, now, now
    area.ships = area.round_ships = area.moving_landings = area.homes.points = area.landings.points = 0
    return oldest
