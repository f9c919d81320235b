"""Grounds for excuses that lie in the place: its shores, its ports, and what other vessels do there."""

from wakeline.base.seamanship import CROWD, NavStatus
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.vessel_classes import Role, Size, role_of
from wakeline.models.chart import marks
from wakeline.models.chart.marks import is_marked
from wakeline.models.routes.guides import is_on_route
from wakeline.models.sea.surroundings import OPEN_WATER_M, surroundings
from wakeline.stream.alerts.kinds import Found
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.excuses.of_vessel import is_pair
from wakeline.stream.tracks.arriving import ROADS_REACHES
from wakeline.stream.tracks.dangers import has_room, is_landlocked

_HARBOUR_REACHES = 0.3  # by judgement: so far into a port's reach, a vessel alongside a ship is helping it
NARROW_M = 3000.0  # by judgement: ships in water this narrow keep to a channel, and meet close as a matter of course
QUAY_M = 1000.0  # a quay lies so far beyond the shoreline at Los Angeles and Houston
_ROUTE_M, _ROUTE_DEGREES = 300.0, 15.0  # chosen on the channels of the eastern US
_BERTHING_KN = 7.0  # by judgement: in a harbour, a ship this slow is making for her berth
INSHORE_M = 6 * 1852.0  # by judgement: nearer, ships anchor, take pilots and round headlands


@compiled
def lies_at(context: Context, track: Track, mark: marks.Mark) -> bool:
    return is_marked(context.chart, mark, track.lat, track.lon)


@compiled
def _others_stop(context: Context, track: Track) -> bool:
    return lies_at(context, track, marks.SHIPS_STOP if track.size == Size.LARGE else marks.BOATS_STOP)


@compiled
def _others_pass(context: Context, track: Track) -> bool:
    mark = marks.SHIPS_PASS if track.size == Size.LARGE else marks.BOATS_PASS
    return lies_at(context, track, mark) or lies_at(context, track, marks.ONE_WAY)


@compiled
def _is_plain_meeting(context: Context, track: Track, found: Found) -> bool:
    """Two ships alongside each other at sea, by themselves. That needs no knowledge of the waters."""
    apart = is_pair(found) and found.glaring and context.report.local_count < CROWD
    return apart and surroundings(context.sea, track.lat, track.lon).port_reaches > _HARBOUR_REACHES


@compiled
def others_stop_here(context: Context, track: Track, found: Found) -> bool:
    return _others_stop(context, track) and not _is_plain_meeting(context, track, found)


@compiled
def is_in_unknown_waters(context: Context, track: Track, found: Found) -> bool:
    return not (_others_pass(context, track) or _is_plain_meeting(context, track, found))


@compiled
def lay_at_berth(context: Context, track: Track, found: Found) -> bool:
    """It never swung, and may have been made fast."""
    around = surroundings(context.sea, track.lat, track.lon)
    in_port = around.port_reaches <= 1 and track.status != NavStatus.ANCHORED
    return not found.glaring and (in_port or around.shore_m <= QUAY_M or lies_at(context, track, marks.BERTH))


@compiled
def is_off_lane(context: Context, track: Track) -> bool:
    """Training cannot have seen every anchorage in use, but there is none in a lane."""
    return not lies_at(context, track, marks.ONE_WAY)


@compiled
def says_anchored_off_lane(context: Context, track: Track, found: Found) -> bool:
    return (track.status == NavStatus.ANCHORED or track.status == NavStatus.MOORED) and is_off_lane(context, track)


@compiled
def has_neighbours_off_lane(context: Context, track: Track, found: Found) -> bool:
    return context.report.local_count > 0 and is_off_lane(context, track)


@compiled
def is_in_port_off_lane(context: Context, track: Track, found: Found) -> bool:
    return surroundings(context.sea, track.lat, track.lon).port_reaches <= 1 and is_off_lane(context, track)


@compiled
def creeps_among_others(context: Context, track: Track, found: Found) -> bool:
    return not found.glaring and context.report.local_count > 0


@compiled
def creeps_in_narrow_water(context: Context, track: Track, found: Found) -> bool:
    """As ships do that wait for a lock or a bridge."""
    return not found.glaring and surroundings(context.sea, track.lat, track.lon).room_m <= NARROW_M


@compiled
def is_known(context: Context, track: Track) -> bool:
    return context.run.learned and lies_at(context, track, marks.VISITED)


@compiled
def _is_known_open(context: Context, track: Track) -> bool:
    return _others_pass(context, track) and not _others_stop(context, track)


@compiled
def has_no_sea_room(context: Context, track: Track, found: Found) -> bool:
    """For one under power. A hazard that the user has drawn is one in any water."""
    return not (found.grave or track.drift.how or has_room(context, track, NARROW_M))


@compiled
def is_in_unknown_sound(context: Context, track: Track, found: Found) -> bool:
    """Land lies ahead on most courses, and no model knows the channel."""
    is_bound = not (found.grave or track.drift.how or is_known(context, track))
    return is_bound and is_landlocked(context, track)


@compiled
def is_berthing(context: Context, track: Track, found: Found) -> bool:
    is_slow = track.sog <= _BERTHING_KN and not (found.grave or track.drift.how)
    return is_slow and surroundings(context.sea, track.lat, track.lon).port_reaches <= _HARBOUR_REACHES


@compiled
def follows_others(context: Context, track: Track, found: Found) -> bool:
    return not track.drift.how and is_on_route(
        context.routes, track.lat, track.lon, track.cog, _ROUTE_M, _ROUTE_DEGREES
    )


@compiled
def is_in_narrow_water(context: Context, track: Track, found: Found) -> bool:
    return surroundings(context.sea, track.lat, track.lon).room_m <= NARROW_M and not _is_known_open(context, track)


@compiled
def is_inshore(context: Context, track: Track, found: Found) -> bool:
    around = surroundings(context.sea, track.lat, track.lon)
    return (around.shore_m <= INSHORE_M or around.port_reaches <= 1) and is_off_lane(context, track)


@compiled
def is_in_pilotage_water(context: Context, track: Track, found: Found) -> bool:
    """Inshore, but not merely coasting: there a ship has no pilot or berth to slow for."""
    around = surroundings(context.sea, track.lat, track.lon)
    is_coasting = around.port_reaches > ROADS_REACHES and around.room_m >= OPEN_WATER_M
    return not is_coasting and is_inshore(context, track, found)


@compiled
def is_boat_in_narrow_water(context: Context, track: Track, found: Found) -> bool:
    is_boat = track.by_starter and role_of(track.ship_type, track.size) != Role.SHIP
    return is_boat and is_in_narrow_water(context, track, found)
