"""When and by whom a sentence was heard, as told by tag blocks, trailing fields and neighbouring sentences."""

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.records import Record, f8, i8
from wakeline.producers.formats.timetext import civil_time, find_time, is_digit, read_digits, time_at

GROUP_SLOTS = 1024
_GROUP_LINES = 200
STAR, COMMA, _COLON, _DASH = b"*,:-"
_TAG_TIME, _TAG_SOURCE, _TAG_GROUP, _OLD_GROUP = b"csgG"
_RECEIVER, _BASE, _OLD_BASE = b"rbB"
_VALID, _Z = b"AZ"


class Stamp(Record):
    time: f8 = np.nan
    source: i8  # 0 if there is none, as for a group
    group: i8
    line: i8  # where a group was last seen
    tagged: bool  # the time is from a tag block on this line


@compiled
def clear(stamp: Stamp) -> None:
    stamp.time = np.nan
    stamp.source = stamp.group = 0


@compiled
def find(text: Table, byte: int, at: int, end: int) -> int:
    while at < end and text[at] != byte:
        at += 1
    return at


@compiled
def _field(text: Table, at: int, end: int, index: int) -> int:
    for _ in range(index):
        at = min(end, find(text, COMMA, at, end) + 1)
    return at


@compiled
def _digest(text: Table, start: int, end: int) -> int:
    digest = 1
    for at in range(start, end):
        digest = (digest * 1_000_003 + text[at]) & 0xFFFFFFFFFF
    return digest + 1


@compiled
def written_checksum(text: Table, star: int, end: int) -> int:
    """The two hexadecimal digits after a star, or -1."""
    if star + 3 > end:
        return -1
    value = 0
    for at in range(star + 1, star + 3):
        letter = text[at] | 0x20
        if is_digit(text[at]):
            value = value * 16 + (text[at] - 48)
        elif 97 <= letter <= 102:
            value = value * 16 + (letter - 87)
        else:
            return -1
    return value


@compiled
def read_tag_block(text: Table, start: int, end: int, stamp: Stamp, order: int) -> bool:
    """Adds the block between two backslashes to the stamp, unless it fails its checksum."""
    star = find(text, STAR, start, end)
    if star < end:
        total = 0
        for at in range(start, star):
            total ^= text[at]
        written = written_checksum(text, star, end)
        if written != total and written != 0:  # some networks write 00 in place of every checksum
            return False
    at = start
    while at + 2 < star:
        stop = find(text, COMMA, at, star)
        if text[at + 1] == _COLON:
            if text[at] == _TAG_TIME:
                time = time_at(text, at + 2, stop, order)
                # Of stacked blocks, the earliest is the receiver's and the others are relays'.
                if not np.isnan(time) and not (stamp.tagged and stamp.time < time):
                    stamp.time, stamp.tagged = time, True
            elif text[at] == _TAG_SOURCE:
                stamp.source = _digest(text, at + 2, stop)
            elif text[at] == _TAG_GROUP:
                stamp.group = _digest(text, find(text, _DASH, at, stop), stop)
        elif is_digit(text[at]) and text[at + 1] == _OLD_GROUP:
            stamp.group = _digest(text, at + 1, stop)
        at = stop + 1
    return True


@compiled
def share_within_group(stamp: Stamp, groups: Table, line: int) -> None:
    """Only one line of a group need carry the time and the source."""
    if stamp.group == 0:
        return
    known = groups[stamp.group % GROUP_SLOTS]
    if known.group == stamp.group and line - known.line <= _GROUP_LINES:
        if np.isnan(stamp.time):
            stamp.time = known.time
        if stamp.source == 0:
            stamp.source = known.source
    known.time, known.source, known.group, known.line = stamp.time, stamp.source, stamp.group, line


@compiled
def read_trailing_fields(text: Table, start: int, end: int, stamp: Stamp, order: int) -> None:
    """What follows the checksum: a time, and in the US Coast Guard's logs the station."""
    if np.isnan(stamp.time):
        stamp.time = find_time(text, start, end, order)
    for at in range(start, end - 2):
        if text[at] == COMMA and (text[at + 1] == _RECEIVER or text[at + 1] == _BASE or text[at + 1] == _OLD_BASE):
            stamp.source = _digest(text, at + 2, find(text, COMMA, at + 1, end))


@compiled
def _number(text: Table, start: int, end: int, index: int) -> int:
    return read_digits(text, _field(text, start, end, index), end)[0]


@compiled
def read_gatehouse(text: Table, start: int, end: int, stamp: Stamp) -> None:
    """$PGHP,1,year,month,day,hour,minute,second,millisecond,country,region,station"""
    if _number(text, start, end, 1) != 1:
        return
    year, month, day = _number(text, start, end, 2), _number(text, start, end, 3), _number(text, start, end, 4)
    second = _number(text, start, end, 7) + _number(text, start, end, 8) / 1000
    stamp.time = civil_time(year, month, day, _number(text, start, end, 5), _number(text, start, end, 6), second)
    stamp.source = _digest(text, _field(text, start, end, 9), _field(text, start, end, 12))


@compiled
def read_gps_clock(text: Table, start: int, end: int) -> float:
    """The time in a ZDA or RMC sentence."""
    at = _field(text, start, end, 1)
    clock, after = read_digits(text, at, end)
    if after - at != 6:
        return np.nan
    if text[start + 3] == _Z:
        day, month, year = _number(text, start, end, 2), _number(text, start, end, 3), _number(text, start, end, 4)
    else:
        status = _field(text, start, end, 2)
        if status >= end or text[status] != _VALID:
            return np.nan
        date = _number(text, start, end, 9)
        day, month, year = date // 10000, date // 100 % 100, 1980 + (date + 20) % 100
    return civil_time(year, month, day, clock // 10000, clock // 100 % 100, float(clock % 100))
