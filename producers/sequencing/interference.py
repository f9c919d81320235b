"""Notices when several ships near each other jump, gather or lose their fix at once, as when GNSS is jammed."""

import math

from wakeline.base.geometry import distance, great_circle
from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled
from wakeline.producers.sequencing.areas import (
    GATHERED_M,
    area_around,
    area_landing_at,
    area_led_by,
    extend_box,
    note_landing,
    open_area,
    were_gathered,
)
from wakeline.producers.sequencing.feed import MOST_JOINING, Feed, append_row
from wakeline.producers.sequencing.jumps import CONFIRMING_FIXES, SAILED_ON_M, TOGETHER_S, end_jump, spot_margin
from wakeline.producers.sequencing.receiver_faults import blame, others_heard
from wakeline.producers.sequencing.register import (
    NONE,
    Area,
    Jump,
    JumpKind,
    PictureLimit,
    Register,
    find_vessel,
    place_in_grid,
)
from wakeline.stream.log.records import LEAST_DISPLACED, UPDATE_EVERY_S, RowKind

_TOGETHER_M = 50_000.0
_SPOOFER_RANGE_M = 300_000.0  # between ships that are put in one spot
# One ship's loss of its fix is common, and so is a stray. It takes more of them, and more still in a crowd.
_LEAST_COMMON, _LEAST_SHARE_OF_SHIPS = 5, 0.01
_DRAWN_IN_M = 500.0
_SECOND_OPINION_S = 190.0  # in which another receiver will have heard even moored ships again
_ROUND_S = 300.0


@compiled
def _are_alike(jump: Jump, other: Jump) -> bool:
    homes_m = distance(other.home.lat, other.home.lon, jump.home.lat, jump.home.lon)
    if jump.cause == JumpKind.NO_FIX or other.cause == JumpKind.NO_FIX:
        return jump.cause == other.cause and homes_m <= _TOGETHER_M
    landings_m = distance(other.landing.lat, other.landing.lon, jump.landing.lat, jump.landing.lon)
    if jump.cause == JumpKind.STRAY or other.cause == JumpKind.STRAY:
        return landings_m <= GATHERED_M and 2 * landings_m + _DRAWN_IN_M <= homes_m <= _TOGETHER_M
    return homes_m <= (_SPOOFER_RANGE_M if landings_m <= SAILED_ON_M else _TOGETHER_M)


@compiled
def _other_jumper(register: Register, slot: int, own_row: int) -> int:
    """The row of the jumper in a slot, if it did the same at the same time, and is in no area yet."""
    at = find_vessel(register, register.jumpers[slot]) if register.jumpers[slot] else NONE
    if at == NONE or at == own_row:
        return at
    jump: Jump = register.vessels[own_row].jump
    other: Jump = register.vessels[at].jump
    if not other.landing.time or other.leader or jump.landing.time - other.landing.time > TOGETHER_S:
        register.jumpers[slot] = 0
        return NONE
    together = other.fixes >= CONFIRMING_FIXES and other.landing.time - jump.landing.time <= TOGETHER_S
    return at if together and _are_alike(jump, other) else NONE


@compiled
def _enlist(register: Register, mmsi: int) -> None:
    """In its own slot, or a free one, or else in place of another."""
    free = mmsi % len(register.jumpers)
    for slot in range(len(register.jumpers)):
        if register.jumpers[slot] == mmsi:
            return
        if not register.jumpers[slot] and register.jumpers[free]:
            free = slot
    register.cut[PictureLimit.JUMPERS] += register.jumpers[free] != 0
    register.jumpers[free] = mmsi


@compiled
def _ships_around(register: Register, jump: Jump) -> int:
    ships = 0
    for at in range(register.used[0]):
        spot = register.spots[at]
        if spot.cell and jump.heard - spot.time <= TOGETHER_S:
            ships += distance(jump.home.lat, jump.home.lon, spot.lat, spot.lon) <= _TOGETHER_M
    return ships


@compiled
def _log_jumper(register: Register, at: int, area: Area, feed: Feed, log: Table, now: float) -> None:
    """The row lies where the ship was last seen before it jumped, at the time of its jump."""
    jump: Jump = register.vessels[at].jump
    row, area.told = append_row(log, feed, RowKind.INTERFERENCE, jump.landing.time, now), now
    row.mmsi, row.lat, row.lon = area.leader, jump.home.lat, jump.home.lon
    row.nearest.mmsi, row.displaced_ships, row.jump_m = register.spots[at].mmsi, min(area.ships, 0xFFFF), math.nan
    if jump.cause != JumpKind.NO_FIX:
        row.jump_m = great_circle(jump.home.lat, jump.home.lon, jump.landing.lat, jump.landing.lon)


@compiled
def _join(register: Register, at: int, area: Area, feed: Feed, log: Table, now: float) -> None:
    jump: Jump = register.vessels[at].jump
    area.ships += jump.counted != area.opened
    jump.leader, jump.blamed, jump.counted, jump.shared_time = area.leader, False, area.opened, now
    extend_box(area.homes, jump.home.lat, jump.home.lon)
    if jump.cause == JumpKind.LEAP or (jump.cause == JumpKind.STRAY and area.cause == JumpKind.STRAY):
        note_landing(area, jump.landing)
    place_in_grid(register, at, False)
    _log_jumper(register, at, area, feed, log, now)


@compiled
def _begin_area(register: Register, own_row: int, feed: Feed, log: Table, now: float) -> None:
    """If there are enough fellows, and it is not their receiver that is at fault. The first of them leads it."""
    jump: Jump = register.vessels[own_row].jump
    ships, leaps, first_time, first_mmsi = 0, 0, math.inf, 0
    one_receiver, contradicted, jump.undecided = True, False, False
    for slot in range(len(register.jumpers)):
        at = _other_jumper(register, slot, own_row)
        if at != NONE:
            other: Jump = register.vessels[at].jump
            ships, leaps = ships + 1, leaps + (other.cause == JumpKind.LEAP)
            one_receiver &= other.one_receiver and other.receiver == jump.receiver
            contradicted = one_receiver and (
                contradicted or other.blamed or others_heard(register, other, other.landing.time)
            )
            if other.landing.time < first_time:
                first_time, first_mmsi = other.landing.time, register.jumpers[slot]
    if leaps < LEAST_DISPLACED and (
        ships < _LEAST_COMMON or ships < _LEAST_SHARE_OF_SHIPS * _ships_around(register, jump)
    ):
        return
    if contradicted:
        blame(register, jump.receiver, now)
        return
    if one_receiver and now - first_time < _SECOND_OPINION_S and others_heard(register, jump, now - TOGETHER_S):
        jump.undecided = True
        return
    area: Area = register.areas[open_area(register, first_mmsi, now)]
    area.cause = JumpKind.LEAP if leaps >= LEAST_DISPLACED else jump.cause
    last_row = feed.rows + MOST_JOINING
    for slot in range(len(register.jumpers)):
        at = _other_jumper(register, slot, own_row)
        if at != NONE and at != own_row and feed.rows < last_row - 1:
            _join(register, at, area, feed, log, now)
    _join(register, own_row, area, feed, log, now)


@compiled
def _keep_up(register: Register, at: int, area: Area, feed: Feed, log: Table, now: float) -> None:
    """An area lasts while several of its ships are still heard, in each round of minutes."""
    jump: Jump = register.vessels[at].jump
    this_round = int(now // _ROUND_S)
    if area.round != this_round:
        area.round, area.round_ships = this_round, 0
    if jump.round != this_round and (jump.cause != JumpKind.STRAY or area.cause == JumpKind.STRAY):
        jump.round, area.round_ships = this_round, area.round_ships + 1
    if area.round_ships >= (2 if jump.displaced else LEAST_DISPLACED):  # two on one spot still show it
        area.heard = now
        if now - area.told >= UPDATE_EVERY_S:
            _log_jumper(register, at, area, feed, log, now)


@compiled
def log_interference(register: Register, at: int, feed: Feed, log: Table, now: float) -> None:
    """Called after `note_jump` or `note_no_fix`. A ship is told of as it joins an area, and the area each minute."""
    jump: Jump = register.vessels[at].jump
    if not jump.landing.time:
        return
    if jump.leader:
        slot = area_led_by(register, jump.leader)
        # Ships that have left a heap are kept only for as long as it takes to count them.
        if slot == NONE or (were_gathered(register.areas[slot]) and now - register.areas[slot].opened > _ROUND_S):
            end_jump(jump)
        else:
            _keep_up(register, at, register.areas[slot], feed, log, now)
        return
    slot = NONE
    if jump.cause != JumpKind.NO_FIX:
        slot = area_landing_at(register, jump.landing.lat, jump.landing.lon, spot_margin(jump.cause), now)
    if slot == NONE and jump.cause != JumpKind.STRAY and jump.fixes >= CONFIRMING_FIXES:
        slot = area_around(register, jump.home.lat, jump.home.lon, _TOGETHER_M, now)
    if slot != NONE:
        _join(register, at, register.areas[slot], feed, log, now)
    elif jump.fixes == CONFIRMING_FIXES or jump.undecided:
        _enlist(register, register.spots[at].mmsi)
        _begin_area(register, at, feed, log, now)
