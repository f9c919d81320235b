"""A ship at anchor that leaves its swinging circle, other than by steaming out of it."""

import math

import numpy as np

from wakeline.base.geometry import (
    KNOT,
    METRES_PER_DEGREE,
    bearing,
    closest_approach,
    distance,
    length_of,
    offset,
    velocity,
    wrapped,
)
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.record_ops import copy_record
from wakeline.base.toolkit.records import Record, f4, f8, i4, u1, u4
from wakeline.models.chart import marks
from wakeline.models.chart.marks import is_marked
from wakeline.stream.alerts import kinds
from wakeline.stream.alerts.episodes import evidence_getter, note_finding
from wakeline.stream.alerts.kinds import CRITICAL, WARNING, Event, Kind
from wakeline.stream.alerts.phrases import Wording, measured, other_vessel
from wakeline.stream.behaviours.waters import SLOW_KN, is_ship, is_trusted
from wakeline.stream.core.behaviour import Behaviour, Reset, Setting
from wakeline.stream.core.context import Context, Fix, Leg
from wakeline.stream.core.doing import AT_ANCHOR, AT_BERTH
from wakeline.stream.core.state import Track
from wakeline.stream.log.copying import copy_motion
from wakeline.stream.log.records import ANCHORED, NO_STATUS, Neighbour, Report
from wakeline.stream.zones.locating import touch_zones

KIND = Kind(code=19, story=kinds.MOTION)
_CHAIN_M, _ASSUMED_M = 100.0, 180  # from the bow to the anchor, and the length of a ship that does not give one
# How far the anchor seems to move as a ship swings, from the error in those two: with its length, and without.
_SLACK_M, _UNSIZED_SLACK_M = 400.0, 600.0
_HEADLESS_CHAIN_M = 250.0
_STEAMING_KN, _AHEAD_DEGREES, _FASTEST_KN = 1.0, 60.0, 5.0
_LEAST_FIXES, _LOOK_AHEAD_S = 2, 1800.0
_CLEARANCE_M = 200.0
_HAULED_M, _RIDING_UP_KN = 40.0, 0.05
_SETTLED_S, _LEAST_KN, _VEERING_DEGREES = 3600.0, 0.3, 45.0
_NOTHING, _SHIP_AHEAD, _CABLE_AHEAD, _SHORE_AHEAD = range(4)


class Stay(Record):
    since: f8  # when it last anchored
    riding: bool
    lat: f8  # of the anchor
    lon: f8
    says_anchored: bool
    held: Fix  # the last at which it was well within its circle
    fixes_outside: u4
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
def _moved(lat: float, lon: float, east: float, north: float) -> tuple[float, float]:
    return lat + north / METRES_PER_DEGREE, wrapped(lon + east / METRES_PER_DEGREE / math.cos(math.radians(lat)))


@compiled
def _anchor(track: Track) -> tuple[float, float]:
    """A ship points at its anchor, so this stays put as it swings."""
    east, north = velocity(((track.length or _ASSUMED_M) + _CHAIN_M) / KNOT, track.heading)
    return _moved(track.lat, track.lon, east, north)


@compiled
def _is_weighing(track: Track, leg: Leg, stay: Stay) -> bool:
    ahead = (
        min(track.sog, leg.before.sog) > _STEAMING_KN and not abs(wrapped(track.cog - track.heading)) > _AHEAD_DEGREES
    )
    if stay.says_anchored:
        return bool(
            track.status != ANCHORED
            or min(track.sog, leg.before.sog) > _FASTEST_KN
            or (ahead and not np.isnan(track.heading))
        )
    return bool(ahead or track.sog > _FASTEST_KN or np.isnan(track.heading))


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
    settled = stay.says_anchored or stay.held.time - stay.still_since >= _SETTLED_S
    if ahead or (turned and not stay.says_anchored) or not settled:
        return False
    return bool(moved_m >= max(least_m, _LEAST_KN * KNOT * seconds))


@compiled
def _danger(context: Context, track: Track, held: Fix, other: Neighbour) -> tuple[int, int]:
    """What lies on its way within half an hour, at the rate at which it has dragged; and which zone, if a cable."""
    east, north = offset(held.lat, held.lon, track.lat, track.lon)
    east, north = east / (track.time - held.time), north / (track.time - held.time)
    seconds, metres = closest_approach(other.east, other.north, -east, -north)
    if other.mmsi and other.sog < SLOW_KN and 0 < seconds <= _LOOK_AHEAD_S and metres <= _CLEARANCE_M:
        return _SHIP_AHEAD, 0
    ahead = context.ahead
    ahead.lat, ahead.lon = _moved(track.lat, track.lon, east * _LOOK_AHEAD_S, north * _LOOK_AHEAD_S)
    spare = context.touched[context.leg.touched :]
    for at in range(touch_zones(context.zones, track.ship_type, track, ahead, True, spare)):
        if context.zones.zones[spare[at].zone].cable:
            return _CABLE_AHEAD, spare[at].zone
    return (_SHORE_AHEAD if is_marked(context.chart, marks.SHORE, ahead.lat, ahead.lon) else _NOTHING), 0


@compiled
def _on_fix(context: Context, track: Track, stay: Stay, report: Report) -> None:
    lying = track.lying
    if not (stay.riding or lying.how == AT_ANCHOR) or not (is_trusted(report) and is_ship(track)):
        return
    lat, lon = _anchor(track)
    if lying.how == AT_ANCHOR and stay.since != lying.since:
        stay.still_since, stay.hauled_m = lying.since, 0
        stay.riding = track.status == ANCHORED or track.status == NO_STATUS
        stay.since, stay.lat, stay.lon, stay.says_anchored = lying.since, lat, lon, track.status == ANCHORED
    if _is_weighing(track, context.leg, stay) or lying.how == AT_BERTH or report.with_tug:
        stay.riding = False
    if not stay.riding:
        return
    _note_hauling(track, context.leg.before, stay)
    slack_m = _SLACK_M if track.length else _UNSIZED_SLACK_M
    if np.isnan(track.heading):
        slack_m = 2 * ((track.length or _ASSUMED_M) + _HEADLESS_CHAIN_M)
    away_m = distance(stay.lat, stay.lon, lat, lon)
    if away_m <= slack_m / 2:
        copy_motion(stay.held, track)
        stay.held.time = track.time
    stay.fixes_outside = stay.fixes_outside + 1 if away_m > slack_m else 0
    if stay.fixes_outside < _LEAST_FIXES or not _is_carried_off(track, stay, slack_m / 2):
        return
    danger, zone = _danger(context, track, stay.held, report.nearest)
    if note_finding(context, track, KIND, CRITICAL if danger else WARNING, stay.held.time, 0):
        seen = _evidence(context)
        copy_record(seen.held, stay.held)
        copy_record(seen.other, report.nearest)
        seen.distance_m, seen.danger, seen.zone = (
            distance(stay.held.lat, stay.held.lon, track.lat, track.lon),
            danger,
            zone,
        )


def _words(event: Event, seen: Dragged, setting: Setting) -> Wording:
    moved = measured("distance made good", seen.distance_m, "m", event.fix_time, "within its swinging circle")
    lasted = measured("time taken", event.fix_time - seen.held.time, "s", event.fix_time)
    predicate = "seems to be dragging its anchor: it has left its swinging circle, "
    predicate += f"making good {moved['seen']} in {lasted['seen']}"
    if seen.danger == _CABLE_AHEAD:
        zones = setting.policy.zones
        predicate += f", towards {zones.names[zones.index.zones['number'][seen.zone]]}"
    elif seen.danger:
        predicate += f", towards {other_vessel(seen.other) if seen.danger == _SHIP_AHEAD else 'the shore'}"
    return Wording(predicate, [moved, lasted])


BEHAVIOUR = Behaviour(
    "anchor-dragging",
    KIND,
    "A ship at anchor leaves its swinging circle by 400 m, without heaving in or changing its status. Critical if "
    "within 30 minutes it would reach a cable, a ship lying still or, in a model's area, the shore",
    words=_words,
    evidence=Dragged,
    state=Stay,
    reset=Reset.WITH_WATCH,
    on_fix=_on_fix,
)
