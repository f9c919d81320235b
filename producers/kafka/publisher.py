"""Sends the spool to Kafka in order, from a thread, for as long as it takes."""

import json
import logging
import threading
import time
from bisect import bisect_right
from collections.abc import Callable
from itertools import accumulate
from typing import Any

from kafka import KafkaProducer
from kafka.errors import KafkaError

from wakeline.base.clients.kafka import Cluster
from wakeline.base.errors import WakelineError
from wakeline.producers.kafka.spool import Spool, SpoolError
from wakeline.stream.log.wire import split

logger = logging.getLogger(__name__)

_STATUS_S = 3.0
_LEAST_BYTES = 1 << 17  # sent at once
_QUICK_S = 2.0  # well within the producer's patience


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
        self._unsent: list[tuple[int, bytes]] = []  # of one batch: each partition, and its record
        self._sequence = 0
        self.connected = False
        self.last_success = time.monotonic()
        self.trouble: Exception | None = None
        self.fatal: Exception | None = None

    def _take_batch(self, partitions: int) -> None:
        """One batch at a time, so that a failure cannot change their order. A worker knows a batch sent twice."""
        if batch := self._spool.oldest(0.2, partitions):
            self._sequence = batch.sequence
            self._unsent = [
                (partition, batch._replace(reports=rows, partitions=partitions).encode())
                for partition, rows in enumerate(split(batch.reports, partitions))
                if len(rows)
            ]

    def _send(self, producer: KafkaProducer, count: int) -> None:
        topic = self._cluster.topic("reports")
        sent = [producer.send(topic, record, partition=partition) for partition, record in self._unsent[:count]]
        producer.flush(20)
        for future in sent:
            future.get(1)
        if count >= len(self._unsent):
            self._spool.remove(self._sequence)
        del self._unsent[:count]

    def _serve(self) -> None:
        partitions, told, allowance = self._prepare(), 0.0, _LEAST_BYTES
        producer = KafkaProducer(**self._cluster.producer())
        try:
            while not self._closing.is_set():
                if time.monotonic() - told > _STATUS_S:
                    told, status = time.monotonic(), json.dumps({"version": 1, "feeds": self._feeds()})
                    producer.send(self._cluster.topic("feeds"), status.encode()).get(20)
                if not self._unsent:
                    self._take_batch(partitions)
                if self._unsent:
                    sizes, began = list(accumulate(len(record) for _, record in self._unsent)), time.monotonic()
                    self._send(producer, count := max(1, bisect_right(sizes, allowance)))
                    # As much as the link has just shown that it can carry quickly, lest a slow one time out for ever.
                    allowance = max(_LEAST_BYTES, int(sizes[count - 1] * _QUICK_S / (time.monotonic() - began)))
                if self.trouble:
                    logger.info("Reports are being sent" if isinstance(self.trouble, NotYet) else "Kafka is back")
                self.trouble, self.connected, self.last_success = None, True, time.monotonic()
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
