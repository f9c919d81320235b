"""One picture: from chunks of messages to the log that the engine reads. It has no socket, file or wall clock."""

import logging
from collections.abc import Mapping, Set
from dataclasses import dataclass, field, replace
from typing import Annotated

import numpy as np

from wakeline.base.toolkit.arrays import Table, joined, only, take
from wakeline.base.toolkit.record_ops import raw
from wakeline.base.toolkit.records import restored
from wakeline.producers.feed_status import FeedStatus
from wakeline.producers.messages import Chunk, Tally, for_engine
from wakeline.producers.sequencing.feed import SPARE_ROWS, Feed
from wakeline.producers.sequencing.live_order import LiveOrder
from wakeline.producers.sequencing.lost_contact import Heard, LostContact
from wakeline.producers.sequencing.ordering import no_messages
from wakeline.producers.sequencing.register import (
    PICTURE_LIMITS,
    Area,
    from_arrays,
    new_register,
    refilled,
    to_arrays,
    whole_from_arrays,
)
from wakeline.producers.sequencing.stamping import FORGET_AFTER_S, stamp
from wakeline.producers.weather import Weather
from wakeline.stream.log.feeds import feed_id
from wakeline.stream.log.records import ESTABLISHED_FIXES, REPORT, RowKind, end_marks

logger = logging.getLogger(__name__)

MAX_VESSELS = 1 << 19
_FIRST_CAPACITY = 1 << 10
_TIDY_S = 600.0  # at the limit of established vessels, new vessels are refused between one tidying and the next
_COUNTS = ["rows", "fresh", "behind", "stale", "duplicates", "refused", "misplaced"]


@dataclass
class SequencerState:
    """All that the next chunk's rows depend on."""

    register: dict[str, Table] = field(default_factory=dict)  # filled in only to be stored
    feeds: Annotated[Table, Feed] = field(default_factory=lambda: Feed.table(0))
    live: LiveOrder = field(default_factory=LiveOrder)
    contact: LostContact = field(default_factory=LostContact)
    tidy_at: float = -np.inf


class Sequencer:
    """It takes the live feeds, or else one recording. It tells `status` what it finds wrong with a feed."""

    def __init__(
        self,
        tally: Tally,
        weather: Weather | None = None,
        max_vessels: int = MAX_VESSELS,
        status: FeedStatus | None = None,
    ) -> None:
        self._tally, self._weather, self._max_vessels = tally, weather, max_vessels
        self._status, self._state = status or FeedStatus(), SequencerState()
        self._register = new_register(min(_FIRST_CAPACITY, max_vessels))

    def _refill(self, spots: Table, vessels: Table) -> None:
        capacity = min(self._max_vessels, max(_FIRST_CAPACITY, 2 * len(spots)))
        self._register = refilled(self._register, spots[:capacity], vessels[:capacity], capacity)

    def _make_room(self, now: float) -> None:
        """Forgets the vessels not heard for a day, and grows if need be. At the limit, the least established go too."""
        register = self._register
        kept = now - register.vessels["known"] <= FORGET_AFTER_S
        if (excess := int(kept.sum()) - self._max_vessels * 3 // 4) > 0:
            strangers = np.flatnonzero(kept & (register.vessels["fixes"] < ESTABLISHED_FIXES))
            order = np.lexsort((register.vessels["known"][strangers], register.vessels["fixes"][strangers]))
            kept[strangers[order[:excess]]] = False
        self._refill(take(register.spots, kept), take(register.vessels, kept))
        self._state.tidy_at = now + _TIDY_S if kept.sum() > 0.9 * self._max_vessels else -np.inf

    def _row_of(self, number: int) -> int:
        if number not in (numbers := self._state.feeds["id"].tolist()):
            self._state.feeds = joined([self._state.feeds, Feed.table(1)], Feed.dtype)
            self._state.feeds["id"][-1] = number
            return len(numbers)
        return numbers.index(number)

    def _count(self, name: str, row: int, is_judged: bool) -> None:
        counts = self._state.feeds[_COUNTS]
        _, fresh, behind, stale, duplicates, refused, misplaced = counts[row].item()
        counts[row] = 0
        self._tally.dropped.update({"duplicate": duplicates, "too many vessels": refused, "late": stale})
        if is_judged:
            self._status.note_fixes(name, fresh, {"late": behind, "too many vessels": refused})
        if misplaced and self._status.note_misplacing(name):
            logger.warning("%s: one receiver misplaces ships that others hear well; those fixes are not believed", name)

    def _stamp(
        self, feeds: Mapping[str, int], messages: Table, known: Table, which: Table, judged: Set[str]
    ) -> list[Table]:
        """`which` has the place of each message's feed among the names and numbers of `feeds`.

        The status is told how many fixes the `judged` ones have lost.
        """
        state, parts, done = self._state, [], 0
        own_rows = np.array(list(map(self._row_of, feeds.values())), np.int64)
        messages, rows = raw(np.require(messages, requirements=["C", "W"])), own_rows[which]
        while done < len(messages):
            log = np.zeros((len(messages) - done) * 9 // 8 + 2 * SPARE_ROWS, REPORT)
            done = stamp(self._register, state.feeds, messages, known, rows, done, raw(log), state.tidy_at)
            parts.append(log[: state.feeds["rows"].max()])
            for name, row in zip(feeds, own_rows.tolist(), strict=True):
                self._count(name, row, name in judged)
            if (cut := self._register.cut).any():
                self._tally.cut.update(dict(zip(PICTURE_LIMITS, cut.tolist(), strict=True)))
                cut[:] = 0
            if done < len(messages) and self._register.used[0] == len(self._register.spots):
                self._make_room(float(known[done]))
        return parts

    def _end(self, number: int) -> Table:
        row = self._row_of(number)
        self._state.contact.feeds.pop(number, None)
        return end_marks([number], self._state.feeds["now"][row])

    def _push_live(self, chunk: Chunk, ingest: int, logged: float) -> list[Table]:
        live, contact, parts = self._state.live, self._state.contact, []
        messages = only(chunk.messages, for_engine(chunk.messages, self._tally))
        live.hear(replace(chunk, messages=messages), ingest, logged)
        for name, wild in live.take_wild().items():
            self._tally.dropped["wild time"] += wild
            self._status.note_fixes(name, 0, {"wild time": wild})
        self._status.note_clock_error(chunk.feed, live.worst_error_s(chunk.feed))
        messages, known, names, which, overtaken = live.release()
        feeds = {name: feed_id(name) for name in names}
        for place, number in enumerate(feeds.values()):
            parts += contact.hear(number, known[which == place], logged)
        parts += contact.review(logged)
        parts += self._stamp(feeds, messages, known, which, feeds.keys() - overtaken)
        return parts + [self._end(feed_id(name)) for name in live.take_ended()]

    def _push_recorded(self, chunk: Chunk) -> list[Table]:
        number, messages = chunk.number or feed_id(chunk.feed), chunk.messages
        known, which = np.array(messages["time"]), np.zeros(len(messages), np.int64)
        parts = self._stamp({chunk.feed: number}, messages, known, which, set())
        return [*parts, self._end(number)] if chunk.ended else parts

    def push(self, chunk: Chunk, ingest: int = 0, logged: float | None = None) -> Table:
        """A recording's chunks must be in time order; live ones are put in order here.

        `ingest` tells apart those that read feeds of one name. `logged` is when the chunk was put in the log, if that
        was not on its arrival.
        """
        logged = chunk.arrival if logged is None else logged
        parts = self._push_live(chunk, ingest, logged) if chunk.live else self._push_recorded(chunk)
        log = parts[0] if len(parts) == 1 else joined(parts, REPORT)
        for ended in (part["feed"][0] for part in parts if len(part) == 1 and part["kind"][0] == RowKind.END):
            self._state.feeds = take(self._state.feeds, self._state.feeds["id"] != ended)
        log["weather"] = self._weather.at(log["time"]) if self._weather else np.nan
        return log

    def last_chunks(self) -> list[Chunk]:
        """Those that would release all that the live feeds hold back, if they came through no ingest."""
        open_streams = (stream for stream in self._state.live.streams.values() if not stream.closed)
        return [
            Chunk(each.feed, no_messages(), live=True, stopping=True, arrival=each.arrival) for each in open_streams
        ]

    def drain(self) -> Table:
        """What the live feeds still hold back, without ending their tracks."""
        return joined([self.push(chunk, 0, self._state.live.logged) for chunk in self.last_chunks()], REPORT)

    def snapshot(self) -> SequencerState:
        """It is no copy: pack it before the next `push`."""
        return replace(self._state, register=to_arrays(self._register))

    def restore(self, state: SequencerState) -> None:
        self._state, self._register = replace(state, register={}), whole_from_arrays(state.register)

    def adopt(self, register: Mapping[str, Table], heard: Mapping[int, Heard]) -> None:
        """Takes what an earlier release knew of its feeds, and of the vessels that are not known here."""
        self._state.contact.adopt(heard)
        if register:
            own, (spots, vessels) = to_arrays(self._register), from_arrays(register)
            new = ~np.isin(spots["mmsi"], own["spots"]["mmsi"])
            self._refill(
                joined([own["spots"], take(spots, new)], spots.dtype),
                joined([own["vessels"], take(vessels, new)], vessels.dtype),
            )
            if "areas" in register and not self._register.areas["leader"].any():
                self._register.areas[:] = restored(register["areas"], Area)
