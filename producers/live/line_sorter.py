"""Tells one sender's JSON from its other lines, each by itself, so that no line decides how the next is read."""

import re

from wakeline.producers.formats.lines import MAX_UNBROKEN_BYTES
from wakeline.producers.formats.nmea.logs import SENTENCE_START

_DEEPEST = 32
_OPENS = re.compile(rb'[^{!$"]{0,200}+\{\s*+(?:["}]|$)')
_GOES_ON = re.compile(rb"""\s*+(?:["{}\],]|\[\s*+(?:[\["{\]]|$)|[\[\]\d\s,.eE+-]++$|true|false|null|$)""")
_PUNCTUATION = re.compile(rb"[\s\[\],}]*")
_STRING = re.compile(rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"?')


def _indent(line: bytes) -> int:
    return len(line) - len(line.lstrip())


def _depth(line: bytes) -> int:
    bare = _STRING.sub(b"", line)
    return bare.count(b"{") - bare.count(b"}")


class LineSorter:
    """An object that is spread over lines is held until it closes, or until a line comes that cannot belong to it."""

    def __init__(self) -> None:
        self._held: list[bytes] = []
        self._bytes = self._depth = 0

    def _belongs(self, line: bytes) -> bool:
        if self._bytes > MAX_UNBROKEN_BYTES or not _GOES_ON.match(line):
            return False
        if line.lstrip().startswith(b"{") and _indent(line) <= _indent(self._held[0]):
            return self._held[-1].rstrip().endswith((b"[", b"},"))
        return True

    def flush(self) -> list[bytes]:
        held, self._held, self._bytes, self._depth = self._held, [], 0, 0
        return [b"\n".join(held)] if held else []

    def sort(self, lines: bytes) -> tuple[list[bytes], bytes]:
        """Each text of JSON, and the other lines. The brackets of an array that is spread over lines are neither."""
        if not self._held and b"{" not in lines and b"]" not in lines and b"[" not in lines:
            return [], lines
        texts, others = [], []
        for line in lines.splitlines():
            if self._held and not self._belongs(line):
                texts += self.flush()
            if not self._held and not _OPENS.match(line):
                others += [] if _PUNCTUATION.fullmatch(line) else [line]
                continue
            text, brace, rest = line.rpartition(b"}")
            if not self._held and not rest and line.count(b"{") == line.count(b"}"):  # as nearly all are
                texts.append(line)
                continue
            if brace and b'"' not in rest and SENTENCE_START.search(rest):  # a greeting had no line end
                line = text + brace
                others.append(rest)
            self._held.append(line)
            self._bytes, self._depth = self._bytes + len(line) + 1, self._depth + _depth(line)
            if not 0 < self._depth <= _DEEPEST:
                texts += self.flush()
        return texts, b"\n".join(others)
