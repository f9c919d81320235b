"""Times that end in a zone's abbreviation. Those mean different things in different places, so the user says."""

import re
from datetime import UTC, datetime, timezone, tzinfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wakeline.base.errors import WakelineError
from wakeline.base.toolkit.arrays import Table
from wakeline.producers.formats.archives import cells, units
from wakeline.producers.messages import Tally

ZONE_CHANGES_S = 900  # a zone changes its offset only on a quarter of an hour
_CLOCK = r"\d:\d\d(?::\d\d)?(?:[.,]\d+)?(?: ?[AaPp][Mm])?"
_NAME = rf"(?i:{units.ZONE_NAMES})|[A-Z]{{3}}T|[A-FH-Z][A-Z]T|G[A-LN-Z]T"  # not GMT
_IN_A_CELL = rf"(?P<clock>{_CLOCK}) ?\(?(?P<name>{_NAME})\)?(?P<year> \d{{4}})?$"
IN_A_LINE = re.compile(rf"((?<![\d./-])\d[\d./-]{{7,9}}[ T_]\d?{_CLOCK} ?(?:{_NAME}))\b".encode())


def _may_have_words(column: pa.Array) -> bool:
    """A quick look, as Arrow compiles a pattern anew for each call."""
    text = column.buffers()[2] if cells.is_text(column) else None
    return bool(text and text.to_pybytes().translate(None, b"0123456789-+/:., TZ"))


def has_zone_name(column: pa.Array) -> Table:
    if not _may_have_words(column):
        return np.zeros(len(column), bool)
    return pc.match_substring_regex(cells.as_text(column), _IN_A_CELL).to_numpy(zero_copy_only=False)


def without_zone_name(column: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(cells.as_text(column), _IN_A_CELL, r"\1\3") if _may_have_words(column) else column


def zone_offsets(local: Table, zone: tzinfo, name: str = "") -> Table:
    """The zone's abbreviation tells apart the two passes of the hour in which its clocks go back."""

    def offset_at(quarter: float) -> float:
        first = datetime.fromtimestamp(quarter * ZONE_CHANGES_S, UTC).replace(tzinfo=zone)
        moment = first.replace(fold=1) if name and first.tzname() != name else first
        return offset.total_seconds() if (offset := moment.utcoffset()) else 0

    quarters, quarter_of = np.unique(np.nan_to_num(local) // ZONE_CHANGES_S, return_inverse=True)
    return np.array(list(map(offset_at, quarters)))[quarter_of]


class NamedZoneReader:
    """Of one source, whose `time_zone` is the user's."""

    def __init__(self, source: str, time_zone: str | None, tally: Tally) -> None:
        self._source, self._zone, self._tally = source, units.zone_of(time_zone or ""), tally
        self._first_name = ""

    def _zone_for(self, name: str, local_time: float) -> tzinfo:
        if not self._zone:
            raise WakelineError(
                f"{self._source}: the times end in {name}, and such a name means different things in different places; "
                "give --time-zone, as in UTC+8 or Europe/Oslo"
            )
        self._first_name = self._first_name or name
        if isinstance(self._zone, timezone) and name != self._first_name:
            raise WakelineError(
                f"{self._source}: the times end in both {self._first_name} and {name}, so no one offset fits them; "
                "give --time-zone a place, as in Europe/Oslo"
            )
        moment = datetime.fromtimestamp(local_time, UTC).replace(tzinfo=self._zone)
        own = [moment.replace(fold=fold).tzname() or "" for fold in (0, 1)]
        if name not in own and own[0].isalpha():
            self._tally.warn(f"{self._source}: times that end in {name} were read as {own[0]}, as --time-zone says")
        return self._zone

    def times(self, column: pa.Array, date_order: int) -> Table:
        """Each cell has a zone's name."""
        times = cells.times(without_zone_name(column), date_order)
        names = pc.utf8_upper(pc.extract_regex(cells.as_text(column), _IN_A_CELL).field("name"))
        for name in names.filter(np.isfinite(times)).unique().to_pylist():
            rows = pc.equal(names, name).to_numpy(zero_copy_only=False)
            times[rows] -= zone_offsets(times[rows], self._zone_for(name, np.nanmin(times[rows])), name)
        return times

    def in_utc(self, lines: bytes, date_order: int) -> bytes:
        """A log, with such times written anew."""
        parts = IN_A_LINE.split(lines)
        times = self.times(pa.array(parts[1::2], pa.string()), date_order)
        parts[1::2] = (
            np.datetime_as_string(np.round(times * 1000).astype("M8[ms]"), timezone="UTC").astype("S").tolist()
        )
        return b"".join(parts)
