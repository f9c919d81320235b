"""The tests behind the excuses. Each is about the place and the moment, and about both vessels of a pair."""

from wakeline.base.geometry import KNOT, length_of, moved, wrapped
from wakeline.base.seamanship import (
    ANCHORED,
    CROWD,
    MOORED,
    RESTRICTED,
    STEAMING_KN,
    STILL_KN,
    STOPPED_KN,
    UNDER_WAY_KN,
)
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.vessel_classes import (
    AS_SHIP,
    DUTY_OF,
    FISHING,
    GROUP_OF,
    LARGE,
    SMALL,
    UNSIZED,
    is_ship,
    role_of,
    size_of,
)
from wakeline.models.chart import marks
from wakeline.models.chart.marks import NO_CELL, find_key, is_marked
from wakeline.models.detector.verdict import is_harbour, says_at_work
from wakeline.models.routes.guides import is_on_route
from wakeline.models.sea.surroundings import surroundings
from wakeline.stream.alerts.kinds import Found
from wakeline.stream.behaviours.registry import KIND_TABLE
from wakeline.stream.core.context import Context
from wakeline.stream.core.doing import NOT_WAITING, SETTLING
from wakeline.stream.core.state import Track
from wakeline.stream.log.mmsi import is_federal, is_placeholder
from wakeline.stream.log.names import serves_a_state
from wakeline.stream.log.records import CLOSE_M, SHIP
from wakeline.stream.tracks.arriving import ROADS_REACHES, is_arriving, is_gradual
from wakeline.stream.tracks.changes import is_one_alteration
from wakeline.stream.tracks.checking import is_erratic
from wakeline.stream.tracks.company import have_moved_together
from wakeline.stream.tracks.dangers import has_room
from wakeline.stream.tracks.reach import OLDEST_FIX_S
from wakeline.stream.tracks.reception import reception_is_good
from wakeline.stream.tracks.voyages import WAITED_S, is_on_passage
from wakeline.stream.tracks.wake import goes_to_and_fro

_HARBOUR_REACHES = 0.3  # by judgement: so far into a port's reach, a vessel alongside a ship is helping it
_NARROW_M = 3000.0  # by judgement: ships in water this narrow keep to a channel, and meet close as a matter of course
_QUAY_M = 1000.0  # a quay lies so far beyond the shoreline at Los Angeles and Houston
_PAUSE_S, _APPROACH_M = 2700.0, 100 * 1852.0  # from such stops off California and the eastern US
_MISTIMED_FOR_S = 3 * 86400.0  # by judgement: it will be heard by the same satellites for the rest of its crossing
_ANCHORAGES_M = 30 * 1852.0  # the farthest that were in use off the Gulf coast
_ROUTE_M, _ROUTE_DEGREES = 300.0, 15.0  # chosen on the channels of the eastern US
_BERTHING_KN = 7.0  # by judgement: in a harbour, a ship this slow is making for her berth
_GATHERING_KN = 0.3  # from one fix to the next, by judgement: more than the speed of a drift wavers
_BEND_DEGREES, _HARBOUR_KN = 40.0, 10.0  # from meetings in the channel and roads of Houston
_INSHORE_M = 6 * 1852.0  # by judgement: nearer, ships anchor, take pilots and round headlands


@compiled
def _marked(context: Context, track: Track, mark: marks.Mark) -> bool:
    return is_marked(context.chart, mark, track.lat, track.lon)


@compiled
def _is_pair(found: Found) -> bool:
    return bool(KIND_TABLE[found.kind].of_pair)


@compiled
def is_muted(context: Context, track: Track, found: Found) -> bool:
    return context.run.muted >> found.kind & 1 != 0


@compiled
def is_exempt(context: Context, track: Track, found: Found) -> bool:
    other = _is_pair(found) and find_key(context.exempt, found.subject) != NO_CELL
    return other or find_key(context.exempt, track.mmsi) != NO_CELL


@compiled
def is_no_vessel(context: Context, track: Track, found: Found) -> bool:
    return track.craft != SHIP


@compiled
def shares_its_number(context: Context, track: Track, found: Found) -> bool:
    return is_placeholder(track.mmsi)


@compiled
def has_doubtful_position(context: Context, track: Track, found: Found) -> bool:
    return context.report.doubtful or (_is_pair(found) and context.report.nearest.doubtful)


@compiled
def has_erratic_speed(context: Context, track: Track, found: Found) -> bool:
    return is_erratic(track)


@compiled
def left_doubtful_position(context: Context, track: Track, found: Found) -> bool:
    return context.report.doubtful or track.left.doubtful


@compiled
def is_under_interference(context: Context, track: Track, found: Found) -> bool:
    return context.report.interfered


@compiled
def is_out_of_hearing(context: Context, track: Track, found: Found) -> bool:
    return not reception_is_good(context.chart, track, context.report)


@compiled
def is_no_ship(context: Context, track: Track, found: Found) -> bool:
    return not is_ship(track)


@compiled
def is_no_ship_or_fisher(context: Context, track: Track, found: Found) -> bool:
    return not (is_ship(track) or GROUP_OF[track.ship_type] == FISHING)


@compiled
def is_not_large(context: Context, track: Track, found: Found) -> bool:
    return track.size != LARGE


@compiled
def is_unsized(context: Context, track: Track, found: Found) -> bool:
    """Or only its conduct makes it large, and it has not stopped dead: crew boats steam as steadily as ships."""
    return track.size == UNSIZED or (not (track.length or track.ship_type) and track.sog >= STOPPED_KN)


@compiled
def _small_of_pair(context: Context, track: Track) -> tuple[bool, bool, bool]:
    """Whether the faster is small, whether the slower is, and whether the slower lies still."""
    report, other = context.report, context.report.nearest
    own_small = track.size == SMALL
    other_small = size_of(other.ship_type, other.length) == SMALL
    if other.sog > report.sog:
        return other_small, own_small, not report.sog >= UNDER_WAY_KN
    return own_small, other_small, not other.sog >= UNDER_WAY_KN


@compiled
def boats_meet(context: Context, track: Track, found: Found) -> bool:
    faster, slower, lying = _small_of_pair(context, track)
    return (faster and slower) or (lying and (faster or slower))


@compiled
def boat_closes(context: Context, track: Track, found: Found) -> bool:
    """A boat that is the faster of the two can turn in its own length, and is most often coming alongside."""
    return _small_of_pair(context, track)[0]


@compiled
def has_duty(context: Context, track: Track, found: Found) -> bool:
    return bool(DUTY_OF[track.ship_type] or (_is_pair(found) and DUTY_OF[context.report.nearest.ship_type]))


@compiled
def is_state_ship(context: Context, track: Track, found: Found) -> bool:
    return serves_a_state(track) or is_federal(track.mmsi)


@compiled
def is_fisher(context: Context, track: Track, found: Found) -> bool:
    return bool(GROUP_OF[track.ship_type] == FISHING)


@compiled
def is_restricted(context: Context, track: Track, found: Found) -> bool:
    return track.status == RESTRICTED


@compiled
def is_with_tug(context: Context, track: Track, found: Found) -> bool:
    return context.report.with_tug or (_is_pair(found) and context.report.nearest.with_tug)


@compiled
def is_in_company(context: Context, track: Track, found: Found) -> bool:
    return context.report.with_tug or track.company.now


@compiled
def _others_stop(context: Context, track: Track) -> bool:
    return _marked(context, track, marks.SHIPS_STOP if track.size == LARGE else marks.BOATS_STOP)


@compiled
def _others_pass(context: Context, track: Track) -> bool:
    mark = marks.SHIPS_PASS if track.size == LARGE else marks.BOATS_PASS
    return _marked(context, track, mark) or _marked(context, track, marks.ONE_WAY)


@compiled
def _is_plain_meeting(context: Context, track: Track, found: Found) -> bool:
    """Two ships alongside each other at sea, by themselves. That needs no knowledge of the waters."""
    apart = _is_pair(found) and found.glaring and context.report.local_count < CROWD
    return apart and surroundings(context.sea, track.lat, track.lon).port_reaches > _HARBOUR_REACHES


@compiled
def others_stop_here(context: Context, track: Track, found: Found) -> bool:
    return _others_stop(context, track) and not _is_plain_meeting(context, track, found)


@compiled
def is_in_unknown_waters(context: Context, track: Track, found: Found) -> bool:
    return not (_others_pass(context, track) or _is_plain_meeting(context, track, found))


@compiled
def lies_moored(context: Context, track: Track, found: Found) -> bool:
    """One of a pair does. A status is often left unchanged, so its speed must agree."""
    report, other = context.report, context.report.nearest
    own = report.status == MOORED and not report.sog >= UNDER_WAY_KN
    return own or (other.status == MOORED and not other.sog >= UNDER_WAY_KN)


@compiled
def passes_a_quay(context: Context, track: Track, found: Found) -> bool:
    """The other lies still against the shore, whatever its status says."""
    other = context.report.nearest
    lat, lon = moved(context.report.lat, context.report.lon, other.east, other.north)
    return other.sog < STILL_KN and other.status != ANCHORED and surroundings(context.sea, lat, lon).shore_m <= _QUAY_M


@compiled
def lie_moored_together(context: Context, track: Track, found: Found) -> bool:
    return lies_moored(context, track, found) and not have_moved_together(track)


@compiled
def lay_at_berth(context: Context, track: Track, found: Found) -> bool:
    """It never swung, and may have been made fast."""
    around = surroundings(context.sea, track.lat, track.lon)
    in_port = around.port_reaches <= 1 and track.status != ANCHORED
    return not found.glaring and (in_port or around.shore_m <= _QUAY_M or _marked(context, track, marks.BERTH))


@compiled
def _is_off_lane(context: Context, track: Track) -> bool:
    """Training cannot have seen every anchorage in use, but there is none in a lane."""
    return not _marked(context, track, marks.ONE_WAY)


@compiled
def says_anchored_off_lane(context: Context, track: Track, found: Found) -> bool:
    return (track.status == ANCHORED or track.status == MOORED) and _is_off_lane(context, track)


@compiled
def has_come_to_anchor(context: Context, track: Track, found: Found) -> bool:
    """It has slowed gradually near a port, and lies in one place."""
    halt, near_port = track.voyage.halt, surroundings(context.sea, track.lat, track.lon).port_m <= _ANCHORAGES_M
    lies = track.lying.how == SETTLING and track.sog < STILL_KN and is_gradual(halt.before, halt.began)
    return lies and near_port and _is_off_lane(context, track)


@compiled
def has_neighbours_off_lane(context: Context, track: Track, found: Found) -> bool:
    return context.report.local_count > 0 and _is_off_lane(context, track)


@compiled
def is_in_port_off_lane(context: Context, track: Track, found: Found) -> bool:
    return surroundings(context.sea, track.lat, track.lon).port_reaches <= 1 and _is_off_lane(context, track)


@compiled
def is_in_crowd(context: Context, track: Track, found: Found) -> bool:
    return context.report.close_count >= CROWD


@compiled
def creeps_among_others(context: Context, track: Track, found: Found) -> bool:
    return not found.glaring and context.report.local_count > 0


@compiled
def creeps_in_narrow_water(context: Context, track: Track, found: Found) -> bool:
    """As ships do that wait for a lock or a bridge."""
    return not found.glaring and surroundings(context.sea, track.lat, track.lon).room_m <= _NARROW_M


@compiled
def creeps_and_is_not_large(context: Context, track: Track, found: Found) -> bool:
    return not (found.glaring or track.size == LARGE)


@compiled
def close_passes_are_usual(context: Context, track: Track, found: Found) -> bool:
    return _marked(context, track, marks.CLOSE_PASSES)


@compiled
def _is_known_open(context: Context, track: Track) -> bool:
    return _others_pass(context, track) and not _others_stop(context, track)


@compiled
def _has_time_inshore(context: Context, track: Track, found: Found) -> bool:
    """Where no model knows the channels and anchorages, and until it is too late for the two to part."""
    is_unknown = not (context.run.learned and _marked(context, track, marks.VISITED))
    return is_unknown and not found.glaring and surroundings(context.sea, track.lat, track.lon).shore_m <= _INSHORE_M


@compiled
def may_meet_in_fairway(context: Context, track: Track, found: Found) -> bool:
    """They are about in line; or one lies still, and the other is down to harbour speed."""
    report, other = context.report, context.report.nearest
    if min(report.sog, other.sog) < UNDER_WAY_KN:
        return max(report.sog, other.sog) <= _HARBOUR_KN and _has_time_inshore(context, track, found)
    apart = abs(wrapped(report.cog - other.cog))
    return min(apart, 180 - apart) <= _BEND_DEGREES and _has_time_inshore(context, track, found)


@compiled
def may_be_a_pilot(context: Context, track: Track, found: Found) -> bool:
    """The faster of the two has not said what it is."""
    report, other = context.report, context.report.nearest
    size = size_of(other.ship_type, other.length) if other.sog > report.sog else size_of(track.ship_type, track.length)
    is_near = length_of(other.east, other.north) <= CLOSE_M
    return size == UNSIZED and is_near and _has_time_inshore(context, track, found)


@compiled
def has_no_sea_room(context: Context, track: Track, found: Found) -> bool:
    """For one under power. A hazard that the user has drawn is one in any water."""
    return not (found.grave or track.drift.how or has_room(context, track, _NARROW_M))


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
    return surroundings(context.sea, track.lat, track.lon).room_m <= _NARROW_M and not _is_known_open(context, track)


@compiled
def is_waiting(context: Context, track: Track, found: Found) -> bool:
    halt = track.voyage.halt
    return track.waiting != NOT_WAITING and (halt.adrift_s >= WAITED_S or not halt.going.time)


@compiled
def is_inshore(context: Context, track: Track, found: Found) -> bool:
    around = surroundings(context.sea, track.lat, track.lon)
    return (around.shore_m <= _INSHORE_M or around.port_reaches <= 1) and _is_off_lane(context, track)


@compiled
def is_in_roads(context: Context, track: Track, found: Found) -> bool:
    near = surroundings(context.sea, track.lat, track.lon).port_reaches <= ROADS_REACHES
    return (near or is_arriving(context.sea, track.voyage, track.lat, track.lon)) and _is_off_lane(context, track)


@compiled
def has_paused(context: Context, track: Track, found: Found) -> bool:
    """Before they arrive, ships stop to try their engines astern, or to take a pilot."""
    halt = track.voyage.halt
    brief = track.time - halt.began.time < _PAUSE_S and is_gradual(halt.before, halt.began)
    near_port = surroundings(context.sea, track.lat, track.lon).port_m <= _APPROACH_M
    return halt.before.time > 0 and brief and near_port and _is_off_lane(context, track)


@compiled
def slows_for_port(context: Context, track: Track, found: Found) -> bool:
    """A model of the area knows where ships do that."""
    voyage = track.voyage
    slowing = is_on_passage(voyage) and voyage.held.time < track.time and is_gradual(voyage.held, track)
    near_port = track.by_starter and surroundings(context.sea, track.lat, track.lon).port_m <= _APPROACH_M
    return near_port and (slowing or has_paused(context, track, found))


@compiled
def may_be_at_a_waypoint(context: Context, track: Track, found: Found) -> bool:
    """With no lanes to go by, one alteration tells nothing; nor does any mild change in the open ocean."""
    if found.grave or not track.by_starter:
        return False
    return is_one_alteration(context.changes) or surroundings(context.sea, track.lat, track.lon).port_m > _APPROACH_M


@compiled
def is_boat_in_narrow_water(context: Context, track: Track, found: Found) -> bool:
    is_boat = track.by_starter and role_of(track.ship_type, track.size) != AS_SHIP
    return is_boat and is_in_narrow_water(context, track, found)


@compiled
def has_leaping_speed(context: Context, track: Track, found: Found) -> bool:
    """The stop itself is one leap."""
    return track.leaps > 2


@compiled
def is_often_mistimed(context: Context, track: Track, found: Found) -> bool:
    """And the other place is no farther off than it sails in the hours by which such a fix may be out."""
    reach_m = max(STEAMING_KN, track.sog) * KNOT * OLDEST_FIX_S
    return track.time - track.mistimed <= _MISTIMED_FOR_S and found.measure <= reach_m


@compiled
def works_to_and_fro(context: Context, track: Track, found: Found) -> bool:
    return goes_to_and_fro(track)


@compiled
def is_under_way_again(context: Context, track: Track, found: Found) -> bool:
    """Or it is gathering way."""
    gathers = track.sog > UNDER_WAY_KN and track.sog - context.leg.before.sog >= _GATHERING_KN and context.leg.joined
    return track.voyage.halt.going.time > 0 or track.sog > STEAMING_KN or gathers


@compiled
def is_not_glaring(context: Context, track: Track, found: Found) -> bool:
    return not found.glaring


@compiled
def is_mild_for_small_craft(context: Context, track: Track, found: Found) -> bool:
    return not found.glaring and role_of(track.ship_type, track.size) != AS_SHIP


@compiled
def is_mild_at_work(context: Context, track: Track, found: Found) -> bool:
    return not found.glaring and says_at_work(context.minutes[context.run.minute])


@compiled
def is_mild_with_tug(context: Context, track: Track, found: Found) -> bool:
    return not found.glaring and context.report.with_tug


@compiled
def is_mild_in_harbour(context: Context, track: Track, found: Found) -> bool:
    if track.by_starter:
        return not found.grave and context.minutes[context.run.minute].port_reaches <= 1
    return not found.glaring and is_harbour(context.traffic.places[context.run.place])


@compiled
def is_mild_and_everyday(context: Context, track: Track, found: Found) -> bool:
    return not found.glaring and found.everyday
