"""Which column of a table holds the time, and how it is to be read."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime, tzinfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wakeline.base.errors import WakelineError
from wakeline.base.toolkit.arrays import Table
from wakeline.producers.formats.archives import cells, matching, units, vocabulary
from wakeline.producers.formats.archives.sheets import Columns, Sheet
from wakeline.producers.formats.dates import DOUBTFUL_DATE, settle_date_order
from wakeline.producers.formats.timetext import DATE_ORDERS, DAY_FIRST
from wakeline.producers.messages import Tally
from wakeline.producers.reading import ReadOptions

_TIME_LIKE = re.compile(r"(?i)time|date|stamp|epoch|utc|received|seen|logged|recorded")
_OTHER_TIME = re.compile(r"(?i)(?<![a-z])et[ad]|static|arriv|depart|start|end|first|encode")
_OWN_ZONE = r"(?i)\d:\d\d.*(Z|UTC|GMT|[+-]\d\d?(:?\d\d)?)\)?$|^(\d{9,10}|\d{13}|\d{16}|\d{19})(\.\d*)?$|^[\d.]+e\+?\d+$"
_MOST_TRIED = 32  # columns that are named like times
_ZONE_CHANGES_S = 900  # a zone changes its offset only on a quarter of an hour


def _joined(columns: Columns) -> pa.Array:
    """The time column, after the date where that has a column of its own."""
    time = columns["time"]
    if "date" not in columns or pa.types.is_timestamp(time.type):
        return time
    time = cells.as_text(time)
    date = pc.replace_substring_regex(
        cells.as_text(columns["date"]), r"[ T](0?0:00(:00(\.0*)?)?Z?|12:00(:00)? AM)$", ""
    )
    return pc.if_else(
        pc.match_substring_regex(time, r"^(\d\d?:|\d{6}$|\d\d?\.\d\d\.\d\d$)"),
        pc.binary_join_element_wise(date, time, " "),
        time,
    )


def _distinct(columns: Columns) -> bytes:
    return "\n".join(cells.as_text(_joined(columns).unique()).to_pylist()).encode()


def _are_days(numbers: Table) -> bool:
    """A spreadsheet's days have many decimals, or else lie within a month. Seconds have three at most."""
    return bool(np.any(np.abs(numbers - numbers.round(3)) > 1e-8) or (np.any(numbers % 1) and np.ptp(numbers) < 31))


def _holds_times(columns: Columns) -> bool:
    column = _joined(columns)
    column = column.filter(pc.not_equal(cells.as_text(column), ""))[:200]
    numbers = cells.numbers(column)
    if len(small := numbers[np.abs(numbers) < cells.MOST_DAYS]) > len(numbers) / 2 and not _are_days(small):
        return False
    return any(np.isfinite(cells.times(column, order)).sum() > len(column) / 2 for order in DATE_ORDERS.values())


def find_time(sheet: Sheet, known: Mapping[str, str] = vocabulary.COLUMNS) -> dict[str, int]:
    """The places of the best-named column that does hold times, and of its date. Empty if there is none."""
    named = matching.candidates(sheet.names, known)
    others = (at for at, name in enumerate(sheet.names) if _TIME_LIKE.search(name) and not _OTHER_TIME.search(name))
    for place in list(dict.fromkeys([*(match.place for match in named.get("time", ())), *others]))[:_MOST_TRIED]:
        for date in [*(match.place for match in named.get("date", ()) if match.place != place), None]:
            places = {"time": place} if date is None else {"time": place, "date": date}
            if _holds_times({field: sheet.sample(at) for field, at in places.items()}):
                return places
    return {}


def _zoneless(column: pa.Array) -> Table:
    if pa.types.is_timestamp(column.type):
        return np.full(len(column), column.type.tz is None)
    return ~pc.match_substring_regex(cells.as_text(column), _OWN_ZONE).to_numpy(zero_copy_only=False)


def _offsets(local: Table, zone: tzinfo) -> Table:
    quarters, quarter_of = np.unique(np.nan_to_num(local) // _ZONE_CHANGES_S, return_inverse=True)
    moments = (datetime.fromtimestamp(quarter * _ZONE_CHANGES_S, UTC).replace(tzinfo=zone) for quarter in quarters)
    return np.array([offset.total_seconds() if (offset := each.utcoffset()) else 0 for each in moments])[quarter_of]


class TimeReader:
    def __init__(self, sheet: Sheet, places: Mapping[str, int], options: ReadOptions, tally: Tally) -> None:
        self._sheet, self._tally = sheet, tally
        self._places = {field: places[field] for field in ("time", "date") if field in places}
        self.fields = list(self._places)
        names = [sheet.names[place] for place in self._places.values()]
        self._zone = next(filter(None, map(units.zone_of, [*names, options.time_zone or ""])), None)
        self._local = None if self._zone else next(filter(units.says_local, names), None)
        self._order = DATE_ORDERS.get(options.date_order or "")

    def _settled_order(self) -> int:
        blocks = self._sheet.blocks(self._places, Tally(muted=True))
        try:
            return settle_date_order(map(_distinct, blocks), self._sheet.source, self._tally)
        except WakelineError:
            if "typeofmobile" in map(matching.plain, self._sheet.names):  # the Danish format, which has the day first
                return DAY_FIRST
            raise

    def times(self, columns: Columns) -> Table:
        if self._order is None and DOUBTFUL_DATE.search(_distinct({key: columns[key][:50] for key in self._places})):
            self._order = self._settled_order()
        column = _joined(columns)
        times = cells.times(column, self._order or DAY_FIRST)
        if self._local and np.any(_zoneless(column) & np.isfinite(times)):
            raise WakelineError(
                f"{self._sheet.source}: {self._local!r} is a local time; give --time-zone, as in UTC+8 or Europe/Oslo"
            )
        if self._zone and self._zone is not UTC:
            times -= _offsets(times, self._zone) * _zoneless(column)
        return times
