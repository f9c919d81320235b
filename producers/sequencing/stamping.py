"""Turns ordered messages into the log: drops repeats, adds what is known of each vessel, and writes the ticks."""

import math

import numpy as np

from wakeline.producers import messages as kinds
from wakeline.producers.sequencing.neighbours import NONE, RECENT_FIXES, Register, look_up, move, stamp_neighbours
from wakeline.stream.compiled import compiled, kernel, pinned
from wakeline.stream.geometry import KNOT, METRES_PER_DEGREE, bearing, distance, length_of, offset, velocity, wrapped
from wakeline.stream.log import records
from wakeline.stream.log.copying import copy_motion, copy_particulars, merge_particulars
from wakeline.stream.log.mmsi import is_placeholder
from wakeline.stream.log.records import Row, Table

TICK_S = 10
SILENT_AFTER_S = 1800.0
FORGET_AFTER_S = 86400.0
FEED = np.dtype(
    [("id", "<u4"), ("tick", "<f8"), ("now", "<f8"), *((name, "<i8") for name in ("rows", "duplicates", "refused"))]
)
_STILL_REPEAT_S, _MOVING_REPEAT_S = 30.0, 600.0  # only a vessel that lies still can truly send the same fix again
_UNDER_WAY_KN, _FASTEST_KN = 5.0, 60.0
_WITNESS_M, _WITNESS_S = 15_000.0, 300.0
_MOST_WITNESSES = 9
_SWEEP_S = 60


@compiled
def _is_repeat(vessel: Row, message: Row) -> bool:
    digest = round(message.lat * 600_000) * 1_000_003 + round(message.lon * 600_000)
    for value in (message.sog, message.cog, message.heading):
        digest = digest * 8191 + (4095 if np.isnan(value) else round(value * 10))
    digest = (digest ^ digest >> 32) & 0xFFFFFFFF
    window = _MOVING_REPEAT_S if message.sog > 1 else _STILL_REPEAT_S
    for index in range(RECENT_FIXES):
        if vessel.recent[index] == digest and abs(message.time - vessel.recent_times[index]) <= window:
            return True
    vessel.recent[vessel.fixes % RECENT_FIXES], vessel.recent_times[vessel.fixes % RECENT_FIXES] = digest, message.time
    vessel.fixes += 1
    return False


@compiled
def _is_elsewhere(spot: Row, message: Row) -> bool:
    reach_m = _WITNESS_M + _FASTEST_KN * KNOT * abs(message.time - spot.time)
    return bool(spot.cell and distance(spot.lat, spot.lon, message.lat, message.lon) > reach_m)


@compiled
def _note_fix(register: Register, at: int, message: Row) -> None:
    spot, vessel = register.spots[at], register.vessels[at]
    sog, cog, seconds = message.sog, message.cog, message.time - spot.time
    if (np.isnan(sog) or np.isnan(cog)) and 0 < seconds <= _MOVING_REPEAT_S:
        east, north = offset(spot.lat, spot.lon, message.lat, message.lon)
        sog = min(length_of(east, north) / seconds / KNOT, _FASTEST_KN) if np.isnan(sog) else sog
        cog = bearing(east, north) if np.isnan(cog) else cog
    spot.time, vessel.sog, vessel.cog, vessel.missed = message.time, sog, cog, False
    spot.east_speed, spot.north_speed = velocity(sog, cog)
    move(register, at, message.lat, message.lon)


@compiled
def _append(log: Table, feed: Row, kind: int, time: float, known: float) -> Row:
    row = log[feed.rows]
    feed.rows += 1
    row.kind, row.feed, row.time, row.known = kind, feed.id, time, known
    return row


@compiled
def _count_witnesses(register: Register, silence: Row) -> int:
    count = 0
    for at in range(register.used[0]):
        spot = register.spots[at]
        if silence.time - spot.time <= _WITNESS_S and abs(spot.lat - silence.lat) * METRES_PER_DEGREE <= _WITNESS_M:
            count += distance(silence.lat, silence.lon, spot.lat, spot.lon) <= _WITNESS_M
            if count == _MOST_WITNESSES:
                break
    return count


@compiled
def _tell_silences(register: Register, feed: Row, log: Table, now: float) -> bool:
    """False if the log ran out of room."""
    for at in range(register.used[0]):
        spot = register.spots[at]
        if not SILENT_AFTER_S <= now - spot.time < 2 * SILENT_AFTER_S:
            continue
        vessel = register.vessels[at]
        if (
            vessel.feed == feed.id
            and not vessel.missed
            and vessel.sog > _UNDER_WAY_KN
            and now - vessel.known >= SILENT_AFTER_S
        ):
            if feed.rows + 3 > len(log):
                return False
            vessel.missed = True
            silence = _append(log, feed, records.SILENCE, now, now)
            degrees = (now - spot.time) / METRES_PER_DEGREE
            silence.mmsi, silence.lat = spot.mmsi, max(-90.0, min(90.0, spot.lat + spot.north_speed * degrees))
            silence.lon = wrapped(spot.lon + spot.east_speed * degrees / max(0.01, math.cos(math.radians(spot.lat))))
            silence.local_count = _count_witnesses(register, silence)
    return True


@pinned
@kernel
def stamp(register: Register, feed: Row, messages: Table, known: Table, start: int, log: Table, tidy_at: float) -> int:
    """Fills a zeroed log. Gives the message at which it stopped: the end, unless the log or the register is full."""
    for index in range(start, len(messages)):
        message, now = messages[index], known[index]
        if feed.rows + 2 > len(log) or (now >= tidy_at and register.used[0] == len(register.spots)):
            return index
        tick = np.floor(now / TICK_S) * TICK_S
        if tick != feed.tick:
            if tick // _SWEEP_S != feed.tick // _SWEEP_S and not _tell_silences(register, feed, log, tick):
                return index
            feed.tick = tick
            _append(log, feed, records.TICK, tick, tick)
        at = look_up(register, message.mmsi)
        if at == NONE:
            feed.refused += 1
            continue
        vessel, spot = register.vessels[at], register.spots[at]
        if now - vessel.known > FORGET_AFTER_S:
            vessel.name[0] = vessel.ship_type = vessel.length = vessel.width = vessel.shared = 0
        vessel.known = now
        if message.kind != kinds.BEACON:
            merge_particulars(vessel, message)
        if message.kind == kinds.STATIC:
            continue
        if message.kind == kinds.POSITION and _is_repeat(vessel, message):
            feed.duplicates += 1
            continue
        report = _append(
            log, feed, records.BEACON if message.kind == kinds.BEACON else records.POSITION, message.time, now
        )
        report.mmsi, report.status, report.coarse = message.mmsi, message.status, message.coarse
        copy_motion(report, message)
        if message.kind == kinds.POSITION:
            if is_placeholder(message.mmsi) and _is_elsewhere(spot, message):
                vessel.shared = True
            if vessel.shared:  # a name heard under this number may be any of its boats'
                copy_particulars(report, message)
            else:
                merge_particulars(report, vessel)
            if message.time > spot.time or spot.time - now > FORGET_AFTER_S / 4:
                vessel.feed = feed.id
                _note_fix(register, at, message)
            stamp_neighbours(register, at, report)
    return len(messages)
