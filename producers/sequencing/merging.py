"""Puts the messages of all live feeds, from every ingest, in one order.

Each waits until the others have got as far, so that a ship meets her neighbours as they were. One that keeps the rest
waiting for too long is left behind until it has caught up.
"""

from collections.abc import Collection
from dataclasses import dataclass, field
from heapq import nsmallest
from typing import NamedTuple

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.producers.messages import REORDER_S
from wakeline.producers.sequencing.ordering import LATEST_S, LEAP_S, FeedClock, Messages

_MOST_QUEUED = 500_000
_LONG_AGO_S = 3600.0


@dataclass
class Piece:
    messages: Messages
    known: Table
    arrival: float
    deadline: float


@dataclass
class Stream:
    """One ingest's hearing of one feed."""

    feed: str
    clock: FeedClock = field(default_factory=FeedClock)
    queue: list[Piece] = field(default_factory=list)
    arrival: float = np.nan  # of its latest chunk, and of the latest that had messages
    spoke: float = np.nan
    seen: float = 0.0  # by the picture's running time, like a deadline
    quiet: bool = False
    untimed: bool = False  # its latest messages were, so nothing earlier is ever on its way
    closed: bool = False  # its ingest has stopped, or the feed has ended
    ended: bool = False
    straggles: bool = False
    reached: float = 0.0  # when the last message to leave its queue became known, and when it arrived
    reached_arrival: float = np.nan

    @property
    def watermark(self) -> float:
        """All that it will give from before this has been given."""
        return self.clock.now - REORDER_S + max(0.0, self.arrival - self.spoke)

    @property
    def is_waited_for(self) -> bool:
        return not (self.closed or self.straggles or self.clock.is_disordered)

    def has_passed(self, known: float, arrival: float) -> bool:
        """One that has paused can only say that nothing more had arrived."""
        return not arrival > self.arrival if self.quiet else known < self.watermark


class Due(NamedTuple):
    stream: Stream
    messages: Table
    known: Table
    is_overtaken: bool  # by another stream, so it is no fault that its fixes are late


def _review_stragglers(streams: Collection[Stream], now: float) -> None:
    for stream in streams:
        if stream.straggles and stream.seen == now:
            others = (other for other in streams if other is not stream and other.is_waited_for)
            stream.straggles = not all(stream.has_passed(other.reached, other.reached_arrival) for other in others)
    for stream in streams:
        if stream.queue and (
            now >= stream.queue[0].deadline or sum(len(piece.known) for piece in stream.queue) > _MOST_QUEUED
        ):
            for other in streams:
                if other is not stream and not other.has_passed(stream.queue[0].known[-1], stream.queue[0].arrival):
                    other.straggles = True


def _present(stream: Stream, streams: Collection[Stream]) -> float:
    """What comes late becomes known at the time of those that are up to date, so that no clock runs backwards."""
    present = 0.0
    for other in streams:
        if other is not stream and not other.clock.is_disordered:
            near = other.reached - stream.clock.now <= LATEST_S
            is_believable = near or other.reached <= other.reached_arrival + LEAP_S
            is_backlog = other.reached_arrival - stream.arrival > _LONG_AGO_S
            if (near and stream.clock.is_disordered) or (is_believable and (is_backlog or other.feed == stream.feed)):
                present = max(present, other.reached)
    return present


def _dequeue(stream: Stream, watermark: float, arrival: float, now: float) -> list[Piece]:
    due = []
    while stream.queue:
        piece = stream.queue[0]
        ahead = np.flatnonzero(piece.known >= watermark)
        count = 0 if piece.arrival > arrival else int(ahead[0]) if len(ahead) else len(piece.known)
        if count == len(piece.known):
            due.append(stream.queue.pop(0))
            continue
        if count:
            due.append(Piece(piece.messages[:count], piece.known[:count], piece.arrival, now))
            piece.messages, piece.known = piece.messages[count:], piece.known[count:]
        break
    return due


def take_due(streams: Collection[Stream], now: float) -> list[Due]:
    """From the front of each queue, what no other stream can still come before."""
    _review_stragglers(streams, now)
    awaited = [stream for stream in streams if stream.is_waited_for]
    slowest = nsmallest(2, (each for each in awaited if not each.quiet), lambda each: each.watermark)
    earliest = nsmallest(2, (each for each in awaited if each.quiet), lambda each: each.arrival)
    taken = []
    for stream in (each for each in streams if each.queue):
        watermark = next((other.watermark for other in slowest if other is not stream), np.inf)
        arrival = next((other.arrival for other in earliest if other is not stream), np.inf)
        if pieces := _dequeue(stream, watermark, arrival, now):
            taken.append((stream, pieces, _present(stream, streams)))
    for stream, pieces, _ in taken:
        stream.reached, stream.reached_arrival = float(pieces[-1].known[-1]), pieces[-1].arrival
    return [
        Due(stream, piece.messages, np.maximum(piece.known, present), bool(piece.known[0] < present))
        for stream, pieces, present in taken
        for piece in pieces
    ]
