"""How net buoys are named: for what they are and a serial number, or with the state of their battery."""

import numpy as np

from wakeline.base.toolkit.compiled import compiled
from wakeline.stream.log.names import has_word
from wakeline.stream.log.records import NAME_BYTES, Particulars

_PERCENT, _V, _DOT, _COMMA, _SPACE, _ZERO, _NINE, _A, _Z = b"%V., 09AZ"
_WORDS = "BUOY BUOYS BOUY BOYA BOIA BOJE BOEI BOUEE NET NETS FISHNET NETBUOY NETMARK NETSONDE LONGLINE BAT BATT BATTERY"
_GEAR_WORDS = np.array([list(word.encode().ljust(12, b"\0")) for word in _WORDS.split()], np.uint8)
_LEAST_VOLTS, _MOST_VOLTS = 3, 15


@compiled
def _at(named: Particulars, index: int) -> int:
    return int(named.name[index]) if 0 <= index < NAME_BYTES else 0


@compiled
def is_digit_at(named: Particulars, index: int) -> bool:
    return _ZERO <= _at(named, index) <= _NINE


@compiled
def _is_letter_at(named: Particulars, index: int) -> bool:
    return _A <= _at(named, index) & ~0x20 <= _Z


@compiled
def _is_decimal_at(named: Particulars, point: int) -> bool:
    is_point = _at(named, point) == _DOT or _at(named, point) == _COMMA
    return is_point and is_digit_at(named, point - 1) and is_digit_at(named, point + 1)


@compiled
def names_a_voltage(named: Particulars, length: int) -> bool:
    """With decimals, as no vessel's name does: 7.8V, 12,45 V, 8.1VOLT or V7.9, anywhere in it."""
    for point in range(1, length - 1):
        if _is_decimal_at(named, point):
            after = point + 2 + is_digit_at(named, point + 2)
            after += _at(named, after) == _SPACE
            before = point - 2 - is_digit_at(named, point - 2)
            if _at(named, after) & ~0x20 == _V or (_at(named, before) == _V and not _is_letter_at(named, before - 1)):
                return True
    return False


@compiled
def names_its_charge(named: Particulars, length: int) -> bool:
    """As in 97%, %97, 8V2 or 12V, anywhere in it."""
    for at in range(length):
        if _at(named, at) == _PERCENT:
            if is_digit_at(named, at - 1 - (_at(named, at - 1) == _SPACE)) or is_digit_at(named, at + 1):
                return True
        elif _at(named, at) & ~0x20 == _V and is_digit_at(named, at - 1) and not _is_letter_at(named, at + 1):
            start = at - 1 - is_digit_at(named, at - 2)
            volts = _at(named, at - 1) - _ZERO + 10 * (_at(named, start) - _ZERO) * (start < at - 1)
            stands_alone = not (_is_letter_at(named, start - 1) or is_digit_at(named, start - 1))
            has_tenths = is_digit_at(named, at + 1) and not is_digit_at(named, at + 2)
            if has_tenths or (stands_alone and _LEAST_VOLTS <= volts <= _MOST_VOLTS):
                return True
    return False


@compiled
def is_called_gear(named: Particulars, length: int) -> bool:
    found = False
    for word in range(len(_GEAR_WORDS)):
        found = found or has_word(named, length, _GEAR_WORDS[word])
    return found
