"""JSON whose rows are bare arrays: in one array, or one to a line. The first may be a header."""

import codecs
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from wakeline.producers.messages import Tally

FEWEST_CELLS = 4  # fewer are a point or a box, and no report
_LONGEST_ROW = 1 << 16
_ROW = re.compile(r'\[(?:[^\[\]"]++|"(?:[^"\\\n]++|\\.)*+")*+\]')


def names_for(first_row: Sequence[Any]) -> tuple[list[str], bool]:
    """The columns' names, and whether that row gave them. If not, they are their places, from 1."""
    is_header = all(isinstance(cell, str) and not cell.isdigit() for cell in first_row)
    return list(first_row) if is_header else [str(place + 1) for place in range(len(first_row))], is_header


def has_array_rows(head: bytes) -> bool:
    text = head.decode("utf-8-sig", "replace")
    if (row := _ROW.search(text)) and text[: row.start()].strip() in ("", "["):
        with suppress(ValueError, RecursionError):
            return len(json.loads(row[0])) >= FEWEST_CELLS
    return False


class JsonArrays:
    """Gives each row as an object, as `JsonObjects` would."""

    def __init__(self, feed: str, tally: Tally) -> None:
        self._feed, self._tally = feed, tally
        self._decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        self._held = ""
        self._names: list[str] = []

    def _record(self, text: str) -> dict[str, Any] | None:
        try:
            row = json.loads(text)
            if not self._names:
                self._names, is_header = names_for(row)
                if is_header:
                    return None
            return dict(zip(self._names, row, strict=True))
        except (ValueError, RecursionError):
            self._tally.drop(self._feed, "malformed")
            return None

    def push(self, data: bytes, final: bool = False) -> Iterator[Any]:
        text = self._held + self._decode(data, final)
        if "\ufffd" in text:
            self._tally.warn_of_encoding(self._feed)
        done = len(text) if final else max(0, len(text) - _LONGEST_ROW)  # a row that starts later may be unfinished
        for row in _ROW.finditer(text):
            if row.start() >= done:
                break
            done = max(done, row.end())
            if record := self._record(row[0]):
                yield record
        self._held = text[done:]
