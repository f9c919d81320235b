"""One partition in a worker's hands: how far its log has been read, and its checkpoint in Redis."""

import logging
import time
from collections.abc import Callable, Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from kafka.consumer.fetcher import ConsumerRecord

from wakeline.base.clients.kafka import CLOCKS_APART_MS, TopicFacts
from wakeline.base.toolkit.arrays import joined
from wakeline.consumers.scoring import Delivery
from wakeline.consumers.store.checkpoint import CheckpointStore, check_partitions
from wakeline.stream.log.records import REPORT
from wakeline.stream.log.wire import Batch, NewerBatch, UnreadableBatch, decode_batch

logger = logging.getLogger(__name__)

_REMEMBERED_SENDERS = 64
_RETAKE_S = 3.0


class Place(NamedTuple):
    offset: int = 0
    stamp: int = 0  # Kafka's timestamp on the record before it; 0 if it is not known


class Continuity(Enum):
    """Whether records go on from the last one that was read."""

    SOUND = auto()
    IN_DOUBT = auto()
    BROKEN = auto()


class Partition:
    """Making one takes the partition over from whichever worker had it."""

    def __init__(self, number: int, topic: TopicFacts, redis: CheckpointStore) -> None:
        self.number, self._topic, self._redis = number, topic, redis
        self.checkpoint = redis.take(number, topic.id)
        self.offset = self.checkpoint.offset  # of the next record
        self.retake_at = float("inf")  # set when Redis refuses a checkpoint
        self.published = Place()  # up to which some worker has told of this log before
        self._stamp, self._leader_epoch, self._checking = self.checkpoint.stamp, -1, False

    @property
    def stored(self) -> Place:
        return max(Place(self.checkpoint.offset, self.checkpoint.stamp), self.published)

    def resume(self) -> int:
        """Where to read from. That is the last record again, to see that Kafka still has it."""
        self._checking = bool(self._stamp and self.offset)
        return self.offset - self._checking

    def continuity(self, records: Sequence[ConsumerRecord]) -> Continuity:
        """A broker that has lost its latest records gives their offsets to new ones."""
        first, checking, epoch = records[0], self._checking, self._leader_epoch
        self._checking, self._leader_epoch = False, max(epoch, records[-1].leader_epoch or 0)
        if checking:
            same = (first.offset + 1, first.timestamp) == (self.offset, self._stamp)
            return Continuity.SOUND if same or first.offset >= self.offset else Continuity.BROKEN
        if first.offset < self.offset:
            return Continuity.IN_DOUBT if self._stamp else Continuity.BROKEN
        return Continuity.IN_DOUBT if self._stamp and (first.leader_epoch or 0) > epoch else Continuity.SOUND

    def go_back(self, offset_at: Callable[[int], int]) -> int:
        """To before the first new record. What is read twice is known by its sequence number."""
        logger.warning("Partition %d: Kafka has lost its latest records; looking for those written since", self.number)
        self.offset = min(self.offset, offset_at(max(0, self._stamp - CLOCKS_APART_MS)))
        self._stamp, self.published = 0, Place()
        return self.offset

    def load_tracks(self) -> list[bytes]:
        tracks, self.checkpoint = self.checkpoint.tracks, self.checkpoint._replace(tracks=[])
        return tracks

    def commit(self, changes: Mapping[int, bytes | None]) -> bool:
        outcome = self._redis.commit(self.number, self.checkpoint._replace(stamp=self._stamp), self.offset, changes)
        if outcome == "stored":
            self.checkpoint = self.checkpoint._replace(offset=self.offset, stamp=self._stamp)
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
        check_partitions(self._redis.prefix, batch.partitions, self._topic.partitions)
        return batch if self._is_new(batch) else None

    def read(
        self, records: Sequence[ConsumerRecord], on_unreadable: Callable[[ConsumerRecord, str], None]
    ) -> list[Delivery]:
        if (missed := records[0].offset - self.offset) > 0:
            logger.warning("Partition %d: Kafka no longer holds %d records that were due", self.number, missed)
        old: list[Batch] = []
        new: list[Batch] = []
        for record in records:
            if record.offset < self.offset:
                continue
            self.offset, self._stamp = record.offset + 1, max(0, record.timestamp)
            if not self._was_published(record):
                self.published = Place()
            if batch := self._decode(record, on_unreadable):
                (old if self.published.offset else new).append(batch)
        deliveries = [Delivery(self, joined([batch.reports for batch in old], REPORT), replayed=True)] if old else []
        if self.offset >= self.published.offset:
            reports = joined([batch.reports for batch in new], REPORT)
            deliveries.append(Delivery(self, reports, [batch.logged for batch in new]))
        return deliveries
