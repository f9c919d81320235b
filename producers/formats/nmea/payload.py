"""The bits of an AIS message (ITU-R M.1371), held six to a byte."""

import numpy as np

from wakeline.base.codes import Code
from wakeline.base.seamanship import NO_STATUS
from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.records import Record, f8, i8
from wakeline.producers.formats.timetext import civil_time
from wakeline.producers.messages import DOUBTFUL_SECONDS, KIND_OF_TYPE, LAST_TYPE, NO_SECOND, Message
from wakeline.stream.log.records import LONG_RANGE, STALE


class PayloadResult(Code):
    DECODED = 0
    TOO_SHORT = 1
    UNUSED_TYPE = 2
    UNKNOWN_TYPE = 3


class Hint(Record):
    """What a sentence itself says of the time."""

    clock: f8  # a station's or GPS's own
    second: i8  # the UTC second of a fix


class _Layout(Record):
    kind: i8
    fewest_bits: i8  # 0 for a type that is not used
    # The bit at which each starts, or 0 if the type has none.
    speed: i8
    position: i8
    course: i8
    heading: i8
    second: i8


_CLASS_A = {"speed": 50, "position": 61, "course": 116, "heading": 128, "second": 137}
_CLASS_B = {"speed": 46, "position": 57, "course": 112, "heading": 124, "second": 133}
_TYPES = {
    **{number: {"fewest_bits": 168, **_CLASS_A} for number in (1, 2, 3)},
    4: {"fewest_bits": 168, "position": 79},
    5: {"fewest_bits": 420},
    9: {"fewest_bits": 168, "speed": 50, "position": 61, "course": 116, "second": 128},
    12: {"fewest_bits": 72},
    14: {"fewest_bits": 40},
    18: {"fewest_bits": 168, **_CLASS_B},
    19: {"fewest_bits": 312, **_CLASS_B},
    21: {"fewest_bits": 272, "position": 164},
    24: {"fewest_bits": 160},
    27: {"fewest_bits": 96},
    28: {"fewest_bits": 168, "position": 44},
}
_LAYOUTS = np.array(
    [
        tuple(_TYPES.get(number, {}).get(name, 0) for name in _Layout.dtype.names or ())
        for number in range(LAST_TYPE + 1)
    ],
    _Layout.dtype,
).view(np.recarray)
_LAYOUTS["kind"][list(KIND_OF_TYPE)] = list(KIND_OF_TYPE.values())
VIRTUAL_STATION, OFF_STATION = 4, (3, 4, 5, 6, 7)  # message 28's type of station, and its states


@compiled
def _unsigned(sextets: Table, start: int, width: int) -> int:
    last = (start + width - 1) // 6
    value = 0
    for at in range(start // 6, last + 1):
        value = value << 6 | sextets[at]
    return value >> (last * 6 + 6 - start - width) & (1 << width) - 1


@compiled
def _signed(sextets: Table, start: int, width: int) -> int:
    value = _unsigned(sextets, start, width)
    return value - (value >> width - 1 << width)


@compiled
def _add_text(sextets: Table, start: int, letters: int, text: Table, length: int) -> int:
    """Goes on from that length, and gives the new one."""
    for index in range(letters):
        code = _unsigned(sextets, start + 6 * index, 6)
        if code == 0:
            break
        if length or code != 32:
            text[length] = code + 64 if code < 32 else code
            length += 1
    return length


@compiled
def _trim(text: Table, length: int) -> None:
    while length and text[length - 1] == 32:
        length -= 1
        text[length] = 0


@compiled
def _read_text(sextets: Table, start: int, letters: int, text: Table) -> None:
    _trim(text, _add_text(sextets, start, letters, text, 0))


@compiled
def _read_size(sextets: Table, start: int, message: Message) -> None:
    message.length = _unsigned(sextets, start, 9) + _unsigned(sextets, start + 9, 9)
    message.width = _unsigned(sextets, start + 18, 6) + _unsigned(sextets, start + 24, 6)
    message.bow, message.port = _unsigned(sextets, start, 9), _unsigned(sextets, start + 18, 6)


@compiled
def _read_long_range(sextets: Table, message: Message) -> None:
    message.coarse = STALE if _unsigned(sextets, 94, 1) else LONG_RANGE
    message.status = _unsigned(sextets, 40, 4)
    message.lon = _signed(sextets, 44, 18) / 600
    message.lat = _signed(sextets, 62, 17) / 600
    speed = _unsigned(sextets, 79, 6)
    message.sog = np.nan if speed == 63 else speed
    message.cog = _unsigned(sextets, 85, 9)


@compiled
def _read_aid(sextets: Table, bits: int, message: Message) -> None:
    length = _add_text(sextets, 43, 20, message.name, 0)
    more_letters = min((bits - 272) // 6, 14) if length == 20 else 0
    _trim(message.name, _add_text(sextets, 272, more_letters, message.name, length))
    message.aid_type, message.is_virtual = _unsigned(sextets, 38, 5), _unsigned(sextets, 269, 1) == 1
    # The flag counts only beside the second of a true fix.
    message.off_position = _unsigned(sextets, 259, 1) == 1 and _unsigned(sextets, 253, 6) < NO_SECOND


@compiled
def _station_clock(sextets: Table) -> float:
    year, month, day = _unsigned(sextets, 38, 14), _unsigned(sextets, 52, 4), _unsigned(sextets, 56, 5)
    hour, minute, second = _unsigned(sextets, 61, 5), _unsigned(sextets, 66, 6), _unsigned(sextets, 72, 6)
    return civil_time(year, month, day, hour, minute, float(second)) if second < NO_SECOND else np.nan


@compiled
def decode_payload(sextets: Table, bits: int, message: Message, hint: Hint, text: Table) -> int:
    """Fills a zeroed `message`, `hint` with what the payload says of the time, and `text` if it is a safety text."""
    if bits < 6:
        return PayloadResult.TOO_SHORT
    kind = sextets[0]
    if kind == 0 or kind > LAST_TYPE:
        return PayloadResult.UNKNOWN_TYPE
    layout: _Layout = _LAYOUTS[kind]
    speed, position, course, heading = layout.speed, layout.position, layout.course, layout.heading
    if layout.fewest_bits == 0:
        return PayloadResult.UNUSED_TYPE
    if bits < layout.fewest_bits:
        return PayloadResult.TOO_SHORT
    mmsi = _unsigned(sextets, 8, 30)
    part = _unsigned(sextets, 38, 2)
    if kind == 24 and part > 1:
        return PayloadResult.UNUSED_TYPE
    if kind == 24 and part == 1 and bits < 162:
        return PayloadResult.TOO_SHORT
    message.kind = layout.kind
    message.mmsi = mmsi
    message.lon = _signed(sextets, position, 28) / 600_000 if position else np.nan
    message.lat = _signed(sextets, position + 28, 27) / 600_000 if position else np.nan
    message.sog = _unsigned(sextets, speed, 10) / (1 if kind == 9 else 10) if speed else np.nan
    message.cog = _unsigned(sextets, course, 12) / 10 if course else np.nan
    message.heading = _unsigned(sextets, heading, 9) if heading else np.nan
    message.status = _unsigned(sextets, 38, 4) if kind <= 3 else NO_STATUS
    hint.second = _unsigned(sextets, layout.second, 6) if layout.second else NO_SECOND
    message.doubtful = hint.second in DOUBTFUL_SECONDS
    hint.clock = _station_clock(sextets) if kind == 4 else np.nan
    if kind == 5:
        _read_text(sextets, 112, 20, message.name)
        message.ship_type = _unsigned(sextets, 232, 8)
        _read_size(sextets, 240, message)
        message.imo, message.draught = _unsigned(sextets, 40, 30), _unsigned(sextets, 294, 8) / 10
        message.eta = _unsigned(sextets, 274, 20)
        _read_text(sextets, 70, 7, message.call_sign)
        _read_text(sextets, 302, min((bits - 302) // 6, 20), message.destination)
    elif kind == 12 or kind == 14:
        for at in range(len(text)):
            text[at] = 0
        _read_text(sextets, layout.fewest_bits, min((bits - layout.fewest_bits) // 6, len(text)), text)
    elif kind == 19:
        _read_text(sextets, 143, 20, message.name)
        message.ship_type = _unsigned(sextets, 263, 8)
        _read_size(sextets, 271, message)
    elif kind == 21:
        _read_aid(sextets, bits, message)
    elif kind == 24 and part == 0:
        _read_text(sextets, 40, 20, message.name)
    elif kind == 24:
        message.ship_type = _unsigned(sextets, 40, 8)
        _read_text(sextets, 90, 7, message.call_sign)
        if mmsi // 10_000_000 != 98:  # a daughter craft sends its mother ship's MMSI there
            _read_size(sextets, 132, message)
    elif kind == 27:
        _read_long_range(sextets, message)
    elif kind == 28:
        message.aid_type, message.is_virtual = _unsigned(sextets, 104, 7), _unsigned(sextets, 101, 3) == VIRTUAL_STATION
        message.off_position = _unsigned(sextets, 154, 4) in OFF_STATION
    return PayloadResult.DECODED
