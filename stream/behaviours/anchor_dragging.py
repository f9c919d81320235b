"""A ship at anchor that leaves its swinging circle, other than by steaming out of it."""

import numpy as np

from wakeline.base.codes import Code
from wakeline.base.geometry import (
    KNOT,
    bearing,
    closest_approach,
    distance,
    length_of,
    moved,
    offset,
    velocity,
    wrapped,
)
from wakeline.base.seamanship import NO_STATUS, STEAMING_KN, STOPPED_KN, UNDER_WAY_KN, NavStatus
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.record_ops import copy_record
from wakeline.base.toolkit.records import Record, f4, f8, i4, u1
from wakeline.stream.alerts import kinds
from wakeline.stream.alerts.findings import evidence_getter, find
from wakeline.stream.alerts.kinds import Event, Kind, Severity
from wakeline.stream.alerts.paths import straight_path
from wakeline.stream.alerts.phrases import Wording, measured, other_vessel
from wakeline.stream.core.behaviour import Behaviour, Reset, Setting
from wakeline.stream.core.conduct import Rest
from wakeline.stream.core.context import Context, Fix, Leg, is_inferred
from wakeline.stream.core.state import Track
from wakeline.stream.log.copying import copy_motion
from wakeline.stream.log.records import Neighbour, Report
from wakeline.stream.tracks.dangers import NO_ZONE, shore_ahead, zone_ahead

KIND = Kind(code=19, gravity=60, story=kinds.MOTION, stands=True)
# These were chosen so that no ship that swung at anchor off California or the eastern US is taken to drag.
_CHAIN_M, _UNSIZED_SHIP_M = 100.0, 180.0  # from the bow to the anchor, and the length of a ship that gives none
_SLACK_M, _UNSIZED_SLACK_M = 400.0, 600.0  # how far the anchor seems to move as a ship swings, from errors in those
_HEADLESS_CHAIN_M = 400.0
_AHEAD_DEGREES, _VEERING_DEGREES = 60.0, 45.0
_HAULED_M, _RIDING_UP_KN, _UNHAULED_S = 40.0, 0.05, 3600.0
_DRAGGING_KN = 0.3
_DANGER_S, _CLEARANCE_M = 1800.0, 200.0  # by judgement: the time to get an engine ready, and a ship's length


class _Ahead(Code):
    NOTHING = 0
    SHIP = 1
    ZONE = 2
    SHORE = 3


class Stay(Record):
    since: f8  # when it last anchored
    riding: bool
    lat: f8  # of the anchor
    lon: f8
    says_anchored: bool
    held: Fix  # the last at which it was well within its circle
    outside: bool  # at the fix before
    swung: bool  # or it lay so still that it may have been at a berth
    hauled_m: f4  # lately moved ahead, as a ship does when it heaves in its chain
    still_since: f8  # when it anchored, or last hauled


class Dragged(Record):
    held: Fix
    distance_m: f4
    danger: u1
    zone: i4
    other: Neighbour


_evidence = evidence_getter(Dragged)


@compiled
def _anchor(track: Track) -> tuple[float, float]:
    """A ship points at its anchor, so this stays put as it swings."""
    east, north = velocity(((track.length or _UNSIZED_SHIP_M) + _CHAIN_M) / KNOT, track.heading)
    return moved(track.lat, track.lon, east, north)


@compiled
def _is_weighing(track: Track, leg: Leg, stay: Stay) -> bool:
    ahead = min(track.sog, leg.before.sog) > STOPPED_KN and not abs(wrapped(track.cog - track.heading)) > _AHEAD_DEGREES
    if stay.says_anchored:
        return bool(
            track.status != NavStatus.ANCHORED
            or min(track.sog, leg.before.sog) > STEAMING_KN
            or (ahead and (min(track.sog, leg.before.sog) > UNDER_WAY_KN or not np.isnan(track.heading)))
        )
    return bool(ahead or track.sog > STEAMING_KN or np.isnan(track.heading))


@compiled
def _note_hauling(track: Track, before: Fix, stay: Stay) -> None:
    east, north = offset(before.lat, before.lon, track.lat, track.lon)
    ahead_east, ahead_north = velocity(1 / KNOT, track.heading)
    ahead_m = east * ahead_east + north * ahead_north - _RIDING_UP_KN * KNOT * (track.time - before.time)
    stay.hauled_m = max(0.0, stay.hauled_m + ahead_m)
    if stay.hauled_m > _HAULED_M:
        stay.still_since = track.time


@compiled
def _is_carried_off(track: Track, stay: Stay, least_m: float) -> bool:
    """A ship that has weighed turns on the spot, or goes ahead. One that drags keeps its head, and goes astern."""
    east, north = offset(stay.held.lat, stay.held.lon, track.lat, track.lon)
    moved_m, seconds = length_of(east, north), track.time - stay.held.time
    turned = abs(wrapped(track.heading - stay.held.heading)) > _VEERING_DEGREES
    ahead = abs(wrapped(bearing(east, north) - track.heading)) < _AHEAD_DEGREES
    settled = stay.says_anchored or stay.held.time - stay.still_since >= _UNHAULED_S
    if ahead or (turned and not stay.says_anchored) or not settled:
        return False
    return bool(moved_m >= max(least_m, _DRAGGING_KN * KNOT * seconds))


@compiled
def _danger(context: Context, track: Track, held: Fix, other: Neighbour) -> tuple[int, int]:
    """What lies on its way within half an hour, as it has dragged; and which zone, if a hazard or a cable."""
    east, north = offset(held.lat, held.lon, track.lat, track.lon)
    east, north = east / (track.time - held.time), north / (track.time - held.time)
    seconds, metres = closest_approach(other.east, other.north, -east, -north)
    if other.mmsi and other.sog < UNDER_WAY_KN and 0 < seconds <= _DANGER_S and metres <= _CLEARANCE_M:
        return _Ahead.SHIP, 0
    course, reach_m = bearing(east, north), length_of(east, north) * _DANGER_S
    for cables in (False, True):
        zone = zone_ahead(context, track, course, reach_m, cables)[1]
        if zone != NO_ZONE:
            return _Ahead.ZONE, zone
    for at in range(context.leg.touched):
        if context.zones.zones[context.touched[at].zone].cable and not is_inferred(context.leg, context.touched[at]):
            return _Ahead.ZONE, context.touched[at].zone
    return (_Ahead.SHORE if shore_ahead(context, track, course, reach_m) <= reach_m else _Ahead.NOTHING), 0


@compiled
def _on_fix(context: Context, track: Track, stay: Stay, report: Report) -> None:
    lying = track.lying
    lies = (
        lying.how == Rest.AT_ANCHOR or lying.how == Rest.AT_BERTH
    )  # in a steady wind, a ship at anchor does not swing
    if lies and stay.since != lying.since:
        stay.since, stay.still_since, stay.hauled_m, stay.swung = lying.since, lying.since, 0, False
        stay.riding, stay.says_anchored = (
            track.status == NavStatus.ANCHORED or track.status == NO_STATUS,
            track.status == NavStatus.ANCHORED,
        )
        stay.lat, stay.lon = _anchor(track)
    stay.swung |= lying.how == Rest.AT_ANCHOR
    stay.riding = stay.riding and not _is_weighing(track, context.leg, stay)
    if not stay.riding:
        return
    _note_hauling(track, context.leg.before, stay)
    slack_m = _SLACK_M if track.length else _UNSIZED_SLACK_M
    if np.isnan(track.heading):
        slack_m = 2 * ((track.length or _UNSIZED_SHIP_M) + _HEADLESS_CHAIN_M)
    lat, lon = _anchor(track)
    away_m = distance(stay.lat, stay.lon, lat, lon)
    if away_m <= slack_m / 2:
        copy_motion(stay.held, track)
        stay.held.time = track.time
    was_outside, stay.outside = stay.outside, away_m > slack_m
    if was_outside and stay.outside and _is_carried_off(track, stay, slack_m / 2):
        danger, zone = _danger(context, track, stay.held, report.nearest)
        found = find(context, KIND, Severity.CRITICAL if danger else Severity.WARNING, stay.held.time)
        found.glaring, seen = stay.swung, _evidence(found)
        copy_record(seen.held, stay.held)
        copy_record(seen.other, report.nearest)
        seen.distance_m = distance(stay.held.lat, stay.held.lon, track.lat, track.lon)
        seen.danger, seen.zone = danger, zone


def _words(event: Event, seen: Dragged, setting: Setting) -> Wording:
    made_good = measured("distance made good", seen.distance_m, "m", event.fix_time, "within its swinging circle")
    lasted = measured("time taken", event.fix_time - seen.held.time, "s", event.fix_time)
    predicate = "seems to be dragging its anchor: it has left its swinging circle, "
    predicate += f"making good {made_good['seen']} in {lasted['seen']}"
    if seen.danger == _Ahead.ZONE:
        predicate += f", towards {setting.policy.zones.name_at(seen.zone)}"
    elif seen.danger:
        predicate += f", towards {other_vessel(seen.other) if seen.danger == _Ahead.SHIP else 'the shore'}"
    course = bearing(*offset(seen.held.lat, seen.held.lon, event.lat, event.lon))
    return Wording(
        predicate,
        [made_good, lasted],
        straight_path(event, seen.distance_m / lasted["value"] / KNOT, course, _DANGER_S),
    )


BEHAVIOUR = Behaviour(
    "anchor-dragging",
    KIND,
    "A ship at anchor leaves its swinging circle by 400 m, without heaving in or changing its status. Critical if "
    "within 30 minutes it would reach a hazard, a cable, a ship lying still or the shore",
    standing="dragging its anchor",
    words=_words,
    evidence=Dragged,
    state=Stay,
    reset=Reset.WITH_CONTACT,
    on_fix=_on_fix,
)
