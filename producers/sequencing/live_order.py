"""Puts the messages of live feeds on one time, and each feed's in order."""

import zlib
from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from wakeline.base.toolkit.arrays import Table, joined, take
from wakeline.producers.messages import MESSAGE, REORDER_S, Chunk, Tally, for_engine
from wakeline.producers.sequencing.newcomers import Newcomers
from wakeline.producers.sequencing.ordering import LATEST_S, FeedClock
from wakeline.producers.sequencing.receiver_clocks import ReceiverClocks

Receipt = Callable[[], None]


class HeldBack(NamedTuple):
    """The messages of one feed that are not yet in the log."""

    feed: str
    messages: Table
    now: float  # by the feed's clock
    arrival: float  # by this machine's


def _feed_mark(feed: str) -> np.uint32:
    return np.uint32(zlib.adler32(feed.encode()))


class LiveOrder:
    def __init__(self, tally: Tally) -> None:
        self._tally = tally
        self.feeds: dict[str, FeedClock] = defaultdict(lambda: FeedClock(tally))
        self.receipts: list[Receipt] = []  # of the chunks of which nothing is held back any more
        self._unreleased: dict[str, deque[tuple[float, Receipt]]] = defaultdict(deque)
        self._forget_receivers()

    def _forget_receivers(self) -> None:
        self.receivers = ReceiverClocks(live=True)
        self._newcomers = Newcomers(self.receivers)

    def _present(self, clock: FeedClock) -> float:
        """A satellite's reports become known at the time of the feeds that are up to date."""
        others = (each.now for each in self.feeds.values() if not each.is_disordered)
        return max((now for now in others if now - clock.now <= LATEST_S), default=0.0) - REORDER_S

    def _note_receipt(self, chunk: Chunk, clock: FeedClock) -> None:
        unreleased = self._unreleased[chunk.feed]
        if chunk.receipt:
            unreleased.append((np.nan, chunk.receipt))
        if len(clock.suspects) or self._newcomers.holds(chunk.feed):
            return
        for index in range(len(unreleased) - 1, -1, -1):
            if not np.isnan(unreleased[index][0]):
                break
            unreleased[index] = clock.now, unreleased[index][1]
        while unreleased and unreleased[0][0] < clock.known.min(initial=np.inf):
            self.receipts.append(unreleased.popleft()[1])

    def release(self, chunk: Chunk) -> tuple[Table, Table]:
        """The messages that are due, and the time at which each became known."""
        if self.receivers.is_overgrown and not any(map(self._newcomers.holds, self.feeds)):
            self._forget_receivers()
        messages, clock = take(chunk.messages, for_engine(chunk.messages, self._tally)), self.feeds[chunk.feed]
        messages["receiver"] ^= _feed_mark(chunk.feed)  # each feed is at least one receiver
        for feed in self.receivers.hear_live(chunk, messages):
            self.feeds[feed].restart()
        messages, known = clock.release(replace(chunk, messages=self._newcomers.admit(chunk, messages)))
        self._note_receipt(chunk, clock)
        return messages, np.maximum(known, self._present(clock)) if clock.is_disordered else known

    def held_back(self, chunk: Chunk) -> HeldBack:
        """Of this chunk's feed, once the chunk has been through `release`."""
        clock = self.feeds[chunk.feed]
        messages = joined([clock.waiting, clock.suspects, self._newcomers.held(chunk.feed)], MESSAGE)
        messages["receiver"] ^= _feed_mark(chunk.feed)
        return HeldBack(chunk.feed, messages, clock.now, chunk.arrival)


def released_at_once(held: HeldBack, tally: Tally) -> Chunk:
    """In order of time, and no longer live: it is no sign that the feed is heard, and sets no running clock."""
    order = LiveOrder(tally)
    order.feeds[held.feed].now = held.now
    messages, _ = order.release(Chunk(held.feed, held.messages, live=True, stopping=True, arrival=held.arrival))
    return Chunk(held.feed, take(messages, np.argsort(messages["time"], kind="stable")))
