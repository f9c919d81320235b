"""Columns of cells, however they were typed or saved, as numbers and times. What cannot be read is NaN."""

import re
import warnings
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache, lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from dateutil import parser as dateparser

from wakeline.base.toolkit.arrays import Table
from wakeline.producers.formats.timetext import EARLIEST, LATEST, read_times
from wakeline.stream.log.eta import packed_eta

_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_GROUPED = r"^\d{1,3}([,.' ]\d{3}){2,}([.,]0{1,2})?$"
_SPREADSHEET_DAYS = 25569  # from its day 0 to 1970
MOST_DAYS = 1e5


@cache
def no_text() -> pa.Scalar:
    """Making one takes longer than most work on a small file's column, and the first has Arrow import pandas."""
    return pa.scalar("")


def is_text(column: pa.Array) -> bool:
    return column.type in (pa.string(), pa.large_string())


def _strings(column: pa.Array) -> pa.Array:
    text = column if column.type == pa.string() else column.cast(pa.string())
    return text.fill_null(no_text()) if text.null_count else text


def as_text(column: pa.Array) -> pa.Array:
    return pc.utf8_trim(_strings(column), " \t\u00a0\u202f'")


def distinct(column: pa.Array) -> tuple[list[str], Table]:
    """Its texts, and each cell's place among them."""
    coded = _strings(column).dictionary_encode()
    return coded.dictionary.to_pylist(), coded.indices.to_numpy()


def by_value(column: pa.Array, read: Callable[[str], object], dtype: object) -> Table:
    """Applies a Python function to each distinct cell, once."""
    texts, places = distinct(column)
    return np.array([read(text.strip()) for text in texts], dtype)[places]  # type: ignore[call-overload]


def _floats(column: pa.Array) -> Table:
    return column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False, writable=True)


def are_all_numbers(column: pa.Array) -> bool:
    """Plain ones, where there is a cell at all."""
    with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return (
            not pa.types.is_boolean(column.type)
            and np.isfinite(_floats(column)).sum() == len(column) - column.null_count
        )
    return False


def _written_numbers(text: pa.Array) -> Table:
    digits = pc.replace_substring_regex(pc.replace_substring_regex(text, r"[.,]0{1,2}$", ""), r"\D", "")
    text = pc.if_else(pc.match_substring_regex(text, _GROUPED), digits, text)
    text = pc.replace_substring(pc.replace_substring(text, ",", "."), "\u2212", "-")
    text = pc.replace_substring_regex(pc.replace_substring_regex(text, " ?°", ""), r"(?i)^([\d.]+) ?[NE]$", r"\1")
    text = pc.replace_substring_regex(text, r"(?i)^([\d.]+) ?[SW]$|^\(([\d.]+)\)$|^([\d.]+)-$", r"-\1\2\3")
    return _floats(pc.if_else(pc.match_substring_regex(text, _NUMBER), text, None))


def _are_clock_times(column: pa.Array) -> bool:
    first = column[0].as_py() if is_text(column) and len(column) else None
    return bool(first and ":" in first and pc.all(pc.match_substring(column, ":")).as_py())


def numbers(column: pa.Array) -> Table:
    if _are_clock_times(column):  # which every reading below would fail on, and slowly
        return np.full(len(column), np.nan)
    with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return _floats(column)
    with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return _floats(pc.replace_substring(column, ",", "."))
    coded = as_text(column).dictionary_encode()
    return _written_numbers(pc.utf8_normalize(coded.dictionary, "NFKC"))[coded.indices.to_numpy()]


@lru_cache(4096)
def _spelled_time(text: str) -> float:
    """A time with the month as a word. One that lacks its year, day or time of day is refused, never completed."""
    if len(text) > 64 or not re.search(r"[A-Za-z]{3}.*\d:\d\d", text):
        return np.nan
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error")  # a zone's name that means different things in different places
            moment = dateparser.parse(text, default=datetime(1904, 1, 1), dayfirst=True)
    except (ValueError, OverflowError, Warning):
        return np.nan
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def _counted_times(counts: Table) -> Table:
    days = np.round((counts.clip(0, MOST_DAYS) - _SPREADSHEET_DAYS) * 86400)
    return np.select(
        [counts < MOST_DAYS, *(counts < LATEST * 1000.0**n for n in range(4))],
        [days, *(counts / 1000.0**n for n in range(4))],
        np.nan,
    )


def times(column: pa.Array, date_order: int) -> Table:
    if pa.types.is_timestamp(column.type):
        seconds = _floats(column.cast(pa.timestamp("us", column.type.tz), safe=False).cast(pa.int64())) / 1e6
        return np.where((seconds >= EARLIEST) & (seconds < LATEST), seconds, np.nan)
    coded = _strings(column).dictionary_encode()
    text = as_text(coded.dictionary)
    values = np.empty(len(text))
    if len(text):
        _, offsets, data = text.buffers()
        letters = np.frombuffer(data.to_pybytes(), np.uint8)
        read_times(letters, np.frombuffer(offsets, np.int32).astype(np.int64), date_order, values)
    if (unread := np.flatnonzero(np.isnan(values))).size:
        others = text.take(unread)
        values[unread] = np.fmax(_counted_times(numbers(others)), by_value(others, _spelled_time, float))
    values[(values < EARLIEST) | (values >= LATEST)] = np.nan
    return values[coded.indices.to_numpy()]


def read_eta(text: str, date_orders: tuple[int, ...]) -> int:
    """As AIS packs it, as `eta_text` writes it, or as a whole date. One that could be read two ways is unknown."""
    if re.fullmatch(r"(\d{6}|[6-9]\d{4})(\.0*)?", text):
        return int(float(text))
    if found := re.match(r"(\d\d?)-(\d\d?)[T ](\d\d?):(\d\d)", text):
        return packed_eta(*map(int, found.groups()))
    readings = np.concatenate([times(pa.array([text]), order) for order in date_orders])
    moments = np.unique(readings[~np.isnan(readings)])
    return packed_eta(*datetime.fromtimestamp(moments[0], UTC).timetuple()[1:5]) if len(moments) == 1 else 0
