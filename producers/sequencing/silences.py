"""Tells of a vessel under way that is no longer heard, and of how well others around it have been heard meanwhile."""

import math

from wakeline.base.geometry import bearing, length_of, moved, offset
from wakeline.base.seamanship import STEAMING_KN, STOPPED_KN
from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled
from wakeline.producers.sequencing.areas import area_around
from wakeline.producers.sequencing.feed import SPARE_ROWS, Feed, append_row
from wakeline.producers.sequencing.register import (
    CELL_M,
    NONE,
    Hearing,
    Passage,
    Register,
    Spot,
    Vessel,
    cell_at,
    grid_row,
    next_in_cell,
    next_within_limit,
)
from wakeline.stream.log.records import LAST_MINUTES, SILENT_AFTER_S, WITNESS_M, Coverage, Report, RowKind

_KEPT_MINUTES = 62
_SILENT_MINUTES = round(SILENT_AFTER_S / 60)
_STEADY_MINUTES = 10  # something is heard steadily if it is heard in every such span
_SAME_MOMENT_MINUTES = 4
_PASSING_FIXES_S, _PASSAGE_KEPT_S = 180.0, 6 * 3600.0
_CELLS = math.ceil(WITNESS_M / CELL_M)
_SECTORS = 16
_JAMMED_M = 5000.0  # a ship that is lost this near to an area of interference may have no fix to send


@compiled
def note_heard(hearing: Hearing, time: float) -> None:
    passed = int(time) // 60 - hearing.minute
    if passed > 0 or passed < -_KEPT_MINUTES:
        hearing.minutes = (hearing.minutes << passed) & (1 << _KEPT_MINUTES) - 1 if 0 < passed < _KEPT_MINUTES else 0
        hearing.minute, passed = hearing.minute + passed, 0
    hearing.minutes |= 1 << -passed


@compiled
def receiver_hearing(register: Register, receiver: int) -> Hearing:
    return register.receivers[receiver % len(register.receivers)]


@compiled
def note_passage(register: Register, at: int, leg_s: float) -> None:
    """Called with each new fix, `leg_s` after the one before."""
    spot: Spot = register.spots[at]
    if spot.cell and spot.sog > STEAMING_KN and leg_s <= _PASSING_FIXES_S:
        passage: Passage = register.passages[spot.cell % len(register.passages)]
        if passage.cell != spot.cell or abs(spot.time - passage.time) > _PASSAGE_KEPT_S:
            passage.cell, passage.mmsi, passage.ships = spot.cell, 0, 0
        passage.ships = min(255, passage.ships + (passage.mmsi != spot.mmsi))
        passage.mmsi, passage.time, passage.receiver = spot.mmsi, spot.time, register.vessels[at].receiver


@compiled
def _minutes_heard(hearing: Hearing, first: int, last: int) -> int:
    count = 0
    for back in range(max(0, hearing.minute - last), min(_KEPT_MINUTES, hearing.minute - first + 1)):
        count += hearing.minutes >> back & 1
    return count


@compiled
def _is_steady(hearing: Hearing, first: int, last: int) -> bool:
    for start in range(first, last - _STEADY_MINUTES + 2):
        if not _minutes_heard(hearing, start, start + _STEADY_MINUTES - 1):
            return False
    return True


@compiled
def _is_witness(hearing: Hearing, minute: int) -> bool:
    """To a silence that began in that minute."""
    return _is_steady(hearing, minute + 1, minute + _SILENT_MINUTES)


@compiled
def _was_lost(hearing: Hearing, minute: int) -> bool:
    """Heard steadily until about that minute, and then not for a good while."""
    before, after = minute - _SAME_MOMENT_MINUTES, minute + _SAME_MOMENT_MINUTES
    stopped = not _minutes_heard(hearing, after, after + _STEADY_MINUTES + _SAME_MOMENT_MINUTES)
    return (
        stopped and _minutes_heard(hearing, before, after) > 0 and _is_steady(hearing, before - _STEADY_MINUTES, before)
    )


@compiled
def _is_all_round(sectors: int) -> bool:
    """No half of the horizon is empty."""
    twice, half, start = sectors | sectors << _SECTORS, (1 << _SECTORS // 2) - 1, 0
    while start < _SECTORS and twice >> start & half:
        start += 1
    return start == _SECTORS


@compiled
def _survey(register: Register, silent_row: int, lat: float, lon: float, coverage: Coverage) -> None:
    own, minute = register.spots[silent_row], register.vessels[silent_row].hearing.minute
    witnesses = lost = patchy = sectors = 0
    coverage.witness_m = coverage.lost_m = coverage.quiet_m = math.inf
    for row in range(grid_row(lat) - _CELLS, grid_row(lat) + _CELLS + 1):
        for shift in range(-_CELLS, _CELLS + 1):
            cell = cell_at(row, lon, shift)
            following, visited = next_in_cell(register, cell, NONE), 0
            while following != NONE:
                visited += 1
                at, following = following, next_within_limit(register, cell, following, visited)
                east, north = offset(lat, lon, register.spots[at].lat, register.spots[at].lon)
                range_m, hearing = length_of(east, north), register.vessels[at].hearing
                if at == silent_row or range_m > WITNESS_M:
                    continue
                if _is_witness(hearing, minute):
                    witnesses, coverage.witness_m = witnesses + 1, min(coverage.witness_m, range_m)
                    coverage.onward |= east * own.east_speed + north * own.north_speed > 0
                    sectors |= 1 << int(bearing(east, north) / 360 * _SECTORS) % _SECTORS
                elif _was_lost(hearing, minute):
                    lost, coverage.lost_m = lost + 1, min(coverage.lost_m, range_m)
                elif hearing.minute > minute:
                    patchy += 1
                elif register.spots[at].sog < STOPPED_KN and (minute - hearing.minute) * 60 <= _PASSAGE_KEPT_S:
                    coverage.quiet_m = min(coverage.quiet_m, range_m)
                elif register.spots[at].sog > STEAMING_KN and (minute - hearing.minute) * 60 <= _PASSAGE_KEPT_S:
                    coverage.vanished = True
    coverage.patchy = min(patchy, 255)
    coverage.witnesses, coverage.lost, coverage.all_round = min(witnesses, 255), min(lost, 255), _is_all_round(sectors)


@compiled
def _take_passers(register: Register, silence: Report, minute: int) -> int:
    """They are counted only once: after a ship has been lost there, others must show again that it is heard."""
    most = 0
    for row in range(grid_row(silence.lat) - 1, grid_row(silence.lat) + 2):
        for shift in (0, -1, 1):
            cell = cell_at(row, silence.lon, shift)
            passage: Passage = register.passages[cell % len(register.passages)]
            if cell and passage.cell == cell:
                receiver = receiver_hearing(register, passage.receiver)
                if silence.time - passage.time <= _PASSAGE_KEPT_S and _is_witness(receiver, minute):
                    most = max(most, passage.ships - (passage.mmsi == silence.mmsi))
                passage.cell = 0
    return most


@compiled
def _log_silence(register: Register, at: int, feed: Feed, log: Table, now: float) -> None:
    spot: Spot = register.spots[at]
    vessel: Vessel = register.vessels[at]
    silence, seconds = append_row(log, feed, RowKind.SILENCE, now, now), now - spot.time
    silence.lat, silence.lon = moved(spot.lat, spot.lon, spot.east_speed * seconds, spot.north_speed * seconds)
    jammed = area_around(register, spot.lat, spot.lon, _JAMMED_M, now) != NONE
    silence.mmsi, silence.interfered = spot.mmsi, jammed or vessel.jump.blamed
    reception, minute = silence.reception, vessel.hearing.minute
    _survey(register, at, spot.lat, spot.lon, reception.behind)
    _survey(register, at, silence.lat, silence.lon, reception.ahead)
    reception.minutes_heard = _minutes_heard(vessel.hearing, minute - LAST_MINUTES + 1, minute)
    reception.was_steady = _is_steady(vessel.hearing, minute - _SILENT_MINUTES, minute)
    reception.receiver_up = _is_witness(receiver_hearing(register, vessel.receiver), minute)
    reception.passers = _take_passers(register, silence, minute)


@compiled
def log_silences(register: Register, feed: Feed, log: Table, now: float) -> bool:
    """False if the log ran out of room."""
    for at in range(register.used[0]):
        spot: Spot = register.spots[at]
        if not (SILENT_AFTER_S <= now - spot.time < 2 * SILENT_AFTER_S and spot.cell and spot.sog > STEAMING_KN):
            continue
        vessel: Vessel = register.vessels[at]
        if vessel.feed == feed.id and not vessel.missed and now - vessel.known >= SILENT_AFTER_S:
            if feed.rows + SPARE_ROWS >= len(log):
                return False
            vessel.missed = True
            _log_silence(register, at, feed, log, now)
    return True
