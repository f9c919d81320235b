"""Grounds for excuses that lie in what a vessel is doing: waiting, arriving, or making everyday changes."""

from wakeline.base.seamanship import (
    STEAMING_KN,
    STILL_KN,
    UNDER_WAY_KN,
)
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.vessel_classes import Role, role_of
from wakeline.models.detector.verdict import is_harbour, says_at_work
from wakeline.models.sea.surroundings import surroundings
from wakeline.stream.alerts.kinds import Found
from wakeline.stream.core.conduct import Rest, Wait
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.excuses.of_meeting import HARBOUR_KN
from wakeline.stream.excuses.of_place import NARROW_M, is_off_lane
from wakeline.stream.tracks.arriving import ROADS_REACHES, is_arriving, is_gradual
from wakeline.stream.tracks.changes import is_one_alteration, is_only_steering
from wakeline.stream.tracks.dangers import is_landlocked
from wakeline.stream.tracks.voyages import WAITED_S, is_on_passage

_PAUSE_S, _APPROACH_M = 2700.0, 100 * 1852.0  # from such stops off California and the eastern US
_ANCHORAGES_M = 30 * 1852.0  # the farthest that were in use off the Gulf coast
_GATHERING_KN = 0.3  # from one fix to the next, by judgement: more than the speed of a drift wavers


@compiled
def has_come_to_anchor(context: Context, track: Track, found: Found) -> bool:
    """It has slowed gradually near a port, and lies in one place."""
    halt, near_port = track.voyage.halt, surroundings(context.sea, track.lat, track.lon).port_m <= _ANCHORAGES_M
    lies = track.lying.how == Rest.SETTLING and track.sog < STILL_KN and is_gradual(halt.before, halt.began)
    return lies and near_port and is_off_lane(context, track)


@compiled
def follows_bends(context: Context, track: Track, found: Found) -> bool:
    is_narrow = surroundings(context.sea, track.lat, track.lon).room_m <= NARROW_M
    return is_only_steering(context.changes) and (is_narrow or is_landlocked(context, track))


@compiled
def is_waiting(context: Context, track: Track, found: Found) -> bool:
    halt = track.voyage.halt
    return track.waiting != Wait.NONE and (halt.adrift_s >= WAITED_S or not halt.going.time)


@compiled
def idles_in_roads(context: Context, track: Track, found: Found) -> bool:
    near = surroundings(context.sea, track.lat, track.lon).port_reaches <= ROADS_REACHES
    is_there = near or is_arriving(context.sea, track.voyage, track.lat, track.lon)
    return is_there and track.sog < HARBOUR_KN and is_off_lane(context, track)


@compiled
def has_paused(context: Context, track: Track, found: Found) -> bool:
    """Before they arrive, ships stop to try their engines astern, or to take a pilot."""
    halt = track.voyage.halt
    brief = track.time - halt.began.time < _PAUSE_S and is_gradual(halt.before, halt.began)
    near_port = surroundings(context.sea, track.lat, track.lon).port_m <= _APPROACH_M
    return halt.before.time > 0 and brief and near_port and is_off_lane(context, track)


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
def is_under_way_again(context: Context, track: Track, found: Found) -> bool:
    """Or it is gathering way."""
    gathers = track.sog > UNDER_WAY_KN and track.sog - context.leg.before.sog >= _GATHERING_KN and context.leg.joined
    return track.voyage.halt.going.time > 0 or track.sog > STEAMING_KN or gathers


@compiled
def is_not_glaring(context: Context, track: Track, found: Found) -> bool:
    return not found.glaring


@compiled
def is_mild_for_small_craft(context: Context, track: Track, found: Found) -> bool:
    return not found.glaring and role_of(track.ship_type, track.size) != Role.SHIP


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
