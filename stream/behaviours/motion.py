"""Drift, sudden stops, loitering, and sailing over land."""

from wakeline.models.places import grid as places
from wakeline.models.places.grid import is_marked, place_row
from wakeline.models.ship_types import FISHING, GROUP_OF, PLEASURE, is_large, works_alongside
from wakeline.stream.alerts.episodes import find, state_facts
from wakeline.stream.alerts.kinds import CRITICAL, DRIFT, INFO, LOITERING, OVER_LAND, SUDDEN_STOP, WARNING
from wakeline.stream.compiled import compiled
from wakeline.stream.core.context import Context
from wakeline.stream.geometry import KNOT, distance, wrapped
from wakeline.stream.log.records import NO_STATUS, Row

HOLD_S = 1800.0
SLOW_KN = 2.0
_SHIP_M = 50
_DRIFT_KN, _DRIFT_DEGREES, _DRIFT_S, _DRIFT_M = (1.0, 5.0), 45.0, 600.0, 500.0
_FAST_KN, _HALTED_KN, _HALTING_S, _HALTED_S = 7.0, 1.0, 30.0, 60.0
_IMPOSSIBLE_KN = 50.0
_LOITERING_S, _INLAND_S = 1800.0, 120.0
_KNOWN_WATERS_VESSELS = 10


@compiled
def _is_ship(track: Row) -> bool:
    """Too big to stop short or slide sideways on purpose. Only class A sends a status."""
    if works_alongside(track.ship_type) or GROUP_OF[track.ship_type] == FISHING:
        return False
    return bool(track.length >= _SHIP_M if track.length else track.status != NO_STATUS or is_large(track.ship_type, 0))


@compiled
def _others_stop_here(context: Context, track: Row) -> bool:
    return is_marked(context.places, places.STOPS, track.lat, track.lon)


@compiled
def is_open_water(context: Context, track: Row) -> bool:
    """Well-known waters in which nobody stops: no berth, anchorage, lock or pilot station."""
    if not context.run.learned or track.outside or _others_stop_here(context, track):
        return False
    row = place_row(context.places.keys, track.lat, track.lon, is_large(track.ship_type, track.length))
    return bool(context.places.values[row, places.DISTRICT_VESSELS] >= _KNOWN_WATERS_VESSELS)


@compiled
def watch_drift(context: Context, track: Row) -> None:
    off_heading = abs(wrapped(track.cog - track.heading))
    sideways = _DRIFT_DEGREES < off_heading < 180 - _DRIFT_DEGREES
    if not (sideways and _DRIFT_KN[0] <= track.sog <= _DRIFT_KN[1] and _is_ship(track)):
        track.drift_since = 0
    elif not track.drift_since:
        track.drift_since, track.drift_lat, track.drift_lon = track.time, track.lat, track.lon
    elif track.time - track.drift_since >= _DRIFT_S:
        drifted_m = distance(track.drift_lat, track.drift_lon, track.lat, track.lon)
        if drifted_m >= _DRIFT_M:
            severity = INFO if _others_stop_here(context, track) else WARNING
            row = find(context, track, DRIFT, severity, track.drift_since, HOLD_S, 0)
            state_facts(context, row, off_heading, drifted_m, track.time - track.drift_since, 0.0)


@compiled
def watch_sudden_stop(context: Context, track: Row, seen_sog: float) -> None:
    """`seen_sog` is the speed that the last two positions imply."""
    if track.sog > _FAST_KN:
        track.fast_time, track.fast_sog, track.fast_seen_sog = track.time, track.sog, seen_sog
    if not (track.sog < _HALTED_KN and track.measured):
        track.halt_time = 0
    elif not track.halt_time:
        if track.time - track.fast_time <= _HALTING_S and _is_ship(track):
            track.halt_time, track.halt_lat, track.halt_lon = track.time, track.lat, track.lon
    elif track.time - track.halt_time >= _HALTED_S:
        halted_s, took_s = track.time - track.halt_time, track.halt_time - track.fast_time
        held = distance(track.halt_lat, track.halt_lon, track.lat, track.lon) < _HALTED_KN * KNOT * halted_s
        was_moving = track.fast_seen_sog > _FAST_KN / 2
        if held and (was_moving or track.fast_sog > _IMPOSSIBLE_KN):
            severity = CRITICAL if was_moving else WARNING
            row = find(context, track, SUDDEN_STOP, severity, track.halt_time, HOLD_S, 0)
            state_facts(context, row, track.fast_sog, took_s, track.fast_seen_sog, halted_s)
        track.halt_time = 0


@compiled
def watch_loitering(context: Context, track: Row) -> None:
    if not track.sog < SLOW_KN or not track.way_minutes:
        track.slow_since = 0
    elif not track.slow_since:
        track.slow_since = track.time
    elif track.time - track.slow_since >= _LOITERING_S and is_open_water(context, track):
        group = GROUP_OF[track.ship_type]
        if not (works_alongside(track.ship_type) or group == FISHING or group == PLEASURE):
            severity = WARNING if is_large(track.ship_type, track.length) else INFO
            row = find(context, track, LOITERING, severity, track.slow_since, 4 * HOLD_S, 0)
            state_facts(context, row, track.time - track.slow_since, 0.0, 0.0, 0.0)


@compiled
def watch_land(context: Context, track: Row) -> None:
    """Small craft and tows go up creeks that neither the shoreline nor training knows of."""
    seagoing = is_large(track.ship_type, track.length) and not works_alongside(track.ship_type)
    if not (seagoing and track.sog > SLOW_KN and is_marked(context.places, places.LAND, track.lat, track.lon)):
        track.land_since = 0
    elif not track.land_since:
        track.land_since = track.time
    elif track.time - track.land_since >= _INLAND_S:
        row = find(context, track, OVER_LAND, WARNING, track.land_since, HOLD_S, 0)
        state_facts(context, row, track.time - track.land_since, 0.0, 0.0, 0.0)
