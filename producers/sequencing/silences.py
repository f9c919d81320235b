"""Tells of a vessel under way that is no longer heard, and of how well others around it have been heard meanwhile."""

import math

from wakeline.producers.sequencing.feed import SPARE_ROWS, Feed, append_row
from wakeline.producers.sequencing.register import (
    CELL_M,
    NONE,
    Hearing,
    Register,
    Spot,
    Vessel,
    cell_at,
    grid_row,
    next_in_cell,
)
from wakeline.stream.compiled import compiled
from wakeline.stream.geometry import METRES_PER_DEGREE, bearing, length_of, offset, wrapped
from wakeline.stream.log.records import LAST_MINUTES, SILENCE, SILENT_AFTER_S, WITNESS_M, Coverage, Table

_MAKING_WAY_KN = 5.0
_KEPT_MINUTES = 62
_SILENT_MINUTES = round(SILENT_AFTER_S / 60)
_STEADY_MINUTES = 10  # something is heard steadily if it is heard in every such span
_SAME_MOMENT_MINUTES = 4
_CELLS = math.ceil(WITNESS_M / CELL_M)
_SECTORS = 16
_MOST_VISITED = 5000


@compiled
def note_heard(hearing: Hearing, time: float) -> None:
    passed = int(time // 60) - hearing.minute
    if passed > 0 or passed < -_KEPT_MINUTES:
        hearing.minutes = (hearing.minutes << passed) & (1 << _KEPT_MINUTES) - 1 if 0 < passed < _KEPT_MINUTES else 0
        hearing.minute, passed = hearing.minute + passed, 0
    hearing.minutes |= 1 << -passed


@compiled
def receiver_hearing(register: Register, receiver: int) -> Hearing:
    return register.receivers[receiver % len(register.receivers)]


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
    minute = register.vessels[silent_row].hearing.minute
    witnesses = lost = sectors = visited = 0
    coverage.witness_m = coverage.lost_m = math.inf
    for row in range(grid_row(lat) - _CELLS, grid_row(lat) + _CELLS + 1):
        for shift in range(-_CELLS, _CELLS + 1):
            cell = cell_at(row, lon, shift)
            following = next_in_cell(register, cell, NONE)
            while following != NONE and visited < _MOST_VISITED:
                at, following = following, next_in_cell(register, cell, following)
                visited += 1
                east, north = offset(lat, lon, register.spots[at].lat, register.spots[at].lon)
                range_m, hearing = length_of(east, north), register.vessels[at].hearing
                if at == silent_row or range_m > WITNESS_M or hearing.minute < minute - _SAME_MOMENT_MINUTES:
                    continue
                if _is_steady(hearing, minute + 1, minute + _SILENT_MINUTES):
                    witnesses, coverage.witness_m = witnesses + 1, min(coverage.witness_m, range_m)
                    sectors |= 1 << int(bearing(east, north) / 360 * _SECTORS) % _SECTORS
                elif _was_lost(hearing, minute):
                    lost, coverage.lost_m = lost + 1, min(coverage.lost_m, range_m)
    coverage.witnesses, coverage.lost, coverage.all_round = min(witnesses, 255), min(lost, 255), _is_all_round(sectors)


@compiled
def _tell(register: Register, at: int, feed: Feed, log: Table, now: float) -> None:
    spot: Spot = register.spots[at]
    vessel: Vessel = register.vessels[at]
    silence, degrees = append_row(log, feed, SILENCE, now, now), (now - spot.time) / METRES_PER_DEGREE
    silence.mmsi, silence.lat = spot.mmsi, max(-90.0, min(90.0, spot.lat + spot.north_speed * degrees))
    silence.lon = wrapped(spot.lon + spot.east_speed * degrees / max(0.01, math.cos(math.radians(spot.lat))))
    reception, minute = silence.reception, vessel.hearing.minute
    _survey(register, at, spot.lat, spot.lon, reception.behind)
    _survey(register, at, silence.lat, silence.lon, reception.ahead)
    reception.minutes_heard = _minutes_heard(vessel.hearing, minute - LAST_MINUTES + 1, minute)
    reception.receiver_up = _is_steady(
        receiver_hearing(register, vessel.receiver), minute + 1, minute + _SILENT_MINUTES
    )
    silence.local_count = reception.ahead.witnesses


@compiled
def tell_silences(register: Register, feed: Feed, log: Table, now: float) -> bool:
    """False if the log ran out of room."""
    for at in range(register.used[0]):
        spot: Spot = register.spots[at]
        if not (SILENT_AFTER_S <= now - spot.time < 2 * SILENT_AFTER_S and spot.cell and spot.sog > _MAKING_WAY_KN):
            continue
        vessel: Vessel = register.vessels[at]
        if vessel.feed == feed.id and not vessel.missed and now - vessel.known >= SILENT_AFTER_S:
            if feed.rows + SPARE_ROWS >= len(log):
                return False
            vessel.missed = True
            _tell(register, at, feed, log, now)
    return True
