"""From chunks of messages to the log that the engine reads."""

import logging
from collections.abc import Callable, Mapping

import numpy as np

from wakeline.base.toolkit.arrays import Table, joined, take
from wakeline.base.toolkit.record_ops import raw
from wakeline.base.toolkit.records import restored
from wakeline.producers.feed_status import FeedStatus
from wakeline.producers.messages import MESSAGE, Chunk, Tally
from wakeline.producers.sequencing.feed import SPARE_ROWS, Feed
from wakeline.producers.sequencing.live_order import HeldBack, LiveOrder
from wakeline.producers.sequencing.lost_contact import LostContact
from wakeline.producers.sequencing.register import PICTURE_LIMITS, Area, from_arrays, new_register, refilled, to_arrays
from wakeline.producers.sequencing.stamping import FORGET_AFTER_S, stamp
from wakeline.producers.weather import Weather
from wakeline.stream.log.feeds import feed_id
from wakeline.stream.log.records import ESTABLISHED_FIXES, REPORT, end_marks

logger = logging.getLogger(__name__)

MAX_VESSELS = 1 << 19
_FIRST_CAPACITY = 1 << 10
_TIDY_S = 600.0  # at the limit of established vessels, new vessels are refused between one tidying and the next


class Sequencer:
    """It tells `status` what it finds wrong with a feed."""

    def __init__(
        self,
        tally: Tally,
        weather: Weather | None = None,
        max_vessels: int = MAX_VESSELS,
        status: FeedStatus | None = None,
        contact: LostContact | None = None,
    ) -> None:
        self._tally, self._weather, self._max_vessels = tally, weather, max_vessels
        self._status, self._contact = status or FeedStatus(), contact or LostContact(None)
        self._register = new_register(min(_FIRST_CAPACITY, max_vessels))
        self._feeds: dict[str, Table] = {}
        self._live = LiveOrder(tally)
        self._tidy_at = -np.inf

    def _make_room(self, now: float) -> None:
        """Forgets the vessels not heard for a day, and grows if need be. At the limit, the least established go too."""
        register = self._register
        kept = now - register.vessels["known"] <= FORGET_AFTER_S
        if (excess := int(kept.sum()) - self._max_vessels * 3 // 4) > 0:
            strangers = np.flatnonzero(kept & (register.vessels["fixes"] < ESTABLISHED_FIXES))
            order = np.lexsort((register.vessels["known"][strangers], register.vessels["fixes"][strangers]))
            kept[strangers[order[:excess]]] = False
        capacity = min(self._max_vessels, max(_FIRST_CAPACITY, 2 * int(kept.sum())))
        self._register = refilled(register, take(register.spots, kept), take(register.vessels, kept), capacity)
        self._tidy_at = now + _TIDY_S if kept.sum() > 0.9 * self._max_vessels else -np.inf

    def _stamp(self, name: str, number: int, messages: Table, known: Table) -> list[Table]:
        if name not in self._feeds:
            self._feeds[name] = Feed.table(1)
            self._feeds[name]["id"] = number
        feed, parts, done = self._feeds[name][0], [], 0
        while done < len(messages):
            log = np.zeros((len(messages) - done) * 9 // 8 + 2 * SPARE_ROWS, REPORT)
            done = stamp(self._register, feed, raw(messages), known, done, raw(log), self._tidy_at)
            parts.append(log[: feed["rows"]])
            self._tally.dropped["duplicate"] += int(feed["duplicates"])
            self._tally.dropped["too many vessels"] += int(feed["refused"])
            if feed["misplaced"] and self._status.note_misplacing(name):
                logger.warning(
                    "%s: one receiver misplaces ships that others hear well; those fixes are not believed", name
                )
            if (cut := self._register.cut).any():
                self._tally.cut.update(dict(zip(PICTURE_LIMITS, cut.tolist(), strict=True)))
                cut[:] = 0
            feed["rows"] = feed["duplicates"] = feed["refused"] = feed["misplaced"] = 0
            if done < len(messages) and self._register.used[0] == len(self._register.spots):
                self._make_room(float(known[done]))
        return parts

    def push(self, chunk: Chunk) -> Table:
        """A file's chunks must be in time order; a live feed's are put in order here."""
        messages, known, parts = chunk.messages, chunk.messages["time"], []
        number = chunk.number or feed_id(chunk.feed)
        if chunk.live:
            messages, known = self._live.release(chunk)
            self._status.note_clock_error(chunk.feed, self._live.receivers.worst_error_s(chunk.feed))
            parts.append(self._contact.marks_before(number, known))
        parts += self._stamp(chunk.feed, number, np.require(messages, requirements=["C", "W"]), np.array(known))
        if len(known):
            self._feeds[chunk.feed]["now"] = known[-1]
        if chunk.ended:
            parts.append(end_marks([number], self._feeds.pop(chunk.feed)["now"][0]))
            self._contact.forget(number)
        log = parts[0] if len(parts) == 1 else joined(parts, REPORT)
        log["weather"] = self._weather.at(log["time"]) if self._weather else np.nan
        return log

    def take_receipts(self) -> list[Callable[[], None]]:
        """To be called once all that `push` has given is stored."""
        receipts, self._live.receipts = self._live.receipts, []
        return receipts

    def held_back(self, chunk: Chunk) -> HeldBack:
        """What the feed of a live chunk holds back after `push`."""
        return self._live.held_back(chunk)

    def drain(self) -> Table:
        """What the live feeds still hold back, without ending their tracks."""
        last = [Chunk(name, np.empty(0, MESSAGE), live=True, stopping=True) for name in self._live.feeds]
        log = joined(list(map(self.push, last)), REPORT)
        self._contact.save()
        return log

    def snapshot(self) -> dict[str, Table]:
        """What is known of each vessel, which would take a live feed minutes to tell again."""
        return to_arrays(self._register)

    def restore(self, arrays: Mapping[str, Table]) -> None:
        spots, vessels = from_arrays(arrays)
        capacity = min(self._max_vessels, max(_FIRST_CAPACITY, 2 * len(spots)))
        self._register = refilled(self._register, spots, vessels, capacity)
        if "areas" in arrays:
            self._register.areas[:] = restored(arrays["areas"], Area)
