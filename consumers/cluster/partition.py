"""One partition of the reports in a worker's hands."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from kafka import KafkaConsumer, TopicPartition
from kafka.consumer.fetcher import ConsumerRecord

from wakeline.base.clients.kafka import TopicFacts
from wakeline.base.toolkit.arrays import joined
from wakeline.consumers.cluster.cursor import Cursor
from wakeline.consumers.scoring import Delivery
from wakeline.consumers.store.checkpoint import CheckpointStore, check_partitions
from wakeline.stream.log.records import REPORT
from wakeline.stream.log.wire import Batch, NewerBatch, Repeats, UnreadableBatch, decode_batch


class Place(NamedTuple):
    offset: int = 0
    stamp: int = 0  # Kafka's timestamp on the record before it; 0 if it is not known


class Partition(Cursor):
    def __init__(self, key: TopicPartition, topic: TopicFacts, redis: CheckpointStore) -> None:
        super().__init__(f"Partition {key.partition}", key, topic.id, redis)
        self.number, self._partitions, self._repeats = key.partition, topic.partitions, Repeats(self.checkpoint.senders)
        self.published = Place()  # up to which some worker has told of this log before

    @property
    def stored(self) -> Place:
        return max(Place(self.checkpoint.offset, self.checkpoint.stamp), self.published)

    def _go_back(self, consumer: KafkaConsumer) -> int:
        self.published = Place()
        return super()._go_back(consumer)

    def _was_published(self, record: ConsumerRecord) -> bool:
        return record.offset < self.published.offset and not 0 < self.published.stamp < record.timestamp

    def _decode(self, record: ConsumerRecord, on_unreadable: Callable[[ConsumerRecord, str], None]) -> Batch | None:
        try:
            batch = decode_batch(record.value or b"")
        except UnreadableBatch as error:
            on_unreadable(record, str(error))
            return None
        except NewerBatch as error:
            raise NewerBatch(f"{error}; it is the record at {record.offset} of partition {self.number}") from error
        check_partitions(self._redis.prefix, batch.partitions, self._partitions)
        return batch._replace(reports=rows) if len(rows := self._repeats.new_rows(batch)) else None

    def read(
        self, records: Sequence[ConsumerRecord], on_unreadable: Callable[[ConsumerRecord, str], None]
    ) -> list[Delivery]:
        old: list[Batch] = []
        new: list[Batch] = []
        for record in filter(self.advance, records):
            if not self._was_published(record):
                self.published = Place()
            if batch := self._decode(record, on_unreadable):
                (old if self.published.offset else new).append(batch)
        deliveries = [Delivery(self, joined([batch.reports for batch in old], REPORT), replayed=True)] if old else []
        if self.offset >= self.published.offset:
            reports = joined([batch.reports for batch in new], REPORT)
            deliveries.append(Delivery(self, reports, [batch.logged for batch in new]))
        return deliveries
