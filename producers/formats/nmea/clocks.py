"""The time as base stations and GPS tell it."""

import time

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.producers.messages import NO_SECOND, Tally

_AGREEMENT_S = 30.0
_OUTVOTED_BY = 3
_ROLLOVER_S = 1024 * 7 * 86400.0
_SAME_MOMENT_S = 3600.0


class StationClock:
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


class Rollover:
    """GPS counts weeks in ten bits. A receiver that missed the count's return to 0 is 1,024 weeks behind the others."""

    def __init__(self, feed: str, tally: Tally) -> None:
        self._feed, self._tally = feed, tally
        self._behind = self._last_clock = np.nan  # the first is a time that is known to be 1,024 weeks behind

    def _look_for_proof(self, stamps: Table, clocks: Table) -> None:
        times = np.append(stamps, clocks)
        early = np.append(times[times + _ROLLOVER_S < time.time() + _SAME_MOMENT_S], self._last_clock)
        witnesses = np.sort(np.append(clocks, self._last_clock))
        nearest = np.minimum(np.searchsorted(witnesses, early + _ROLLOVER_S - _SAME_MOMENT_S), len(witnesses) - 1)
        if len(proved := early[np.abs(witnesses[nearest] - early - _ROLLOVER_S) <= _SAME_MOMENT_S]):
            self._behind = proved[0]
            self._tally.warn(f"{self._feed}: a GPS has missed its week rollover; its dates were set 1,024 weeks later")

    def correct(self, stamps: Table, clocks: Table) -> None:
        """Both in place."""
        if np.isnan(self._behind) and len(told := clocks[~np.isnan(clocks)]):
            self._look_for_proof(stamps, told)
            self._last_clock = told[-1]
        if not np.isnan(self._behind):
            for times in (stamps, clocks):
                times[np.abs(times - self._behind) < _ROLLOVER_S / 10] += _ROLLOVER_S

    def doubt(self, times: Table) -> None:
        """Says so if times that only a station's clock vouches for could be behind."""
        if np.count_nonzero(times + _ROLLOVER_S < time.time()) > len(times) / 2:
            self._tally.warn(
                f"{self._feed}: its dates are 20 years old; if its GPS missed a week rollover, they are 1,024 weeks "
                "early, and no base station in it tells"
            )
