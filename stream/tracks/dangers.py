"""What lies on a vessel's way: the shore, a hazard or a cable."""

import math

from wakeline.base.geometry import KNOT, moved, velocity
from wakeline.base.toolkit.compiled import compiled
from wakeline.models.sea.shore import nearest_shore, shore_along
from wakeline.models.sea.surroundings import surroundings
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.zones.locating import entry_share, touch_zones

NO_ZONE = -1
_CELL_SLACK = 0.7  # the distance to the shore is that of a cell's middle
_CELL_SLACK_M, _LEAST_STRIDE_M = 500.0, 200.0
# Chosen on ships in the straits and river mouths of the eastern US and the Great Lakes.
_BEARINGS, _LOCKED_M, _LOCKED_SHARE, _ALONGSHORE_M = 24, 10_000.0, 0.75, 2000.0


@compiled
def shore_ahead(context: Context, track: Track, course: float, within_m: float) -> float:
    """Metres, or infinity. To the shoreline a river is land, so a vessel in one has none ahead."""
    shore, roughly_m = context.sea.shore, surroundings(context.sea, track.lat, track.lon).shore_m
    if not -_CELL_SLACK_M < roughly_m * _CELL_SLACK < within_m + _CELL_SLACK_M:
        return math.inf
    east, north = velocity(1.0, course)
    metres = shore_along(shore, track.lat, track.lon, east, north, 2 * within_m)
    return metres if metres <= within_m and nearest_shore(shore, track.lat, track.lon)[0] > 0 else math.inf


@compiled
def has_room(context: Context, track: Track, metres: float) -> bool:
    """Across the water, and abeam too: at the end of a reach the nearest shore is ahead, with the reach astern."""
    if surroundings(context.sea, track.lat, track.lon).room_m < metres:
        return False
    east, north = velocity(1.0, track.cog + 90)
    starboard_m = shore_along(context.sea.shore, track.lat, track.lon, east, north, metres)
    return starboard_m + shore_along(context.sea.shore, track.lat, track.lon, -east, -north, metres) >= metres


@compiled
def is_landlocked(context: Context, track: Track) -> bool:
    """It runs along a shore, and has land near on most bearings."""
    closed, abeam_m = 0, _LOCKED_M
    for point in range(_BEARINGS):
        east, north = velocity(1.0, track.cog + 360 * point / _BEARINGS)
        metres = shore_along(context.sea.shore, track.lat, track.lon, east, north, _LOCKED_M)
        closed += metres < _LOCKED_M - 1
        if point % (_BEARINGS // 2) == _BEARINGS // 4:
            abeam_m = min(abeam_m, metres)
    return abeam_m <= _ALONGSHORE_M and closed >= _LOCKED_SHARE * _BEARINGS


@compiled
def closes_shore(context: Context, track: Track, offing_m: float, within_m: float) -> float:
    """Metres along its course until it comes so near the shore; infinity if it does not, or is that near already."""
    if surroundings(context.sea, track.lat, track.lon).shore_m * _CELL_SLACK > within_m + offing_m + _CELL_SLACK_M:
        return math.inf
    metres = 0.0
    while metres <= within_m:
        east, north = velocity(metres / KNOT, track.cog)
        lat, lon = moved(track.lat, track.lon, east, north)
        spare_m = nearest_shore(context.sea.shore, lat, lon)[0] - offing_m
        if spare_m <= 0:
            return metres or math.inf
        metres += max(spare_m, _LEAST_STRIDE_M)
    return math.inf


@compiled
def zone_ahead(context: Context, track: Track, course: float, within_m: float, cables: bool) -> tuple[float, int]:
    """Metres to the first hazard, or else cable, that it is not yet in, and which it is."""
    zones, ahead, spare = context.zones, context.ahead, context.touched[context.leg.touched :]
    least_m, nearest = math.inf, NO_ZONE
    if len(zones.zones):
        east, north = velocity(within_m / KNOT, course)
        ahead.lat, ahead.lon = moved(track.lat, track.lon, east, north)
        for at in range(touch_zones(zones, track.ship_type, track, ahead, True, spare)):
            zone = zones.zones[spare[at].zone]
            if (zone.cable if cables else zone.hazard) and not spare[at].was_inside:
                metres = within_m * entry_share(zones, zone, track, ahead)
                if metres < least_m:
                    least_m, nearest = metres, spare[at].zone
    return least_m, nearest
