"""A live feed's clock: reorders what comes a little late, and disbelieves wild times."""

from dataclasses import dataclass, field
from typing import Annotated

import numpy as np

from wakeline.base.toolkit.arrays import Table, joined, take
from wakeline.producers.messages import MESSAGE, REORDER_S, Chunk, Message, are_urgent

LEAP_S = 60.0  # a time this far ahead of the clock waits for a second one to agree
LATEST_S = 3 * 3600.0  # a satellite's reports may be this late. A longer leap waits for many times to agree
MAX_WAITING = 200_000
_FAR_S = 600.0
_MANY, _SEVERAL, _SEVERAL_S = 200, 20, 300.0  # so many agreeing times are believed, or fewer over that long
_LONGEST_LAST_LEAP_S = 30 * 86400.0
_LATENESS_KEPT, _LEAP_PER_LATENESS = 15 / 16, 3.0


Messages = Annotated[Table, Message]


def no_messages() -> Table:
    return np.empty(0, MESSAGE)


def no_times() -> Table:
    return np.empty(0)


@dataclass
class FeedClock:
    """The result does not depend on how the feed was cut into chunks, apart from the pauses that a chunk reports."""

    now: float = 0.0
    waiting: Messages = field(default_factory=no_messages)
    known: Table = field(default_factory=no_times)
    suspects: Messages = field(default_factory=no_messages)
    lateness_s: float = 0.0  # a running mean, in which what is not far behind counts as on time
    behind: int = 0
    last: float = 0.0
    wild: int = 0  # messages dropped for their times, since this was last read

    @property
    def is_disordered(self) -> bool:
        return self.lateness_s > LEAP_S

    def restart(self) -> None:
        """The feed's times have been set right, so its clock starts afresh."""
        self.now = self.lateness_s = 0.0

    def _is_far_ahead(self, time: float) -> bool:
        return 0 < self.now < time - LATEST_S

    def _advance(self, time: float) -> float:
        late_s = self.now - time if time < self.now - _FAR_S else 0.0
        # Many in a row, all far behind but in step with each other: it is the clock that is wrong.
        self.behind = self.behind + 1 if late_s and abs(time - self.last) < _FAR_S else 0
        self.lateness_s += (1 - _LATENESS_KEPT) * (late_s * (late_s <= LATEST_S) - self.lateness_s)
        self.now, self.last = time if self.behind >= _MANY else max(self.now, time), time
        return self.now

    def _sift(self, messages: Table, chunk: Chunk) -> tuple[Table, Table]:
        held = list(range(len(self.suspects)))
        messages, kept = joined([self.suspects, messages], MESSAGE), {}
        times, urgent = messages["time"].tolist(), are_urgent(messages).tolist()

        def settle(believed: bool) -> None:
            for row in held:
                if believed or urgent[row]:
                    times[row] = times[row] if believed else self.now or times[row]
                    kept[row] = self._advance(times[row]) if believed else times[row]
                else:
                    self.wild += 1
            held.clear()

        for row in range(len(held), len(times)):
            if times[row] > chunk.arrival + _FAR_S and -LEAP_S <= chunk.arrival - self.now <= LATEST_S:
                times[row] = chunk.arrival  # the feed has kept this machine's time, so it cannot know the future
            time, leap_s = times[row], LEAP_S + _LEAP_PER_LATENESS * self.lateness_s
            if held and time < times[held[0]] - leap_s:
                settle(believed=False)
            elif held and not self._is_far_ahead(times[held[0]]):
                settle(believed=True)
            if time <= self.now + leap_s or -LEAP_S <= chunk.arrival - time <= LATEST_S:
                settle(believed=False)
                kept[row] = self._advance(time)
            elif urgent[row] and self._is_far_ahead(time):
                kept[row] = times[row] = self.now
            else:
                held.append(row)
                if len(held) >= _MANY or (len(held) >= _SEVERAL and time - times[held[0]] >= _SEVERAL_S):
                    settle(believed=True)
        pressing = held and (urgent[held[0]] or times[held[-1]] - times[held[0]] >= LEAP_S)
        if held and (chunk.is_final or (chunk.quiet and pressing)):
            settle(believed=not 0 < self.now < times[held[0]] - _LONGEST_LAST_LEAP_S)
        messages["time"] = times
        self.suspects = take(messages, np.array(held, np.intp))
        return take(messages, np.array(list(kept), np.intp)), np.array(list(kept.values()))

    def _believable(self, chunk: Chunk) -> tuple[Table, Table]:
        """The messages to keep, and the clock as each of them left it."""
        times = chunk.messages["time"]
        clocks = np.maximum.accumulate(np.append(self.now, times))
        if len(self.suspects) or (np.diff(clocks) > LEAP_S).any() or (clocks[1:] - times > _FAR_S).any():
            return self._sift(chunk.messages, chunk)
        if len(times):
            self.now, self.behind, self.last = float(clocks[-1]), 0, float(times[-1])
            self.lateness_s *= _LATENESS_KEPT ** len(times)
        return chunk.messages, clocks[1:]

    def release(self, chunk: Chunk) -> tuple[Table, Table]:
        """The messages that have waited long enough, in order, and the clock at which each became known."""
        messages, clocks = self._believable(chunk)
        known = np.append(self.known, np.maximum(messages["time"], clocks - REORDER_S))
        pool = joined([self.waiting, messages], MESSAGE)
        order = np.lexsort((pool["mmsi"], pool["time"], known))
        pool, known = take(pool, order), known[order]
        # The clock of a disordered feed may stand for minutes, and there is no order to restore.
        everything = chunk.quiet or chunk.is_final or self.is_disordered or len(pool) > MAX_WAITING
        # After a rewind, what waits from before it lies far ahead of the clock.
        ready = everything | (known < self.now - REORDER_S) | (known > self.now)
        self.waiting, self.known = take(pool, ~ready), known[~ready]
        return take(pool, ready), known[ready]
