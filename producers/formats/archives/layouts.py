"""Which column of a table holds each field, by its name and its first cells."""

from collections.abc import Mapping

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.producers.formats.archives import cells, coordinates, doubts, geometries, matching, vocabulary
from wakeline.producers.formats.archives.sheets import Sheet
from wakeline.producers.formats.archives.time_columns import find_time
from wakeline.producers.messages import KIND_OF_TYPE, LAST_TYPE, Tally
from wakeline.producers.reading import ReadOptions

_MOTION = {"lat", "lon", "geometry", "sog", "cog", "heading"}
_PARTICULARS = {"name", "type", "length", "width", "bow", "imo", "call_sign", "draught", "destination"}
_MOST_IN_SIX_BITS = 63
_OF_SHIP_OR_MESSAGE = ("type", "aistype", "typecode")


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


def _holds_message_types(sheet: Sheet, place: int) -> bool:
    """Few ships have a type under 20, and nearly all messages have one of these."""
    numbers = cells.numbers(sheet.sample(place))
    usual = int(np.count_nonzero(np.isin(numbers, list(KIND_OF_TYPE)))) > len(numbers) / 2
    return matching.plain(sheet.names[place]) in _OF_SHIP_OR_MESSAGE and usual and not np.any(numbers > LAST_TYPE)


def _with_best(field: str, places: dict[str, int], sheet: Sheet) -> dict[str, int]:
    """Of the columns that are named as the type or the status, the first that does hold one."""
    others = {name: at for name, at in places.items() if name != field}
    named = [match.place for match in matching.candidates(sheet.names, vocabulary.COLUMNS).get(field, ())]
    if numbered := [at for at in named if field == "type" and _holds_message_types(sheet, at)]:
        others.setdefault("message", numbered[0])
    free = [at for at in named if at not in (*numbered, *others.values())]
    sound = [at for at in free if len(free) > 1 and doubts.is_understood(sheet, field, at)]
    return others | ({field: (sound or free)[0]} if free else {})


def _gives_the_position(sheet: Sheet, places: Mapping[str, int]) -> bool:
    """Its geometry does. A column called `location` may as well name a harbour."""
    if "lat" in places and "lon" in places:
        return False
    is_plain = "geom" in matching.plain(sheet.names[places["geometry"]])
    return is_plain or bool(np.isfinite(geometries.points(sheet.sample(places["geometry"]))[0]).any())


def find_places(sheet: Sheet, options: ReadOptions, tally: Tally) -> dict[str, int]:
    places = matching.match_columns(sheet.names, vocabulary.COLUMNS, options.columns)
    if not {"time", "date"} & options.columns.keys():
        places = _with_time(places, sheet, tally)
    for field in ("type", "status"):
        places = _with_best(field, places, sheet) if field in places.keys() - options.columns.keys() else places
    for field in coordinates.false_fractions(sheet, places):
        del places[field]
    if "message" in places and "message" not in options.columns:
        numbers = cells.numbers(sheet.sample(places["message"]))
        if not _is_small(numbers) or _counts_rows(numbers):
            del places["message"]
    if "geometry" in places.keys() - options.columns.keys() and not _gives_the_position(sheet, places):
        del places["geometry"]
    if "starboard" in places and "port" not in places and "port" in (names := list(map(matching.plain, sheet.names))):
        places["port"] = names.index("port")  # by itself it would be a harbour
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
            if "1" in sheet.names and "2" in sheet.names:
                hint += "; its rows are bare arrays with no header, so NAME is the column's place"
            return f"{sheet.source} has no column for {field} among {sheet.listed}; give --column {field}=NAME{hint}"
    return None
