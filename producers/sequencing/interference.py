"""Notices when several ships near each other jump off their tracks at once, as when GNSS is jammed or spoofed."""

import math

from wakeline.producers.messages import Message
from wakeline.producers.sequencing.feed import SPARE_ROWS, Feed, append_row
from wakeline.producers.sequencing.register import NONE, Fix, Jump, Register, Spot, Vessel, find_vessel
from wakeline.stream.compiled import compiled
from wakeline.stream.geometry import distance, great_circle
from wakeline.stream.log.mmsi import is_placeholder
from wakeline.stream.log.records import INTERFERENCE, LEAST_DISPLACED, SHIP, Table
from wakeline.stream.tracks import reach
from wakeline.stream.tracks.reach import could_reach, is_mistimed, top_speed

_TOGETHER_S, _TOGETHER_M = 600.0, 50_000.0
_SPOOFER_RANGE_M = 300_000.0  # between ships that are put in one spot
_LONGEST_LEG_S = 1800.0
_CONFIRMING_FIXES = 2  # both before the jump and after it, since one fix may simply be corrupt
# A ship that sails this far from where it landed, or stays this long, is believed again.
_SAILED_ON_M, _LONGEST_S = 3000.0, 6 * 3600.0
_RETELL_S = 60.0


@compiled
def _copy_fix(target: Fix, source: reach.Fix) -> None:
    target.time, target.lat, target.lon = source.time, source.lat, source.lon
    target.sog, target.cog = source.sog, source.cog


@compiled
def _has_ended(jump: Jump, message: Message, leapt: bool, knots: float) -> bool:
    if leapt and could_reach(jump.home, message, knots):
        return True
    if message.time - jump.landing.time > (_LONGEST_S if jump.leader else _TOGETHER_S):
        return True
    return not leapt and distance(jump.landing.lat, jump.landing.lon, message.lat, message.lon) > _SAILED_ON_M


@compiled
def note_jump(vessel: Vessel, spot: Spot, message: Message) -> None:
    """Called with each new fix, while `spot` still holds the one before."""
    jump, knots = vessel.jump, top_speed(vessel, spot.sog, message.sog)
    follows = message.time - spot.time <= _LONGEST_LEG_S
    leapt = follows and not could_reach(spot, message, knots)
    if not jump.landing.time:
        may_jump = vessel.craft == SHIP and not (vessel.shared or is_placeholder(message.mmsi))
        if leapt and may_jump and vessel.joined_fixes >= _CONFIRMING_FIXES and not is_mistimed(spot, message):
            _copy_fix(jump.home, spot)
            _copy_fix(jump.landing, message)
            jump.fixes = 1
    elif not follows or _has_ended(jump, message, leapt, knots):
        jump.landing.time = jump.leader = 0
    else:
        jump.fixes = min(jump.fixes + 1, _CONFIRMING_FIXES + 1)
        if leapt:
            jump.landing.lat, jump.landing.lon = message.lat, message.lon
    vessel.joined_fixes = min(vessel.joined_fixes + 1, _CONFIRMING_FIXES) if follows and not leapt else 1


@compiled
def _fellow(register: Register, slot: int, jump: Jump, now: float) -> int:
    """The row of the jumper in a slot, if it jumped from the same waters, and either at the same time or for longer."""
    at = find_vessel(register, register.jumpers[slot]) if register.jumpers[slot] else NONE
    if at == NONE:
        return NONE
    other: Jump = register.vessels[at].jump
    if not other.landing.time or other.fixes < _CONFIRMING_FIXES or now - register.spots[at].time > _TOGETHER_S:
        return NONE
    one_spot = distance(other.landing.lat, other.landing.lon, jump.landing.lat, jump.landing.lon) <= _SAILED_ON_M
    apart_m = distance(other.home.lat, other.home.lon, jump.home.lat, jump.home.lon)
    near = apart_m <= (_SPOOFER_RANGE_M if one_spot else _TOGETHER_M)
    return at if near and (other.leader or abs(other.landing.time - jump.landing.time) <= _TOGETHER_S) else NONE


@compiled
def _leader(register: Register, jump: Jump, now: float) -> int:
    """That of interference which is already told, or else the first of enough jumpers; 0 if they are too few."""
    ships, first_time, first_mmsi = 0, math.inf, 0
    for slot in range(len(register.jumpers)):
        at = _fellow(register, slot, jump, now)
        if at != NONE:
            other: Jump = register.vessels[at].jump
            if other.leader:
                return other.leader
            ships += 1
            if other.landing.time < first_time:
                first_time, first_mmsi = other.landing.time, register.jumpers[slot]
    return first_mmsi if ships >= LEAST_DISPLACED else 0


@compiled
def _enlist(register: Register, mmsi: int) -> None:
    """In its own slot, or a free one, or else that of the oldest jump."""
    oldest_time, oldest_slot = math.inf, 0
    for slot in range(len(register.jumpers)):
        if register.jumpers[slot] == mmsi:
            return
        at = find_vessel(register, register.jumpers[slot]) if register.jumpers[slot] else NONE
        time = 0.0 if at == NONE else register.vessels[at].jump.landing.time
        if time < oldest_time:
            oldest_time, oldest_slot = time, slot
    register.jumpers[oldest_slot] = mmsi


@compiled
def _tell(register: Register, at: int, feed: Feed, log: Table, now: float) -> None:
    """The row lies where the ship was last seen before it jumped, at the time of its jump."""
    jump: Jump = register.vessels[at].jump
    row, jump.told = append_row(log, feed, INTERFERENCE, jump.landing.time, now), now
    row.mmsi, row.lat, row.lon = jump.leader, jump.home.lat, jump.home.lon
    row.nearest.mmsi = register.spots[at].mmsi
    row.jump_m = great_circle(jump.home.lat, jump.home.lon, jump.landing.lat, jump.landing.lon)


@compiled
def tell_interference(register: Register, at: int, feed: Feed, log: Table, now: float) -> None:
    """Called after `note_jump`. Each displaced ship is told of at once, and then every minute while that lasts."""
    jump: Jump = register.vessels[at].jump
    if jump.leader:
        if now - jump.told >= _RETELL_S:
            _tell(register, at, feed, log, now)
    elif jump.landing.time and jump.fixes == _CONFIRMING_FIXES:
        _enlist(register, register.spots[at].mmsi)
        leader = _leader(register, jump, now)
        if leader:
            last_row = feed.rows + SPARE_ROWS - 2  # the tick and the report need theirs
            for slot in range(len(register.jumpers)):
                fellow = _fellow(register, slot, jump, now)
                if fellow != NONE and not register.vessels[fellow].jump.leader and feed.rows < last_row:
                    register.vessels[fellow].jump.leader = leader
                    _tell(register, fellow, feed, log, now)
