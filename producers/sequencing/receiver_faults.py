"""Tells a receiver that misplaces ships from interference, which every receiver would hear alike."""

from wakeline.base.toolkit.compiled import compiled
from wakeline.producers.sequencing.register import (
    NONE,
    Fault,
    Jump,
    Register,
    cell_at,
    grid_row,
    next_in_cell,
    next_within_limit,
)
from wakeline.stream.log.records import LEAST_DISPLACED

_BLAMED_S = 600.0


@compiled
def _fault_of(register: Register, receiver: int) -> Fault:
    return register.faults[receiver % len(register.faults)]


@compiled
def is_blamed(register: Register, receiver: int, now: float) -> bool:
    fault = _fault_of(register, receiver)
    return fault.receiver == receiver and fault.ships >= LEAST_DISPLACED and abs(now - fault.time) <= _BLAMED_S


@compiled
def blame(register: Register, receiver: int, now: float) -> None:
    fault = _fault_of(register, receiver)
    fault.receiver, fault.ships, fault.time = receiver, LEAST_DISPLACED, now


@compiled
def note_contradiction(register: Register, receiver: int, mmsi: int, now: float) -> None:
    """Only this receiver had the ship elsewhere, while others had it where it was before and after."""
    fault = _fault_of(register, receiver)
    if fault.receiver != receiver or abs(now - fault.time) > _BLAMED_S:
        fault.receiver, fault.ships, fault.mmsi = receiver, 0, 0
    if mmsi != fault.mmsi:
        fault.ships, fault.mmsi, fault.time = min(fault.ships + 1, LEAST_DISPLACED), mmsi, now


@compiled
def others_heard(register: Register, jump: Jump, since: float) -> bool:
    """Since then, other receivers have heard several ships in their places, where this one was."""
    ships = 0
    for row in range(grid_row(jump.home.lat) - 1, grid_row(jump.home.lat) + 2):
        for shift in (0, -1, 1):
            cell = cell_at(row, jump.home.lon, shift)
            at, visited = next_in_cell(register, cell, NONE), 0
            while at != NONE and ships < LEAST_DISPLACED:
                other = register.vessels[at]
                sound = register.spots[at].time > since and not other.jump.landing.time
                ships += sound and other.receiver != jump.receiver
                at, visited = next_within_limit(register, cell, at, visited + 1), visited + 1
    return ships >= LEAST_DISPLACED
