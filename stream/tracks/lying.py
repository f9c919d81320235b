"""Tells a vessel at a berth from one at anchor. A status is often missing or old, so it goes by the swing."""

import numpy as np

from wakeline.base.geometry import KNOT, distance, wrapped
from wakeline.base.seamanship import STOPPED_KN, NavStatus
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.vessel_classes import DUTY_OF, Duty
from wakeline.models.sea.surroundings import Sea, surroundings
from wakeline.stream.core.conduct import Lying, Rest
from wakeline.stream.core.context import Leg
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import Craft, Report

_MOVED_OFF_KN = 2.5
_REACH_M = np.array([0.0, 300.0, 100.0, 1000.0])  # that ends a stop, by how it lies
_WINDOW_S = 1200.0
_MISJUDGED_WINDOWS = 6
# Off California, in half an hour, 19 moored ships in 20 turned at most 1°, and 19 in 20 at anchor at least 2°.
_FAST_DEGREES, _FAST_M = 1.5, 20.0
_SWUNG_DEGREES, _SWUNG_M, _DRIFT_M = 2.0, 25.0, 80.0
_ROOM_TO_SWING = 1, 12  # the most vessels within 500 m, and within 2 km. A wandering fix among more is a poor aerial
_SOUNDINGS_M = 35 * 1852.0  # farther out the water is mostly too deep, so it takes her status to say so
_ARRIVING_M = 150.0  # a fix that wanders in a dock seldom goes so far at the speed that it reports
_TOW_DEGREES = 10.0  # a tow that holds its barges to a bank works its rudders all the while


@compiled
def _begin_window(lying: Lying, track: Track) -> None:
    lying.window_start, lying.window_lat, lying.window_lon = track.time, track.lat, track.lon
    lying.window_heading, lying.shifted_m, lying.turned_deg, lying.steamed = track.heading, 0, 0, False


@compiled
def _judge_window(sea: Sea, lying: Lying, track: Track, report: Report) -> None:
    compass = not np.isnan(track.heading - lying.window_heading)
    fast = lying.turned_deg <= _FAST_DEGREES and lying.shifted_m <= _FAST_M
    room = report.close_count <= _ROOM_TO_SWING[0] and report.local_count <= _ROOM_TO_SWING[1]
    room = room and surroundings(sea, track.lat, track.lon).shore_m <= _SOUNDINGS_M
    tow = DUTY_OF[track.ship_type] != Duty.NONE
    if compass:
        swung = lying.turned_deg >= (_TOW_DEGREES if tow else _SWUNG_DEGREES) and lying.shifted_m > _FAST_M / 4
    else:
        tethered = distance(lying.lat, lying.lon, track.lat, track.lon) <= 2 * _DRIFT_M
        swung = lying.shifted_m > _SWUNG_M and tethered and not tow
    swinging = (
        swung and not lying.steamed and (track.status == NavStatus.ANCHORED or (room and lying.shifted_m <= _DRIFT_M))
    )
    lying.fast_since = lying.fast_since if lying.fast_windows else lying.window_start
    lying.fast_windows = min(255, lying.fast_windows + 1) if fast else 0
    lying.swinging_windows = min(255, lying.swinging_windows + 1) if swinging else 0
    needed = 1 if track.status == NavStatus.MOORED or (report.close_count and track.status != NavStatus.ANCHORED) else 3
    if lying.how == Rest.AT_ANCHOR and track.status != NavStatus.MOORED:
        needed = _MISJUDGED_WINDOWS if report.close_count and track.status != NavStatus.ANCHORED else 256
    if lying.fast_windows >= needed:
        if lying.how == Rest.AT_ANCHOR:
            shifted = distance(lying.lat, lying.lon, track.lat, track.lon) > 2 * _ARRIVING_M
            lying.since, lying.arrival_seen = max(lying.since, lying.fast_since), shifted
        lying.how, lying.lat, lying.lon = Rest.AT_BERTH, track.lat, track.lon
    elif lying.how == Rest.SETTLING and lying.swinging_windows >= (
        1 if track.status == NavStatus.ANCHORED else 3 if tow else 2
    ):
        lying.how, lying.lat, lying.lon = Rest.AT_ANCHOR, track.lat, track.lon


@compiled
def _note_sailing(lying: Lying, track: Track, leg: Leg) -> None:
    knots = max(track.sog, leg.before.sog)
    if lying.how == Rest.AT_BERTH or lying.how == Rest.AT_ANCHOR:
        lying.sailed_m = 0
    elif leg.joined and min(track.sog, leg.before.sog) > STOPPED_KN and knots / 3 < leg.seen_sog < 2 * knots:
        lying.sailed_m += min(knots, leg.seen_sog) * KNOT * (track.time - leg.before.time)


@compiled
def note_lying(sea: Sea, track: Track, leg: Leg, report: Report) -> None:
    lying = track.lying
    _note_sailing(lying, track, leg)
    if lying.how != Rest.MOVING:
        moved_m = distance(lying.lat, lying.lon, track.lat, track.lon)
        steaming = min(track.sog, leg.before.sog) > _MOVED_OFF_KN and moved_m > _FAST_M
        if moved_m > _REACH_M[lying.how] or steaming:
            lying.how = Rest.MOVING
    if lying.how == Rest.MOVING:
        if track.sog < STOPPED_KN and report.craft == Craft.SHIP:
            lying.how, lying.since, lying.lat, lying.lon = Rest.SETTLING, track.time, track.lat, track.lon
            lying.arrival_seen = leg.joined and lying.sailed_m >= _ARRIVING_M
            lying.fast_windows = lying.swinging_windows = 0
            _begin_window(lying, track)
    elif lying.how != Rest.AT_BERTH:
        lying.shifted_m = max(lying.shifted_m, distance(lying.window_lat, lying.window_lon, track.lat, track.lon))
        lying.steamed |= track.sog > STOPPED_KN
        turned = abs(wrapped(track.heading - lying.window_heading))
        if turned > lying.turned_deg:
            lying.turned_deg = turned
        if track.time - lying.window_start >= _WINDOW_S:
            _judge_window(sea, lying, track, report)
            _begin_window(lying, track)
