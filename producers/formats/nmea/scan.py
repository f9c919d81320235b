"""Walks lines of NMEA in one compiled pass: finds each sentence, checks it and decodes it."""

from typing import NamedTuple

import numpy as np

from wakeline.base.codes import Code
from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled, kernel, pinned
from wakeline.producers.formats.nmea import stamps
from wakeline.producers.formats.nmea.fragments import (
    MAX_PARTS,
    MAX_PENDING,
    MAX_SEXTETS,
    Counters,
    Pending,
    gather,
    place_fragment,
)
from wakeline.producers.formats.nmea.payload import PayloadResult, decode_payload
from wakeline.producers.formats.nmea.stamps import COMMA, STAR, find
from wakeline.producers.formats.timetext import find_time, is_digit
from wakeline.producers.messages import NO_SECOND, UNNAMED_RECEIVERS

MAX_LINE_BYTES = 4096
SHORTEST_SENTENCE = 16
GPS_CLOCK = 200  # a kind of message that never leaves the decoder
# The first four are the results of `decode_payload`.
REASONS = (
    "",
    "cut short",
    "unused message type",
    "unknown message type",
    "not NMEA",
    "other NMEA",
    "bad checksum",
    "malformed",
    "line too long",
    "",
)


class LineResult(Code):
    NOT_NMEA = 4
    OTHER_NMEA = 5
    BAD_CHECKSUM = 6
    MALFORMED = 7
    TOO_LONG = 8
    PART = 9


_BANG, _DOLLAR, _BACKSLASH, _CR, _LF, _SPACE = b"!$\\\r\n "
_VDM, _VDO, _ZDA, _RMC, _GHP = (int.from_bytes(name) for name in (b"VDM", b"VDO", b"ZDA", b"RMC", b"GHP"))


class Scanner(NamedTuple):
    """What is carried from one block of lines to the next."""

    counters: Table  # one row
    stamp: Table  # one row: what earlier lines said of the next sentence
    groups: Table
    pending: Table
    sextets: Table
    texts: Table  # a row for each message of the block; only those of safety texts are written
    outcomes: Table  # AIS sentences, and lines that have none, by REASONS


def new_scanner(date_order: int) -> Scanner:
    counters, stamp = Counters.table(1), stamps.Stamp.table(1)
    counters["order"] = date_order
    groups, pending = stamps.Stamp.table(stamps.GROUP_SLOTS), np.zeros(MAX_PENDING, Pending.dtype)
    sextets = np.zeros(MAX_PARTS * MAX_SEXTETS, np.uint8)
    return Scanner(
        counters, stamp, groups, pending, sextets, np.empty((0, 0), np.uint8), np.zeros(len(REASONS), np.int64)
    )


@compiled
def _unarmour(text: Table, start: int, end: int, sextets: Table) -> bool:
    legal = True
    for at in range(start, end):
        code = text[at] - 48
        legal &= (0 <= code < 40) | (48 <= code < 72)
        sextets[at - start] = code - 8 if code > 40 else code
    return legal


@compiled
def _read_ais(text: Table, start: int, star: int, scanner: Scanner, messages: Table, hints: Table) -> int:
    """!AIVDM,parts,part,sequence,channel,payload,fill"""
    counters, stamp, sextets = scanner.counters[0], scanner.stamp[0], scanner.sextets
    if star - start < 14 or text[start + 8] != COMMA or text[start + 10] != COMMA:
        return LineResult.MALFORMED
    parts, part = text[start + 7] - 48, text[start + 9] - 49
    channel = find(text, COMMA, start + 11, star) + 1
    payload = find(text, COMMA, channel, star) + 1
    end = find(text, COMMA, payload, star)
    if not 0 <= part < parts <= MAX_PARTS or end >= star or end - payload > MAX_SEXTETS:
        return LineResult.MALFORMED
    fill = text[end + 1] - 48 if is_digit(text[end + 1]) else 0
    if fill > 5 or not _unarmour(text, payload, end, sextets):
        return LineResult.MALFORMED
    bits, time = (end - payload) * 6 - fill, stamp.time
    if stamp.source == 0:
        stamp.source = counters.peer
    if parts > 1:
        key = parts << 16 | np.int64(text[start + 11]) << 8 | text[channel - 2]
        entry = scanner.pending[place_fragment(scanner.pending, counters, key, text[channel], part, stamp)]
        entry.held |= 1 << part
        entry.lengths[part] = end - payload
        for at in range(end - payload):
            entry.sextets[part, at] = sextets[at]
        if part == parts - 1:
            entry.padding = fill
        if not np.isnan(time) and (part == 0 or np.isnan(entry.time)):
            entry.time = time
        counters.fragments += 1
        if entry.held != (1 << parts) - 1:
            return LineResult.PART
        counters.fragments -= parts
        bits, time = gather(entry, parts, sextets), entry.time
    message = messages[counters.messages]
    outcome = decode_payload(sextets, bits, message, hints[counters.messages], scanner.texts[counters.messages])
    if outcome == PayloadResult.DECODED:
        message.time, message.receiver = time, stamp.source % UNNAMED_RECEIVERS
        counters.messages += 1
    return outcome


@compiled
def _keep_gps_clock(clock: float, counters: Counters, messages: Table, hints: Table) -> None:
    if not np.isnan(clock):
        message, hint = messages[counters.messages], hints[counters.messages]
        message.kind, message.time = GPS_CLOCK, np.nan
        hint.clock, hint.second = clock, NO_SECOND
        counters.messages += 1


@compiled
def _next_start(text: Table, at: int, end: int) -> int:
    while at < end and text[at] != _BANG and text[at] != _DOLLAR and text[at] != _BACKSLASH:
        at += 1
    return at


@compiled
def _read_line(text: Table, start: int, end: int, scanner: Scanner, messages: Table, hints: Table) -> None:
    """A line may hold several sentences, or a broken one and a whole one, where a line end was lost."""
    counters, stamp = scanner.counters[0], scanner.stamp[0]
    outcome, counted = LineResult.NOT_NMEA, False
    at = _next_start(text, start, end)
    prefix_time = find_time(text, start, at, counters.order) if start < at < end else np.nan
    stamp.tagged = False
    while at < end:
        if text[at] == _BACKSLASH:
            close = find(text, _BACKSLASH, at + 1, end)
            if close < end and find(text, _BANG, at, close) == close:
                stamps.read_tag_block(text, at + 1, close, stamp, counters.order)
                stamps.share_within_group(stamp, scanner.groups, counters.lines)
                at, outcome = close, LineResult.PART
            at = _next_start(text, at + 1, end)
            continue
        star, total = at + 1, 0
        while star < end and text[star] != STAR and text[star] != _BANG and text[star] != _BACKSLASH:
            total ^= text[star]
            star += 1
        after = _next_start(text, star, end)
        name = 0
        if star - at > 6 and text[at + 6] == COMMA:
            name = np.int64(text[at + 3]) << 16 | np.int64(text[at + 4]) << 8 | text[at + 5]
        if star == end or text[star] != STAR or stamps.written_checksum(text, star, end) != total:
            outcome = LineResult.BAD_CHECKSUM if star - at > 6 else LineResult.NOT_NMEA
        elif star - at > 6 and np.int64(text[at + 2]) << 16 | np.int64(text[at + 3]) << 8 | text[at + 4] == _GHP:
            stamps.read_gatehouse(text, at, star, stamp)
            at, outcome = after, LineResult.PART
            continue
        elif name == _VDM or name == _VDO:
            if np.isnan(stamp.time):
                stamp.time = prefix_time
            if star + 3 < after:
                stamps.read_trailing_fields(text, star + 3, after, stamp, counters.order)
            scanner.outcomes[_read_ais(text, at, star, scanner, messages, hints)] += 1
            counted = True
        else:
            outcome = LineResult.OTHER_NMEA
            if name == _ZDA or name == _RMC:
                _keep_gps_clock(stamps.read_gps_clock(text, at, star), counters, messages, hints)
        stamps.clear(stamp)
        at = after
    if not counted:
        scanner.outcomes[outcome] += 1


@pinned
@kernel
def scan(text: Table, scanner: Scanner, messages: Table, hints: Table) -> int:
    """Decodes whole lines into zeroed `messages`, with room for one in every SHORTEST_SENTENCE bytes."""
    counters = scanner.counters[0]
    counters.messages = 0
    end = -1
    while end + 1 < len(text):
        start = end = end + 1
        while end < len(text) and text[end] != _LF and text[end] != _CR:
            end += 1
        while start < end and text[start] <= _SPACE:
            start += 1
        if start < end:
            counters.lines += 1
            if end - start > MAX_LINE_BYTES:
                scanner.outcomes[LineResult.TOO_LONG] += 1
            else:
                _read_line(text, start, end, scanner, messages, hints)
    return counters.messages
