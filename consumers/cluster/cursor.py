"""How far one partition's log has been read, and its checkpoint in Redis."""

import logging
import time
from collections.abc import Mapping, Sequence
from enum import Enum, auto

from kafka import KafkaConsumer, TopicPartition
from kafka.consumer.fetcher import ConsumerRecord

from wakeline.base.clients.kafka import CLOCKS_APART_MS
from wakeline.consumers.store.checkpoint import CheckpointStore

logger = logging.getLogger(__name__)

_RETAKE_S = 3.0


class _Continuity(Enum):
    """Whether records go on from the last one that was read."""

    SOUND = auto()
    IN_DOUBT = auto()
    BROKEN = auto()


def offset_at(consumer: KafkaConsumer, key: TopicPartition, stamp: int) -> int:
    end = consumer.end_offsets([key], 10_000)[key]
    found = consumer.offsets_for_times({key: max(0, stamp)}, 10_000)[key]
    return int(found.offset if found else end)


class Cursor:
    """Making one takes the partition over from whichever worker had it."""

    def __init__(self, name: str, key: TopicPartition, topic_id: str, redis: CheckpointStore) -> None:
        self.name, self.key, self._topic_id, self._redis = name, key, topic_id, redis
        self.checkpoint = redis.take(key.partition, topic_id)
        self.offset = self.checkpoint.offset  # of the next record
        self.retake_at = float("inf")  # set when Redis refuses a checkpoint
        self._stamp, self._leader_epoch, self._checking = self.checkpoint.stamp, -1, False

    def resume(self) -> int:
        """Where to read from. That is the last record again, to see that Kafka still has it."""
        self._checking = bool(self._stamp and self.offset)
        return self.offset - self._checking

    def _continuity(self, records: Sequence[ConsumerRecord]) -> _Continuity:
        """A broker that has lost its latest records gives their offsets to new ones."""
        first, checking, epoch = records[0], self._checking, self._leader_epoch
        self._checking, self._leader_epoch = False, max(epoch, records[-1].leader_epoch or 0)
        if checking:
            same = (first.offset + 1, first.timestamp) == (self.offset, self._stamp)
            return _Continuity.SOUND if same or first.offset >= self.offset else _Continuity.BROKEN
        if first.offset < self.offset:
            return _Continuity.IN_DOUBT if self._stamp else _Continuity.BROKEN
        return _Continuity.IN_DOUBT if self._stamp and (first.leader_epoch or 0) > epoch else _Continuity.SOUND

    def _go_back(self, consumer: KafkaConsumer) -> int:
        """To before the first new record. What is read twice is known by its sequence number."""
        logger.warning("%s: Kafka has lost its latest records; looking for those written since", self.name)
        self.offset = min(self.offset, offset_at(consumer, self.key, self._stamp - CLOCKS_APART_MS))
        self._stamp = 0
        return self.offset

    def elsewhere(self, consumer: KafkaConsumer, records: Sequence[ConsumerRecord]) -> int | None:
        """The offset to read from instead, unless these records are sure to go on from the last."""
        match self._continuity(records):
            case _Continuity.IN_DOUBT if consumer.end_offsets([self.key], 10_000)[self.key] >= self.offset:
                return self.resume()
            case _Continuity.IN_DOUBT | _Continuity.BROKEN:
                return self._go_back(consumer)
        if (missed := records[0].offset - self.offset) > 0:
            logger.warning("%s: Kafka no longer holds %d records that were due", self.name, missed)
        return None

    def advance(self, record: ConsumerRecord) -> bool:
        """False if it has been read already."""
        if is_due := record.offset >= self.offset:
            self.offset, self._stamp = record.offset + 1, max(0, record.timestamp)
        return bool(is_due)

    def load_tracks(self) -> list[bytes]:
        tracks, self.checkpoint = self.checkpoint.tracks, self.checkpoint._replace(tracks=[])
        return tracks

    def _store(self, changes: Mapping[int, bytes | None]) -> str:
        before = self.checkpoint._replace(stamp=self._stamp)
        if (outcome := self._redis.commit(self.key.partition, before, self.offset, changes)) == "stored":
            self.checkpoint = before._replace(offset=self.offset)
        return outcome

    def _accept(self, outcome: str) -> bool:
        if outcome != "stored":
            why = "another worker has taken it" if outcome == "taken" else "Redis has come back empty or older"
            logger.warning("%s: %s", self.name, why)
            # If Kafka still gives it to this worker by then, it is the other one that is out of date.
            self.retake_at = time.monotonic() + (_RETAKE_S if outcome == "taken" else 0)
        return outcome == "stored"

    def commit(self, changes: Mapping[int, bytes | None]) -> bool:
        return self._accept(self._store(changes))

    def commit_whole(self, state: bytes) -> bool:
        """For state that is one value, which is as good after Redis has forgotten the one before."""
        if (outcome := self._store({0: state})) == "lost":
            self.checkpoint = self._redis.take(self.key.partition, self._topic_id)._replace(tracks=[])
            outcome = self._store({0: state})
        return self._accept(outcome)
