"""Tables of positions, in CSV or Parquet, whose columns are told by their names."""

import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wakeline.producers.formats.archives import cells, vocabulary
from wakeline.producers.formats.timetext import DATE_ORDERS, DAY_FIRST, YEAR_LAST, settle_date_order
from wakeline.producers.messages import (
    AID,
    BASE_STATION,
    DOUBTFUL_SECONDS,
    RESCUE_AIRCRAFT,
    UNNAMED_RECEIVERS,
    Tally,
    blank_messages,
    checked,
)
from wakeline.producers.reading import ReadOptions
from wakeline.stream.errors import WakelineError
from wakeline.stream.log.records import Table, take

Columns = dict[str, pa.Array]
Blocks = Callable[[Tally], Iterator[Columns]]

_STATION_MESSAGES = {4: BASE_STATION, 9: RESCUE_AIRCRAFT, 21: AID}


def find_columns(names: Sequence[str], source: str, options: ReadOptions) -> dict[str, int]:
    places = vocabulary.match_columns(names, vocabulary.COLUMNS, options.columns)
    if missing := [field for field in (*vocabulary.REQUIRED, *options.columns) if field not in places]:
        found = ", ".join(filter(str.isprintable, names))[:300]
        raise WakelineError(f"{source} has no column for {missing[0]} among {found}; give --column {missing[0]}=NAME")
    return places


def time_cells(columns: Columns) -> pa.Array:
    """The time column, joined to the date where that has a column of its own."""
    time = columns["time"]
    if "date" not in columns or pa.types.is_timestamp(time.type):
        return time
    time = cells.as_text(time)
    whole = pc.binary_join_element_wise(cells.as_text(columns["date"]), time, " ")
    return pc.if_else(pc.match_substring_regex(time, r"^\d\d?:"), whole, time)


def distinct_times(columns: Columns) -> bytes:
    return "\n".join(cells.as_text(time_cells(columns).unique()).to_pylist()).encode()


def _whole(values: Table, limit: int) -> Table:
    return np.where((values > 0) & (values < limit), np.round(values), 0)


def _mmsis(column: pa.Array, source: str) -> Table:
    values = cells.numbers(column)
    if pa.types.is_string(column.type) and len(values) and np.any(values % 1000 == 0):
        rounded = column.filter(pc.match_substring_regex(column, r"^\d[.,]?\d{0,5}[eE]\+?0?8$"))
        if len(rounded) > len(column) / 2:
            raise WakelineError(f"{source}: a spreadsheet has rounded the MMSIs, as in {rounded[0]}; export them whole")
    return _whole(np.where(values % 1 == 0, values, 0), 1 << 30)


@lru_cache(1 << 16)
def _name(text: str) -> bytes:
    return b"" if text.lower() in ("unknown", "n/a", "nan", "null") else text.rstrip("@ ").encode()


def _messages(columns: Columns, source: str, date_order: int, tally: Tally) -> Table:
    messages = blank_messages(len(columns["mmsi"]))
    messages["mmsi"] = _mmsis(columns["mmsi"], source)
    messages["time"] = cells.times(time_cells(columns), date_order)
    with np.errstate(over="ignore"):
        for field in {"lat", "lon", "sog", "cog", "heading", "draught"} & columns.keys():
            messages[field] = cells.numbers(columns[field])
    # Older NOAA files read both as signed numbers.
    for field, wrap in (("sog", 102.4), ("cog", 409.6)):
        wrapped = messages[field] < 0
        messages[field][wrapped] = np.round(messages[field][wrapped].astype(float) + wrap, 1)
    if "bow" in columns and "stern" in columns:
        messages["length"] = _whole(cells.numbers(columns["bow"]) + cells.numbers(columns["stern"]), 1023)
    for field in {"length", "width"} & columns.keys():
        messages[field] = _whole(cells.numbers(columns[field]), 1023)
    for field, target, read in (
        ("name", "name", _name),
        ("call_sign", "call_sign", _name),
        ("destination", "destination", _name),
        ("imo", "imo", vocabulary.imo_number),
        ("type", "ship_type", vocabulary.ship_type_code),
        ("status", "status", vocabulary.status_code),
        ("station", "kind", vocabulary.station_kind),
        ("receiver", "receiver", lambda text: zlib.crc32(text.encode()) % UNNAMED_RECEIVERS),
    ):
        if field in columns:
            messages[target] = cells.by_value(columns[field], read, messages.dtype[target])
    if "message" in columns:
        numbers = cells.numbers(columns["message"])
        messages["coarse"] = numbers == 27
        for number, kind in _STATION_MESSAGES.items():
            messages["kind"][numbers == number] = kind
    if "second" in columns:
        messages["doubtful"] = np.isin(cells.numbers(columns["second"]), DOUBTFUL_SECONDS)
    blank = (messages["mmsi"] == 0) & np.isnan(messages["time"]) & np.isnan(messages["lat"])
    tally.read[source] += int(np.count_nonzero(~blank))
    return checked(take(messages, ~blank) if blank.any() else messages, tally)


def read_blocks(
    blocks: Blocks, places: Mapping[str, int], source: str, options: ReadOptions, tally: Tally
) -> Iterator[Table]:
    order = DATE_ORDERS.get(options.date_order or "")
    for columns in blocks(tally):
        first = {field: column[:50] for field, column in columns.items()}
        if order is None and YEAR_LAST.search(distinct_times(first)):
            try:
                order = settle_date_order(map(distinct_times, blocks(Tally())), source)
            except WakelineError:
                if "station" not in places:  # only the Danish format has that column, and it puts the day first
                    raise
                order = DAY_FIRST
        yield _messages(columns, source, DAY_FIRST if order is None else order, tally)
