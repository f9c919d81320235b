"""Tells a count of samples from a time. rtl_ais writes one after the checksum, where loggers put the time."""

import re
from collections.abc import Callable

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.producers.formats.legs import steady_legs
from wakeline.producers.messages import NO_SECOND

NUMBERS_BESIDE = (  # a sentence: before it, and after it
    re.compile(rb"(?m)^(\d{10})[,; \t]+(?=!)"),
    re.compile(rb"(?<=\*[0-9A-Fa-f]{2})[,; \t]+(\d{1,20})[ \t]*(?=[\r\n]|\Z)"),
)
_FEWEST_LINES, _ENOUGH_LINES, _MOST_BYTES = 3, 40, 1 << 16
_TEN_DIGITS = 10**9
_SAMPLES_IN_A_SLOT, _SAMPLES_IN_A_SECOND = 1280, 48_000
_DAY_S = 86400


def _keep_the_fixes_seconds(messages: Table) -> bool:
    """Read as samples, the numbers go on as the UTC seconds in the reports do."""
    stated = messages[messages["second"] < NO_SECOND]
    passed = np.diff(stated["second"].astype(float))
    errors = np.abs((np.diff(stated["time"]) / _SAMPLES_IN_A_SECOND - passed + 30) % 60 - 30)
    return bool(len(errors) >= _FEWEST_LINES and np.mean(errors <= 2) > 0.75 and np.any(passed))


def _count_samples(messages: Table, stated: Table) -> bool:
    """The messages have the numbers as their times. `told` are their times by the base stations or GPS, if any."""
    steps = np.abs(np.diff(messages["time"]))
    steps = steps[steps > 0]
    if len(steps) < _FEWEST_LINES - 1 or np.mean(steps >= _SAMPLES_IN_A_SLOT) < 1 / 3:
        return False
    if len((legs := steady_legs(messages)).sog):  # if they were seconds, the vessels would hardly have moved
        return bool(np.median(legs.sog / legs.knots) > 1000)
    if len(errors := np.abs(messages["time"] - stated)[np.isfinite(messages["time"] - stated)]):
        return bool(np.median(errors) > _DAY_S)
    return bool(np.median(steps) >= _SAMPLES_IN_A_SECOND) or _keep_the_fixes_seconds(messages)


class CounterFilter:
    """Judges those numbers by the first lines, which `decode` must read without counting them."""

    def __init__(self, numbers: re.Pattern[bytes], decode: Callable[[bytes], Table]) -> None:
        self._numbers, self._decode = numbers, decode
        self._first = b""
        self._judged = self.found = False

    def _are_counts(self) -> bool:
        numbers = np.array(self._numbers.findall(self._first)).astype(float)
        if len(numbers) < _FEWEST_LINES or np.median(numbers) < _TEN_DIGITS:
            return len(numbers) >= _FEWEST_LINES
        messages, stated = self._decode(self._first), self._decode(self._numbers.sub(b"", self._first))["time"]
        return _count_samples(messages, stated if len(stated) == len(messages) else np.full(len(messages), np.nan))

    def without_counts(self, lines: bytes) -> bytes:
        if not self._judged:
            self._first += lines[:_MOST_BYTES]
            self.found = self._are_counts()
            self._judged = len(self._first) >= _MOST_BYTES or len(self._first.splitlines()) >= _ENOUGH_LINES
        return self._numbers.sub(b"", lines) if self.found else lines
