"""A ship that stands on towards the shore or a hazard, or is being set on to it."""

import math

from wakeline.base.geometry import KNOT, moved, velocity, wrapped
from wakeline.base.seamanship import STEAMING_KN
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.records import Record, f4, f8, i4
from wakeline.models.routes.guides import is_on_route
from wakeline.models.sea.shore import nearest_shore
from wakeline.models.sea.surroundings import OFFSHORE_M, OPEN_WATER_M, surroundings
from wakeline.stream.alerts import kinds
from wakeline.stream.alerts.findings import evidence_getter, find
from wakeline.stream.alerts.kinds import Event, Found, Kind, Severity
from wakeline.stream.alerts.paths import straight_path
from wakeline.stream.alerts.phrases import Wording, measured
from wakeline.stream.core.behaviour import Behaviour, Reset, Setting
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import Report
from wakeline.stream.tracks.dangers import NO_ZONE, closes_shore, has_room, shore_ahead, zone_ahead
from wakeline.stream.tracks.drifting import motion_over_ground

KIND = Kind(code=27, gravity=65, story=kinds.MOTION, hold_s=600.0, stands=True)
# These were chosen on ships in the eastern US that a program made to miss a turn, and on the same traffic untouched.
_HOLDING_DEGREES, _HOLDING_SHARE, _STOOD_ON_S = 4.0, 0.92, 480.0
_OPEN_COAST_S, _OFF_ROUTE_S, _ACT_NOW_S = 1200.0, 870.0, 330.0
_CLEAR_OF_PORTS_REACHES, _ROUTES_NEAR_M = 2.0, 4000.0
_WALL_DEGREES, _WALL_DEPTH, _INLAND_M = 10.0, 1.6, 1000.0
# By judgement: the time to get a tug to her, and to start an engine or let go an anchor.
_SET_ASHORE_S, _ANCHOR_NOW_S = 3600.0, 1200.0
_LOOK_EVERY_S = 20.0  # by judgement
# By judgement: a ship with sea room keeps farther off, since a shoreline shows no reefs; and two hours' run.
_OFFING_M, _SEA_ROOM_M, _INBOUND_M = 1852.0, 45_000.0, 24 * 1852.0


class Holding(Record):
    since: f8
    course: f4
    knots: f4  # the most since
    looked: f8


class Danger(Record):
    since: f8  # 0 if it is adrift
    knots: f4
    course: f4
    distance_m: f4
    zone: i4
    skirts: bool  # the distance is to where it will be within _OFFING_M


_evidence = evidence_getter(Danger)


@compiled
def _note_holding(track: Track, state: Holding) -> None:
    holds = abs(wrapped(track.cog - state.course)) <= _HOLDING_DEGREES and track.sog >= _HOLDING_SHARE * state.knots
    if not (holds and state.since):
        state.since, state.course, state.knots = track.time, track.cog, track.sog
    state.knots = max(state.knots, track.sog)


@compiled
def _is_wall(context: Context, track: Track, metres: float) -> bool:
    """The coast ahead has no opening to either side, and is no spit or breakwater."""
    for side in (-1.0, -0.5, 0.5, 1.0):
        if shore_ahead(context, track, track.cog + side * _WALL_DEGREES, _WALL_DEPTH * metres) == math.inf:
            return False
    lat, lon = _spot_ahead(track, metres + _INLAND_M)
    return nearest_shore(context.sea.shore, lat, lon)[0] < 0


@compiled
def _is_off_open_coast(context: Context, track: Track, metres: float) -> bool:
    """Both here and so far ahead, it has sea room and no port is near."""
    for ahead_m in (0.0, metres):
        lat, lon = _spot_ahead(track, ahead_m)
        around = surroundings(context.sea, lat, lon)
        if around.room_m < OPEN_WATER_M or around.port_reaches <= _CLEAR_OF_PORTS_REACHES:
            return False
    return has_room(context, track, OPEN_WATER_M)


@compiled
def _spot_ahead(track: Track, metres: float) -> tuple[float, float]:
    east, north = velocity(abs(metres) / KNOT, track.cog + 180 * (metres < 0))
    return moved(track.lat, track.lon, east, north)


@compiled
def _has_left_routes(context: Context, track: Track) -> bool:
    """Training saw ships near here, or a little way astern."""
    for astern_m in (0.0, _ROUTES_NEAR_M):
        lat, lon = _spot_ahead(track, -astern_m)
        if is_on_route(context.routes, lat, lon, track.cog, _ROUTES_NEAR_M, 90.0):
            return True
    return False


@compiled
def _makes_landfall(context: Context, track: Track, state: Holding) -> bool:
    """It comes straight in from the open sea. One that is coasting, or threading a strait, passes close by design."""
    if track.time - state.since < _OPEN_COAST_S or not has_room(context, track, _SEA_ROOM_M):
        return False
    lat, lon = _spot_ahead(track, -_INBOUND_M)
    return surroundings(context.sea, lat, lon).shore_m >= OFFSHORE_M


@compiled
def _time_to_warn(context: Context, track: Track, metres: float) -> tuple[float, bool]:
    """By how much is known of these waters; and whether that is enough to be sure of her."""
    is_wall = _is_wall(context, track, metres)
    if _has_left_routes(context, track):
        return _OFF_ROUTE_S, is_wall
    if _is_off_open_coast(context, track, max(0.0, metres - _OFFING_M)):
        return _OPEN_COAST_S, is_wall
    return _ACT_NOW_S * is_wall, False


@compiled
def _find_risk(context: Context, track: Track, state: Holding, severity: int, metres: float, zone: int) -> Found:
    adrift = track.drift.how > 0
    found = find(context, KIND, severity, track.drift.start.time if adrift else track.time)
    found.glaring, found.grave, seen = True, zone != NO_ZONE, _evidence(found)
    seen.since, seen.distance_m, seen.zone, seen.skirts = state.since * (not adrift), metres, zone, False
    seen.knots, seen.course = motion_over_ground(track)
    return found


@compiled
def _on_fix(context: Context, track: Track, state: Holding, report: Report) -> None:
    _note_holding(track, state)
    adrift = track.drift.how > 0
    stands_on = track.sog > STEAMING_KN and track.time - state.since >= _STOOD_ON_S
    if not (adrift or stands_on) or track.time - state.looked < _LOOK_EVERY_S:
        return
    knots, course = motion_over_ground(track)
    state.looked, reach_m = track.time, knots * KNOT * (_SET_ASHORE_S if adrift else _OPEN_COAST_S)
    metres, zone = zone_ahead(context, track, course, reach_m, False)
    shore_m = shore_ahead(context, track, course, reach_m)
    if shore_m <= metres:
        metres, zone = shore_m, NO_ZONE
    if metres < math.inf:
        left_s, warn_s, is_sure = metres / (knots * KNOT), math.inf, True
        if not adrift and zone == NO_ZONE:
            warn_s, is_sure = _time_to_warn(context, track, metres)
        is_urgent = is_sure and left_s <= (_ANCHOR_NOW_S if adrift else _ACT_NOW_S)
        _find_risk(
            context, track, state, Severity.CRITICAL if is_urgent else Severity.WARNING, metres, zone
        ).glaring = left_s <= warn_s
    elif not adrift and _makes_landfall(context, track, state):
        metres = closes_shore(context, track, _OFFING_M, reach_m)
        if metres < math.inf:
            found = _find_risk(context, track, state, Severity.WARNING, metres, NO_ZONE)
            found.glaring = _is_off_open_coast(context, track, metres) and not _has_left_routes(context, track)
            _evidence(found).skirts = True


def _words(event: Event, seen: Danger, setting: Setting) -> Wording:
    name = "the shore" if seen.zone == NO_ZONE else setting.policy.zones.name_at(seen.zone)
    away = measured(f"distance to {'within a mile of ' * seen.skirts}{name}", seen.distance_m, "m", event.fix_time)
    left = measured("time left", seen.distance_m / (seen.knots * KNOT), "s", event.fix_time)
    speed, course = (
        measured("speed", seen.knots, "kn", event.fix_time),
        measured("course", seen.course, "°T", event.fix_time),
    )
    path = straight_path(event, seen.knots, seen.course, left["value"])
    reach = f"will {'be within a mile of' if seen.skirts else 'reach'} it in {left['seen']}, {away['seen']} on"
    if not seen.since:
        predicate = f"is being set on to {name} at {speed['seen']} towards {course['seen']}, and {reach}"
        return Wording(predicate, [left, away, speed, course], path)
    held = measured("time on this course", event.fix_time - seen.since, "s", event.fix_time)
    predicate = (
        f"is standing on towards {name}: it has held {course['seen']} for {held['seen']}, and at {speed['seen']}"
    )
    may_have_a_channel = seen.zone == NO_ZONE and event.finding.severity < Severity.CRITICAL
    reach += ", unless it turns or has a channel that the shoreline lacks" * may_have_a_channel
    return Wording(f"{predicate} {reach}", [left, away, speed, course, held], path)


BEHAVIOUR = Behaviour(
    "grounding-risk",
    KIND,
    "A ship has held its course and speed for 8 minutes towards land or a [hazard](zones.md). The warning comes 20 "
    "minutes before a hazard or open coast, or before a ship from the ocean closes to within a mile. It comes 14.5 "
    "minutes before the shore near learned routes, and 5.5 in other port or sheltered waters. It is critical at 5.5 "
    "minutes, except in those other waters or if the coast has an opening. A drifting ship gets a warning at one "
    "hour, and is critical at 20 minutes",
    standing="standing into danger",
    words=_words,
    evidence=Danger,
    state=Holding,
    reset=Reset.WITH_CONTACT,
    on_fix=_on_fix,
)
