"""Finds JSON objects in text that is cut anywhere: one to a line, spread over lines, or in an array."""

import codecs
import json
import re
from collections.abc import Iterator
from typing import Any

from wakeline.base.errors import WakelineError
from wakeline.producers.messages import Tally

_WINDOW = 1 << 16  # a JSON error takes time in proportion to its offset, so the parser is shown little at first
_LONGEST_LIVE, _LONGEST_IN_FILE = 1 << 20, 1 << 24  # past these, an envelope's records are taken one by one
_LONGEST_WHOLE = 1 << 28  # of an object with no list of records to take, such as a table written by columns
_LINE_START = re.compile(r"^\s{0,4}\{", re.MULTILINE)
_LIST_OF_OBJECTS = re.compile(r"\[\s*(?=\{)")
_BETWEEN_OBJECTS = re.compile(r"\}[\s,]*\{")
_parse = json.JSONDecoder().raw_decode


def _attempt(text: str, start: int) -> tuple[dict[str, Any] | None, int]:
    """The object and its end, or else None and the place of the fault, which is the text's end if it is unfinished."""
    try:
        return _parse(text, start)
    except json.JSONDecodeError as error:
        unfinished = error.msg.startswith("Unterminated") or error.pos >= len(text) - len("false")
        return None, len(text) if unfinished else error.pos
    except (ValueError, RecursionError):
        return None, start


def _many(text: str, start: int) -> tuple[list[Any], int] | None:
    """About a window of objects and their end, in one call of a faster parser. None unless all is well with them."""
    if not (last := _BETWEEN_OBJECTS.search(text, start + _WINDOW, start + 2 * _WINDOW)):
        return None
    from pydantic_core import from_json  # not at the top, where every command would wait for it

    listed = text[start : last.start() + 1].replace("}\n{", "},{").replace("}\r\n{", "},{")
    try:
        return from_json(f"[{listed}]"), last.start() + 1
    except ValueError:
        return None


class JsonObjects:
    def __init__(self, feed: str, tally: Tally, live: bool) -> None:
        self._feed, self._tally, self._live = feed, tally, live
        self._decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        self._held: list[str] = []
        self._awaited = 0  # bytes, before an unfinished object is tried again

    def _next_after_fault(self, text: str, start: int, fault: int) -> int:
        if records := _LIST_OF_OBJECTS.search(text, start, fault):
            return records.end()
        self._tally.read[self._feed] += 1
        self._tally.dropped["malformed"] += 1
        following = _LINE_START.search(text, start + 1, fault + _WINDOW)
        return following.start() if following else max(start + 1, fault)

    def _waits_for_more(self, unfinished: str) -> bool:
        if self._live:  # a line that was cut short must not hold up the next
            return len(unfinished) < _LONGEST_LIVE and "\n{" not in unfinished
        if len(unfinished) >= _LONGEST_IN_FILE and _LIST_OF_OBJECTS.search(unfinished):
            return False
        if len(unfinished) >= _LONGEST_WHOLE:
            raise WakelineError(
                f"{self._feed} has a JSON object of more than {_LONGEST_WHOLE >> 20} MB with no list of records in it; "
                "write one record to a line"
            )
        self._awaited = min(len(unfinished), _LONGEST_WHOLE - len(unfinished))
        return True

    def push(self, data: bytes, final: bool = False) -> Iterator[Any]:
        self._held.append(self._decode(data, final))
        self._awaited -= len(data)
        if self._awaited > 0 and not final:
            return
        text, self._held, at = "".join(self._held), [], 0
        if "\ufffd" in text:
            self._tally.warn_of_encoding(self._feed)
        offset, window = -_WINDOW, ""
        while (start := text.find("{", at)) >= 0:
            if start - offset >= _WINDOW:
                if many := _many(text, start):
                    documents, at = many
                    yield from documents
                    continue
                offset, window = start, text[start : start + 2 * _WINDOW]
            document, end = _attempt(window, start - offset)
            at = offset + end
            if document is None and end == len(window) and at < len(text):
                document, at = _attempt(text, start)
            if document is not None:
                yield document
            elif at == len(text) and not final and self._waits_for_more(rest := text[start:]):
                self._held = [rest]
            else:
                at = self._next_after_fault(text, start, at)
