"""Follows one ship's position while it is not to be believed: it has leapt, strayed or lost its fix."""

from wakeline.base.geometry import KNOT, distance, length_of, offset
from wakeline.base.seamanship import UNDER_WAY_KN
from wakeline.base.toolkit.compiled import compiled
from wakeline.producers.messages import REORDER_S, Message
from wakeline.producers.sequencing.areas import (
    area_landing_at,
    area_led_by,
    is_active,
    is_on_spot,
    is_remote,
    keeps_among_landings,
)
from wakeline.producers.sequencing.receiver_faults import blame, is_blamed, note_contradiction
from wakeline.producers.sequencing.register import NONE, Fix, Jump, JumpKind, Register, Spot, Vessel
from wakeline.stream.log.mmsi import is_placeholder
from wakeline.stream.log.records import Craft
from wakeline.stream.tracks import reach
from wakeline.stream.tracks.reach import could_reach, is_mistimed, top_speed

TOGETHER_S = 600.0
CONFIRMING_FIXES = 2  # both before the jump and after it, since one fix may simply be corrupt
SAILED_ON_M = 3000.0  # a ship that sails this far from where it landed is no longer under interference
_FOLLOWS_S = 1800.0
_STRAY_M, _STRAY_KN = 300.0, 2.0
_STRAY_MARGIN_M = 500.0
_RETURN_S = 120.0


@compiled
def spot_margin(cause: int) -> float:
    """How near to the spot of an area a landing must be. Ordinary boats stray too, as they set off."""
    return _STRAY_MARGIN_M if cause == JumpKind.STRAY else SAILED_ON_M


@compiled
def end_jump(jump: Jump) -> None:
    jump.landing.time, jump.leader, jump.blamed, jump.displaced = 0, 0, False, False


@compiled
def _copy_fix(target: Fix, source: reach.Fix) -> None:
    target.time, target.lat, target.lon = source.time, source.lat, source.lon
    target.sog, target.cog = source.sog, source.cog


@compiled
def _begin(vessel: Vessel, spot: Spot, message: Message, cause: int, receiver: int) -> None:
    jump = vessel.jump
    _copy_fix(jump.home, spot)
    _copy_fix(jump.landing, message)
    jump.cause, jump.fixes, jump.heard = cause, 1, message.time
    jump.receiver, jump.one_receiver, jump.undecided = receiver, True, False
    jump.contradicted = receiver != vessel.receiver


@compiled
def _go_on(jump: Jump, message: Message, receiver: int) -> None:
    jump.fixes, jump.heard = min(jump.fixes + 1, CONFIRMING_FIXES + 1), message.time
    note_receiver(jump, receiver)


@compiled
def note_receiver(jump: Jump, receiver: int) -> None:
    """What a second receiver hears too is no fault of the first."""
    if jump.landing.time and receiver != jump.receiver:
        jump.fixes = 1 if jump.blamed else jump.fixes
        jump.one_receiver = jump.blamed = False


@compiled
def is_second_opinion(vessel: Vessel, spot: Spot, message: Message, receiver: int) -> bool:
    """Another receiver has the vessel elsewhere, at the same moment."""
    at_once = receiver != vessel.receiver and abs(message.time - spot.time) <= REORDER_S
    return at_once and not could_reach(spot, message, top_speed(vessel, spot.sog, message.sog))


@compiled
def _strays(spot: Spot, message: Message) -> bool:
    """It could have got there, but not at the speed that it had."""
    seconds = message.time - spot.time
    east, north = offset(spot.lat, spot.lon, message.lat, message.lon)
    off_m = length_of(east - spot.east_speed * seconds, north - spot.north_speed * seconds)
    return off_m > _STRAY_M + (spot.sog + _STRAY_KN) * KNOT * seconds


@compiled
def _is_gathered(register: Register, jump: Jump, message: Message, margin_m: float, now: float) -> bool:
    """On its area's spot. A boat may stray there by itself, and is held to it only while the others are."""
    slot = area_led_by(register, jump.leader)
    if slot == NONE or jump.cause == JumpKind.NO_FIX:
        return False
    area = register.areas[slot]
    on_spot = is_on_spot(area, message.lat, message.lon, SAILED_ON_M if is_remote(area) else margin_m)
    return on_spot and (jump.cause == JumpKind.LEAP or is_active(area, now))


@compiled
def note_displacement(register: Register, jump: Jump, message: Message, now: float) -> None:
    """Goes by the evidence of this moment. A ship that has merely jumped with others may be where it says."""
    belied = (
        jump.blamed
        and jump.contradicted
        and jump.cause == JumpKind.LEAP
        and message.time - jump.home.time <= TOGETHER_S
    )
    jump.displaced = belied or _is_gathered(register, jump, message, SAILED_ON_M, now)
    if jump.leader or jump.blamed:
        jump.shared_time = message.time


@compiled
def _has_ended(
    register: Register, jump: Jump, message: Message, follows: bool, moved: bool, knots: float, now: float
) -> bool:
    if _is_gathered(register, jump, message, _STRAY_MARGIN_M if moved else SAILED_ON_M, now):
        from_home_m = distance(jump.home.lat, jump.home.lon, message.lat, message.lon)
        return from_home_m < _STRAY_M and (moved or not jump.home.sog > UNDER_WAY_KN)
    slot = area_led_by(register, jump.leader)
    shared = jump.blamed or (slot != NONE and is_active(register.areas[slot], now))
    if not follows or (message.time - jump.landing.time > TOGETHER_S and not shared):
        return True
    from_landing_m = distance(jump.landing.lat, jump.landing.lon, message.lat, message.lon)
    if moved:
        return from_landing_m > _STRAY_M and could_reach(jump.home, message, knots)
    if slot != NONE and keeps_among_landings(register.areas[slot], message.lat, message.lon):
        return False
    return from_landing_m > SAILED_ON_M and not jump.blamed


@compiled
def _may_jump(vessel: Vessel, mmsi: int) -> bool:
    established = vessel.craft == Craft.SHIP and vessel.joined_fixes >= CONFIRMING_FIXES
    return established and not (vessel.shared or is_placeholder(mmsi))


@compiled
def _judge_receiver(register: Register, jump: Jump, now: float) -> None:
    if (
        jump.one_receiver
        and jump.cause != JumpKind.STRAY
        and not jump.leader
        and is_blamed(register, jump.receiver, now)
    ):
        jump.blamed = True
        if jump.fixes > 1:
            blame(register, jump.receiver, now)


@compiled
def note_jump(register: Register, at: int, message: Message, receiver: int, now: float) -> None:
    """Called with each new fix, while the vessel's spot still holds the one before."""
    vessel: Vessel = register.vessels[at]
    spot: Spot = register.spots[at]
    jump, knots = vessel.jump, top_speed(vessel, spot.sog, message.sog)
    follows = message.time - spot.time <= _FOLLOWS_S
    leapt = follows and not could_reach(spot, message, knots)
    moved = leapt or (follows and _strays(spot, message))
    if jump.landing.time and (
        jump.cause == JumpKind.NO_FIX or (leapt and jump.cause == JumpKind.STRAY and not jump.leader)
    ):
        end_jump(jump)
    if not jump.landing.time:
        if moved and vessel.craft != Craft.AIRCRAFT:
            cause = JumpKind.LEAP if leapt else JumpKind.STRAY
            if (
                (_may_jump(vessel, message.mmsi) and not is_mistimed(spot, message))
                or (leapt and is_blamed(register, receiver, now))
                or area_landing_at(register, message.lat, message.lon, spot_margin(cause), now) != NONE
            ):
                _begin(vessel, spot, message, cause, receiver)
    elif _has_ended(register, jump, message, follows, moved, knots, now):
        alone = jump.cause == JumpKind.LEAP and jump.one_receiver and not jump.leader
        if alone and leapt and receiver != jump.receiver and message.time - jump.landing.time <= _RETURN_S:
            note_contradiction(register, jump.receiver, message.mmsi, now)
        end_jump(jump)
    else:
        _go_on(jump, message, receiver)
        if leapt:
            jump.landing.lat, jump.landing.lon = message.lat, message.lon
    if jump.landing.time:
        _judge_receiver(register, jump, now)
    vessel.joined_fixes = min(vessel.joined_fixes + 1, CONFIRMING_FIXES) if follows and not leapt else 1


@compiled
def note_no_fix(register: Register, at: int, message: Message, receiver: int, now: float) -> None:
    vessel: Vessel = register.vessels[at]
    spot: Spot = register.spots[at]
    jump = vessel.jump
    if jump.landing.time:
        if message.time > jump.heard and (jump.cause == JumpKind.NO_FIX or jump.leader):
            _go_on(jump, message, receiver)
    elif 0 < message.time - spot.time <= TOGETHER_S and _may_jump(vessel, message.mmsi):
        _begin(vessel, spot, message, JumpKind.NO_FIX, receiver)
    if jump.landing.time:
        _judge_receiver(register, jump, now)
