"""Keeps live sources connected, each in a thread, and decodes what they hear."""

import logging
import queue
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from urllib.parse import SplitResult

import numpy as np

from wakeline.base.errors import WakelineError
from wakeline.base.toolkit.arrays import Table, joined
from wakeline.producers.feed_status import FeedStatus
from wakeline.producers.live.credits import credit_for
from wakeline.producers.live.decoding import LiveDecoder
from wakeline.producers.live.heard import Busy, Heard
from wakeline.producers.live.links import link_for
from wakeline.producers.live.retained import decode_retained
from wakeline.producers.messages import MESSAGE, REORDER_S, Chunk, Tally
from wakeline.producers.reading import ReadOptions

logger = logging.getLogger(__name__)

_QUEUED_READS = 2048
_READS_PER_CHUNK = 256
_FIRST_PAUSE_S, _LONGEST_PAUSE_S = 0.5, 30.0
_STEADY_S = 10.0  # a connection that has lasted this long is made again at once
_CLOSING_S, _LAST_READ_S = 8.0, 1.0
# A healthy feed may be mostly these. Any other reason, and any new one, counts as a loss.
_HARMLESS = ("unused message type", "other NMEA", "not AIS", "our own event", "retained")
_BREAK = -1  # in place of a sender: the connection has ended, and the line with it


def _in_turn(receipts: list[Callable[[], None]]) -> Callable[[], None]:
    def give_all() -> None:
        for receipt in receipts:
            receipt()

    return give_all


class LiveFeed:
    """With `follow`, a lost connection is made again; without, the feed ends with it."""

    def __init__(
        self,
        name: str,
        url: SplitResult,
        options: ReadOptions,
        tally: Tally,
        follow: bool,
        status: FeedStatus | None = None,
    ) -> None:
        self.name = name
        self.ended = False
        self._link, self._scheme = link_for(url, options, follow), url.scheme
        self._options, self._tally, self._status = options, tally, status or FeedStatus()
        if credit := credit_for(url):
            self._status.note_credit(name, credit)
        self._follow = follow and url.scheme != "stdin"
        self._reads: queue.Queue[Heard | Exception | None] = queue.Queue(_QUEUED_READS)
        self._stopping, self._closed = threading.Event(), threading.Event()
        self._own = Tally(warnings=tally.warnings, muted=tally.muted)
        self._decoder = LiveDecoder(name, options, self._own, datagrams=url.scheme == "udp")
        self._last_read = time.monotonic()
        self._thread = threading.Thread(target=self._keep_connected, name=name, daemon=True)
        self._thread.start()

    def stop_listening(self) -> None:
        """A topic stays open, to be told what was stored."""
        if self._scheme != "kafka":
            self._stopping.set()

    def close(self) -> None:
        self._closed.set()
        self._stopping.set()
        if self._scheme == "kafka":  # it commits as it closes
            self._thread.join(_CLOSING_S)

    def _put(self, read: Heard | Exception | None) -> None:
        while not self._closed.is_set():
            with suppress(queue.Full):
                return self._reads.put(read, timeout=0.2)

    def _listen(self) -> None:
        """One connection's life."""
        last = time.monotonic()
        with closing(self._link()) as link:
            for heard in link:
                if heard:
                    last = time.monotonic()
                    self._put(heard if heard.arrival else heard._replace(arrival=round(time.time(), 3)))
                elif self._scheme in ("tcp", "aisstream") and time.monotonic() - last > self._options.idle_timeout_s:
                    logger.warning("%s: nothing heard for %g s", self.name, self._options.idle_timeout_s)
                    break
                if self._stopping.is_set():
                    break

    def _keep_connected(self) -> None:
        pause = _FIRST_PAUSE_S
        while not self._stopping.is_set():
            trouble, began, asked_s = "the connection ended", time.monotonic(), 0.0
            try:
                self._listen()
            except Exception as error:
                trouble, asked_s = str(error), error.seconds if isinstance(error, Busy) else 0.0
                if not (self._follow and isinstance(error, OSError)):
                    self._put(WakelineError(f"{self.name}: {error}"))
                    return
            self._put(Heard(b"", _BREAK, time.time()))
            if not self._follow or self._stopping.is_set():
                break
            pause = max(asked_s, _FIRST_PAUSE_S if time.monotonic() - began > _STEADY_S else pause)
            logger.warning("%s: %s; trying again in %g s", self.name, trouble, pause)
            self._stopping.wait(pause)
            pause = min(_LONGEST_PAUSE_S, pause * 2)
        if not self._stopping.is_set():  # or else the feed goes on, and so do its tracks
            self._put(None)

    def _decode(self, read: Heard) -> Table:
        arrival = read.arrival or time.time()
        if read.retained:
            return decode_retained(self.name, read.data, arrival, self._options, self._own)
        if read.sender == _BREAK:
            return self._decoder.flush(arrival)
        return self._decoder.decode(read.data, arrival, read.sender)

    def _account_for(self, messages: Table) -> None:
        """Moves what this feed has counted to the tally that all of them share."""
        dropped = self._own.dropped
        used = int(np.count_nonzero(~messages["no_fix"])) + dropped["unused message type"]
        self._status.note_lines(self.name, used, {why: count for why, count in dropped.items() if why not in _HARMLESS})
        self._own.move_to(self._tally)

    def poll(self) -> Chunk:
        """What has arrived since the last call, without waiting."""
        tables, arrivals, receipts = [], [], []
        for _ in range(min(self._reads.qsize(), _READS_PER_CHUNK)):
            read = self._reads.get()
            self._last_read = time.monotonic()
            if isinstance(read, Exception):
                raise read
            if read is None:
                self.ended = True
                self._decoder.close()
                continue
            tables.append(self._decode(read))
            if read.data or len(tables[-1]):
                arrivals.append(read.arrival or 0.0)
            if read.receipt:
                receipts.append(read.receipt)
        messages = joined(tables, MESSAGE)
        if tables or self.ended:
            self._account_for(messages)
        unstamped = len(messages) > 0 and bool(np.isin(messages["time"], arrivals).all())
        quiet = unstamped or time.monotonic() - self._last_read >= REORDER_S
        arrival = arrivals[-1] if arrivals else time.time()
        chunk = Chunk(self.name, messages, live=True, quiet=quiet, ended=self.ended, arrival=arrival, untimed=unstamped)
        chunk.receipt = _in_turn(receipts) if receipts else None
        return chunk

    def last_chunks(self) -> Iterator[Chunk]:
        """After `stop_listening`: all that was read, which only a topic could give again."""
        waited = self._scheme == "kafka"
        while not waited:
            self._thread.join(0 if self.backlog else _LAST_READ_S)
            waited = not self.backlog
            yield self.poll()
        yield Chunk(self.name, np.empty(0, MESSAGE), live=True, stopping=True)

    @property
    def backlog(self) -> bool:
        return self._reads.qsize() >= _READS_PER_CHUNK
