"""Settles which of two vessels carries what concerns both, and logs their close approaches under that one."""

import math

import numpy as np

from wakeline.base.geometry import METRES_PER_DEGREE, moved
from wakeline.base.seamanship import UNDER_WAY_KN
from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled
from wakeline.producers.sequencing.feed import Feed, append_row
from wakeline.producers.sequencing.register import JumpKind, Register, Spot, Vessel, reckoned
from wakeline.stream.log.copying import copy_particulars
from wakeline.stream.log.records import JUMP_SETTLES_S, Report, RowKind


@compiled
def _holds(vessel: Vessel, mmsi: int) -> bool:
    found = False
    for index in range(len(vessel.pairs)):
        found |= vessel.pairs[index] == mmsi
    return found


@compiled
def _precedence(register: Register, at: int) -> tuple[float, int, float, float]:
    spot: Spot = register.spots[at]
    return np.floor(spot.sog) if spot.sog > UNDER_WAY_KN else 0.0, register.vessels[at].length, spot.lon, spot.lat


@compiled
def carrier_of(register: Register, one: int, other: int) -> int:
    """The faster when they first met, or else the longer. Their MMSIs have no say."""
    if _holds(register.vessels[one], register.spots[other].mmsi):
        return one
    if _holds(register.vessels[other], register.spots[one].mmsi):
        return other
    if _precedence(register, other) > _precedence(register, one):
        one, other = other, one
    carrier: Vessel = register.vessels[one]
    carrier.newest_pair = (carrier.newest_pair + 1) % len(carrier.pairs)
    carrier.pairs[carrier.newest_pair] = register.spots[other].mmsi
    return one


@compiled
def _is_in_doubt(register: Register, at: int, partner: int, now: float) -> bool:
    """One that has just leapt may be no true place; nor may those of two that interference has both moved."""
    vessel: Vessel = register.vessels[at]
    jump, others = vessel.jump, register.vessels[partner].jump
    leapt = jump.landing.time > 0 and jump.cause == JumpKind.LEAP
    unsettled = now - jump.landing.time < JUMP_SETTLES_S or (jump.leader != 0 and others.leader != 0)
    return vessel.doubtful or (leapt and unsettled)


@compiled
def describe_neighbour(register: Register, own_row: int, at: int, report: Report) -> None:
    """As seen from the report's place and time."""
    spot, vessel, neighbour = register.spots[at], register.vessels[at], report.nearest
    neighbour.mmsi, neighbour.imo, neighbour.age_s = spot.mmsi, vessel.imo, report.time - spot.time
    neighbour.east, neighbour.north = reckoned(spot, report, METRES_PER_DEGREE * math.cos(math.radians(report.lat)))
    neighbour.sog, neighbour.cog, neighbour.heading = spot.sog, spot.cog, vessel.heading
    neighbour.status, neighbour.with_tug = vessel.status, vessel.tug != 0
    neighbour.doubtful = _is_in_doubt(register, at, own_row, report.time)
    copy_particulars(neighbour, vessel)


@compiled
def log_approach(register: Register, own_row: int, other_row: int, fix: Report, feed: Feed, log: Table) -> None:
    """The fix is of the first. Whichever of the two is heard, the row is of the carrier, reckoned on to that time."""
    at = carrier_of(register, own_row, other_row)
    partner = other_row if at == own_row else own_row
    spot, vessel = register.spots[at], register.vessels[at]
    row, seconds = append_row(log, feed, RowKind.APPROACH, fix.time, fix.known), fix.time - spot.time
    row.lat, row.lon = moved(spot.lat, spot.lon, spot.east_speed * seconds, spot.north_speed * seconds)
    row.mmsi, row.sog, row.cog, row.heading, row.status = spot.mmsi, spot.sog, spot.cog, vessel.heading, vessel.status
    row.with_tug, row.doubtful = vessel.tug != 0, _is_in_doubt(register, at, partner, fix.time)
    copy_particulars(row, vessel)
    describe_neighbour(register, at, partner, row)
    row.nearest.was_heard = partner == own_row
