"""Sends the spool to Kafka in order, from a thread, for as long as it takes."""

import json
import logging
import threading
import time
from collections.abc import Callable
from typing import Any

from kafka import KafkaProducer
from kafka.errors import KafkaError

from wakeline.producers.kafka.spool import Spool, SpoolError
from wakeline.stream.errors import WakelineError
from wakeline.stream.log.topics import Cluster
from wakeline.stream.log.wire import Batch, split

logger = logging.getLogger(__name__)

_STATUS_S = 3.0


class NotYet(WakelineError):
    """Kafka is there, but nothing should be sent to it for now."""


class Publisher(threading.Thread):
    """`prepare` makes sure of the topics and gives the number of partitions. `feeds` tells the console of each feed."""

    def __init__(
        self, cluster: Cluster, spool: Spool, prepare: Callable[[], int], feeds: Callable[[], list[dict[str, Any]]]
    ) -> None:
        super().__init__(name="publisher", daemon=True)
        self._cluster, self._spool, self._prepare, self._feeds = cluster, spool, prepare, feeds
        self._closing = threading.Event()
        self._unsent: Batch | None = None
        self.connected = False
        self.last_success = time.monotonic()
        self.trouble: Exception | None = None
        self.fatal: Exception | None = None

    def _send(self, producer: KafkaProducer, partitions: int, batch: Batch) -> None:
        """One batch at a time, so that a failure cannot change their order. A worker knows a batch sent twice."""
        topic = self._cluster.topic("reports")
        sent = [
            producer.send(topic, batch._replace(reports=rows, partitions=partitions).encode(), partition=partition)
            for partition, rows in enumerate(split(batch.reports, partitions))
            if len(rows)
        ]
        producer.flush(20)
        for future in sent:
            future.get(1)
        self._spool.remove(batch.sequence)

    def _serve(self) -> None:
        partitions, told = self._prepare(), 0.0
        producer = KafkaProducer(**self._cluster.producer())
        try:
            while not self._closing.is_set():
                if time.monotonic() - told > _STATUS_S:
                    told, status = time.monotonic(), json.dumps({"version": 1, "feeds": self._feeds()})
                    producer.send(self._cluster.topic("feeds"), status.encode()).get(20)
                self._unsent = self._unsent or self._spool.oldest(0.2, partitions)
                if self._unsent:
                    self._send(producer, partitions, self._unsent)
                if self.trouble:
                    logger.info("Reports are being sent" if isinstance(self.trouble, NotYet) else "Kafka is back")
                self._unsent, self.trouble, self.connected, self.last_success = None, None, True, time.monotonic()
        finally:
            producer.close(1)

    def run(self) -> None:
        while not self._closing.is_set():
            try:
                self._serve()
            except (KafkaError, NotYet) as error:
                if isinstance(error, NotYet) and not isinstance(self.trouble, NotYet):
                    logger.warning("Reports wait, since %s", error)
                elif not self.trouble:
                    logger.warning(
                        "Kafka at %s is away (%s); reports wait until it is back", self._cluster.hosts, error
                    )
                self.trouble, self.connected = error, False
                self._closing.wait(1)
            except SpoolError:  # ingest tells of it
                self._closing.wait(1)
            except Exception as error:
                self.fatal = error
                return

    def close(self) -> None:
        self._closing.set()
        self.join(5)
