"""Tells a count of samples from a time. rtl_ais writes one after the checksum, where loggers put the time."""

import re
from collections.abc import Callable

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.producers.formats.legs import steady_legs

_BARE_NUMBER = re.compile(rb"(?<=\*[0-9A-Fa-f]{2})[,; \t]+(\d{1,20})[ \t]*(?=[\r\n]|\Z)")
_FEWEST_LINES, _ENOUGH_LINES, _MOST_BYTES = 3, 40, 1 << 16
_TEN_DIGITS = 10**9
_SAMPLES_IN_A_SLOT, _SAMPLES_IN_A_SECOND = 1280, 48_000


def _counts_samples(numbers: Table, messages: Table) -> bool:
    if np.median(numbers) < _TEN_DIGITS:
        return True
    steps = np.abs(np.diff(messages["time"]))
    steps = steps[steps > 0]
    if len(steps) < _FEWEST_LINES - 1 or np.median(steps) < _SAMPLES_IN_A_SLOT:
        return False
    if len((legs := steady_legs(messages)).sog):  # if they were seconds, the vessels would hardly have moved
        return bool(np.median(legs.sog / legs.knots) > 1000)
    return bool(np.median(steps) >= _SAMPLES_IN_A_SECOND)


class CounterFilter:
    """Judges by the first lines, which `decode` must read without counting them."""

    def __init__(self, decode: Callable[[bytes], Table]) -> None:
        self._decode = decode
        self._first = b""
        self._judged = self.found = False

    def without_counts(self, lines: bytes) -> bytes:
        if not self._judged:
            self._first += lines[:_MOST_BYTES]
            numbers = np.array(_BARE_NUMBER.findall(self._first)).astype(float)
            self.found = len(numbers) >= _FEWEST_LINES and _counts_samples(numbers, self._decode(self._first))
            self._judged = len(self._first) >= _MOST_BYTES or len(self._first.splitlines()) >= _ENOUGH_LINES
        return _BARE_NUMBER.sub(b"", lines) if self.found else lines
