"""One member of the scoring group: feeds the scoring loop with the partitions that Kafka assigns to it."""

import logging
import secrets
import threading
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import redis
from kafka import OffsetAndMetadata, TopicPartition
from kafka.consumer.fetcher import ConsumerRecord
from kafka.errors import KafkaError

from wakeline.base.clients.kafka import Cluster, TopicFacts, poll_in_group
from wakeline.consumers.cluster.group import Member
from wakeline.consumers.cluster.orphans import Orphans, standing_alerts
from wakeline.consumers.cluster.partition import Partition, Place
from wakeline.consumers.console.layers import encode_layers, encode_routes
from wakeline.consumers.scoring import CHECKPOINT_S, Delivery, Meter, ModelSource, ScoringLoop
from wakeline.consumers.sinks.model_fit import ModelFit
from wakeline.consumers.sinks.sink import Sink
from wakeline.consumers.sinks.topics import TopicSink
from wakeline.consumers.store.checkpoint import CheckpointStore
from wakeline.stream.policy import Policy

logger = logging.getLogger(__name__)

_POLL_RECORDS = 128
_BACKLOG_BYTES = 1 << 18  # some 3,000 reports in one poll, which is more than a live feed brings


class WorkerMeter(Meter, Protocol):
    def ready(self, part: str, is_ready: bool = True) -> None: ...
    def working(self) -> None: ...
    def lag(self, records: Mapping[int, int]) -> None: ...


@dataclass(frozen=True)
class WorkerSettings:
    cluster: Cluster
    policy: Policy
    step_interval_s: float
    session_timeout_s: float


class Worker:
    def __init__(
        self,
        settings: WorkerSettings,
        checkpoints: CheckpointStore,
        models: ModelSource,
        fit: ModelFit,
        sinks: Sequence[Sink],
        meter: WorkerMeter,
        describe_reports_topic: Callable[[], TopicFacts],
    ) -> None:
        self._checkpoints, self._fit, self._meter = checkpoints, fit, meter
        self._describe_reports_topic = describe_reports_topic
        self._name = secrets.token_hex(4)
        self._cluster, self._topics, self._orphans = settings.cluster, TopicSink(settings.cluster), Orphans()
        sinks = [self._topics, self._orphans, fit, *sinks]
        self._loop = ScoringLoop(models, settings.policy, settings.step_interval_s, sinks, meter)
        self._partitions: dict[TopicPartition, Partition] = {}
        self._announced_at = 0.0
        self._shared: tuple[object, object] = (None, None)  # the model and the policy whose layers are in Redis
        self._member = Member(settings.cluster, "workers", "reports", settings.session_timeout_s)
        self._consumer = self._member.consumer

    def _held(self) -> dict[TopicPartition, Partition]:
        return {key: partition for key, partition in self._partitions.items() if self._loop.holds(partition)}

    def _keep_only(self, kept: Collection[TopicPartition]) -> None:
        for key in self._partitions.keys() - kept:
            self._loop.release(self._partitions.pop(key))
            self._orphans.forget(key.partition)

    def _take(self, key: TopicPartition, topic: TopicFacts, stored_before: Place) -> None:
        began, partition = time.monotonic(), Partition(key, topic, self._checkpoints)
        committed = self._consumer.committed(key, metadata=True, timeout_ms=10_000)
        stamp = int(committed.metadata) if committed and (committed.metadata or "").isdecimal() else 0
        reached = max(stored_before, Place(committed.offset if committed else 0, stamp))
        if partition.offset < reached.offset:
            partition.published = reached
            self._checkpoints.note_rebuild(key.partition, unfinished=True)
            self._meter["rebuilds_total"].inc()
            logger.warning(
                "Partition %d: Redis has offset %d, but the group had reached %d; rebuilding from the retained log",
                *(partition.number, partition.offset, reached.offset),
            )
        self._partitions[key], tracks = partition, self._loop.hold(partition)
        logger.info(
            "Partition %d: took %d tracks at offset %d in %.1f s",
            *(partition.number, tracks, partition.offset, time.monotonic() - began),
        )

    def _follow_assignment(self) -> None:
        self._member.changed.clear()
        topic, assigned = self._describe_reports_topic(), self._consumer.assignment()
        self._checkpoints.check_layout(topic.partitions)
        self._loop.checkpoint()  # also shows whether another worker has had a partition meanwhile
        stored = {key: partition.stored for key, partition in self._partitions.items()}
        self._keep_only(self._held().keys() & assigned)
        new = assigned - self._partitions.keys()
        for key in sorted(assigned):
            if key in new:
                self._take(key, topic, stored.get(key, Place()))
            self._member.seek(key, self._partitions[key].resume())
        if rebuilt := [key for key in new if self._checkpoints.is_rebuilding(key.partition)]:
            standing, ends = standing_alerts(self._cluster), self._consumer.end_offsets(rebuilt, 10_000)
            self._orphans.suspect(standing, {key.partition: end for key, end in ends.items()}, topic.partitions)
        self._meter.ready("partitions")

    def _close_orphans(self) -> None:
        for partition in self._held().values():
            if self._orphans.is_due(partition.number, partition.offset):
                held = self._loop.open_episodes(partition)
                self._topics.write_alerts(self._orphans.closing_events(partition.number, held))
                self._topics.flush()
                self._checkpoints.note_rebuild(partition.number, unfinished=False)

    def _read(self, partition: Partition, records: Sequence[ConsumerRecord]) -> list[Delivery]:
        if (offset := partition.elsewhere(self._consumer, records)) is None:
            return partition.read(records, self._dead_letter)
        self._member.seek(partition.key, offset)
        return []

    def _dead_letter(self, record: ConsumerRecord, reason: str) -> None:
        logger.warning(
            "Partition %d: the record at %d goes to the dead letters: %s", record.partition, record.offset, reason
        )
        self._meter["dead_letters_total"].inc()
        self._topics.write_dead_letter(record, reason)

    def _commit_offsets(self) -> None:
        """For lag tools, and to notice that Redis has gone back in time."""
        offsets = {
            key: OffsetAndMetadata(held.stored.offset, str(held.stored.stamp), -1) for key, held in self._held().items()
        }
        if offsets and offsets.keys() <= self._consumer.assignment():
            self._consumer.commit_async(offsets)

    def _announce(self) -> None:
        """Tells Prometheus and the console how this worker is doing."""
        held = self._held()
        lag = {
            key.partition: max(0, (self._consumer.highwater(key) or 0) - held[key].offset)
            for key in held.keys() & self._consumer.assignment()
        }
        self._meter.lag(lag)
        model, policy = self._loop.model, self._loop.policy
        if model is not self._shared[0] or policy is not self._shared[1] or not self._checkpoints.layers_version():
            self._checkpoints.share_layers(encode_layers(model, policy), encode_routes(model))
            self._shared = model, policy
        status = {"lag": sum(lag.values()), "model": self._fit.status(), "faults": policy.faults}
        self._checkpoints.announce(self._name, status | {"muted": [*policy.muted], "exempt": [*policy.exempt]})

    def _turn(self) -> None:
        polled, now = poll_in_group(self._consumer, 100, _POLL_RECORDS), time.monotonic()
        if self._member.changed.is_set() or any(each.retake_at <= now for each in self._partitions.values()):
            self._follow_assignment()
            polled = {}  # it seeks, so what was just polled will come again
        held = self._held()
        deliveries = [each for key in polled if key in held for each in self._read(held[key], polled[key])]
        polled_bytes = sum(record.serialized_value_size for records in polled.values() for record in records)
        self._loop.turn(deliveries, behind=polled_bytes > _BACKLOG_BYTES)
        self._close_orphans()
        if now - self._announced_at >= CHECKPOINT_S:
            self._announced_at = now
            self._commit_offsets()
            self._announce()

    def run(self, stop: threading.Event) -> None:
        self._meter.ready("partitions", False)
        try:
            while not stop.is_set():
                self._meter.working()
                try:
                    self._turn()
                except (KafkaError, redis.RedisError) as error:
                    # What was computed may not have been published or stored, so it is done again from the checkpoint.
                    logger.warning("%s: %s; going back to the last checkpoint", type(error).__name__, error)
                    self._keep_only(())
                    self._topics.abandon()
                    self._member.changed.set()
                    self._meter.ready("partitions", False)
                    stop.wait(1)
            self._loop.checkpoint()
            self._commit_offsets()
        finally:
            self._member.leave()
            self._topics.close()
