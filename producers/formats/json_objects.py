"""Finds JSON objects in text that is cut anywhere: one to a line, spread over lines, or in an array."""

import codecs
import json
import re
from collections.abc import Iterator
from typing import Any

from wakeline.base.errors import WakelineError
from wakeline.producers.formats.json_tables import is_unfinished_table, parsed_quickly, table_at
from wakeline.producers.messages import Tally

_WINDOW = 1 << 16  # a JSON error takes time in proportion to its offset, so the parser is shown little at first
_LONGEST_IN_FILE = 1 << 24  # past this, an envelope's records are taken one by one
_LONGEST_WHOLE = 1 << 28  # of an object with no list of records to take, such as a table written by columns
_MOST_TRIES, _TEXT_PER_TRY = 16, 50  # at one line's faults; each stretch of good text earns another
_LINE_START = re.compile(r"\n\s{0,4}\{")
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


def _attempt_long(text: str, start: int, final: bool) -> tuple[dict[str, Any] | None, int]:
    if not final and len(text) < _LONGEST_WHOLE and is_unfinished_table(text, start):
        return None, len(text)
    return (table, len(text)) if (table := table_at(text, start)) else _attempt(text, start)


def _many(text: str, start: int) -> tuple[list[Any], int] | None:
    """About a window of objects and their end, in one call of a faster parser. None unless all is well with them."""
    if not (last := _BETWEEN_OBJECTS.search(text, start + _WINDOW, start + 2 * _WINDOW)):
        return None
    listed = text[start : last.start() + 1].replace("}\n{", "},{").replace("}\r\n{", "},{")
    return (documents, last.start() + 1) if (documents := parsed_quickly(f"[{listed}]")) else None


class JsonObjects:
    """Its time is in proportion to the text, whatever that holds. A damaged stretch of a line counts as one fault."""

    def __init__(self, feed: str, tally: Tally) -> None:
        self._feed, self._tally = feed, tally
        self._decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        self._held: list[str] = []
        self._awaited = 0  # bytes, before an unfinished object is tried again
        self._tries: float = _MOST_TRIES
        self._in_damage = False

    def _next_after_fault(self, text: str, start: int, fault: int) -> int:
        self._tries -= 1
        if self._tries > 0 and (records := _LIST_OF_OBJECTS.search(text, start, fault)):
            return records.end()
        if not self._in_damage:
            self._tally.drop(self._feed, "malformed")
        following = _LINE_START.search(text, start, fault + _WINDOW)
        self._in_damage = not following
        if not following and self._tries > 0:
            return max(start + 1, fault)
        self._tries = _MOST_TRIES
        return following.start() if following else max(start + _WINDOW, fault)

    def _waits_for_more(self, unfinished: str) -> bool:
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
        """With `final`, nothing is held back, and the next text is a new one."""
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
                    self._tries, self._in_damage = _MOST_TRIES, False
                    yield from documents
                    continue
                offset, window = start, text[start : start + 2 * _WINDOW]
            document, end = _attempt(window, start - offset)
            at = offset + end
            if document is None and end == len(window) and at < len(text):
                document, at = _attempt_long(text, start, final)
            if document is not None:
                self._tries, self._in_damage = min(_MOST_TRIES, self._tries + (at - start) / _TEXT_PER_TRY), False
                yield document
            elif at == len(text) and not final and self._waits_for_more(rest := text[start:]):
                self._held = [rest]
            else:
                at = self._next_after_fault(text, start, at)
        if final:
            self._tries, self._in_damage = _MOST_TRIES, False
