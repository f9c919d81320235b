"""The table of open tracks, found by MMSI."""

import mmap
from typing import NamedTuple

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled, kernel
from wakeline.base.toolkit.record_ops import prefetcher, raw, wiper
from wakeline.base.toolkit.records import Record, f8, i4, u4
from wakeline.stream.core.hooks import TrackRow
from wakeline.stream.core.state import EpisodeList

NONE = -1
_wipe_row = wiper([range(TrackRow.dtype.itemsize)])
_SAMPLES, _ANGLES, _SELDOM_USED = map(TrackRow.span, ("samples", "angles", "gnss_interference"))
# The caches cannot hold a fleet, so the next report's row is fetched while this one is scored. It is asked for in
# three parts, as a processor ignores requests beyond some two dozen lines.
prefetch_contact = prefetcher([range(_SAMPLES.start)])
prefetch_past = prefetcher([range(_SAMPLES.start, _ANGLES.start)])
prefetch_behaviours = prefetcher([range(_ANGLES.start, _SELDOM_USED.start)])


class Entry(Record):
    """Kept apart from the states, so that a tick can look over every track without touching them."""

    due: f8
    mmsi: u4
    feed: u4
    next: i4
    open: bool
    lost: bool
    changed: bool


class Rows(Record):
    used: i4  # ever
    first_free: i4 = NONE  # of a chain


class Fleet(NamedTuple):
    tracks: Table
    memory: Table  # the same rows, as bytes
    episodes: Table  # the `EpisodeList` of each
    entries: Table
    buckets: Table  # each holds the first row of a chain
    rows: Rows


def _episode_lists(capacity: int) -> Table:
    """NumPy would ask for huge pages, and then one list in use would take the memory of five hundred."""
    pages = mmap.mmap(-1, capacity * EpisodeList.dtype.itemsize, mmap.MAP_PRIVATE)
    return np.frombuffer(pages, np.uint8).reshape(capacity, -1)


def new_fleet(capacity: int) -> Fleet:
    states = np.zeros(capacity, TrackRow.dtype)
    memory, buckets = states.view(np.uint8).reshape(capacity, -1), np.full(2 * capacity + 1, NONE, np.int32)
    return Fleet(raw(states), memory, _episode_lists(capacity), Entry.table(capacity), buckets, Rows.blank())


@compiled
def is_full(fleet: Fleet) -> bool:
    return bool(fleet.rows.first_free == NONE and fleet.rows.used == len(fleet.entries))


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
    fleet.buckets[bucket], fleet.tracks[row].episodes_at = row, fleet.episodes[row].ctypes.data


@compiled
def add(fleet: Fleet, mmsi: int) -> int:
    row = fleet.rows.first_free
    if row == NONE:
        row = fleet.rows.used
        fleet.rows.used += 1
    else:
        fleet.rows.first_free = fleet.entries[row].next
    _wipe_row(fleet.tracks[row])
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
    entry.open, entry.changed, entry.next = False, True, fleet.rows.first_free
    fleet.rows.first_free = row


@kernel
def adopt(fleet: Fleet, count: int) -> None:
    """Takes the first rows of an empty fleet as open tracks."""
    for row in range(count):
        _link(fleet, row, fleet.tracks[row].mmsi)
    fleet.rows.used = count


def grown(fleet: Fleet) -> Fleet:
    """A full fleet, with as much room again."""
    count = len(fleet.entries)
    larger = new_fleet(2 * count)
    larger.memory[:count], larger.entries[:count] = fleet.memory, fleet.entries
    alerted = np.flatnonzero(fleet.tracks["open_findings"])
    larger.episodes[alerted] = fleet.episodes[alerted]
    adopt(larger, count)
    return larger
