"""Keeps live sources connected, each in a thread, and decodes what they hear."""

import logging
import queue
import re
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from urllib.parse import SplitResult

import numpy as np

from wakeline.base.errors import WakelineError
from wakeline.base.toolkit.arrays import Table, joined
from wakeline.producers.formats.format import Decoder
from wakeline.producers.formats.lines import LineBuffer
from wakeline.producers.formats.nmea.decoder import NmeaDecoder
from wakeline.producers.formats.registry import FORMATS
from wakeline.producers.formats.timetext import DAY_FIRST
from wakeline.producers.live.heard import Busy, Heard
from wakeline.producers.live.links import link_for
from wakeline.producers.messages import MESSAGE, REORDER_S, Chunk, Tally
from wakeline.producers.reading import ReadOptions

logger = logging.getLogger(__name__)

MAX_SENDERS = 1024
_QUEUED_READS = 2048
_READS_PER_CHUNK = 256
_FIRST_PAUSE_S, _LONGEST_PAUSE_S = 0.5, 30.0
_STEADY_S = 10.0  # a connection that has lasted this long is made again at once
_CLOSING_S, _LAST_READ_S = 8.0, 1.0
_WHOLE_DATAGRAM = re.compile(rb"(\*[0-9A-Fa-f]{2}(,[\w,.+-]*\d{10}[\d.]*)?|\})\s*$")
_BREAK = -1  # in place of a sender: the connection has ended, and the line with it


def _in_turn(receipts: list[Callable[[], None]]) -> Callable[[], None]:
    def give_all() -> None:
        for receipt in receipts:
            receipt()

    return give_all


class LiveFeed:
    """With `follow`, a lost connection is made again; without, the feed ends with it."""

    def __init__(self, name: str, url: SplitResult, options: ReadOptions, tally: Tally, follow: bool) -> None:
        self.name = name
        self.ended = False
        self._link, self._scheme = link_for(url, options, follow), url.scheme
        self._options, self._tally = options, tally
        self._follow = follow and url.scheme != "stdin"
        self._reads: queue.Queue[Heard | Exception | None] = queue.Queue(_QUEUED_READS)
        self._stopping, self._closed = threading.Event(), threading.Event()
        self._buffers: dict[int, LineBuffer] = defaultdict(lambda: LineBuffer(tally))
        self._decoder: Decoder | None = None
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

    def _lines(self, read: Heard) -> bytes:
        if read.sender == _BREAK:
            return b"".join(buffer.flush() for buffer in self._buffers.values())
        if len(self._buffers) > MAX_SENDERS:
            self._buffers.clear()
        buffer = self._buffers[read.sender]
        lines = buffer.push(read.data)
        if self._scheme == "udp" and _WHOLE_DATAGRAM.search(buffer.rest[-100:]):
            lines += buffer.flush()
        return lines

    def _decode(self, lines: bytes, read: Heard) -> Table:
        for each in FORMATS if self._decoder is None else ():
            if each.live_decoder and each.recognises(lines, self._options):
                self._decoder = each.live_decoder(self.name, lines, self._options, self._tally)
                break
        decoder = self._decoder or NmeaDecoder(self.name, self._tally, DAY_FIRST)
        return decoder.decode(lines, read.arrival, max(0, read.sender))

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
                if self._decoder:
                    self._decoder.close()
                continue
            if lines := self._lines(read):
                tables.append(self._decode(lines, read))
                arrivals.append(read.arrival or 0.0)
            if read.receipt:
                receipts.append(read.receipt)
        messages = joined(tables, MESSAGE)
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
