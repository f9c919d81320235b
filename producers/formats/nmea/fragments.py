"""Joins the sentences of a long message, and never those of two receivers."""

from typing import Annotated

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.records import Record, f8, i8
from wakeline.producers.formats.nmea.stamps import Stamp

MAX_PENDING = 1024
MAX_PARTS = 9
MAX_SEXTETS = 200  # in one sentence; the longest AIS message has 178 in all
_PATIENCE_S = 20.0
_PATIENCE_LINES = 2000
_UNTIMED_PATIENCE_LINES = 50
_REVERSED_S = 1.0


class Pending(Record):
    key: i8  # the number of parts and the sequence id; 0 for a free row
    channel: i8
    time: f8
    source: i8
    group: i8
    line: i8
    held: i8  # one bit for each part
    padding: i8
    lengths: Annotated[Table, "<i8", MAX_PARTS]
    sextets: Annotated[Table, "u1", MAX_PARTS, MAX_SEXTETS]


class Counters(Record):
    lines: i8
    started: i8  # long messages
    fragments: i8  # that are not yet part of a whole message
    messages: i8  # decoded from this block
    order: i8  # of the day and month in dates
    peer: i8  # who sent this block


@compiled
def _belongs(entry: Pending, key: int, channel: int, part: int, stamp: Stamp, line: int) -> bool:
    if entry.key != key or (entry.source and stamp.source and entry.source != stamp.source):
        return False
    apart_s = abs(stamp.time - entry.time)
    if apart_s > _PATIENCE_S:
        return False
    if entry.group and stamp.group:
        return bool(entry.group == stamp.group)
    if entry.channel != channel:
        return False
    if entry.held >> part:  # a later part came first: it may as well be what is left of another message
        return bool(apart_s <= _REVERSED_S or (np.isnan(apart_s) and line - entry.line == 1))
    return bool(not np.isnan(apart_s) or line - entry.line <= _UNTIMED_PATIENCE_LINES)


@compiled
def place_fragment(pending: Table, counters: Counters, key: int, channel: int, part: int, stamp: Stamp) -> int:
    """The row of `pending` that a fragment belongs in. Rows are used in turn, so the newest is tried first."""
    line = counters.lines
    for age in range(1, min(counters.started, MAX_PENDING) + 1):
        row = (counters.started - age) % MAX_PENDING
        entry = pending[row]
        if line - entry.line > _PATIENCE_LINES:
            break
        if _belongs(entry, key, channel, part, stamp, line):
            if not entry.held >> part & 1:
                return row
            # The same part again: the message before has lost its other parts, or two unnamed receivers are mixed.
            entry.key = 0
            break
    row = counters.started % MAX_PENDING
    counters.started += 1
    entry = pending[row]
    entry.key, entry.channel, entry.line, entry.held = key, channel, line, 0
    entry.time, entry.source, entry.group = stamp.time, stamp.source, stamp.group
    return row


@compiled
def gather(entry: Pending, parts: int, sextets: Table) -> int:
    """Frees the row, leaves the whole message in `sextets` and gives its length in bits."""
    length = 0
    for part in range(parts):
        for at in range(entry.lengths[part]):
            sextets[length] = entry.sextets[part, at]
            length += 1
    entry.key = 0
    return length * 6 - entry.padding
