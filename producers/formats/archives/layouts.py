"""Which column of a table holds each field, by its name and its first cells."""

from collections.abc import Mapping

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.producers.formats.archives import cells, coordinates, matching, vocabulary
from wakeline.producers.formats.archives.sheets import Sheet
from wakeline.producers.formats.archives.time_columns import find_time
from wakeline.producers.messages import Tally
from wakeline.producers.reading import ReadOptions

_MOTION = {"lat", "lon", "geometry", "sog", "cog", "heading"}
_PARTICULARS = {"name", "type", "length", "width", "bow", "imo", "call_sign", "draught", "destination"}
_MOST_IN_SIX_BITS = 63


def _is_small(values: Table) -> bool:
    return int(np.count_nonzero(values > _MOST_IN_SIX_BITS)) <= len(values) / 100


def _counts_rows(values: Table) -> bool:
    return len(values) > 4 and bool(np.all(np.diff(values) == 1))


def _with_time(places: dict[str, int], sheet: Sheet, tally: Tally) -> dict[str, int]:
    """The column with the best name may hold something else, such as the report's second."""
    named, found = places.get("time"), find_time(sheet)
    if found:
        places = {field: at for field, at in places.items() if field != "date" and at not in found.values()} | found
    if named is None or named in found.values():
        return places
    numbers = cells.numbers(sheet.sample(named))
    if np.isfinite(numbers).any() and _is_small(numbers):
        places.setdefault("second", named)
    if not found and (example := next(filter(None, cells.as_text(sheet.sample(named)).to_pylist()), None)):
        if not lists_vessels(places):
            tally.warn(f"{sheet.source}: {sheet.names[named]!r} is no date and time in a known zone: {example[:40]!r}")
        if np.nanmax(numbers, initial=0) < cells.MOST_DAYS and np.isfinite(numbers).any():
            del places["time"]
    return places


def find_places(sheet: Sheet, options: ReadOptions, tally: Tally) -> dict[str, int]:
    places = matching.match_columns(sheet.names, vocabulary.COLUMNS, options.columns)
    if not {"time", "date"} & options.columns.keys():
        places = _with_time(places, sheet, tally)
    if "message" in places and "message" not in options.columns:
        numbers = cells.numbers(sheet.sample(places["message"]))
        if not _is_small(numbers) or _counts_rows(numbers):
            del places["message"]
    if "lat" in places and "lon" in places and "geometry" not in options.columns:
        places.pop("geometry", None)
    return places | coordinates.unnamed_sides(sheet, places)


def lists_vessels(places: Mapping[str, int]) -> bool:
    """It has vessels' particulars, and nothing of their motion."""
    return "mmsi" in places and bool(places.keys() & _PARTICULARS) and not places.keys() & _MOTION


def missing_column(sheet: Sheet, places: Mapping[str, int], options: ReadOptions) -> str | None:
    """What to tell the user, if a field that is needed has no column."""
    needed = () if lists_vessels(places) else ("mmsi", "time") if "geometry" in places else vocabulary.REQUIRED
    for field in (*needed, *options.columns):
        if field not in places:
            hint = ", or --encoding, since it is not UTF-8" if "\ufffd" in "".join(sheet.names) else ""
            return f"{sheet.source} has no column for {field} among {sheet.listed}; give --column {field}=NAME{hint}"
    return None
