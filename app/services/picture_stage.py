"""The picture in a cluster: from `wakeline.messages` to `wakeline.reports`, in whichever worker holds that topic.

It publishes and then checkpoints, so its successor makes some rows again. They are the same rows under the same
numbers, and both it and every reader pass over those that the log has already.
"""

import logging
import secrets
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from copy import copy
from typing import NamedTuple

import numpy as np
import redis
from kafka import KafkaProducer, OffsetAndMetadata, TopicPartition
from kafka.consumer.fetcher import ConsumerRecord
from kafka.errors import KafkaError

from wakeline.base.clients.kafka import Cluster, poll_in_group
from wakeline.base.toolkit.arrays import Table, joined
from wakeline.consumers.cluster.cursor import Cursor, offset_at
from wakeline.consumers.cluster.group import Member
from wakeline.consumers.sinks.topics import TopicSink
from wakeline.consumers.store.checkpoint import CheckpointStore
from wakeline.monitoring.metrics import STALLED_S, Metrics
from wakeline.producers.feed_status import FeedStatus
from wakeline.producers.kafka.sending import STATUS_S, publish_feeds, send_reports
from wakeline.producers.kafka.topic_source import last_row_numbers
from wakeline.producers.messages import Chunk, Tally, blank_messages
from wakeline.producers.sequencing.entries import decode_entries
from wakeline.producers.sequencing.pictures import Pictures, logged_at
from wakeline.producers.sequencing.sequencer import Sequencer
from wakeline.services.kafka_topics import ensure_topics
from wakeline.stream.log.partitions import rows_by_partition
from wakeline.stream.log.records import REPORT
from wakeline.stream.log.wire import NewerBatch, UnreadableBatch, numbered_batches

logger = logging.getLogger(__name__)

_POLL_RECORDS = 64
_CHECKPOINT_S, _WORK_PER_CHECKPOINT = 3.0, 20  # a large picture is stored less often, so as to take a twentieth
_REBUILT_FROM_S = 3600.0  # long enough to have heard every name, and to tell every silence


class _Stored(NamedTuple):
    cursor: Cursor
    accepted: bool | None  # None if Redis could not be reached
    pause_s: float


class _Holding:
    """The picture, from the checkpoint on."""

    def __init__(self, cursor: Cursor, pictures: Pictures, written: list[int], end: int) -> None:
        self.cursor, self.pictures = cursor, pictures
        self.written = written  # the number of the last row in each partition of the reports
        self.end = end  # of the messages, after that was read: no row of a later record can have been written
        self.store_at = time.monotonic() + _CHECKPOINT_S
        self.storing: Future[_Stored] | None = None


class PictureStage:
    """One thread runs it. A second packs and writes its checkpoints, one at a time, and touches only copies."""

    def __init__(
        self,
        cluster: Cluster,
        checkpoints: CheckpointStore,
        session_timeout_s: float,
        metrics: Metrics,
        tally: Tally,
        feeds: FeedStatus,
    ) -> None:
        self._cluster, self._checkpoints, self._metrics = cluster, checkpoints, metrics
        self._tally, self._feeds, self._name = tally, feeds, secrets.token_hex(4)
        self._key, self._published_at = TopicPartition(cluster.topic("messages"), 0), 0.0
        self._held: _Holding | None = None
        self._retake_at, self._writer = np.inf, ThreadPoolExecutor(1, "picture-store")
        self._producer, self._dead_letters = KafkaProducer(**cluster.producer()), TopicSink(cluster)
        self._member = Member(cluster, "picture", "messages", session_timeout_s)

    def _restored(self, cursor: Cursor) -> Pictures | None:
        try:
            return next((Pictures(self._tally, self._feeds, stored) for stored in cursor.load_tracks()), None)
        except ValueError as error:
            logger.warning("The picture in Redis is damaged, and is passed over: %s", error)
            return None

    def _take_over(self) -> _Holding:
        began, consumer, topics = time.monotonic(), self._member.consumer, ensure_topics(self._cluster)
        cursor = Cursor("The picture", self._key, topics["messages"].id, self._checkpoints)
        written, pictures = last_row_numbers(self._cluster), self._restored(cursor)
        if not pictures and min(written):
            cursor.offset = offset_at(consumer, self._key, int((logged_at(min(written)) - _REBUILT_FROM_S) * 1000))
            self._metrics["rebuilds_total"].inc()
            logger.warning("The picture: Redis does not have it, so it is made again from the last hour's messages")
        end = consumer.end_offsets([self._key], 10_000)[self._key]
        held = _Holding(cursor, pictures or Pictures(self._tally, self._feeds), written, end)
        logger.info("Holding the picture from offset %d, after %.1f s", cursor.offset, time.monotonic() - began)
        return held

    def _release(self) -> None:
        if self._held and self._held.storing:
            wait([self._held.storing])  # or it could take the checkpoint from the next holding
        self._held = None
        self._feeds.forget()
        self._metrics["picture_held"].set(0)
        self._metrics["picture_lag_records"].set(0)

    def _follow_assignment(self) -> None:
        self._member.changed.clear()
        self._retake_at = np.inf
        if self._held:
            self._checkpoint(self._held)  # also shows whether another worker has had it meanwhile
        if self._key in self._member.consumer.assignment():
            self._held, self._retake_at = self._held or self._take_over(), np.inf
            self._member.seek(self._key, self._held.cursor.resume())
            self._metrics["picture_held"].set(1)
        else:
            self._release()
        self._metrics.ready("picture")

    def _rows_of(self, held: _Holding, record: ConsumerRecord) -> Iterator[tuple[Table, Table]]:
        if record.offset >= held.end:
            held.pictures.number_beyond(max(held.written))
        try:
            for numbered in decode_entries(record.value or b""):
                yield held.pictures.take(numbered, record.timestamp / 1000)
        except UnreadableBatch as error:
            logger.warning("The picture: the record at %d goes to the dead letters: %s", record.offset, error)
            self._metrics["dead_letters_total"].inc()
            self._dead_letters.write_dead_letter(record, str(error))
            self._dead_letters.flush()
        except NewerBatch as error:
            raise NewerBatch(f"{error}; it is the record at {record.offset} of {record.topic}") from error

    def _take(self, held: _Holding, records: Sequence[ConsumerRecord]) -> None:
        made = [each for record in filter(held.cursor.advance, records) for each in self._rows_of(held, record)]
        if len(log := joined([rows for rows, _ in made], REPORT)):
            numbers, count = np.concatenate([numbers for _, numbers in made]), len(held.written)
            shares = zip(rows_by_partition(log, count), held.written, strict=True)
            unwritten, logged = (rows[numbers[rows] > last] for rows, last in shares), records[0].timestamp / 1000
            batches = [numbered_batches(log, numbers, rows, count, logged) for rows in unwritten]
            send_reports(self._producer, self._cluster, batches)

    def _begin_checkpoint(self, held: _Holding) -> None:
        """Only the copying holds up the picture. The writer has its own cursor, which stays at the copy."""
        packed, cursor = held.pictures.freeze(), copy(held.cursor)

        def store() -> _Stored:
            began = time.monotonic()
            state = packed()
            pause_s = max(_CHECKPOINT_S, _WORK_PER_CHECKPOINT * (time.monotonic() - began))
            try:
                return _Stored(cursor, cursor.commit_whole(state), pause_s)
            except redis.RedisError as error:
                logger.warning("The picture cannot be stored for now: %s", error)
                return _Stored(cursor, None, pause_s)

        held.storing = self._writer.submit(store)

    def _end_checkpoint(self, held: _Holding) -> None:
        """Waits for it. While Redis is away the picture goes on, since nothing depends on how old its checkpoint is."""
        if not (storing := held.storing):
            return
        held.storing = None
        cursor, accepted, pause_s = storing.result()
        held.cursor.checkpoint, held.store_at = cursor.checkpoint, time.monotonic() + pause_s
        if accepted is False:
            self._retake_at = cursor.retake_at
            self._release()
        elif accepted and self._key in self._member.consumer.assignment():  # for lag tools
            self._member.consumer.commit_async({self._key: OffsetAndMetadata(cursor.offset, "", -1)})

    def _checkpoint(self, held: _Holding) -> None:
        self._end_checkpoint(held)
        if self._held:
            self._begin_checkpoint(held)
            self._end_checkpoint(held)

    def _announce(self, held: _Holding) -> None:
        if self._key in (consumer := self._member.consumer).assignment():
            self._metrics["picture_lag_records"].set(max(0, (consumer.highwater(self._key) or 0) - held.cursor.offset))
        if feeds := self._feeds.as_json():
            publish_feeds(self._producer, self._cluster, self._name, feeds)

    def _turn(self) -> None:
        records, now = poll_in_group(self._member.consumer, 200, _POLL_RECORDS).get(self._key), time.monotonic()
        if self._member.changed.is_set() or self._retake_at <= now:
            self._follow_assignment()  # it seeks, so what was just polled will come again
        elif held := self._held:
            if records and (offset := held.cursor.elsewhere(self._member.consumer, records)) is not None:
                self._member.seek(self._key, offset)
            elif records:
                self._take(held, records)
            if now - self._published_at >= STATUS_S:
                self._published_at = now
                self._announce(held)
            if held.storing and held.storing.done():
                self._end_checkpoint(held)
            elif not held.storing and now >= held.store_at:
                self._begin_checkpoint(held)

    def run(self, stop: threading.Event) -> None:
        self._metrics.ready("picture", False)
        while not stop.is_set():
            self._metrics.working("picture")
            try:
                self._turn()
            except (KafkaError, redis.RedisError) as error:
                logger.warning("The picture: %s: %s; starting again from its checkpoint", type(error).__name__, error)
                self._release()
                self._dead_letters.abandon()
                self._member.changed.set()
                self._metrics.ready("picture", False)
                stop.wait(1)
        if self._held:
            self._checkpoint(self._held)

    def close(self) -> None:
        self._writer.shutdown()
        self._member.leave()
        self._producer.close(5)
        self._dead_letters.close()


def warm_up_picture() -> None:
    """Loads the compiled code, for which a takeover would wait."""
    messages = blank_messages(1)
    messages[["mmsi", "time", "lat", "lon"]] = 1, 1e9, 1, 1
    Sequencer(Tally()).push(Chunk("", messages))


@contextmanager
def running_beside(stage: PictureStage, stop: threading.Event) -> Iterator[None]:
    """In a thread of its own, so that scoring a backlog holds up no other worker. If either fails, both stop."""
    failures: list[BaseException] = []

    def run() -> None:
        try:
            with closing(stage):
                stage.run(stop)
        except BaseException as error:
            failures.append(error)
            stop.set()

    (thread := threading.Thread(target=run, name="picture", daemon=True)).start()
    try:
        yield
    finally:
        stop.set()
        thread.join(STALLED_S)
    if failures:
        raise failures[0]
