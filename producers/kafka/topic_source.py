"""Reading from Kafka: a user's topic of raw NMEA, and the log on `wakeline.reports`."""

import logging
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import partial
from itertools import groupby
from typing import Any

from kafka import KafkaConsumer, OffsetAndMetadata, TopicPartition
from kafka.errors import KafkaError, KafkaTimeoutError, UnknownTopicOrPartitionError

from wakeline.base.clients.kafka import Cluster, poll_in_group
from wakeline.base.errors import WakelineError
from wakeline.base.toolkit.arrays import Table, joined
from wakeline.producers.live.heard import Heard, Link
from wakeline.stream.log.records import REPORT
from wakeline.stream.log.wire import PICTURE, Batch, Repeats, UnreadableBatch, decode_batch

logger = logging.getLogger(__name__)

_COMMIT_S = 1.0
_LAST_RECORDS, _PATIENCE_MS = 4, 10_000
_SESSION = {"session_timeout_ms": 10_000, "heartbeat_interval_ms": 2000}  # so long, a killed reader holds up the next


def _partitions(consumer: KafkaConsumer, topic: str) -> list[TopicPartition]:
    if not (numbers := consumer.partitions_for_topic(topic)):
        raise ValueError(f"there is no topic called {topic!r}")
    return [TopicPartition(topic, number) for number in sorted(numbers)]


def _heard(partition: TopicPartition, records: list[Any], stored: dict[TopicPartition, int]) -> Iterator[Heard]:
    """Records of one second go together, since they are decoded in blocks."""
    for _, grouped in groupby(records, lambda record: record.timestamp // 1000):
        block = list(grouped)
        yield Heard(
            b"".join((record.value or b"") + b"\n" for record in block),
            partition.partition + 1,
            block[0].timestamp / 1000 if block[0].timestamp > 0 else None,
            partial(stored.__setitem__, partition, block[-1].offset + 1),
        )


def _commit(consumer: KafkaConsumer, offsets: Mapping[TopicPartition, int]) -> None:
    assigned = consumer.assignment()
    with suppress(KafkaError):  # the next commit makes up for it, or else some lines are read again
        consumer.commit({key: OffsetAndMetadata(at, "", -1) for key, at in offsets.items() if key in assigned}, 3000)


def _follow(consumer: KafkaConsumer, topic: str) -> Iterator[Heard | None]:
    """Only what has been stored is committed."""
    stored: dict[TopicPartition, int] = {}
    committed, committed_at = dict(stored), 0.0
    consumer.subscribe([topic])
    try:
        while True:
            polled = poll_in_group(consumer, 200)
            if starts := {key: records[0].offset for key, records in polled.items() if key not in stored}:
                stored |= starts  # or a crash now would start again at the newest record
            if stored != committed and (starts or time.monotonic() - committed_at >= _COMMIT_S):
                _commit(consumer, committed := dict(stored))
                committed_at = time.monotonic()
            for partition, records in polled.items():
                yield from _heard(partition, records, stored)
            if not polled:
                yield None
    except GeneratorExit:
        _commit(consumer, dict(stored))
        raise


def read_raw_topic(cluster: Cluster, topic: str, settings: Mapping[str, str], follow: bool) -> Link:
    """Followed, it is read as a consumer group, which carries on where it stopped. Otherwise it is read to its end."""
    group = settings.get("group", f"{cluster.prefix}.ingest") if follow else None
    start = settings.get("from", "latest" if follow else "earliest")
    try:
        with closing(
            KafkaConsumer(**cluster.consumer(group_id=group, auto_offset_reset=start, **_SESSION))
        ) as consumer:
            partitions = _partitions(consumer, topic)
            if follow:
                yield from _follow(consumer, topic)
            ends = consumer.end_offsets(partitions)
            consumer.assign(partitions)
            while any(consumer.position(partition) < end for partition, end in ends.items()):
                for partition, records in consumer.poll(200).items():
                    yield from _heard(partition, records, {})
                yield None
    except KafkaError as error:
        raise OSError(str(error)) from error


@contextmanager
def _naming_failures(cluster: Cluster, topic: str) -> Iterator[None]:
    try:
        yield
    except (KafkaError, ValueError) as error:
        raise WakelineError(f"cannot read {topic} at {cluster.hosts}: {error}") from error


def _batches_in(records: Iterable[Any]) -> Iterator[Batch]:
    for record in records:
        try:
            yield decode_batch(record.value or b"")
        except UnreadableBatch as error:
            logger.warning("Skipped the record at %s of partition %s: %s", record.offset, record.partition, error)


def read_reports(cluster: Cluster, topic: str) -> Iterator[Iterator[Table]]:
    """The log of each partition, which is whole for its own vessels, as far as it goes now."""

    def log_of(partition: TopicPartition, end: int) -> Iterator[Table]:
        with _naming_failures(cluster, topic):  # it runs when the caller reads it, outside the guard below
            consumer.assign([partition])
            repeats = Repeats()
            while consumer.position(partition) < end:
                batches = _batches_in(consumer.poll(1000, 64).get(partition, ()))
                yield joined(list(map(repeats.new_rows, batches)), REPORT)

    with _naming_failures(cluster, topic), closing(KafkaConsumer(**cluster.consumer())) as consumer:
        for partition, end in sorted(consumer.end_offsets(_partitions(consumer, topic)).items()):
            yield log_of(partition, end)


def last_row_numbers(cluster: Cluster) -> list[int]:
    """How far the picture has written each partition of the reports, by its last few records. 0 if they do not say."""
    with closing(KafkaConsumer(**cluster.consumer(fetch_max_wait_ms=100))) as consumer:
        topic = cluster.topic("reports")
        keys = [TopicPartition(topic, number) for number in sorted(consumer.partitions_for_topic(topic))]
        if not keys:
            raise UnknownTopicOrPartitionError(topic)
        firsts, ends = consumer.beginning_offsets(keys, _PATIENCE_MS), consumer.end_offsets(keys, _PATIENCE_MS)
        numbers, deadline = [0] * len(keys), time.monotonic() + _PATIENCE_MS / 1000
        consumer.assign(keys)
        for key in keys:
            consumer.seek(key, max(firsts[key], ends[key] - _LAST_RECORDS))
        while any((consumer.position(key, _PATIENCE_MS) or 0) < ends[key] for key in keys):
            if time.monotonic() > deadline:
                raise KafkaTimeoutError(f"the end of {topic} was not read in time")
            for key, records in consumer.poll(200).items():
                sequences = (batch.sequence for batch in _batches_in(records) if batch.sender == PICTURE)
                numbers[key.partition] = max([numbers[key.partition], *sequences])
    return numbers
