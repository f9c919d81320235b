"""Numbers and times as text, for the outputs that have millions of them. Libraries take ten times as long.

Each `put_` function writes at a place in an array of bytes, and gives the place after.
"""

import math
from collections.abc import Sequence
from typing import Annotated, NamedTuple

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled, kernel
from wakeline.base.toolkit.record_ops import copy_record, viewer
from wakeline.base.toolkit.records import Record, i8

WHOLE, TIME, TRUTH = -1, -2, -3  # the styles that are not a number of decimals
_WIDEST = 32  # more bytes than one value has, with the mark after it
_LARGEST = 1e17
_TENS = 10 ** np.arange(19, dtype=np.uint64)
_PAIRS = np.frombuffer(b"".join(b"%02d" % number for number in range(100)), np.uint8)
_MINUS, _POINT, _COLON, _ZERO, _QUOTE, _COMMA, _NEWLINE, _T, _Z = b'-.:0",\nTZ'


def letters(text: str) -> Table:
    return np.frombuffer(text.encode(), np.uint8)


_NULL, _TRUE, _FALSE = map(letters, ("null", "true", "false"))


class Column(NamedTuple):
    values: Table  # NaN is unknown
    style: int


class _Text(Record):
    letters: Annotated[Table, "u1", _WIDEST]


class _Cell(Record):
    start: i8
    size: i8


_text_in = viewer(_Text)


@compiled
def put_letter(out: Table, at: int, letter: int) -> int:
    out[np.uint64(at)] = letter
    return at + 1


@compiled
def put_text(out: Table, at: int, text: Table) -> int:
    for index in range(len(text)):
        out[np.uint64(at + index)] = text[index]
    return at + len(text)


@compiled
def _put_digits(out: Table, at: int, number: int, width: int) -> int:
    rest = np.uint64(number)
    for end in range(at + width, at + 1, -2):
        rest, pair = rest // np.uint64(100), rest % np.uint64(100) * np.uint64(2)
        out[np.uint64(end - 2)], out[np.uint64(end - 1)] = _PAIRS[pair], _PAIRS[pair + np.uint64(1)]
    if width & 1:
        out[np.uint64(at)] = _ZERO + np.int64(rest)
    return at + width


@compiled
def put_whole(out: Table, at: int, number: int) -> int:
    """It is not negative."""
    width = 1
    while np.uint64(number) >= _TENS[width]:
        width += 1
    return _put_digits(out, at, number, width)


@compiled
def _put_decimal(out: Table, at: int, value: float, decimals: int, pointed: bool) -> int:
    """Rounded as NumPy rounds, without zeros at the end. If it is `pointed`, a whole number ends in `.0`."""
    if math.copysign(1.0, value) < 0:
        at = put_letter(out, at, _MINUS)
    unit = _TENS[decimals]
    scaled = np.uint64(min(np.rint(abs(value) * unit), _LARGEST))
    whole, rest = int(np.int64(scaled // unit)), int(np.int64(scaled % unit))
    at = put_whole(out, at, whole)
    if not rest:
        return put_letter(out, put_letter(out, at, _POINT), _ZERO) if pointed else at
    at = _put_digits(out, put_letter(out, at, _POINT), rest, decimals)
    while out[at - 1] == _ZERO:
        at -= 1
    return at


@compiled
def _put_time(out: Table, at: int, seconds: float) -> int:
    """As `iso_time` writes it. The year is taken to start in March, so that a leap day comes last."""
    whole, thousandths = divmod(int(np.rint(seconds * 1000)), 1000)
    days, second = divmod(whole, 86400)
    era, day = divmod(days + 719_468, 146_097)
    year = (day - day // 1460 + day // 36524 - day // 146_096) // 365
    day -= 365 * year + year // 4 - year // 100
    month = (5 * day + 2) // 153
    at = put_letter(out, _put_digits(out, at, era * 400 + year + (month >= 10), 4), _MINUS)
    at = put_letter(out, _put_digits(out, at, (month + 2) % 12 + 1, 2), _MINUS)
    at = put_letter(out, _put_digits(out, at, day - (153 * month + 2) // 5 + 1, 2), _T)
    at = put_letter(out, _put_digits(out, at, second // 3600, 2), _COLON)
    at = put_letter(out, _put_digits(out, at, second // 60 % 60, 2), _COLON)
    at = _put_digits(out, at, second % 60, 2)
    if thousandths:
        at = _put_digits(out, put_letter(out, at, _POINT), thousandths, 3)
    return put_letter(out, at, _Z)


@compiled
def put_value(out: Table, at: int, value: float, style: int, as_json: bool) -> int:
    """As JSON, or else as a cell of a CSV file."""
    if not math.isfinite(value):
        return put_text(out, at, _NULL) if as_json else at
    if style == TRUTH:
        return put_text(out, at, _TRUE if value else _FALSE)
    if style != TIME:
        return _put_decimal(out, at, value, max(0, style), bool(as_json and style != WHOLE))
    out[at] = _QUOTE
    at = _put_time(out, at + as_json, value)
    return put_letter(out, at, _QUOTE) if as_json else at


@kernel
def _put_rows(columns: Table, styles: Table, as_json: bool, cells: Table, out: Table) -> int:
    """A value is often the same as in the row before, and then its text is copied."""
    at, bits = 0, columns.view(np.int64)
    for row in range(columns.shape[1]):
        for column in range(len(styles)):
            cell: _Cell = cells[column]
            if row and bits[column, row] == bits[column, row - 1]:
                copy_record(_text_in(out[at:]), _text_in(out[cell.start :]))
            else:
                cell.start, cell.size = at, put_value(out, at, columns[column, row], styles[column], as_json) - at
            at = put_letter(out, at + cell.size, _COMMA)
        out[at - 1] = _COMMA if as_json else _NEWLINE
    return at


def _written(columns: Sequence[Column], as_json: bool) -> memoryview:
    values = np.array([column.values for column in columns], np.float64)
    cells, out = _Cell.table(len(columns)), np.empty(values.size * _WIDEST, np.uint8)
    return out[: _put_rows(values, np.array([column.style for column in columns]), as_json, cells, out)].data


def csv_rows(columns: Sequence[Column]) -> memoryview:
    return _written(columns, as_json=False)


def json_array(column: Column) -> bytes:
    return b"".join((b"[", _written([column], as_json=True)[:-1], b"]"))


def iso_times(seconds: Table) -> list[str]:
    """An unknown one is empty."""
    return str(csv_rows([Column(seconds, TIME)]), "ascii").splitlines()
