"""Blocks of NMEA lines in, checked messages out."""

import math
import zlib
from collections.abc import Sequence

import numpy as np

from wakeline.base.toolkit.arrays import Table, only
from wakeline.base.toolkit.record_ops import raw
from wakeline.producers.formats.nmea.clocks import Rollover, StationClock
from wakeline.producers.formats.nmea.counters import NUMBERS_BESIDE, CounterFilter
from wakeline.producers.formats.nmea.payload import Hint
from wakeline.producers.formats.nmea.scan import GPS_CLOCK, REASONS, SHORTEST_SENTENCE, LineResult, new_scanner, scan
from wakeline.producers.formats.safety_texts import LONGEST_TEXT, put_texts
from wakeline.producers.formats.timetext import DateOrder
from wakeline.producers.messages import MESSAGE, Tally, checked
from wakeline.stream.log.records import RowKind


class NmeaDecoder:
    """One file's or feed's decoder. A message without a time gets its `arrival`, or else the stations' clock."""

    def __init__(self, feed: str, tally: Tally, date_order: int = DateOrder.DAY_FIRST) -> None:
        self._feed, self._tally = feed, tally
        self._scanner = new_scanner(date_order)
        self._clock, self._rollover = StationClock(), Rollover(feed, tally)
        self._counters = [
            CounterFilter(numbers, lambda lines: NmeaDecoder(feed, Tally(muted=True), date_order)._decode(lines))
            for numbers in NUMBERS_BESIDE
        ]
        self._unstamped_lead = 0  # in a log that is mostly stamped, a line without a stamp is a damaged one

    def use_date_order(self, order: int) -> None:
        self._scanner.counters["order"] = order

    def decode(self, lines: bytes, arrival: float | None = None, peer: int = 0) -> Table:
        for counter in self._counters:
            lines = counter.without_counts(lines)
            if counter.found:
                self._tally.warn(f"{self._feed}: the number beside each sentence is a count, not a time")
        return self._decode(lines, arrival, peer)

    def decode_at(
        self, times: Table, receivers: Sequence[str], texts: Sequence[bytes], arrival: float | None = None
    ) -> Table:
        """Each text has one or more lines, which were heard at its time and by its receiver, if those are known."""
        lines = []
        for time, receiver, text in zip(times.tolist(), receivers, texts, strict=True):
            stamp = b"" if math.isnan(time) else b"%.6f " % time
            tag = b"\\s:%x\\" % zlib.crc32(receiver.encode()) if receiver and b"VD" in text else b""
            lines += [stamp + tag + line for line in text.splitlines()]
        return self._decode(b"\n".join(lines), arrival)

    def _decode(self, lines: bytes, arrival: float | None = None, peer: int = 0) -> Table:
        room = len(lines) // SHORTEST_SENTENCE + 1
        messages, hints = np.zeros(room, MESSAGE), np.empty(room, Hint.dtype)
        self._scanner.counters["peer"] = peer
        scanner = self._scanner._replace(texts=np.empty((room, LONGEST_TEXT), np.uint8))
        count = scan(np.frombuffer(lines, np.uint8), scanner, raw(messages), hints)
        messages, hints = messages[:count], hints[:count]
        if len(rows := np.flatnonzero(messages["kind"] == RowKind.REMARK)):
            put_texts(messages, rows, (text.tobytes().rstrip(b"\0").decode() for text in scanner.texts[rows]))
        messages["second"] = hints["second"]
        self._count()
        self._rollover.correct(messages["time"], hints["clock"])
        untimed = np.isnan(messages["time"])
        clocks = messages["kind"] == GPS_CLOCK
        self._unstamped_lead += int(np.count_nonzero(untimed & ~clocks)) - int(np.count_nonzero(~untimed))
        if arrival is not None:
            messages["time"][untimed] = arrival
        elif self._unstamped_lead >= 0:
            messages["time"][untimed] = self._clock.times(messages["mmsi"], hints)[untimed]
            self._rollover.doubt(messages["time"][untimed])
        return checked(only(messages, ~clocks), self._tally)

    def _count(self) -> None:
        outcomes = self._scanner.outcomes
        self._tally.read[self._feed] += int(outcomes.sum())
        for reason, count in zip(REASONS, outcomes.tolist(), strict=True):
            if reason and count:
                self._tally.dropped[reason] += count
        self._tally.parts += int(outcomes[LineResult.PART])
        outcomes[:] = 0
        self._count_fragments(int(self._scanner.counters["fragments"][0]) - len(self._scanner.pending))

    def _count_fragments(self, lost: int) -> None:
        if lost > 0:
            self._tally.dropped["lone fragment"] += lost
            self._tally.parts -= lost
            self._scanner.counters["fragments"] -= lost

    def close(self) -> None:
        self._count_fragments(int(self._scanner.counters["fragments"][0]))
