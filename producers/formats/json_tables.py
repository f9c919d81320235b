"""A large table that pandas has written by columns, read without making a record of each row."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise, repeat
from operator import is_not
from types import NoneType
from typing import Any

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.producers.formats.json_records import CELLS, OWN_EVENT, TELLING_KEYS, Record, names_a_vessel
from wakeline.producers.formats.nmea.logs import SENTENCE_START

_COLUMN = r'"[^"]{1,200}":\{"\d{1,18}":(?![\[{])'  # its name, and the label of its first row
_START, _NEXT_COLUMN, _END = map(re.compile, (rf"\{{{_COLUMN}", rf"\}},(?={_COLUMN})", r"\}\}"))


class ColumnTable(dict[str, Table]):
    """Columns with the same rows, whose cells are plain values and no sentences."""

    def __init__(self) -> None:
        self.filled: list[Table] = []  # which cells of each are not null

    def shapes(self) -> Iterator[tuple[tuple[str, ...], Table]]:
        """Each set of keys that records would have, with its rows, in the order in which they first come."""
        patterns = np.packbits(np.stack(self.filled, axis=1), axis=1)
        order = np.lexsort(patterns.T)
        groups = np.split(order, 1 + np.flatnonzero(np.diff(patterns[order], axis=0).any(axis=1)))
        for rows in sorted(groups, key=lambda rows: rows[0]):
            yield tuple(key for key, filled in zip(self, self.filled, strict=True) if filled[rows[0]]), rows

    def as_lists(self) -> dict[str, list[Any]]:
        return {key: column.tolist() for key, column in self.items()}

    def records(self, keys: tuple[str, ...], rows: Table) -> list[Record]:
        return [{key: self[key][row] for key in keys} for row in rows.tolist()]


def parsed_quickly(text: str, repeats_texts: bool = True) -> Any:
    """By a faster parser than Python's, which tells less of a fault. None unless all is well."""
    from pydantic_core import from_json  # not at the top, where every command would wait for it

    try:
        return from_json(text, cache_strings=repeats_texts)
    except ValueError:
        return None


def is_unfinished_table(text: str, start: int) -> bool:
    """To find that out by parsing it would take seconds."""
    return bool(_START.match(text, start)) and "\n" not in text and not _END.search(text, start)


def _are_plain(cells: list[Any], kinds: set[type]) -> bool:
    if not kinds <= CELLS | {NoneType}:
        return False
    texts = "\n".join(map(str, set(cells))) if str in kinds else ""
    return OWN_EVENT["source"] not in texts and not SENTENCE_START.search(texts.encode(errors="replace"))


def table_at(text: str, start: int) -> ColumnTable | None:
    """If the rest of the text is one. A column at a time, as the rows' labels take more memory than the cells."""
    if not _START.match(text, start):
        return None
    commas = [start, *(found.start() + 1 for found in _NEXT_COLUMN.finditer(text, start))]
    pieces = chain((f"{{{text[at + 1 : end]}}}" for at, end in pairwise(commas)), ["{" + text[commas[-1] + 1 :]])
    table, labels = ColumnTable(), list[str]()
    for piece in pieces:
        if len(parsed := parsed_quickly(piece, repeats_texts=False) or {}) != 1:
            return None
        name, column = parsed.popitem()
        cells, labels = list(column.values()), labels or list(column)
        if list(column) != labels:
            return None
        del column
        if name in table or name in TELLING_KEYS or not _are_plain(cells, kinds := set(map(type, cells))):
            return None
        table[name] = np.fromiter(cells, object, len(cells))
        has_nulls = NoneType in kinds
        table.filled.append(
            np.fromiter(map(is_not, cells, repeat(None)), bool) if has_nulls else np.ones(len(cells), bool)
        )
    return table if names_a_vessel(table) else None
