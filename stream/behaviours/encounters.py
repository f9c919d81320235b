"""Rendezvous and collision risk, from the neighbours stamped on each report."""

from wakeline.models.places import grid as places
from wakeline.models.places.grid import is_marked
from wakeline.models.ship_types import is_large, works_alongside
from wakeline.stream.alerts.episodes import find, state_facts
from wakeline.stream.alerts.kinds import COLLISION_RISK, CRITICAL, RENDEZVOUS, WARNING
from wakeline.stream.behaviours.motion import HOLD_S, SLOW_KN, is_open_water
from wakeline.stream.compiled import compiled
from wakeline.stream.core.context import Context
from wakeline.stream.geometry import closest_approach, length_of, velocity
from wakeline.stream.log.records import Row

_MEETING_M, _MEETING_S = 250.0, 1800.0
_UNDER_WAY_KN = 5.0
_PASSING_M, _COLLISION_M = 300.0, 60.0
_WARNING_S, _SUSTAINED_S, _COLLISION_HOLD_S = 180.0, 20.0, 600.0


@compiled
def watch_rendezvous(context: Context, track: Row, other: Row) -> None:
    apart_m = length_of(other.east, other.north)
    if not (other.mmsi and apart_m <= _MEETING_M and track.sog < SLOW_KN and other.sog < SLOW_KN):
        track.partner = 0
    elif other.mmsi != track.partner:
        track.partner, track.meeting_since = other.mmsi, track.time
    # Both vessels see the meeting, and one of them tells of it.
    elif track.time - track.meeting_since >= _MEETING_S and track.mmsi < other.mmsi:
        at_work = works_alongside(track.ship_type) or works_alongside(other.ship_type)
        if not at_work and is_open_water(context, track):
            row = find(context, track, RENDEZVOUS, WARNING, track.meeting_since, HOLD_S, other.mmsi)
            state_facts(context, row, apart_m, track.time - track.meeting_since, 0.0, 0.0)


@compiled
def _is_small(vessel: Row) -> bool:
    return bool((vessel.length or vessel.ship_type) and not is_large(vessel.ship_type, vessel.length))


@compiled
def _close_passes_are_rare(context: Context, track: Row, fix: Row) -> bool:
    if context.run.learned and not track.outside:
        return not is_marked(context.places, places.CLOSE_PASSES, track.lat, track.lon)
    return bool(fix.local_count == 1)  # with no model, only two ships by themselves are surely not in a harbour


@compiled
def watch_collision(context: Context, track: Row, fix: Row) -> None:
    other, earlier = fix.threat, track.threat
    track.threat = 0
    if not (other.mmsi and track.sog > _UNDER_WAY_KN and other.sog > _UNDER_WAY_KN):
        return
    own_east, own_north = velocity(track.sog, track.cog)
    east, north = velocity(other.sog, other.cog)
    seconds, metres = closest_approach(other.east, other.north, east - own_east, north - own_north)
    if not (0 < seconds <= _WARNING_S and metres <= _PASSING_M):
        return
    track.close_pass = True
    if metres > _COLLISION_M or works_alongside(track.ship_type) or works_alongside(other.ship_type):
        return
    track.threat = other.mmsi
    if earlier != other.mmsi:
        track.threat_since = track.time
    # Both vessels see the risk, and the faster one tells of it.
    tells = track.sog > other.sog or (track.sog == other.sog and track.mmsi < other.mmsi)
    lasted = track.time - track.threat_since >= _SUSTAINED_S
    if tells and lasted and not (_is_small(track) and _is_small(other)) and _close_passes_are_rare(context, track, fix):
        row = find(context, track, COLLISION_RISK, CRITICAL, track.threat_since, _COLLISION_HOLD_S, other.mmsi)
        state_facts(context, row, metres, seconds, length_of(other.east, other.north), 0.0)
