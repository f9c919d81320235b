"""Reads the times that loggers and archives write in digits. A time without a zone is UTC."""

import numpy as np

from wakeline.base.codes import Code
from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled, kernel


class DateOrder(Code):
    DAY_FIRST = 0
    MONTH_FIRST = 1
    YEAR_FIRST = 2


DATE_ORDERS = {
    "day-first": DateOrder.DAY_FIRST,
    "month-first": DateOrder.MONTH_FIRST,
    "year-first": DateOrder.YEAR_FIRST,
}
EARLIEST, LATEST = 631_152_000.0, 4_102_444_800.0  # 1990 and 2100
_DAYS_BEFORE = np.array([0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365])
_ZERO, _DOT, _COMMA, _COLON, _SPACE, _PLUS, _MINUS, _SLASH = b"0.,: +-/"
_A, _M, _P, _T, _U, _G, _Z = b"AMPTUGZ"
_UPPER = 0xDF


@compiled
def is_digit(byte: int) -> bool:
    return _ZERO <= byte <= _ZERO + 9


@compiled
def read_digits(text: Table, at: int, end: int) -> tuple[int, int]:
    """The number at `at`, and where it ends."""
    value = 0
    stop = min(end, at + 18)
    while at < stop and is_digit(text[at]):
        value = value * 10 + (text[at] - _ZERO)
        at += 1
    return value, at


@compiled
def _fraction(text: Table, at: int, end: int) -> tuple[float, int]:
    if at + 1 < end and text[at] == _DOT and is_digit(text[at + 1]):
        value, after = read_digits(text, at + 1, end)
        return value / 10.0 ** (after - at - 1), after
    return 0.0, at


@compiled
def civil_time(year: int, month: int, day: int, hour: int, minute: int, second: float) -> float:
    if not (1990 <= year < 2100 and 1 <= month <= 12 and hour < 24 and minute < 60 and second < 61):
        return np.nan
    leap = year % 4 == 0
    if not 1 <= day <= _DAYS_BEFORE[month] - _DAYS_BEFORE[month - 1] + (leap and month == 2):
        return np.nan
    days = (year - 1970) * 365 + (year - 1969) // 4 + _DAYS_BEFORE[month - 1] + (leap and month > 2) + day - 1
    return days * 86400.0 + hour * 3600 + minute * 60 + second


@compiled
def _compact(date: int, clock: int, fraction: float) -> float:
    second = clock % 100 + fraction
    return civil_time(date // 10000, date // 100 % 100, date % 100, clock // 10000, clock // 100 % 100, second)


@compiled
def epoch_time(value: float) -> float:
    """Seconds since 1970 from a count of seconds, milliseconds, microseconds or nanoseconds."""
    for _ in range(3):
        if value >= LATEST:
            value /= 1000
    return value if EARLIEST <= value < LATEST else np.nan


@compiled
def _zone_offset(text: Table, at: int, end: int) -> float:
    while at < end and text[at] == _SPACE:
        at += 1
    if at + 3 <= end and (text[at] == _U or text[at] == _G) and (text[at + 1] == _T or text[at + 1] == _M):
        at += 3
    if at + 1 >= end or (text[at] != _PLUS and text[at] != _MINUS):
        # A zone's name, such as CET or EST, means different things in different places.
        named = at + 2 < end and (text[at + 2] == _T or (at + 3 < end and text[at + 3] == _T))
        return np.nan if named and _A <= text[at] < _Z and _A <= text[at + 1] <= _Z else 0.0
    hours, after = read_digits(text, at + 1, end)
    minutes = 0
    if after - at == 5:
        hours, minutes = hours // 100, hours % 100
    elif after < end and text[after] == _COLON:
        minutes = read_digits(text, after + 1, end)[0]
    if hours > 14:  # some other number, such as a signal level
        return 0.0
    return (hours * 3600.0 + minutes * 60) * (1 if text[at] == _PLUS else -1)


@compiled
def _clock(text: Table, at: int, end: int) -> float:
    """Seconds from midnight UTC, from the time of day that follows a date."""
    limit = min(end, at + 3)
    while at < limit and not is_digit(text[at]):
        at += 1
    hour, after = read_digits(text, at, end)
    minute = second = 0
    if after - at == 6:
        hour, minute, second = hour // 10000, hour // 100 % 100, hour % 100
    elif after > at and after + 2 < end and (text[after] == _COLON or text[after] == _DOT):
        mark = text[after]
        minute, after = read_digits(text, after + 1, end)
        if after < end and text[after] == mark:
            second, after = read_digits(text, after + 1, end)
    else:
        return np.nan
    fraction, after = _fraction(text, after, end)
    if after + 4 <= end and text[after] == _COMMA:
        millis, stop = read_digits(text, after + 1, end)
        if stop - after == 4:
            fraction, after = millis / 1000, stop
    half = after + (after < end and text[after] == _SPACE)
    if half + 1 < end and text[half + 1] & _UPPER == _M and (text[half] & _UPPER == _A or text[half] & _UPPER == _P):
        hour, after = hour % 12 + (12 if text[half] & _UPPER == _P else 0), half + 2
    if hour > 23 or minute > 59 or second > 60:
        return np.nan
    return hour * 3600.0 + minute * 60 + second + fraction - _zone_offset(text, after, end)


@compiled
def time_at(text: Table, at: int, end: int, order: int) -> float:
    """The time whose first digit is at `at`, or NaN."""
    first, after = read_digits(text, at, end)
    digits = after - at
    if digits == 14 or digits == 17:
        scale = 1 if digits == 14 else 1000
        return _compact(first // scale // 1_000_000, first // scale % 1_000_000, first % scale / 1000)
    if digits == 18 and after < end and is_digit(text[after]):
        return epoch_time(first * 10.0)
    if digits >= 9:
        return epoch_time(first + _fraction(text, after, end)[0])
    if digits == 8:
        return civil_time(first // 10000, first // 100 % 100, first % 100, 0, 0, 0.0) + _clock(text, after, end)
    if after >= end or not (text[after] == _MINUS or text[after] == _SLASH or text[after] == _DOT):
        return np.nan
    mark = text[after]
    middle, after = read_digits(text, after + 1, end)
    if after >= end or text[after] != mark:
        return np.nan
    last, after = read_digits(text, after + 1, end)
    if digits == 4:
        year, month, day = first, middle, last
    elif order == DateOrder.YEAR_FIRST and last <= 99:
        year, month, day = first + 2000, middle, last
    else:
        year = last if last > 99 else last + 2000
        month, day = (first, middle) if order == DateOrder.MONTH_FIRST and mark != _DOT else (middle, first)
    return civil_time(year, month, day, 0, 0, 0.0) + _clock(text, after, end)


@compiled
def find_time(text: Table, start: int, end: int, order: int) -> float:
    """The first time in a stretch of text. Digits that follow a letter are a name, such as a station's."""
    for at in range(start, end):
        if is_digit(text[at]):
            before = text[at - 1] if at > start else _SPACE
            if not (is_digit(before) or before == _DOT or _A <= before & _UPPER <= _Z):
                # Nine digits would be a time before 2001, and are far more likely an MMSI.
                if read_digits(text, at, end)[1] - at == 9:
                    continue
                time = time_at(text, at, end, order)
                if not np.isnan(time):
                    return time
    return np.nan


@kernel
def read_times(text: Table, offsets: Table, order: int, times: Table) -> None:
    for row in range(len(times)):
        times[row] = time_at(text, offsets[row], offsets[row + 1], order)
