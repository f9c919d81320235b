"""Membership of a consumer group, by which Kafka shares a topic's partitions among the workers that are alive."""

import threading
from collections.abc import Collection
from contextlib import suppress

from kafka import ConsumerRebalanceListener, KafkaConsumer, TopicPartition
from kafka.errors import KafkaError

from wakeline.base.clients.kafka import Cluster


class Member(ConsumerRebalanceListener):
    """It is called on the client's own thread, which must not be kept waiting, so it only leaves word in `changed`."""

    def __init__(self, cluster: Cluster, group: str, topic: str, session_timeout_s: float) -> None:
        self.changed, timeout_ms = threading.Event(), int(session_timeout_s * 1000)
        self.consumer = KafkaConsumer(
            **cluster.consumer(
                group_id=f"{cluster.prefix}.{group}",
                session_timeout_ms=timeout_ms,
                heartbeat_interval_ms=min(1000, timeout_ms // 3),
                max_partition_fetch_bytes=1 << 21,
                fetch_max_wait_ms=100,
                metadata_max_age_ms=15_000,
            )
        )
        self.consumer.partitions_for_topic(cluster.topic(topic))  # or the first assignment may be empty
        self.consumer.subscribe([cluster.topic(topic)], listener=self)

    def on_partitions_assigned(self, assigned: Collection[TopicPartition]) -> None:
        self.changed.set()

    def on_partitions_revoked(self, revoked: Collection[TopicPartition]) -> None:
        """Redis decides who owns a partition, so there is nothing to hand over."""

    def on_partitions_lost(self, lost: Collection[TopicPartition]) -> None:
        self.changed.set()

    def seek(self, key: TopicPartition, offset: int) -> None:
        with suppress(ValueError, KafkaError):
            return self.consumer.seek(key, offset)
        self.changed.set()  # it has been assigned away again

    def leave(self) -> None:
        self.consumer.close(autocommit=False, timeout_ms=5000)
