"""Keeps a cluster's tracks, from its log. It has its own thread, so that a backlog of reports delays no alert."""

import logging
import sqlite3
import threading
import time
from contextlib import closing, suppress

from kafka import KafkaAdminClient, KafkaConsumer, TopicPartition
from kafka.errors import KafkaError

from wakeline.base.clients.kafka import Cluster
from wakeline.base.errors import WakelineError
from wakeline.base.toolkit.arrays import joined
from wakeline.consumers.console.state import ConsoleState
from wakeline.stream.log.records import REPORT
from wakeline.stream.log.wire import UnreadableBatch, decode_batch

logger = logging.getLogger(__name__)

_BEHIND_S = 120.0
_MOST_ROWS = 50_000  # taken at once


class ReportFollower:
    """`trouble` says why the tracks are not up to date, if they are not."""

    def __init__(self, cluster: Cluster, console: ConsoleState) -> None:
        self._cluster, self._console, self._topic = cluster, console, cluster.topic("reports")
        self.trouble: str | None = None
        self._replacements = 0

    def _cursors(self, stop: threading.Event) -> dict[TopicPartition, str]:
        """Waits for ingest to create the topic."""
        with closing(KafkaAdminClient(**self._cluster.client())) as admin:
            while self._topic not in admin.list_topics():
                if stop.wait(0.5):
                    return {}
            (topic,) = admin.describe_topics([self._topic])
        numbers = range(len(topic["partitions"]))
        return {TopicPartition(self._topic, number): f"kafka {topic['topic_id']} {number}" for number in numbers}

    def _take(self, records: list[bytes]) -> None:
        logs, rows = [], 0
        for number, record in enumerate(records, 1):
            with suppress(UnreadableBatch):  # a worker puts it among the dead letters
                batch = decode_batch(record)
                logs.append(batch.reports)
                rows += len(batch.reports)
                behind = time.time() - batch.logged > _BEHIND_S and len(records) > 100
                self.trouble = "The vessels' stored tracks are catching up" if behind else None
            if rows >= _MOST_ROWS or number == len(records):
                self._console.hear(joined(logs, REPORT))
                self._console.tracks.store()
                logs, rows = [], 0

    def _follow(self, consumer: KafkaConsumer, cursors: dict[TopicPartition, str], stop: threading.Event) -> None:
        history, stored = self._console.history, self._console.tracks.database
        if self._replacements != (replacements := stored.replacements):  # a new file is filled from the start
            history.note_read(dict.fromkeys(cursors.values(), 0))
            self._replacements = replacements
        consumer.assign(list(cursors))
        ends = consumer.end_offsets(list(cursors))
        for partition, name in cursors.items():
            consumer.seek(partition, min(history.cursor(name) or 0, ends[partition]))
        while not stop.is_set() and replacements == stored.replacements:
            polled, self.trouble = consumer.poll(200), None
            self._take([record.value or b"" for records in polled.values() for record in records])
            if polled and not stored.is_unwritable:
                history.note_read({cursors[key]: records[-1].offset + 1 for key, records in polled.items()})

    def run(self, stop: threading.Event) -> None:
        while not stop.is_set():
            try:
                if cursors := self._cursors(stop):
                    with closing(KafkaConsumer(**self._cluster.consumer(fetch_max_wait_ms=200))) as consumer:
                        self._follow(consumer, cursors, stop)
            except (KafkaError, WakelineError, sqlite3.Error) as error:
                logger.warning("Cannot keep the tracks from %s: %s", self._topic, error)
                self.trouble = f"Tracks are not being kept from {self._topic}"
                stop.wait(5)
