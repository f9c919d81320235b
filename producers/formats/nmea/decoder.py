"""Blocks of NMEA lines in, checked messages out."""

import numpy as np

from wakeline.producers.formats.nmea.payload import NO_SECOND, Hint
from wakeline.producers.formats.nmea.scan import GPS_CLOCK, REASONS, SHORTEST_SENTENCE, new_scanner, scan
from wakeline.producers.formats.timetext import DAY_FIRST
from wakeline.producers.messages import MESSAGE, Tally, checked
from wakeline.stream.compiled import raw
from wakeline.stream.log.records import Table, take

_AGREEMENT_S = 30.0
_OUTVOTED_BY = 3


class _StationClock:
    """The time of a log that has no stamps, from base stations and GPS. Some stations are years out."""

    def __init__(self) -> None:
        self._now = self._rival = np.nan
        self._keeper = -1
        self._dissent = 0

    def _hear(self, station: int, reading: float) -> float:
        ahead = reading - self._now
        if abs(ahead) <= _AGREEMENT_S:
            self._now, self._dissent = max(self._now, reading), 0
        else:
            self._dissent = self._dissent + 1 if abs(reading - self._rival) <= 20 * _AGREEMENT_S else 1
            self._rival = reading
            keeper_moved_on = station == self._keeper and 0 < ahead < 86400
            if np.isnan(ahead) or keeper_moved_on or self._dissent >= _OUTVOTED_BY:
                self._now, self._dissent = reading, 0
        if self._now == reading:
            self._keeper = station
        return self._now

    def times(self, stations: Table, hints: Table) -> Table:
        heard = ~np.isnan(hints["clock"])
        readings = [self._now, *map(self._hear, stations[heard].tolist(), hints["clock"][heard].tolist())]
        times = np.array(readings)[np.cumsum(heard)]
        # A fix states its own UTC second, which is finer than the last station heard.
        later = (hints["second"] - times + 15) % 60 - 15
        return np.where((hints["second"] < NO_SECOND) & (later <= _AGREEMENT_S), times + later, times)


class NmeaDecoder:
    """One file's or feed's decoder. A message without a time gets its `arrival`, or else the stations' clock."""

    def __init__(self, feed: str, tally: Tally, date_order: int = DAY_FIRST) -> None:
        self._feed, self._tally = feed, tally
        self._scanner = new_scanner(date_order)
        self._clock = _StationClock()
        self._unstamped_lead = 0  # in a log that is mostly stamped, a line without a stamp is a damaged one

    def decode(self, lines: bytes, arrival: float | None = None, peer: int = 0) -> Table:
        room = len(lines) // SHORTEST_SENTENCE + 1
        messages, hints = np.zeros(room, MESSAGE), np.empty(room, Hint.dtype)
        self._scanner.counters["peer"] = peer
        count = scan(np.frombuffer(lines, np.uint8), self._scanner, raw(messages), hints)
        messages, hints = messages[:count], hints[:count]
        self._count()
        untimed = np.isnan(messages["time"])
        clocks = messages["kind"] == GPS_CLOCK
        self._unstamped_lead += int(np.count_nonzero(untimed & ~clocks)) - int(np.count_nonzero(~untimed))
        if arrival is not None:
            messages["time"][untimed] = arrival
        elif self._unstamped_lead >= 0:
            messages["time"][untimed] = self._clock.times(messages["mmsi"], hints)[untimed]
        return checked(take(messages, ~clocks) if clocks.any() else messages, self._tally)

    def _count(self) -> None:
        outcomes = self._scanner.outcomes
        self._tally.read[self._feed] += int(outcomes.sum())
        for reason, count in zip(REASONS, outcomes.tolist(), strict=True):
            if reason and count:
                self._tally.dropped[reason] += count
        outcomes[:] = 0
        self._count_fragments(int(self._scanner.counters["fragments"][0]) - len(self._scanner.pending))

    def _count_fragments(self, lost: int) -> None:
        if lost > 0:
            self._tally.dropped["lone fragment"] += lost
            self._scanner.counters["fragments"] -= lost

    def close(self) -> None:
        self._count_fragments(int(self._scanner.counters["fragments"][0]))
