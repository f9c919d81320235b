"""Settles the order of day, month and year in a file's dates from all of them, or asks."""

import math
import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta

from wakeline.base.errors import WakelineError
from wakeline.producers.formats.timetext import DATE_ORDERS, DateOrder
from wakeline.producers.messages import Tally

DOUBTFUL_DATE = re.compile(rb"(?<![\d./:-])(\d\d?)([/.-])(\d\d?)\2(\d{4}|\d\d)(?=[ T_,;\t]+\d\d?[:.]\d\d)")
_FIRST_ARCHIVES = 2009
_Written = tuple[int, bytes, int, int]


def _day(written: _Written, order: DateOrder) -> date | None:
    first, mark, middle, last = written
    year, month, day = {
        DateOrder.DAY_FIRST: (last, middle, first),
        DateOrder.MONTH_FIRST: (last, first, middle) if mark != b"." else (0, 0, 0),
        DateOrder.YEAR_FIRST: (first, middle, last),
    }[order]
    try:
        found = date(year if year > 99 else 2000 + year, month, day)
    except ValueError:
        return None
    return found if year > 99 or found <= datetime.now(UTC).date() + timedelta(1) else None


def _possible(dates: set[_Written]) -> dict[DateOrder, tuple[date, ...]]:
    """The orders that make the most of them dates, each with those dates."""
    days = {
        order: tuple(filter(None, (_day(written, order) for written in sorted(dates))))
        for order in (DateOrder.DAY_FIRST, DateOrder.MONTH_FIRST, DateOrder.YEAR_FIRST)
    }
    most = max(map(len, days.values()))
    days = {order: found for order, found in days.items() if len(found) == most}
    if DateOrder.YEAR_FIRST in days and most > 1:
        # With the year at the wrong end, one day follows another after a year.
        spans = {order: (max(found) - min(found)).days for order, found in days.items()}
        if 10 * spans[DateOrder.YEAR_FIRST] < min(
            (span for order, span in spans.items() if order != DateOrder.YEAR_FIRST), default=0
        ):
            return {DateOrder.YEAR_FIRST: days[DateOrder.YEAR_FIRST]}
        if 10 * min(spans.values()) < spans[DateOrder.YEAR_FIRST]:
            del days[DateOrder.YEAR_FIRST]
    return days


def settle_date_order(texts: Iterable[bytes], source: str, tally: Tally, now: float = math.nan) -> DateOrder:
    """`now` is when a live feed gave them."""
    dates: set[_Written] = set()
    days: dict[DateOrder, tuple[date, ...]] = {DateOrder.DAY_FIRST: ()}
    example = ""
    for text in texts:
        if found := set(DOUBTFUL_DATE.findall(text)):
            dates |= {(int(first), mark, int(middle), int(last)) for first, mark, middle, last in found}
            first, mark, middle, last = min(found)
            days, example = _possible(dates), mark.join((first, middle, last)).decode()
            if len(days) == 1:
                break
    if len(set(days.values())) == 1:
        return min(days)
    for order, dated in days.items():
        if abs(datetime.combine(dated[0], time(12), UTC).timestamp() - now) <= 86400:
            return order
    year_last = {order: found for order, found in days.items() if order != DateOrder.YEAR_FIRST}
    # With slashes or dots it is usual to put the year last, and hardly any AIS is as old as it would otherwise be.
    if len(set(year_last.values())) == 1 and "-" not in example:
        order = min(year_last)
        if min(year_last[order]).year >= _FIRST_ARCHIVES > max(days[DateOrder.YEAR_FIRST]).year:
            tally.warn(f"{source}: dates such as {example} were read with the year last; if not, give --date-order")
            return order
    raise WakelineError(
        f"{source}: dates such as {example} can be read in more than one way; give "
        + " or ".join(f"--date-order {name}" for name, order in DATE_ORDERS.items() if order in days)
    )
