"""`wakeline ingest`: sources in, decoded messages out to Kafka."""

import itertools
import logging
import secrets
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from wakeline.base.clients.kafka import Cluster
from wakeline.base.errors import WakelineError
from wakeline.base.toolkit.arrays import Table
from wakeline.monitoring.metrics import Metrics
from wakeline.producers.kafka.publisher import Publisher
from wakeline.producers.kafka.spool import Spool, SpoolFolder
from wakeline.producers.messages import Chunk
from wakeline.producers.sequencing import released
from wakeline.producers.sequencing.entries import MOST_MESSAGES, Entry, Numbered, Observation, Pulse
from wakeline.producers.sequencing.ordering import no_messages
from wakeline.producers.sources import Sources
from wakeline.producers.weather import Weather
from wakeline.services.kafka_topics import ensure_topics, unreachable
from wakeline.stream.log.feeds import FILES, recording_id
from wakeline.stream.log.records import RowKind

logger = logging.getLogger(__name__)

_FILE_BACKLOG_BYTES = 1 << 22
_FULL_PATIENCE_S, _PULSE_S = 5.0, 0.5
_FIRST_PATIENCE_S, _PATIENCE_S, _STOP_PATIENCE_S = 15.0, 600.0, 10.0
_VESSELS_AT_ONCE = 500


def _observations(weather: Weather, chunk: Chunk) -> Table:
    """Those that the picture may need: at the messages' times or, once a clock has been set right, at their arrival."""
    weather.at(chunk.messages["time"])  # reads a changed file, and warns of any that it does not cover
    times = np.append(chunk.messages["time"], [chunk.arrival] * chunk.live)
    after = np.unique(np.searchsorted(weather.times, times, "right"))
    rows = np.intersect1d(np.add.outer(after, [-2, -1]), np.arange(len(weather.times)))
    observations = Observation.table(len(rows))
    observations["time"], observations["values"] = weather.times[rows], weather.values[rows]
    return observations


def _in_pieces(chunk: Chunk) -> Iterator[Chunk]:
    while len(chunk.messages) > MOST_MESSAGES:
        yield replace(chunk, messages=chunk.messages[:MOST_MESSAGES], ended=False, stopping=False)
        chunk = replace(chunk, messages=chunk.messages[MOST_MESSAGES:])
    yield chunk


class Ingest:
    """A live feed cannot wait, so it is spooled to disk. A file simply waits for Kafka."""

    def __init__(
        self,
        sources: Sources,
        weather: Weather | None,
        cluster: Cluster,
        partitions: int | None,
        state: Path,
        spool_bytes: int,
        metrics: Metrics,
    ) -> None:
        self._sources, self._cluster, self._tally, self._metrics = sources, cluster, sources.tally, metrics
        self._folder = SpoolFolder(state, cluster.prefix, sources.live_names)
        self._path, self._weather = self._folder.own, weather
        if self._path:
            state.mkdir(parents=True, exist_ok=True)
        self._spool, self._sender, self._sequence = (
            Spool(self._path, spool_bytes),
            secrets.randbits(63),
            itertools.count(),
        )
        self._publisher = Publisher(
            cluster,
            self._spool,
            self._folder,
            lambda: ensure_topics(cluster, partitions)["reports"].partitions,
            sources.status.as_json,
        )
        self._reached, self._refused_at = False, 0.0

    def _check(self) -> None:
        self._metrics.working()
        if self._publisher.fatal:
            raise self._publisher.fatal
        self._reached |= self._publisher.connected
        self._metrics.ready("kafka", self._publisher.connected)
        self._metrics.ready("spool", not (self._refused_at or self._spool.is_disk_failing))
        self._metrics["spool_bytes"].set(self._spool.bytes)

    def _wait_below(self, size: int, stop: threading.Event) -> None:
        stopped = None
        while not self._spool.wait_below(size, 0.2):
            self._check()
            now = time.monotonic()
            stopped = stopped or (now if stop.is_set() else None)
            if stopped and now - stopped > _STOP_PATIENCE_S:
                if not self._path:
                    raise WakelineError("stopped before Kafka had taken all that was read")
                return
            if now - self._publisher.last_success > (_PATIENCE_S if self._reached else _FIRST_PATIENCE_S):
                raise unreachable(self._cluster, self._publisher.trouble)

    def _queue(self, entry: Entry, stop: threading.Event, can_wait: bool) -> bool:
        """False if it is lost."""
        data = Numbered(self._sender, next(self._sequence), replace(entry, ingest=self._spool.ingest)).encode()
        while not self._spool.add(data):
            if not self._refused_at:
                self._refused_at = time.monotonic()
                logger.warning("The spool is full; what cannot wait is lost until there is room")
            self._check()
            if not (can_wait or time.monotonic() - self._refused_at < _FULL_PATIENCE_S) or stop.wait(0.2):
                self._tally.dropped["spool full"] += int(np.count_nonzero(entry.messages["kind"] == RowKind.POSITION))
                return False
        if (
            len(entry.messages) or self._spool.bytes < self._spool.max_bytes // 2
        ):  # an empty one may fit in a full spool
            self._refused_at = 0.0
        return True

    def _queue_chunk(self, chunk: Chunk, stop: threading.Event) -> bool:
        """False if some of it is lost."""
        whole = True
        for piece in _in_pieces(chunk):
            if not chunk.live:
                self._wait_below(min(_FILE_BACKLOG_BYTES, max(0, self._spool.max_bytes - (1 << 20))), stop)
            entry = Entry.of(piece)
            if self._weather and len(piece.messages):
                entry.weather = _observations(self._weather, piece)
            whole &= self._queue(entry, stop, can_wait=bool(chunk.receipt))
        return whole

    def _hand_over(self, spool: Path, stop: threading.Event) -> None:
        """An ingest of an earlier release kept the picture itself."""
        register, journal = spool.with_suffix(".npz"), spool.with_suffix(".journal")
        contacts = spool.with_name(f"feeds-{self._cluster.prefix}")
        vessels = released.left_vessels(released.read_arrays(register), _VESSELS_AT_ONCE)
        entries = [*(Entry(register=some) for some in vessels), *map(Entry.of, released.left_held(journal))]
        entries += [Entry(heard=heard)] if (heard := released.left_contacts(contacts)) else []
        if all(self._queue(entry, stop, can_wait=True) for entry in entries) and self._spool.is_durable:
            register.unlink(missing_ok=True)
            released.remove_left(journal, "*.held")
            released.remove_left(contacts, "*.json", "*.new")

    def run(self, speed: float | None, stop: threading.Event) -> None:
        spools = [*(path for path, _ in self._folder.left()), self._path] if self._path else []
        self._publisher.start()
        files, pulse, unfinished = self._sources.files, Pulse(_PULSE_S), False
        receipts: deque[Callable[[], None]] = deque()
        recording = recording_id(files.digest) if files else 0
        with closing(self._publisher):
            for spool in spools:
                self._hand_over(spool, stop)
            for chunk in self._sources.follow(stop, speed):
                if not chunk.live:
                    chunk, unfinished = replace(chunk, number=recording), not chunk.ended
                is_stored = not pulse.is_needed(chunk, time.monotonic()) or self._queue_chunk(chunk, stop)
                receipts += [chunk.receipt] if is_stored and chunk.receipt else []
                while receipts and self._spool.is_durable:
                    receipts.popleft()()
                self._check()
            if unfinished:
                self._queue(Entry(FILES, no_messages(), ended=True, number=recording), stop, can_wait=False)
            self._wait_below(0, stop)
        if not self._spool.is_durable:
            raise WakelineError("stopped before Kafka had taken what the disk had no room for")
        if self._spool.bytes:
            logger.warning(
                "%s bytes stay in the spool, and will be sent after the next start", f"{self._spool.bytes:,}"
            )
