"""Which column of a table holds the time, and how it is to be read."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wakeline.base.errors import WakelineError
from wakeline.base.toolkit.arrays import Table
from wakeline.producers.formats.archives import cells, matching, units, vocabulary
from wakeline.producers.formats.archives.sheets import Columns, Sheet
from wakeline.producers.formats.dates import DOUBTFUL_DATE, settle_date_order
from wakeline.producers.formats.timetext import DATE_ORDERS, EARLIEST, DateOrder
from wakeline.producers.formats.zone_names import (
    ZONE_CHANGES_S,
    NamedZoneReader,
    has_zone_name,
    without_zone_name,
    zone_offsets,
)
from wakeline.producers.messages import Tally
from wakeline.producers.reading import ReadOptions

_TIME_LIKE = re.compile(
    r"(?i)time|date|stamp|epoch|utc|gmt|zulu|received|seen|logged|recorded|created|captured|^(dt|at|when)$"
)
_OF_THE_FILE = re.compile(r"(?i)export|insert|ingest|load|creat|process")  # so it is the last to be tried
_OTHER_TIME = re.compile(r"(?i)(?<![a-z])et[ad]|static|arriv|depart|start|end|first|encode")
_OWN_ZONE = r"(?i)\d:\d\d.*(Z|UTC|GMT|[+-]\d\d?(:?\d\d)?)\)?$|^(\d{9,10}|\d{13}|\d{16}|\d{19})(\.\d*)?$|^[\d.]+e\+?\d+$"
_DAY_NUMBER = re.compile(r"\d{5}([.,]0*)?")  # a date as a spreadsheet holds it
_MOST_TRIED = 32  # columns that are named like times
_FEWEST_ROUNDED = 8  # cells; fewer may be round by chance


def _joined(columns: Columns) -> pa.Array:
    """The time column, after the date where that has a column of its own."""
    time = columns["time"]
    if "date" not in columns or pa.types.is_timestamp(time.type):
        return time
    time = cells.as_text(time)
    date = pc.replace_substring_regex(
        cells.as_text(columns["date"]), r"[ T](0?0:00(:00(\.0*)?)?Z?|12:00(:00)? AM)$", ""
    )
    if len(date) and _DAY_NUMBER.fullmatch(date[0].as_py()):
        days = pa.array(cells.times(date, DateOrder.DAY_FIRST), from_pandas=True).cast(pa.int64(), safe=False)
        date = cells.as_text(days.cast(pa.timestamp("s")).cast(pa.date32()))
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
    column = column.filter(pc.not_equal(cells.as_text(column), cells.no_text()))[:200]
    numbers = cells.numbers(column)
    if len(small := numbers[np.abs(numbers) < cells.MOST_DAYS]) > len(numbers) / 2 and not _are_days(small):
        return False
    column = without_zone_name(column)
    return any(np.isfinite(cells.times(column, order)).sum() > len(column) / 2 for order in DATE_ORDERS.values())


def time_like(names: Sequence[str]) -> list[int]:
    """The places of the columns whose names suggest the report's time, or its date."""
    alike = (at for at, name in enumerate(names) if _TIME_LIKE.search(name) and not _OTHER_TIME.search(name))
    return sorted(alike, key=lambda at: bool(_OF_THE_FILE.search(names[at])))


def _dates_for(place: int, names: Sequence[str], named: Sequence[int]) -> list[int]:
    """First the one that is named as the time is, as `locDate` and `locTime` are. Any other must be the only one."""
    dated = [at for at in time_like(names) if "date" in matching.plain(names[at]).replace("update", "")]
    twins = [at for at in dated if matching.plain(names[at]) == matching.plain(names[place]).replace("time", "date")]
    others = [at for at in dated if at != place]
    ranked = [*(at for at in twins if at not in named), *named, *(others if len(others) == 1 else ())]
    return [at for at in dict.fromkeys(ranked) if at != place]


def _in_utc(sheet: Sheet, places: dict[str, int], others: Sequence[int]) -> dict[str, int]:
    """A column that says UTC, and is always a zone's offset from this one, shows that this one is local."""
    if not units.zone_of(sheet.names[places["time"]]):
        for other in (at for at in others[:_MOST_TRIED] if units.zone_of(sheet.names[at]) is UTC):
            own = _joined({field: sheet.sample(at) for field, at in places.items()})
            ahead = cells.times(own, DateOrder.DAY_FIRST) - cells.times(sheet.sample(other), DateOrder.DAY_FIRST)
            ahead = ahead[np.isfinite(ahead)]
            if len(ahead) and np.all((ahead % ZONE_CHANGES_S == 0) & (ahead != 0) & (np.abs(ahead) <= 14 * 3600)):
                return {"time": other}
    return places


def _time_columns(sheet: Sheet, known: Mapping[str, str]) -> Iterator[dict[str, int]]:
    """The places of each column that does hold times, and of its date. The best-named comes first."""
    named = matching.candidates(sheet.names, known)
    others, dates = time_like(sheet.names), [match.place for match in named.get("date", ())]
    for place in list(dict.fromkeys([*(match.place for match in named.get("time", ())), *others]))[:_MOST_TRIED]:
        is_whole = not dates and _holds_times({"time": sheet.sample(place)})
        for date in [*(() if is_whole else _dates_for(place, sheet.names, dates)), None]:
            places = {"time": place} if date is None else {"time": place, "date": date}
            if is_whole or _holds_times({field: sheet.sample(at) for field, at in places.items()}):
                yield _in_utc(sheet, places, others)
                break


def find_time(sheet: Sheet, known: Mapping[str, str] = vocabulary.COLUMNS) -> dict[str, int]:
    """The best, or none. One whose cells end in a zone's name gives way to another of the report's own times."""
    first: dict[str, int] = {}
    for places in _time_columns(sheet, known):
        is_of_the_file = first and _OF_THE_FILE.search(sheet.names[places["time"]])
        if not is_of_the_file and not has_zone_name(sheet.sample(places["time"])).any():
            return places
        first = first or places
    return first


def _are_rounded(column: pa.Array) -> bool:
    """Counts since 1970 that are, or have been, 32-bit floats; or that a spreadsheet has cut to a few digits."""
    if pa.types.is_float32(column.type):
        return True
    if pa.types.is_temporal(column.type) or len(column) < _FEWEST_ROUNDED:
        return False
    numbers = np.unique(cells.numbers(column))
    if not len(numbers := numbers[(numbers > EARLIEST) & (numbers < 1e19)]):
        return False
    texts, in_minutes = cells.as_text(column), not np.any(numbers % 60)
    few_digits = rf"^\d[.,]\d{{1,{5 if in_minutes else 7}}}[eE]\+?\d+$"
    is_cut = cells.is_text(column) and pc.all(pc.match_substring_regex(texts, few_digits)).as_py()
    were_floats = len(numbers) >= _FEWEST_ROUNDED / 2 and not in_minutes and np.all(numbers == numbers.astype("f4"))
    return bool(is_cut or were_floats)


def _zoneless(column: pa.Array) -> Table:
    if pa.types.is_timestamp(column.type):
        return np.full(len(column), column.type.tz is None)
    return ~pc.match_substring_regex(cells.as_text(column), _OWN_ZONE).to_numpy(zero_copy_only=False)


class TimeReader:
    def __init__(self, sheet: Sheet, places: Mapping[str, int], options: ReadOptions, tally: Tally) -> None:
        self._sheet, self._tally = sheet, tally
        self._places = {field: places[field] for field in ("time", "date") if field in places}
        self.fields = list(self._places)
        names = [sheet.names[place] for place in self._places.values()]
        self._zone = next(filter(None, map(units.zone_of, [*names, options.time_zone or ""])), None)
        self._local = None if self._zone else next(filter(units.says_local, names), None)
        self._order = DATE_ORDERS.get(options.date_order or "")
        self._is_rounded = _are_rounded(sheet.sample(places["time"]))
        self._names_zones = has_zone_name(sheet.sample(places["time"])).any()
        self._named_zones = NamedZoneReader(sheet.source, options.time_zone, tally)

    def _in_named_zones(self, column: pa.Array) -> Table:
        try:
            return self._named_zones.times(column, self._order or DateOrder.DAY_FIRST)
        except WakelineError as error:
            if not self._sheet.is_live:
                raise
            self._tally.warn(str(error))  # their times of arrival will serve
            return np.full(len(column), np.nan)

    def _settled_order(self) -> DateOrder:
        blocks = self._sheet.blocks(self._places, Tally(muted=True))
        try:
            return settle_date_order(map(_distinct, blocks), self._sheet.source, self._tally)
        except WakelineError:
            if "typeofmobile" in map(matching.plain, self._sheet.names):  # the Danish format, which has the day first
                return DateOrder.DAY_FIRST
            raise

    def times(self, columns: Columns) -> Table:
        if self._is_rounded:
            raise WakelineError(
                f"{self._sheet.source}: the times in {self._sheet.names[self._places['time']]!r} have been rounded by "
                "minutes, as 32-bit floats (float32) and spreadsheets do; export them as integers, float64 or dates"
            )
        if self._order is None and DOUBTFUL_DATE.search(_distinct({key: columns[key][:50] for key in self._places})):
            self._order = self._settled_order()
        column = _joined(columns)
        times = cells.times(column, self._order or DateOrder.DAY_FIRST)
        if self._local and np.any(_zoneless(column) & np.isfinite(times)):
            raise WakelineError(
                f"{self._sheet.source}: {self._local!r} is a local time; give --time-zone, as in UTC+8 or Europe/Oslo"
            )
        if self._zone and self._zone is not UTC:
            times -= zone_offsets(times, self._zone) * _zoneless(column)
        if (self._names_zones or np.isnan(times).any()) and (named := has_zone_name(column)).any():
            times[named] = self._in_named_zones(column.filter(named))
        return times
