"""One partition in a worker's hands: how far its log has been read, and its checkpoint in Redis."""

import logging
import time
from collections.abc import Callable, Mapping, Sequence

from kafka.consumer.fetcher import ConsumerRecord

from wakeline.consumers.scoring import Delivery
from wakeline.consumers.store.checkpoint import CheckpointStore, check_partitions
from wakeline.stream.log.records import REPORT, joined
from wakeline.stream.log.topics import TopicFacts
from wakeline.stream.log.wire import Batch, NewerBatch, UnreadableBatch, decode_batch

logger = logging.getLogger(__name__)

_REMEMBERED_SENDERS = 64
_RETAKE_S = 3.0


class Partition:
    """Making one takes the partition over from whichever worker had it."""

    def __init__(self, number: int, topic: TopicFacts, redis: CheckpointStore) -> None:
        self.number, self._topic, self._redis = number, topic, redis
        self.checkpoint = redis.take(number, topic.id)
        self.offset = self.checkpoint.offset  # of the next record
        self.retake_at = float("inf")  # set when Redis refuses a checkpoint

    def load_tracks(self) -> list[bytes]:
        tracks, self.checkpoint = self.checkpoint.tracks, self.checkpoint._replace(tracks=[])
        return tracks

    def commit(self, changes: Mapping[int, bytes | None]) -> bool:
        outcome = self._redis.commit(self.number, self.checkpoint, self.offset, changes)
        if outcome == "stored":
            self.checkpoint = self.checkpoint._replace(offset=self.offset)
            return True
        why = "another worker has taken it" if outcome == "taken" else "Redis has come back empty or older"
        logger.warning("Partition %d: %s", self.number, why)
        # If Kafka still gives it to this worker by then, it is the other one that is out of date.
        self.retake_at = time.monotonic() + (_RETAKE_S if outcome == "taken" else 0)
        return False

    def _is_new(self, batch: Batch) -> bool:
        senders = self.checkpoint.senders
        last = senders.pop(str(batch.sender), -1)
        senders[str(batch.sender)] = max(last, batch.sequence)
        if len(senders) > _REMEMBERED_SENDERS:
            del senders[next(iter(senders))]
        return batch.sequence > last

    def read(self, records: Sequence[ConsumerRecord], on_unreadable: Callable[[ConsumerRecord, str], None]) -> Delivery:
        if (missed := records[0].offset - self.offset) > 0:
            logger.warning("Partition %d: Kafka no longer holds %d records that were due", self.number, missed)
        batches = []
        for record in records:
            if record.offset < self.offset:
                continue
            self.offset = record.offset + 1
            try:
                batch = decode_batch(record.value or b"")
            except UnreadableBatch as error:
                on_unreadable(record, str(error))
                continue
            except NewerBatch as error:
                raise NewerBatch(f"{error}; it is the record at {record.offset} of partition {self.number}") from error
            check_partitions(self._redis.prefix, batch.partitions, self._topic.partitions)
            if self._is_new(batch):
                batches.append(batch)
        return Delivery(self, joined([batch.reports for batch in batches], REPORT), [batch.logged for batch in batches])
