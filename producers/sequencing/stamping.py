"""Turns ordered messages into the log: drops repeats, adds what is known of each vessel, and writes the ticks."""

import numpy as np

from wakeline.base.geometry import KNOT, bearing, distance, length_of, offset, velocity
from wakeline.base.seamanship import FASTEST_KN, STILL_KN, UNDER_WAY_KN, NavStatus
from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled, kernel, pinned
from wakeline.base.toolkit.references import by_reference
from wakeline.producers.messages import Message, MessageKind
from wakeline.producers.sequencing.craft import craft_of, note_flight
from wakeline.producers.sequencing.feed import SPARE_ROWS, Feed, append_row
from wakeline.producers.sequencing.interference import log_interference
from wakeline.producers.sequencing.jumps import (
    CONFIRMING_FIXES,
    is_second_opinion,
    note_displacement,
    note_jump,
    note_no_fix,
    note_receiver,
)
from wakeline.producers.sequencing.neighbours import stamp_neighbours
from wakeline.producers.sequencing.particulars import forget_particulars, hear_particulars, name_digest
from wakeline.producers.sequencing.register import (
    NONE,
    RECENT_FIXES,
    Call,
    JumpKind,
    Register,
    Spot,
    Vessel,
    cell_at,
    expect_cell,
    expect_vessel,
    find_or_add_vessel,
    grid_row,
    place_in_grid,
)
from wakeline.producers.sequencing.silences import log_silences, note_heard, note_passage, receiver_hearing
from wakeline.stream.log.copying import copy_motion, copy_text, merge_identity, merge_particulars
from wakeline.stream.log.mmsi import is_placeholder
from wakeline.stream.log.records import ESTABLISHED_FIXES, MAX_GAP_S, Craft, Report, RowKind
from wakeline.stream.log.texts import copy_whole_text, text_digest
from wakeline.stream.tracks.reach import could_reach, top_speed

TICK_S = 10
FORGET_AFTER_S = 86400.0
_STILL_REPEAT_S, _MOVING_REPEAT_S = 30.0, 600.0  # only a vessel that lies still can truly send the same fix again
_SHARED_FOR_S = 1800.0  # by judgement: for so long after interference, it also explains the jump back
_ELSEWHERE_M = 15_000.0
_MINUTE_M = 1000.0  # a feed that stamps whole minutes gives one time to fixes so far apart; a frozen clock, farther
_SWEEP_S = 60
_OTHER_PART_S = 60.0  # particulars come in two parts, which may pass each other on the way
_AHEAD = 2  # messages, whose rows are fetched while this one is stamped
_CACHED_SPOTS = 20_000  # so many stay in the processor's cache anyway
MOST_STRANGERS, _STRANGER_KEPT_S = 30_000, 6 * 3600.0  # as long as the engine keeps a silent vessel


@compiled
def fix_digest(message: Message) -> int:
    """The same for one fix through any receiver."""
    digest = round(message.lat * 600_000) * 1_000_003 + round(message.lon * 600_000)
    for value in (message.sog, message.cog, message.heading):
        digest = digest * 8191 + (4095 if np.isnan(value) else round(value * 10))
    return (digest ^ digest >> 32) & 0xFFFFFFFF


@compiled
def _is_trouble(status: int) -> bool:
    return status == NavStatus.AGROUND or status == NavStatus.NOT_UNDER_COMMAND


@compiled
def _is_repeat(vessel: Vessel, message: Message) -> bool:
    """A receiver that is stuck sends one fix again and again. That is news after a jump, or with word of trouble."""
    trouble = _is_trouble(message.status)
    digest = fix_digest(message) ^ message.status * trouble
    window = _MOVING_REPEAT_S if message.sog > 1 and not (trouble or vessel.jump.landing.time) else _STILL_REPEAT_S
    for index in range(RECENT_FIXES):
        if vessel.recent[index] == digest and abs(message.time - vessel.recent_times[index]) <= window:
            return True
    vessel.recent[vessel.fixes % RECENT_FIXES], vessel.recent_times[vessel.fixes % RECENT_FIXES] = digest, message.time
    vessel.fixes += 1
    return False


@compiled
def _is_repeated_call(register: Register, message: Message) -> bool:
    """Only a copy of the very same message, so that nothing that a beacon or a text has to say is lost."""
    digest = (0 if np.isnan(message.lat) else fix_digest(message)) ^ message.status ^ message.off_position
    digest ^= text_digest(message)
    call: Call = register.calls[(digest + message.mmsi * 61 + int(message.time)) % len(register.calls)]
    is_repeat = call.mmsi == message.mmsi and call.digest == digest and call.time == message.time
    call.mmsi, call.digest, call.time = message.mmsi, digest, message.time
    return is_repeat


@compiled
def _is_believed(time: float, now: float) -> bool:
    """Not so far ahead of the feed's clock that it must have been wrong."""
    return time - now <= FORGET_AFTER_S / 4


@compiled
def _is_stale(vessel: Vessel, spot: Spot, message: Message, now: float) -> bool:
    """Older than every fix that is remembered, as from a standby's backlog. It must not push those out.

    One from where she could not have been is left to the engine, unless she has jumped since.
    """
    is_behind = message.time < spot.time and _is_believed(spot.time, now)
    if not (is_behind and message.time < vessel.recent_times[vessel.fixes % RECENT_FIXES]):
        return False
    return message.time <= vessel.jump.heard or could_reach(spot, message, top_speed(vessel, spot.sog, message.sog))


@compiled
def _is_another_boat(vessel: Vessel, spot: Spot, message: Message) -> bool:
    """It is far away, and either has another name or a number that many boats use."""
    reach_m = _ELSEWHERE_M + FASTEST_KN * KNOT * abs(message.time - spot.time)
    if not spot.time or distance(spot.lat, spot.lon, message.lat, message.lon) <= reach_m:
        return False
    return is_placeholder(message.mmsi) or (message.name[0] != 0 and name_digest(message) != vessel.name_claim.held)


@compiled
def _note_motion(spot: Spot, message: Message) -> None:
    sog, cog, seconds = message.sog, message.cog, message.time - spot.time
    if sog > FASTEST_KN:
        sog = np.nan
    if (np.isnan(sog) or np.isnan(cog)) and 0 < seconds <= MAX_GAP_S:
        east, north = offset(spot.lat, spot.lon, message.lat, message.lon)
        sog = min(length_of(east, north) / seconds / KNOT, FASTEST_KN) if np.isnan(sog) else sog
        cog = bearing(east, north) if np.isnan(cog) else cog
    spot.time, spot.lat, spot.lon, spot.sog, spot.cog = message.time, message.lat, message.lon, sog, cog
    # A vessel that swings at anchor is going nowhere.
    still_kn = UNDER_WAY_KN if message.status == NavStatus.ANCHORED or message.status == NavStatus.MOORED else STILL_KN
    spot.east_speed, spot.north_speed = velocity(sog if sog >= still_kn else 0.0, cog)


@compiled
def _note_fix(register: Register, at: int, message: Message, report: Report, feed: Feed, log: Table) -> None:
    spot: Spot = register.spots[at]
    vessel: Vessel = register.vessels[at]
    note_flight(vessel, spot, message)
    vessel.craft = craft_of(vessel, spot, report, message)
    note_jump(register, at, message, message.receiver ^ report.feed, report.known)
    note_heard(vessel.hearing, message.time)
    vessel.feed, vessel.receiver, vessel.missed = report.feed, message.receiver ^ report.feed, False
    vessel.heading, vessel.status, vessel.doubtful = message.heading, message.status, message.doubtful
    vessel.doubtful |= message.sog > FASTEST_KN
    leg_s = message.time - spot.time
    _note_motion(spot, message)
    log_interference(register, at, feed, log, report.known)
    jump = vessel.jump
    note_displacement(register, jump, message, report.known)
    lone = jump.landing.time > 0 and jump.cause == JumpKind.LEAP and jump.fixes < CONFIRMING_FIXES
    place_in_grid(register, at, vessel.craft == Craft.SHIP and not (lone or jump.displaced))
    note_passage(register, at, leg_s)


@compiled
def _append_report(log: Table, feed: Feed, message: Message, now: float) -> Report:
    report = append_row(log, feed, message.kind, message.time, now)
    report.mmsi, report.status = message.mmsi, message.status
    report.coarse, report.doubtful = message.coarse, message.doubtful
    copy_motion(report, message)
    return report


@compiled
def _is_admitted(vessel: Vessel, feed: Feed, now: float) -> bool:
    """In a flood of numbers that are heard once or twice, a new vessel is logged only once it is established."""
    if vessel.fixes >= ESTABLISHED_FIXES:
        feed.strangers -= vessel.admitted and vessel.fixes == ESTABLISHED_FIXES
        return True
    if not vessel.admitted:
        passed = max(0.0, now - feed.strangers_time) / _STRANGER_KEPT_S
        feed.strangers, feed.strangers_time = max(0.0, feed.strangers - passed * MOST_STRANGERS), now
        vessel.admitted = feed.strangers < MOST_STRANGERS
        feed.strangers += vessel.admitted
    return vessel.admitted


@compiled
def _log_fix(register: Register, at: int, message: Message, feed: Feed, log: Table, now: float) -> None:
    spot: Spot = register.spots[at]
    vessel: Vessel = register.vessels[at]
    report = _append_report(log, feed, message, now)
    if vessel.shared:  # a name heard under this number may be any of its boats'
        merge_particulars(report, message)
        merge_identity(report, message)
    else:
        merge_particulars(report, vessel)
        merge_identity(report, vessel)
    is_newest = message.time > spot.time or not _is_believed(spot.time, now)
    feed.fresh += is_newest
    if not is_newest and vessel.feed == feed.id:
        feed.behind += message.time < spot.time or distance(spot.lat, spot.lon, message.lat, message.lon) > _MINUTE_M
    if is_newest or is_second_opinion(vessel, spot, message, message.receiver ^ feed.id):
        _note_fix(register, at, message, report, feed, log)
    report.craft, report.displaced = vessel.craft, vessel.jump.displaced
    report.interfered = abs(message.time - vessel.jump.shared_time) <= _SHARED_FOR_S
    feed.misplaced += vessel.jump.blamed
    stamp_neighbours(register, at, report, feed, log)


@compiled
def _log_no_fix(register: Register, at: int, message: Message, feed: Feed, log: Table, now: float) -> None:
    vessel: Vessel = register.vessels[at]
    note_no_fix(register, at, message, message.receiver ^ feed.id, now)
    log_interference(register, at, feed, log, now)
    feed.misplaced += vessel.jump.blamed
    if _is_trouble(message.status) or _is_trouble(vessel.status):
        report = _append_report(log, feed, message, now)
        report.kind, report.craft, vessel.status = RowKind.UNPLACED, vessel.craft, message.status
        merge_particulars(report, vessel)
        merge_identity(report, vessel)


@compiled
def _log_notice(message: Message, feed: Feed, log: Table, now: float) -> None:
    """Of a beacon or an aid, or a safety text. It takes no room in the register, so it is never refused."""
    report = _append_report(log, feed, message, now)
    if message.kind == RowKind.AID:
        copy_text(report.name, message.name)
        report.craft, report.aid_type = Craft.GEAR, message.aid_type
        report.is_virtual, report.off_position = message.is_virtual, message.off_position
    elif message.kind != RowKind.BEACON:
        copy_whole_text(report, message)


@compiled
def _expect(register: Register, message: Message) -> None:
    expect_vessel(register, message.mmsi)
    if message.kind == RowKind.POSITION and register.used[0] > _CACHED_SPOTS:
        for row in range(grid_row(message.lat) - 1, grid_row(message.lat) + 2):
            for shift in (0, -1, 1):
                expect_cell(register, cell_at(row, message.lon, shift))


@compiled
def _take_message(register: Register, at: int, message: Message, feed: Feed, log: Table, now: float) -> None:
    spot: Spot = register.spots[at]
    vessel: Vessel = register.vessels[at]
    if message.kind == RowKind.POSITION and _is_stale(vessel, spot, message, now):
        feed.stale += 1
        feed.behind += vessel.feed == feed.id
        return
    if now - vessel.known > FORGET_AFTER_S:
        forget_particulars(vessel)
        vessel.shared = False
    vessel.known = max(now, vessel.known) if _is_believed(vessel.known, now) else now
    if message.kind == RowKind.POSITION and _is_another_boat(vessel, spot, message):
        vessel.shared = True
    if message.time >= vessel.described or not _is_believed(vessel.described, now):
        hear_particulars(vessel, message)
        if message.name[0] or message.ship_type or message.destination[0]:
            vessel.described = message.time - _OTHER_PART_S
    if message.kind != RowKind.POSITION:
        if message.no_fix:
            _log_no_fix(register, at, message, feed, log, now)
    elif _is_repeat(vessel, message):
        feed.duplicates += 1
        if message.lat == spot.lat and message.lon == spot.lon:
            note_receiver(vessel.jump, message.receiver ^ feed.id)
    elif _is_admitted(vessel, feed, now):
        _log_fix(register, at, message, feed, log, now)
    else:
        feed.refused += 1


@pinned
@kernel
def stamp(
    whole: Register, feeds: Table, messages: Table, known: Table, rows: Table, start: int, log: Table, tidy_at: float
) -> int:
    """Fills a zeroed log. Gives the message at which it stopped: the end, unless the log or the register is full.

    `rows` has each message's row in `feeds`. The greatest of their `rows` is how much of the log is filled.
    """
    register: Register = by_reference(whole)
    feed: Feed = feeds[rows[start]]
    for index in range(start, len(messages)):
        message: Message = messages[index]
        now, filled = known[index], feed.rows
        feed = feeds[rows[index]]
        feed.rows = filled
        if feed.rows + SPARE_ROWS > len(log) or (now >= tidy_at and register.used[0] == len(register.spots)):
            return index
        tick = np.floor(now / TICK_S) * TICK_S
        if tick != feed.tick:
            if tick // _SWEEP_S != feed.tick // _SWEEP_S and not log_silences(register, feed, log, tick):
                return index
            feed.tick = tick
            append_row(log, feed, RowKind.TICK, tick, tick)
        feed.now = now
        _expect(register, messages[min(index + _AHEAD, len(messages) - 1)])
        if message.kind != RowKind.AID:  # one that is close by is heard through faults that lose every ship
            note_heard(receiver_hearing(register, message.receiver ^ feed.id), now)
        if message.kind == RowKind.POSITION or message.kind == MessageKind.STATIC:
            at = find_or_add_vessel(register, message.mmsi)
            if at == NONE:
                feed.refused += 1
            else:
                _take_message(register, at, message, feed, log, now)
        elif _is_repeated_call(register, message):
            feed.duplicates += 1
        else:
            _log_notice(message, feed, log, now)
    return len(messages)
