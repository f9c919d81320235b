"""Latitudes and longitudes as navigators write them: with minutes and seconds, or with the hemisphere apart."""

import re
import unicodedata
from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wakeline.base.toolkit.arrays import Table
from wakeline.producers.formats.archives import cells
from wakeline.producers.formats.archives.sheets import Columns, Sheet
from wakeline.producers.messages import Tally


class Axis(NamedTuple):
    field: str
    side_field: str  # that of its hemisphere's column
    positive: str
    negative: str

    @property
    def fractions(self) -> dict[str, int]:
        """The fields of its minutes and seconds, with how many of each make a degree."""
        return {f"{self.field}_minutes": 60, f"{self.field}_seconds": 3600}

    def sign(self, word: str) -> float:
        """0 for a word that is no hemisphere, and NaN for one of the other axis."""
        side = _SIDES.get(word.lower())
        return {None: 0.0, self.positive: 1.0, self.negative: -1.0}.get(side, np.nan)


AXES = Axis("lat", "north_south", "north", "south"), Axis("lon", "east_west", "east", "west")
_SIDES = {word: side for side in ("north", "south", "east", "west") for word in (side, side[0])}
_SIDE = "|".join(_SIDES)
_AMOUNT = r"\d+(?:\.\d+)?"
_SECONDS_AS_S = re.compile(rf"(m ?{_AMOUNT} ?)s")
_ANGLE = re.compile(
    rf"(?P<before>{_SIDE})? ?(?P<sign>[-+])?(?P<degrees>{_AMOUNT})"
    rf"(?:(?: ?(?:[°o:-]|deg|d) ?| )(?P<minutes>{_AMOUNT})(?:(?: ?['m:-] ?| )(?P<seconds>{_AMOUNT}))?)?"
    rf"[ °o'\"m]*(?P<after>{_SIDE})?"
)
_MARKS = str.maketrans(",\u2212\u2032\u2019\u201d", ".-''\"")
_SIDE_IN_NAME = re.compile(rf"(?i)[(\[](?:deg(?:rees?|s)?\.? |[°º] ?)?({_SIDE})[)\]]$|^[a-z]+[ _]?(south|west)$")
_BLOWS = re.compile(r"(?i)wind|wave|swell|current|tide|bound|course|heading")
_MOST_LOOKED_AT = 64
_FILLER = re.compile(r"(?i)\W*(n/?a|nan|null|none|unknown)?")


def _angle(text: str, axis: Axis) -> float:
    text = " ".join(unicodedata.normalize("NFKC", text[:64]).lower().translate(_MARKS).split())
    if not (found := _ANGLE.fullmatch(_SECONDS_AS_S.sub(r"\1", text))):
        return np.nan
    parts = [part for part in found.group("degrees", "minutes", "seconds") if part]
    signs = {axis.sign(side) for side in found.group("before", "after") if side}
    signs |= {float(found["sign"] + "1")} if found["sign"] else set()
    if len(signs) > 1 or "." in "".join(parts[:-1]) or any(float(part) >= 60 for part in parts[1:]):
        return np.nan
    return sum(float(part) / 60.0**place for place, part in enumerate(parts)) * next(iter(signs), 1.0)


def _holds_sides(sheet: Sheet, place: int, axis: Axis) -> bool:
    words = set(cells.as_text(sheet.sample(place).unique()).to_pylist()) - {""}
    return bool(words) and all(abs(axis.sign(word)) == 1 for word in words)


def unnamed_sides(sheet: Sheet, places: Mapping[str, int]) -> dict[str, int]:
    """Hemispheres in columns of any name. One alone could be the wind's, so there must be one for each axis."""
    if all(axis.field in places and axis.side_field not in places for axis in AXES):
        free = sorted(set(range(len(sheet.names))) - set(places.values()))[:_MOST_LOOKED_AT]
        texts = [
            place for place in free if cells.is_text(sheet.sample(place)) and not _BLOWS.search(sheet.names[place])
        ]
        found = {axis: [place for place in texts if _holds_sides(sheet, place, axis)] for axis in AXES}
        if all(found.values()):
            return {
                axis.side_field: min(found[axis], key=lambda at: abs(at - places[axis.field] - 0.1)) for axis in AXES
            }
    return {}


def false_fractions(sheet: Sheet, places: Mapping[str, int]) -> set[str]:
    """Beside degrees that are not whole, `lat_min` is the least latitude of something."""
    return {
        field
        for axis in AXES
        for field in axis.fractions.keys() & places.keys()
        if axis.field not in places or np.any(cells.numbers(sheet.sample(places[axis.field])) % 1 > 0)
    }


def are_as_in_nmea(sheet: Sheet, places: Mapping[str, int]) -> bool:
    """Degrees and minutes run together, as in 3330.25, with the hemispheres apart."""
    if not all(axis.field in places and axis.side_field in places for axis in AXES):
        return False
    lat, lon = (cells.numbers(sheet.sample(places[axis.field])) for axis in AXES)
    fitting = (lat <= 9000) & (lon <= 18_000) & (lat % 100 < 60) & (lon % 100 < 60) & ((lat > 90) | (lon > 181))
    return int(np.count_nonzero(fitting)) > 0.9 * int(np.count_nonzero(np.isfinite(lat)))


class CoordinateReader:
    def __init__(self, axis: Axis, sheet: Sheet, place: int, tally: Tally, as_in_nmea: bool = False) -> None:
        self._axis, self._source, self._as_in_nmea, self._tally = axis, sheet.source, as_in_nmea, tally
        named = _SIDE_IN_NAME.search(sheet.names[place])
        # Under "Longitude (W)", numbers that are all negative have their sign already.
        counts_back = named and axis.sign(named[1] or named[2]) < 0 and np.any(self._written(sheet.sample(place)) > 0)
        self._sign = -1.0 if counts_back else 1.0

    def _written(self, column: pa.Array) -> Table:
        values = cells.numbers(column)
        if cells.is_text(column) and np.count_nonzero(unread := np.isnan(values)) > column.null_count:
            values[unread] = cells.by_value(column.filter(unread), partial(_angle, axis=self._axis), float)
            if np.isnan(values).all() and not _FILLER.fullmatch(example := pc.drop_null(column)[0].as_py()[:40]):
                self._tally.cause = (
                    f"{self._source}: positions such as {example!r} cannot be read; "
                    "give decimal degrees, or degrees, minutes and seconds"
                )
                self._tally.warn(self._tally.cause)
        return values

    def degrees(self, columns: Columns) -> Table:
        values = self._written(columns[self._axis.field])
        if self._as_in_nmea:
            values = values // 100 + values % 100 / 60
        for field in sorted(self._axis.fractions.keys() & columns.keys()):
            parts = np.nan_to_num(cells.numbers(columns[field]))
            values += np.copysign(np.where(np.abs(parts) < 60, parts, np.nan), values) / self._axis.fractions[field]
        if self._axis.side_field not in columns:
            return values * self._sign
        signs = cells.by_value(columns[self._axis.side_field], self._axis.sign, float)
        return np.select([signs == 0, (signs > 0) & (values < 0)], [values, np.nan], np.abs(values) * signs)
