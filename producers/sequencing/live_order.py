"""Puts the messages of live feeds on one time, and in one order."""

import zlib
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from wakeline.base.toolkit.arrays import Table, joined, take
from wakeline.producers.messages import MESSAGE, Chunk
from wakeline.producers.sequencing.clock_steps import ClockSteps
from wakeline.producers.sequencing.merging import Piece, Stream, take_due
from wakeline.producers.sequencing.newcomers import Newcomers
from wakeline.producers.sequencing.ordering import no_messages, no_times

PATIENCE_S = 8.0  # for which a message waits for other feeds
_LONGEST_TURN_S = 2.0  # a longer gap in the log is no one feed's fault, and is not counted
_OUTAGE_S, _PATIENCE_AFTER_OUTAGE_S = 5.0, 20.0  # ingests do not all find Kafka again at once
_GONE_S, _FORGOTTEN_S = 5.0, 6 * 3600.0


class Released(NamedTuple):
    messages: Table
    known: Table
    feeds: list[str]
    rows: Table  # of each message's feed, in `feeds`
    overtaken: set[str]  # the feeds whose messages are from a stream that another has overtaken


@dataclass
class LiveOrder:
    """Its only clock is `logged`: when each chunk was put in the log."""

    streams: dict[str, Stream] = field(default_factory=dict)
    steps: ClockSteps = field(default_factory=ClockSteps)
    newcomers: Newcomers = field(default_factory=Newcomers)
    logged: float = np.nan
    running_s: float = 0.0
    outage_ended: float = -np.inf  # by `running_s`

    def _keep_time(self, logged: float) -> None:
        gap_s, self.logged = max(0.0, logged - self.logged), logged
        self.running_s += min(gap_s, _LONGEST_TURN_S)
        if gap_s > _OUTAGE_S:
            self.outage_ended = self.running_s

    def _put_in_order(self, stream: Stream, chunk: Chunk) -> None:
        """The chunk is named after its stream, so that each ingest's copy of a receiver has a clock of its own."""
        mark, clocks = np.uint32(zlib.crc32(chunk.feed.encode())), self.newcomers.clocks
        messages = joined([chunk.messages], MESSAGE)
        messages["receiver"] ^= mark
        messages = self.steps.admit(chunk, messages, clocks.errors_s)
        for name in clocks.hear_live(chunk, messages) & self.streams.keys():
            self.streams[name].clock.restart()
        messages, known = stream.clock.release(replace(chunk, messages=self.newcomers.admit(chunk, messages)))
        if len(messages):
            messages["receiver"] ^= mark ^ np.uint32(zlib.adler32(stream.feed.encode()))
            patience_s = _PATIENCE_AFTER_OUTAGE_S if self.running_s - self.outage_ended < _OUTAGE_S else PATIENCE_S
            stream.queue.append(Piece(messages, known, stream.arrival, self.running_s + patience_s))

    def _holds(self, name: str) -> bool:
        return bool(len(self.streams[name].clock.waiting) or name in self.steps.held or name in self.newcomers.held)

    def _tend_unheard(self) -> None:
        """What a dead ingest had sent does not wait for its return."""
        for name, stream in list(self.streams.items()):
            unheard_s = self.running_s - stream.seen
            if unheard_s > _GONE_S and self._holds(name):
                chunk = Chunk(name, no_messages(), live=True, quiet=True, arrival=stream.arrival + unheard_s)
                self._put_in_order(stream, chunk)
            elif unheard_s > _FORGOTTEN_S and not stream.queue:
                del self.streams[name]

    def hear(self, chunk: Chunk, ingest: int, logged: float) -> None:
        """Takes a chunk that has only what `for_engine` keeps."""
        self._keep_time(logged)
        if self.newcomers.clocks.is_overgrown and not (self.newcomers.held or self.steps.held):
            self.steps, self.newcomers = ClockSteps(), Newcomers()
        name = f"{chunk.feed} (ingest {ingest:08x})" if ingest else chunk.feed
        stream = self.streams.get(name) or self.streams.setdefault(name, Stream(chunk.feed))
        if len(chunk.messages):
            stream.spoke, stream.untimed = chunk.arrival, chunk.untimed
        stream.seen, stream.arrival, stream.quiet = self.running_s, chunk.arrival, chunk.quiet or stream.untimed
        stream.closed, stream.ended = chunk.is_final, chunk.ended
        self._put_in_order(stream, replace(chunk, feed=name))
        self._tend_unheard()

    def release(self) -> Released:
        """The messages that are due, and the time at which each became known."""
        due = take_due(self.streams.values(), self.running_s)
        feeds = list(dict.fromkeys(each.stream.feed for each in due))
        messages = joined([each.messages for each in due], MESSAGE)
        known = np.concatenate([no_times(), *(each.known for each in due)])
        rows = np.repeat(np.array([feeds.index(each.stream.feed) for each in due], int), [len(e.known) for e in due])
        if due and due[0].stream is not due[-1].stream:
            order = np.lexsort((messages["mmsi"], messages["time"], known))
            messages, known, rows = take(messages, order), known[order], rows[order]
        return Released(messages, known, feeds, rows, {each.stream.feed for each in due if each.is_overtaken})

    def take_ended(self) -> list[str]:
        """The feeds that have ended, once all of them has been released, unless another ingest still hears them."""
        over = [name for name, stream in self.streams.items() if stream.ended and not stream.queue]
        if not (feeds := {self.streams.pop(name).feed for name in over}):
            return []
        running = (each for each in self.streams.values() if not each.closed and self.running_s - each.seen <= _GONE_S)
        return sorted(feeds - {each.feed for each in (*running, *filter(lambda e: e.queue, self.streams.values()))})

    def take_wild(self) -> dict[str, int]:
        """How many messages each feed has lost for their times."""
        counts: dict[str, int] = {}
        for stream in self.streams.values():
            if stream.clock.wild:
                counts[stream.feed], stream.clock.wild = counts.get(stream.feed, 0) + stream.clock.wild, 0
        return counts

    def worst_error_s(self, feed: str) -> float:
        names = (
            name for name, each in self.streams.items() if each.feed == feed and self.running_s - each.seen <= _GONE_S
        )
        errors_s = (self.newcomers.clocks.worst_error_s(name, self.steps.steps_s) for name in names)
        return max(errors_s, key=abs, default=0.0)
