"""Finds JSON objects in text that is cut anywhere: one to a line, spread over lines, or in an array."""

import codecs
import json
import re
from collections.abc import Iterator
from typing import Any

from wakeline.producers.messages import Tally

_WINDOW = 1 << 16  # a JSON error takes time in proportion to its offset, so the parser is shown little at first
_LONGEST_LIVE, _LONGEST_IN_FILE = 1 << 20, 1 << 24  # past these, an envelope's records are taken one by one
_START = re.compile(r"\{")
_LINE_START = re.compile(r"^\s{0,4}\{", re.MULTILINE)
_LIST_OF_OBJECTS = re.compile(r"\[\s*(?=\{)")
_parse = json.JSONDecoder().raw_decode


def _attempt(text: str) -> tuple[dict[str, Any] | None, int]:
    """The object and its length, or else None and the place of the fault, which is the end if it is unfinished."""
    try:
        return _parse(text)
    except json.JSONDecodeError as error:
        unfinished = error.msg.startswith("Unterminated") or error.pos >= len(text) - len("false")
        return None, len(text) if unfinished else error.pos
    except (ValueError, RecursionError):
        return None, 0


class JsonObjects:
    def __init__(self, feed: str, tally: Tally, live: bool) -> None:
        self._feed, self._tally, self._live = feed, tally, live
        self._decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        self._rest = ""

    def _next_after_fault(self, text: str, start: int, fault: int) -> int:
        if records := _LIST_OF_OBJECTS.search(text, start, fault):
            return records.end()
        self._tally.read[self._feed] += 1
        self._tally.dropped["malformed"] += 1
        following = _LINE_START.search(text, start + 1, fault + _WINDOW)
        return following.start() if following else max(start + 1, fault)

    def push(self, data: bytes, final: bool = False) -> Iterator[dict[str, Any]]:
        text, self._rest, at = self._rest + self._decode(data, final), "", 0
        if "\ufffd" in text:
            self._tally.warn_of_encoding(self._feed)
        while found := _START.search(text, at):
            start = found.start()
            document, length = _attempt(text[start : start + _WINDOW])
            if document is None and length == _WINDOW:
                document, length = _attempt(text[start:])
            if document is not None:
                at = start + length
                yield document
                continue
            unfinished = start + length == len(text) and not final
            # On a live feed, a line that was cut short must not hold up the next.
            if unfinished and (
                length < _LONGEST_LIVE and "\n{" not in text[start:] if self._live else length < _LONGEST_IN_FILE
            ):
                self._rest = text[start:]
                return
            at = self._next_after_fault(text, start, start + length)
