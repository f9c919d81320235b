"""From chunks of messages to the log that the engine reads."""

import zlib
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from wakeline.producers.messages import MESSAGE, Chunk, Tally, for_engine
from wakeline.producers.sequencing.feed import SPARE_ROWS, Feed
from wakeline.producers.sequencing.ordering import FeedClock
from wakeline.producers.sequencing.receiver_clocks import ReceiverClocks
from wakeline.producers.sequencing.register import from_arrays, new_register, refilled, to_arrays
from wakeline.producers.sequencing.stamping import FORGET_AFTER_S, stamp
from wakeline.producers.weather import Weather
from wakeline.stream.compiled import raw
from wakeline.stream.log.records import REPORT, Table, end_marks, joined, take

MAX_VESSELS = 1 << 19
_FIRST_CAPACITY = 1 << 10
_TIDY_S = 600.0  # at the limit, new vessels are refused between one tidying and the next


def feed_id(name: str) -> int:
    return zlib.crc32(name.encode())


class Sequencer:
    def __init__(self, tally: Tally, weather: Weather | None = None, max_vessels: int = MAX_VESSELS) -> None:
        self._tally, self._weather, self._max_vessels = tally, weather, max_vessels
        self._register = new_register(min(_FIRST_CAPACITY, max_vessels))
        self._feeds: dict[str, Table] = {}
        self._clocks: dict[str, FeedClock] = {}
        self._receiver_clocks = ReceiverClocks()
        self._tidy_at = -np.inf

    def _make_room(self, now: float) -> None:
        """Forgets the vessels not heard for a day, and grows if need be."""
        register = self._register
        kept = now - register.vessels["known"] <= FORGET_AFTER_S
        capacity = min(self._max_vessels, max(_FIRST_CAPACITY, 2 * int(kept.sum())))
        self._register = refilled(register, take(register.spots, kept), take(register.vessels, kept), capacity)
        self._tidy_at = now + _TIDY_S if capacity == self._max_vessels else -np.inf

    def _stamp(self, name: str, messages: Table, known: Table) -> list[Table]:
        if name not in self._feeds:
            self._feeds[name] = Feed.table(1)
            self._feeds[name]["id"] = feed_id(name)
        feed, parts, done = self._feeds[name][0], [], 0
        while done < len(messages):
            log = np.zeros((len(messages) - done) * 9 // 8 + 2 * SPARE_ROWS, REPORT)
            done = stamp(self._register, feed, raw(messages), known, done, raw(log), self._tidy_at)
            parts.append(log[: feed["rows"]])
            self._tally.dropped["duplicate"] += int(feed["duplicates"])
            self._tally.dropped["too many vessels"] += int(feed["refused"])
            feed["rows"] = feed["duplicates"] = feed["refused"] = 0
            if done < len(messages) and self._register.used[0] == len(self._register.spots):
                self._make_room(float(known[done]))
        return parts

    def push(self, chunk: Chunk) -> Table:
        """A file's chunks must be in time order; a live feed's are put in order here."""
        messages, known = chunk.messages, chunk.messages["time"]
        if chunk.live:
            messages = take(messages, for_engine(messages, self._tally))
            messages["receiver"] ^= np.uint32(zlib.adler32(chunk.feed.encode()))  # each feed is at least one receiver
            self._receiver_clocks.hear_live(messages, chunk.arrival)
            clock = self._clocks.setdefault(chunk.feed, FeedClock(self._tally))
            messages, known = clock.release(replace(chunk, messages=self._receiver_clocks.corrected(messages)))
        parts = self._stamp(chunk.feed, np.require(messages, requirements=["C", "W"]), np.array(known))
        if len(known):
            self._feeds[chunk.feed]["now"] = known[-1]
        if chunk.ended:
            parts.append(end_marks([feed_id(chunk.feed)], self._feeds.pop(chunk.feed)["now"][0]))
        log = parts[0] if len(parts) == 1 else joined(parts, REPORT)
        log["weather"] = self._weather.at(log["time"]) if self._weather else np.nan
        return log

    def drain(self) -> Table:
        """What the live feeds still hold back, without ending their tracks."""
        empty = np.empty(0, MESSAGE)
        return joined([self.push(Chunk(name, empty, live=True, quiet=True)) for name in list(self._clocks)], REPORT)

    def snapshot(self) -> dict[str, Table]:
        """What is known of each vessel, which would take a live feed minutes to tell again."""
        return to_arrays(self._register)

    def restore(self, arrays: Mapping[str, Table]) -> None:
        spots, vessels = from_arrays(arrays)
        capacity = min(self._max_vessels, max(_FIRST_CAPACITY, 2 * len(spots)))
        self._register = refilled(self._register, spots, vessels, capacity)
