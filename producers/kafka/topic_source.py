"""Reading from Kafka: a user's topic of raw NMEA, and the log on `wakeline.reports`."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import closing

from kafka import KafkaConsumer, TopicPartition
from kafka.errors import KafkaError

from wakeline.stream.errors import WakelineError
from wakeline.stream.log.records import REPORT, Table, joined
from wakeline.stream.log.topics import Cluster, poll_in_group
from wakeline.stream.log.wire import UnreadableBatch, decode_batch

logger = logging.getLogger(__name__)


def _partitions(consumer: KafkaConsumer, topic: str) -> list[TopicPartition]:
    if not (numbers := consumer.partitions_for_topic(topic)):
        raise ValueError(f"there is no topic called {topic!r}")
    return [TopicPartition(topic, number) for number in sorted(numbers)]


def read_raw_topic(
    cluster: Cluster, topic: str, settings: Mapping[str, str], follow: bool
) -> Iterator[tuple[bytes, int] | None]:
    """Followed, it is read as a consumer group, which carries on where it stopped. Otherwise it is read to its end."""
    group = settings.get("group", f"{cluster.prefix}.ingest") if follow else None
    start = settings.get("from", "latest" if follow else "earliest")
    try:
        with closing(
            KafkaConsumer(**cluster.consumer(group_id=group, auto_offset_reset=start, enable_auto_commit=follow))
        ) as consumer:
            partitions = _partitions(consumer, topic)
            ends = {} if follow else consumer.end_offsets(partitions)
            consumer.subscribe([topic]) if follow else consumer.assign(partitions)
            while follow or any(consumer.position(partition) < end for partition, end in ends.items()):
                polled = poll_in_group(consumer, 200) if follow else consumer.poll(200)
                for partition, records in polled.items():
                    yield b"".join((record.value or b"") + b"\n" for record in records), partition.partition + 1
                if not polled:
                    yield None
    except KafkaError as error:
        raise OSError(str(error)) from error


def _read_partition(consumer: KafkaConsumer, partition: TopicPartition, end: int) -> Iterator[Table]:
    consumer.assign([partition])
    while consumer.position(partition) < end:
        tables = []
        for record in consumer.poll(1000, 64).get(partition, ()):
            try:
                tables.append(decode_batch(record.value or b"").reports)
            except UnreadableBatch as error:
                logger.warning(
                    "Skipped the record at %s of partition %s: %s", record.offset, partition.partition, error
                )
        yield joined(tables, REPORT)


def read_reports(cluster: Cluster, topic: str) -> Iterator[Iterator[Table]]:
    """The log of each partition, which is whole for its own vessels, as far as it goes now."""
    try:
        with closing(KafkaConsumer(**cluster.consumer())) as consumer:
            for partition, end in sorted(consumer.end_offsets(_partitions(consumer, topic)).items()):
                yield _read_partition(consumer, partition, end)
    except (KafkaError, ValueError) as error:
        raise WakelineError(f"cannot read {topic} at {cluster.hosts}: {error}") from error
