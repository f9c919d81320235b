"""Sends the spool to Kafka in order, from a thread, for as long as it takes."""

import logging
import secrets
import threading
import time
from collections.abc import Callable, Generator
from contextlib import closing
from typing import Any

from kafka import KafkaProducer
from kafka.errors import KafkaError

from wakeline.base.clients.kafka import Cluster
from wakeline.producers.kafka.sending import PATIENCE_S, STATUS_S, publish_feeds, send_reports
from wakeline.producers.kafka.spool import Spool, SpoolFolder
from wakeline.producers.sequencing.entries import is_entry
from wakeline.stream.log.wire import decode_batch, split

logger = logging.getLogger(__name__)

_LEAST_BYTES, _MOST_BYTES = 1 << 17, 900_000  # in one record
_QUICK_S = 2.0  # well within the producer's patience
_LOOK_AGAIN_S = 30.0  # for spools whose ingests have stopped since


class Publisher(threading.Thread):
    """`prepare` makes sure of the topics and gives the number of partitions. `feeds` tells the console of each feed."""

    def __init__(
        self,
        cluster: Cluster,
        spool: Spool,
        folder: SpoolFolder,
        prepare: Callable[[], int],
        feeds: Callable[[], list[dict[str, Any]]],
    ) -> None:
        super().__init__(name="publisher", daemon=True)
        self._cluster, self._spool, self._prepare, self._feeds = cluster, spool, prepare, feeds
        self._folder, self._closing = folder, threading.Event()
        self._sender = secrets.token_hex(4)
        self.connected = False
        self.last_success = time.monotonic()
        self.trouble: Exception | None = None
        self.fatal: Exception | None = None

    def _turns(self) -> Generator[Spool, None, None]:
        """The spool to send from next. What others left goes first, or newer fixes would make it too late to use."""
        while not self._closing.is_set():
            with closing(self._folder.left()) as others:
                for path, left in others:
                    if left.bytes:
                        logger.info("Sending the %s bytes that were left in %s", f"{left.bytes:,}", path)
                    while left.bytes and not self._closing.is_set():
                        yield left
            looked_at = time.monotonic()
            while time.monotonic() - looked_at < _LOOK_AGAIN_S and not self._closing.is_set():
                yield self._spool

    def _send_released(self, producer: KafkaProducer, number: int, data: bytes, partitions: int) -> None:
        """Reports that an earlier release had spooled, numbered as it would have, since it may have sent them."""
        batch = decode_batch(data)._replace(sequence=number, partitions=partitions)
        shares = ([batch._replace(reports=rows)] if len(rows) else [] for rows in split(batch.reports, partitions))
        send_reports(producer, self._cluster, shares)

    def _send(self, producer: KafkaProducer, oldest: list[tuple[int, bytes]]) -> int:
        """One record at a time, so that a failure cannot change their order. Gives the size for the next.

        That is what the link has just shown that it can carry quickly, lest a slow one time out for ever.
        """
        began, record = time.monotonic(), b"".join(data for _, data in oldest)
        sent = producer.send(self._cluster.topic("messages"), record, partition=0)
        producer.flush(PATIENCE_S)
        sent.get(1)
        return min(_MOST_BYTES, max(_LEAST_BYTES, int(len(record) * _QUICK_S / (time.monotonic() - began))))

    def _serve(self) -> None:
        partitions, published_at, allowance = self._prepare(), 0.0, _LEAST_BYTES
        producer, turns = KafkaProducer(**self._cluster.producer()), self._turns()
        try:
            for spool in turns:
                if time.monotonic() - published_at > STATUS_S:
                    published_at = time.monotonic()
                    publish_feeds(producer, self._cluster, self._sender, self._feeds()).get(PATIENCE_S)
                if (oldest := spool.oldest(0.2, allowance)) and is_entry(oldest[0][1]):
                    allowance = self._send(producer, oldest)
                    spool.remove(oldest)
                elif oldest:
                    self._send_released(producer, *oldest[0], partitions)
                    spool.remove(oldest[:1])
                if self.trouble:
                    logger.info("Kafka is back")
                self.trouble, self.connected, self.last_success = None, True, time.monotonic()
        finally:
            turns.close()  # so that no other ingest's spool is held through an outage
            producer.close(1)

    def run(self) -> None:
        while not self._closing.is_set():
            try:
                self._serve()
            except KafkaError as error:
                if not self.trouble:
                    logger.warning(
                        "Kafka at %s is away (%s); reports wait until it is back", self._cluster.hosts, error
                    )
                self.trouble, self.connected = error, False
                self._closing.wait(1)
            except Exception as error:
                self.fatal = error
                return

    def close(self) -> None:
        self._closing.set()
        self.join(5)
