"""`wakeline ingest`: sources in, the log out to Kafka."""

import hashlib
import logging
import threading
import time
from contextlib import closing
from pathlib import Path

import numpy as np

from wakeline.monitoring.metrics import Metrics
from wakeline.producers.kafka.publisher import Publisher
from wakeline.producers.kafka.spool import Spool
from wakeline.producers.sequencing.sequencer import Sequencer
from wakeline.producers.sources import Sources
from wakeline.services.kafka_topics import ensure_topics, unreachable
from wakeline.stream.errors import WakelineError
from wakeline.stream.log.records import POSITION, Table
from wakeline.stream.log.topics import Cluster
from wakeline.stream.log.wire import pieces

logger = logging.getLogger(__name__)

_FILE_BACKLOG_BYTES = 1 << 22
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
        path = None
        if sources.live_names:
            state.mkdir(parents=True, exist_ok=True)
            path = (
                state
                / f"spool-{cluster.prefix}-{hashlib.sha256(repr(sources.live_names).encode()).hexdigest()[:8]}.sqlite"
            )
        self._spool, self._durable = Spool(path, spool_bytes), path is not None
        self._publisher = Publisher(
            cluster,
            self._spool,
            lambda: ensure_topics(cluster, partitions)["reports"].partitions,
            sources.status.as_json,
        )
        self._reached = self._overflowing = False

    def _check(self) -> None:
        if self._publisher.fatal:
            raise self._publisher.fatal
        self._reached |= self._publisher.connected
        self._metrics.ready("kafka", self._publisher.connected)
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
                raise unreachable(self._cluster, self._publisher.trouble)

    def _queue(self, log: Table, live: bool, stop: threading.Event) -> None:
        for piece in pieces(log):
            if not live:
                self._wait_below(min(_FILE_BACKLOG_BYTES, max(0, self._spool.max_bytes - (1 << 20))), stop)
            taken = self._spool.add(piece)
            if not taken:
                self._tally.dropped["spool full"] += int(np.count_nonzero(piece["kind"] == POSITION))
                if not self._overflowing:
                    logger.warning("The spool is full, so new reports are lost until Kafka is back")
            self._overflowing = not taken

    def run(self, sequencer: Sequencer, speed: float | None, stop: threading.Event) -> None:
        self._publisher.start()
        with closing(self._publisher):
            for chunk in self._sources.follow(stop, speed):
                self._queue(sequencer.push(chunk), chunk.live, stop)
                self._check()
            self._queue(sequencer.drain(), True, stop)
            self._wait_below(0, stop)
        if self._spool.bytes:
            logger.warning(
                "%s bytes stay in the spool, and will be sent after the next start", f"{self._spool.bytes:,}"
            )
