"""A live feed's clock: reorders what comes a little late, and disbelieves a lone wild time."""

import numpy as np

from wakeline.producers.messages import MESSAGE, REORDER_S, Chunk, Tally
from wakeline.stream.log.records import Table, joined, take

LEAP_S = 60.0  # a time this far ahead of the clock waits for a second one to agree
MAX_WAITING = 200_000
_FAR_BEHIND_S = 600.0
_REWIND_AFTER = 200  # messages in a row, all far behind: it is the clock that is wrong


class FeedClock:
    """The result does not depend on how the feed was cut into chunks, apart from the pauses that a chunk reports."""

    def __init__(self, tally: Tally) -> None:
        self.now = 0.0
        self.waiting = np.empty(0, MESSAGE)
        self.known = np.empty(0)
        self.suspect = np.empty(0, MESSAGE)
        self._tally = tally
        self._behind = 0

    def _believable(self, messages: Table, arrival: float) -> tuple[Table, Table]:
        """The messages to keep, and the clock as each of them left it."""
        times = messages["time"]
        clocks = np.maximum.accumulate(np.append(self.now, times))
        if not len(self.suspect) and (np.diff(clocks) <= LEAP_S).all() and (clocks[1:] - times < _FAR_BEHIND_S).all():
            self.now, self._behind = float(clocks[-1]), 0 if len(times) else self._behind
            return messages, clocks[1:]
        held = 0 if len(self.suspect) else None
        messages = joined([self.suspect, messages], MESSAGE)
        times, kept, after = messages["time"].tolist(), [], []
        for row in range(len(self.suspect), len(times)):
            time = times[row]
            if held is not None:
                if time >= times[held] - LEAP_S:
                    self.now = times[held]
                    kept.append(held)
                    after.append(self.now)
                else:
                    self._tally.dropped["wild time"] += 1
                held = None
            if time > self.now + LEAP_S and not abs(time - arrival) <= LEAP_S:
                held = row
                continue
            self._behind = self._behind + 1 if time < self.now - _FAR_BEHIND_S else 0
            self.now = time if self._behind >= _REWIND_AFTER else max(self.now, time)
            kept.append(row)
            after.append(self.now)
        self.suspect = messages[:0] if held is None else messages[held : held + 1].copy()
        return take(messages, np.array(kept, np.intp)), np.array(after)

    def release(self, chunk: Chunk) -> tuple[Table, Table]:
        """The messages that have waited long enough, in order, and the clock at which each became known."""
        messages, clocks = self._believable(chunk.messages, chunk.arrival)
        if chunk.ended and len(self.suspect):
            messages, clocks = joined([messages, self.suspect], MESSAGE), np.append(clocks, self.suspect["time"])
            self.suspect = self.suspect[:0]
        known = np.append(self.known, np.maximum(messages["time"], clocks - REORDER_S))
        pool = joined([self.waiting, messages], MESSAGE)
        order = np.lexsort((pool["mmsi"], pool["time"], known))
        pool, known = take(pool, order), known[order]
        everything = chunk.quiet or chunk.ended or len(pool) > MAX_WAITING
        # After a rewind, what waits from before it lies far ahead of the clock.
        ready = everything | (known < self.now - REORDER_S) | (known > self.now)
        self.waiting, self.known = take(pool, ~ready), known[~ready]
        return take(pool, ready), known[ready]
