"""Keeps a console that reads the topic of alerts again from sending them again. Two threads may use it."""

import threading
import time
from collections.abc import Sequence
from typing import Any

from kafka import KafkaConsumer, TopicPartition

from wakeline.consumers.store.outbox import Outbox
from wakeline.consumers.store.sent_marks import Mark, Marks, SentMarks

_RECENT_MS = 600_000  # so that it does not matter whether a cluster's workers or its console start first


class AlreadySent:
    def __init__(self, store: SentMarks, outboxes: Sequence[Outbox]) -> None:
        self._store, self._outboxes = store, outboxes
        stored = {outbox.name: store.read(outbox.name) for outbox in outboxes}
        self._marks: dict[str, Marks] = {name: marks for name, marks in stored.items() if marks is not None}
        self._read: Marks = {}
        self._lock = threading.Lock()

    def start_new_outputs(self, consumer: KafkaConsumer, partitions: list[TopicPartition], has_history: bool) -> None:
        """With a history, all that it lacks is owed. Without one, only what is recent."""
        if not (new := [outbox.name for outbox in self._outboxes if outbox.name not in self._marks]):
            return
        marks: Marks = {}
        if not has_history:
            ends, now = consumer.end_offsets(partitions), int(time.time() * 1000)
            recent = consumer.offsets_for_times(dict.fromkeys(partitions, now - _RECENT_MS))
            marks = {key.partition: Mark(first.offset if first else ends[key], now) for key, first in recent.items()}
        with self._lock:
            self._marks |= {name: dict(marks) for name in new}

    def _has(self, output: str, partition: int, offset: int, stamp: int) -> bool:
        return partition in self._marks[output] and self._marks[output][partition].covers(offset, stamp)

    def to(self, record: Any) -> list[str]:
        """The outputs that have had it."""
        return [name for name in self._marks if self._has(name, record.partition, record.offset, record.timestamp)]

    def note_read(self, partition: int, mark: Mark) -> None:
        """The history has everything before this mark."""
        with self._lock:
            served = max((own[partition].offset for own in self._marks.values() if partition in own), default=0)
            if mark.stamp:
                self._read[partition] = mark
            # An empty history has no stamp, nor has one of 0.1.0. Neither shows that Kafka has lost records.
            elif mark.offset > served:
                self._read[partition] = Mark(mark.offset, int(time.time() * 1000))

    def save(self) -> None:
        """An output has had all that another console says, and all that was read here if nothing waits for it."""
        for outbox in (each for each in self._outboxes if each.name in self._marks):
            read = self._read.copy()
            news = [*(read.items() if outbox.is_empty() else ()), *(self._store.read(outbox.name) or {}).items()]
            with self._lock:
                for partition, mark in news:
                    if not self._has(outbox.name, partition, mark.offset - 1, mark.stamp):
                        self._marks[outbox.name][partition] = mark
                marks = self._marks[outbox.name].copy()
            self._store.write(outbox.name, marks)
