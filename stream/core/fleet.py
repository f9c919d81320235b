"""The table of open tracks, found by MMSI."""

from typing import NamedTuple

import numpy as np

from wakeline.stream.compiled import compiled, kernel, raw
from wakeline.stream.core.state import TRACK_STATE
from wakeline.stream.log.records import Table

NONE = -1
# Kept apart from the states, so that a tick can look over every track without touching them.
ENTRY = np.dtype([("due", "<f8"), ("mmsi", "<u4"), ("feed", "<u4"), ("next", "<i4"), ("open", "?"), ("changed", "?")])
_USED, _FREE = range(2)


class Fleet(NamedTuple):
    tracks: Table
    memory: Table  # the same rows, as bytes
    entries: Table
    buckets: Table  # each holds the first row of a chain
    counts: Table  # the rows ever used; the first of the chain of free ones


def new_fleet(capacity: int) -> Fleet:
    states = np.zeros(capacity, TRACK_STATE)
    memory, buckets = states.view(np.uint8).reshape(capacity, -1), np.full(2 * capacity + 1, NONE, np.int32)
    return Fleet(raw(states), memory, np.zeros(capacity, ENTRY), buckets, np.array([0, NONE]))


@compiled
def used_rows(fleet: Fleet) -> int:
    return fleet.counts[_USED]


@compiled
def is_full(fleet: Fleet) -> bool:
    return bool(fleet.counts[_FREE] == NONE and fleet.counts[_USED] == len(fleet.entries))


@compiled
def following(fleet: Fleet, mmsi: int, row: int) -> int:
    """The MMSI's next track after `row`, or its first if `row` is NONE."""
    row = fleet.buckets[mmsi % len(fleet.buckets)] if row == NONE else fleet.entries[row].next
    while row != NONE and fleet.entries[row].mmsi != mmsi:
        row = fleet.entries[row].next
    return row


@compiled
def _link(fleet: Fleet, row: int, mmsi: int) -> None:
    entry, bucket = fleet.entries[row], mmsi % len(fleet.buckets)
    entry.mmsi, entry.open, entry.next = mmsi, True, fleet.buckets[bucket]
    fleet.buckets[bucket] = row


@compiled
def wipe(fleet: Fleet, row: int) -> None:
    memory = fleet.memory[row]
    for at in range(len(memory)):
        memory[at] = 0


@compiled
def add(fleet: Fleet, mmsi: int) -> int:
    row = fleet.counts[_FREE]
    if row == NONE:
        row = fleet.counts[_USED]
        fleet.counts[_USED] += 1
    else:
        fleet.counts[_FREE] = fleet.entries[row].next
    _link(fleet, row, mmsi)
    return row


@compiled
def remove(fleet: Fleet, row: int) -> None:
    entry = fleet.entries[row]
    bucket = entry.mmsi % len(fleet.buckets)
    before = fleet.buckets[bucket]
    if before == row:
        fleet.buckets[bucket] = entry.next
    else:
        while fleet.entries[before].next != row:
            before = fleet.entries[before].next
        fleet.entries[before].next = entry.next
    entry.open, entry.changed, entry.next = False, True, fleet.counts[_FREE]
    fleet.counts[_FREE] = row


@kernel
def adopt(fleet: Fleet, count: int) -> None:
    """Takes the first rows of an empty fleet as open tracks."""
    for row in range(count):
        _link(fleet, row, fleet.tracks[row].mmsi)
    fleet.counts[_USED] = count


def grown(fleet: Fleet) -> Fleet:
    """A full fleet, with as much room again."""
    count = len(fleet.entries)
    larger = new_fleet(2 * count)
    larger.memory[:count], larger.entries[:count] = fleet.memory, fleet.entries
    adopt(larger, count)
    return larger
