"""`wakeline ingest`: sources in, the log out to Kafka."""

import hashlib
import logging
import threading
import time
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from wakeline.base.clients.kafka import Cluster
from wakeline.base.errors import WakelineError
from wakeline.base.toolkit.arrays import Table
from wakeline.monitoring.metrics import Metrics
from wakeline.producers.kafka.publisher import NotYet, Publisher
from wakeline.producers.kafka.spool import Spool, SpoolError
from wakeline.producers.sequencing.journal import Journal
from wakeline.producers.sequencing.sequencer import Sequencer
from wakeline.producers.sources import Sources
from wakeline.services.kafka_topics import ensure_topics, has_older_workers, unreachable
from wakeline.stream.log.feeds import recording_id
from wakeline.stream.log.records import POSITION, end_marks
from wakeline.stream.log.wire import pieces

logger = logging.getLogger(__name__)

_FILE_BACKLOG_BYTES = 1 << 22
_FULL_PATIENCE_S, _REGISTER_S = 5.0, 60.0
_FIRST_PATIENCE_S, _PATIENCE_S, _STOP_PATIENCE_S = 15.0, 600.0, 10.0


class Ingest:
    """A live feed cannot wait, so it is spooled to disk. A file simply waits for Kafka."""

    def __init__(
        self,
        sources: Sources,
        cluster: Cluster,
        partitions: int | None,
        state: Path,
        spool_bytes: int,
        metrics: Metrics,
    ) -> None:
        self._sources, self._cluster, self._tally, self._metrics = sources, cluster, sources.tally, metrics
        self._path = None
        if sources.live_names:
            state.mkdir(parents=True, exist_ok=True)
            digest = hashlib.sha256(repr(sources.live_names).encode()).hexdigest()[:8]
            self._path = state / f"spool-{cluster.prefix}-{digest}.sqlite"
        self._spool, self._durable = Spool(self._path, spool_bytes), self._path is not None
        self._journal = Journal(self._path.with_suffix(".journal")) if self._path else None
        self._publisher = Publisher(cluster, self._spool, lambda: self._prepare(partitions), sources.status.as_json)
        self._reached, self._refused_at = False, 0.0

    def _prepare(self, partitions: int | None) -> int:
        if has_older_workers(self._cluster):
            raise NotYet(
                "a worker of an older release is running, and could not read these reports; upgrade the workers"
            )
        return ensure_topics(self._cluster, partitions)["reports"].partitions

    def _check(self) -> None:
        self._metrics.working()
        if self._publisher.fatal:
            raise self._publisher.fatal
        self._reached |= self._publisher.connected
        self._metrics.ready("kafka", self._publisher.connected)
        self._metrics.ready("spool", not self._refused_at)
        self._metrics["spool_bytes"].set(self._spool.bytes)

    def _wait_below(self, size: int, stop: threading.Event) -> None:
        stopped = None
        while not self._spool.wait_below(size, 0.2):
            self._check()
            now = time.monotonic()
            stopped = stopped or (now if stop.is_set() else None)
            if stopped and now - stopped > _STOP_PATIENCE_S:
                if not self._durable:
                    raise WakelineError("stopped before Kafka had taken all that was read")
                return
            if now - self._publisher.last_success > (_PATIENCE_S if self._reached else _FIRST_PATIENCE_S):
                trouble = self._publisher.trouble
                raise trouble if isinstance(trouble, NotYet) else unreachable(self._cluster, trouble)

    def _add(self, piece: Table) -> str | None:
        """Gives the reason if it cannot."""
        try:
            return None if self._spool.add(piece) else "The spool is full"
        except SpoolError as error:
            return str(error)

    def _queue(self, log: Table, live: bool, stop: threading.Event, can_wait: bool = False) -> bool:
        """False if some of it is lost."""
        whole = True
        for piece in pieces(log):
            if not live:
                self._wait_below(min(_FILE_BACKLOG_BYTES, max(0, self._spool.max_bytes - (1 << 20))), stop)
            while trouble := self._add(piece):
                if not self._refused_at:
                    self._refused_at = time.monotonic()
                    logger.warning("%s; what cannot wait is lost until there is room", trouble)
                self._check()
                if not (can_wait or time.monotonic() - self._refused_at < _FULL_PATIENCE_S) or stop.wait(0.2):
                    self._tally.dropped["spool full"] += int(np.count_nonzero(piece["kind"] == POSITION))
                    whole = False
                    break
            else:
                self._refused_at = 0.0
        return whole

    def _restore(self, sequencer: Sequencer) -> None:
        if self._path and not self._sources.files and (path := self._path.with_suffix(".npz")).exists():
            try:
                sequencer.restore(dict(np.load(path, allow_pickle=False)))
            except (OSError, ValueError, EOFError, BadZipFile) as error:
                logger.warning("Vessels' names will be heard anew, since %s cannot be read: %s", path, error)

    def _save(self, sequencer: Sequencer) -> None:
        if self._path:
            with suppress(OSError):  # a full disk is told of by the spool
                with self._path.with_suffix(".new").open("wb") as file:
                    np.savez(file, allow_pickle=False, **sequencer.snapshot())
                self._path.with_suffix(".new").replace(self._path.with_suffix(".npz"))

    def _recover(self, sequencer: Sequencer, stop: threading.Event) -> None:
        if self._journal:
            for chunk in self._journal.left_held(self._tally):
                self._queue(sequencer.push(chunk), True, stop)
            self._journal.clear()

    def run(self, sequencer: Sequencer, speed: float | None, stop: threading.Event) -> None:
        self._restore(sequencer)
        self._publisher.start()
        files, reached, saved_at = self._sources.files, None, time.monotonic()
        recording = recording_id(files.digest) if files else 0
        with closing(self._publisher):
            self._recover(sequencer, stop)
            for chunk in self._sources.follow(stop, speed):
                log = sequencer.push(chunk if chunk.live else replace(chunk, number=recording))
                receipts = sequencer.take_receipts()
                if self._queue(log, chunk.live, stop, can_wait=bool(receipts or chunk.receipt)):
                    for receipt in receipts:
                        receipt()
                if self._journal and chunk.live and (len(log) or len(chunk.messages)):
                    self._journal.keep_held(sequencer.held_back(chunk))
                if len(log) and not chunk.live:
                    reached = None if chunk.ended else log["known"][-1]
                if time.monotonic() - saved_at > _REGISTER_S and not self._refused_at:
                    self._save(sequencer)
                    saved_at = time.monotonic()
                self._check()
            if self._queue(sequencer.drain(), True, stop) and not self._refused_at:
                self._save(sequencer)
            if reached:  # nothing else would end the tracks of these files
                self._queue(end_marks([recording], reached), True, stop)
            self._wait_below(0, stop)
        if self._spool.bytes:
            logger.warning(
                "%s bytes stay in the spool, and will be sent after the next start", f"{self._spool.bytes:,}"
            )
