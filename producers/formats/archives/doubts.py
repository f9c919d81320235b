"""Tells the user of columns that look like ours and are not used, or whose cells are not understood."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache, partial

import numpy as np
import pyarrow as pa

from wakeline.base.seamanship import NO_STATUS
from wakeline.base.toolkit.arrays import Table
from wakeline.producers.formats.archives import cells, matching, units, vocabulary
from wakeline.producers.formats.archives.lookup import Lookup
from wakeline.producers.formats.archives.sheets import Sheet
from wakeline.producers.messages import KIND_OF_TYPE, MessageKind, Tally
from wakeline.stream.log.records import RowKind

# A word in a column's name that suggests each field, and words that show it to be of something else.
_SUGGESTS = {
    "type": "type|category",
    "status": "status|navstat",
    "name": "name",
    "sog": "sog|speed|spd|knots|velocity",
    "cog": "cog|course|crs",
    "heading": "heading|hdg",
    "length": "length|loa",
    "width": "width|beam|breadth",
    "draught": "draught|draft",
    "imo": "imo",
    "call_sign": "callsign",
    "north_south": "hemisphere|hemi",
}
_AMOUNTS = ("sog", "cog", "heading", "length", "width", "draught")
_SAID = {"sog": "speed", "cog": "course", "call_sign": "call sign", "north_south": "hemisphere of the latitude"}
_OF_SOMETHING_ELSE = re.compile(
    r"wind|water|wave|tide|swell|aid|aton|msg|message|data|source|device|fix|gps|gnss|epfd|file|feature|geom|cargo|"
    r"mobile|station|receiver|sensor|port|turn|max|min|avg|mean|calc|collection|transceiver|user|owner|country|flag|"
    r"extension|report|record|event|track|segment|gear|signal|unnamed"
)
# Cells that say that there is no value; or, under `type`, what sort of record it is.
_FILLER = re.compile(
    r"(?i)[\W0]*|-1|n/?a|na[nt]|null|none|.*(unknown|unspecified|undefined|not.?(available|defined)|reserved|spare).*"
    r"|feature\w*|vessel|ship|position\w*|static\w*|aton|point|track|ais|(class.?)?[ab]"
)


def _gives(read: Callable[[str], int], unknown: int) -> Callable[[pa.Array], Table]:
    return Lookup(lambda text: read(text) != unknown, bool)


def _are_amounts(field: str, texts: pa.Array) -> Table:
    return np.isfinite(np.fmax(cells.numbers(texts), cells.by_value(texts, partial(units.amount, field), float)))


_UNDERSTOOD: Mapping[str, Callable[[pa.Array], Table]] = {
    "type": _gives(vocabulary.ship_type_code, 0),
    "status": _gives(vocabulary.status_code, NO_STATUS),
    **{field: partial(_are_amounts, field) for field in _AMOUNTS},
}


def _filled(sheet: Sheet, place: int) -> pa.Array:
    """The first cells that say something."""
    if pa.types.is_nested((sample := sheet.sample(place)).type) or pa.types.is_binary(sample.type):
        return pa.array([], pa.string())
    texts = cells.as_text(sample)
    return texts.filter(cells.by_value(texts, says_something, bool))


def _misread_cell(sheet: Sheet, field: str, place: int) -> str | None:
    """An example, if most of that column's cells are not understood as that field."""
    if field in _AMOUNTS and cells.are_all_numbers(sheet.sample(place)):
        return None
    texts = _filled(sheet, place)
    misread = texts.filter(~_UNDERSTOOD[field](texts)) if len(texts) else texts
    return str(misread[0].as_py()[:40]) if len(misread) > len(texts) / 2 else None


def is_understood(sheet: Sheet, field: str, place: int) -> bool:
    return len(_filled(sheet, place)) > 0 and not _misread_cell(sheet, field, place)


def _suggests(name: str, field: str) -> bool:
    """By a word, or by the end of words that are run together."""
    words = matching.words_in(name)
    named = any(re.fullmatch(f"(?:[a-z]{{3,}})?(?:{_SUGGESTS[field]})", word) for word in (*words, "".join(words)))
    return named and not _OF_SOMETHING_ELSE.search("".join(words))


@lru_cache(1 << 10)
def looks_like_ours(name: str) -> bool:
    return any(_suggests(name, field) for field in _SUGGESTS)


def says_something(text: str) -> bool:
    return not _FILLER.fullmatch(text[:200])


def _is_of_other_stations(sheet: Sheet, places: Mapping[str, int]) -> bool:
    """A decoder gives each type of message keys of its own, and only those of vessels matter."""
    numbers = cells.numbers(sheet.sample(places["message"])) if "message" in places else np.empty(0)
    kinds = {KIND_OF_TYPE.get(number) for number in numbers[np.isfinite(numbers)].tolist()}
    return bool(kinds) and kinds.isdisjoint((RowKind.POSITION, MessageKind.STATIC))


def report_doubts(sheet: Sheet, places: Mapping[str, int], tally: Tally) -> None:
    if _is_of_other_stations(sheet, places):
        return
    for field in _UNDERSTOOD:
        if field in places and (example := _misread_cell(sheet, field, places[field])):
            tally.warn(
                f"{sheet.source}: most cells of {sheet.names[places[field]]!r} are not understood as a "
                f"{_SAID.get(field, field)}, such as {example!r}, and are taken as unknown"
            )
    found = places.keys() | {whole for whole, part in (("length", "bow"), ("width", "port")) if part in places}
    unused = [place for place in range(len(sheet.names)) if place not in places.values()]
    for field in (field for field in _SUGGESTS if field not in found):
        alike = (at for at in unused if _suggests(sheet.names[at], field) and len(_filled(sheet, at)))
        if (place := next(alike, None)) is not None:
            tally.warn(
                f"{sheet.source}: {sheet.names[place][:80]!r} is not used; if it is the {_SAID.get(field, field)}, "
                f"give --column {field}=NAME"
            )
