"""One member of the scoring group: compute, publish and wait, then checkpoint."""

import json
import logging
import secrets
import threading
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, Protocol

import redis
from kafka import ConsumerRebalanceListener, KafkaConsumer, KafkaProducer, OffsetAndMetadata, TopicPartition
from kafka.errors import KafkaError

from wakeline.consumers.cluster.partition import Partition
from wakeline.consumers.cluster.scores import score_records
from wakeline.consumers.console.layers import encode_layers, model_status
from wakeline.consumers.store.checkpoint import CheckpointStore
from wakeline.models.model import Model
from wakeline.models.watch import ModelWatch
from wakeline.stream.engine import Engine
from wakeline.stream.log.records import Table
from wakeline.stream.log.topics import Cluster, TopicFacts, poll_in_group
from wakeline.stream.output import Output
from wakeline.stream.policy import Policy

logger = logging.getLogger(__name__)

_CHECKPOINT_S, _IDLE_CHECK_S, _RETAKE_S = 1.0, 5.0, 3.0
_POLL_RECORDS = 128
_DEAD_LETTER_BYTES = 900_000


class Meter(Protocol):
    """What a worker tells its metrics."""

    @property
    def drifted(self) -> bool: ...
    def __getitem__(self, name: str) -> Any: ...
    def ready(self, part: str, is_ready: bool = True) -> None: ...
    def lag(self, records: dict[int, int]) -> None: ...
    def use_model(self, model: Model | None) -> None: ...
    def observe(self, reports: Table, output: Output) -> None: ...


@dataclass(frozen=True)
class WorkerSettings:
    cluster: Cluster
    policy: Policy
    step_interval_s: float
    session_timeout_s: float


class _Assignments(ConsumerRebalanceListener):
    """Called on the client's own thread, which must not be kept waiting, so it only leaves word."""

    def __init__(self) -> None:
        self.changed = threading.Event()

    def on_partitions_assigned(self, assigned: Collection[TopicPartition]) -> None:
        self.changed.set()

    def on_partitions_revoked(self, revoked: Collection[TopicPartition]) -> None:
        """Redis decides who owns a partition, so there is nothing to hand over."""

    def on_partitions_lost(self, lost: Collection[TopicPartition]) -> None:
        self.changed.set()


class Worker:
    def __init__(
        self,
        settings: WorkerSettings,
        store: CheckpointStore,
        models: ModelWatch,
        meter: Meter,
        prepare: Callable[[], TopicFacts],
    ) -> None:
        self._settings, self._store, self._models, self._meter, self._prepare = settings, store, models, meter, prepare
        self._cluster, self._name = settings.cluster, secrets.token_hex(4)
        self._topic = prepare()
        self._held: dict[TopicPartition, Partition] = {}
        self._assignments, self._retake_at, self._tended = _Assignments(), 0.0, 0.0
        self._use_model()
        self._producer = KafkaProducer(**self._cluster.producer())
        timeout_ms = int(settings.session_timeout_s * 1000)
        self._consumer = KafkaConsumer(
            **self._cluster.consumer(
                group_id=f"{self._cluster.prefix}.workers",
                session_timeout_ms=timeout_ms,
                heartbeat_interval_ms=min(1000, timeout_ms // 3),
                max_partition_fetch_bytes=1 << 21,
                fetch_max_wait_ms=100,
                metadata_max_age_ms=15_000,
            )
        )
        self._consumer.partitions_for_topic(self._cluster.topic("reports"))  # or the first assignment may be empty
        self._consumer.subscribe([self._cluster.topic("reports")], listener=self._assignments)

    def _use_model(self) -> None:
        model = self._models.model
        self._meter.use_model(model)
        for held in self._held.values():
            held.engine.use_model(model)
        self._layers, self._layers_shared = encode_layers(model, self._settings.policy.zones), False

    def _take(self, partition: TopicPartition) -> None:
        began, stored = time.monotonic(), self._store.take(partition.partition, self._topic.id)
        if stored.offset < (reached := self._consumer.committed(partition, timeout_ms=10_000) or 0):
            self._meter["rebuilds_total"].inc()
            logger.warning(
                "Partition %d: Redis has offset %d, but the group had reached %d; rebuilding from the retained log",
                *(partition.partition, stored.offset, reached),
            )
        engine = Engine(self._models.model, self._settings.policy, self._settings.step_interval_s)
        self._held[partition] = Partition(engine, stored)
        took = time.monotonic() - began
        logger.info(
            "Partition %d: took %d tracks at offset %d in %.1f s",
            partition.partition,
            len(stored.tracks),
            stored.offset,
            took,
        )

    def _follow_assignment(self) -> None:
        self._assignments.changed.clear()
        self._topic, assigned = self._prepare(), self._consumer.assignment()
        self._store.check_layout(self._topic.partitions)
        for partition in list(self._held):
            self._checkpoint(partition)  # also shows whether another worker has had it meanwhile
            if partition not in assigned:
                self._held.pop(partition, None)
        for partition in sorted(assigned):
            if partition not in self._held:
                self._take(partition)
            try:
                self._consumer.seek(partition, self._held[partition].offset)
            except (ValueError, KafkaError):  # it has been assigned away again
                self._assignments.changed.set()
        self._retake_at = 0.0
        self._meter.ready("partitions")

    def _publish(self, partition: TopicPartition, output: Output, unreadable: list[tuple[Any, str]]) -> list[Any]:
        send, topic, model = self._producer.send, self._cluster.topic, self._models.model
        records = score_records(output, model.id if model else None)
        sent = [send(topic("scores"), value, None if mmsi is None else b"%d" % mmsi) for mmsi, value in records]
        sent += [
            send(topic("alerts"), json.dumps(alert).encode(), alert["subject"].encode()) for alert in output.alerts
        ]
        for record, reason in unreadable:
            logger.warning(
                "Partition %d: the record at %d goes to the dead letters: %s",
                partition.partition,
                record.offset,
                reason,
            )
            self._meter["dead_letters_total"].inc()
            headers = [
                ("reason", reason.encode()),
                ("origin", f"{record.topic}/{record.partition}/{record.offset}".encode()),
            ]
            sent.append(send(topic("dead-letters"), (record.value or b"")[:_DEAD_LETTER_BYTES], headers=headers))
        return sent

    def _score(self, polled: dict[TopicPartition, list[Any]]) -> None:
        sent, logged = [], []
        for partition, records in polled.items():
            if held := self._held.get(partition):
                if (missed := records[0].offset - held.offset) > 0:
                    logger.warning(
                        "Partition %d: Kafka no longer holds %d records that were due", partition.partition, missed
                    )
                intake = held.take(records, self._cluster.prefix, self._topic.partitions)
                output = held.engine.process(intake.reports)
                sent += self._publish(partition, output, intake.unreadable)
                logged += intake.logged
                self._meter.observe(intake.reports, output)
        if sent:
            self._producer.flush(30)
        for future in sent:
            future.get(1)
        for moment in logged:
            self._meter["latency_seconds"].observe(time.time() - moment)

    def _checkpoint(self, partition: TopicPartition) -> None:
        held, began = self._held[partition], time.monotonic()
        outcome = self._store.commit(partition.partition, held.stored, held.offset, held.engine.take_changes())
        held.checked = time.monotonic()
        self._meter["checkpoint_duration_seconds"].observe(held.checked - began)
        if outcome == "stored":
            held.stored = held.stored._replace(offset=held.offset)
            return
        why = "another worker has taken it" if outcome == "taken" else "Redis has come back empty or older"
        logger.warning("Partition %d: %s", partition.partition, why)
        del self._held[partition]
        # If Kafka still gives it to this worker by then, it is the other one that is out of date.
        self._retake_at = time.monotonic() + (_RETAKE_S if outcome == "taken" else 0)

    def _commit_offsets(self) -> None:
        """For lag tools, and to notice that Redis has gone back in time."""
        offsets = {partition: OffsetAndMetadata(held.stored.offset, "", -1) for partition, held in self._held.items()}
        if offsets and offsets.keys() <= self._consumer.assignment():
            self._consumer.commit_async(offsets)

    def _tend(self) -> None:
        now = time.monotonic()
        for partition, held in list(self._held.items()):
            if now - held.checked >= (_CHECKPOINT_S if held.offset != held.stored.offset else _IDLE_CHECK_S):
                self._checkpoint(partition)
        if now - self._tended < _CHECKPOINT_S:
            return
        self._tended = now
        self._commit_offsets()
        if self._models.refresh():
            self._use_model()
        assigned = self._consumer.assignment()
        ends = {partition: self._consumer.highwater(partition) or 0 for partition in self._held.keys() & assigned}
        lag = {partition.partition: max(0, end - self._held[partition].offset) for partition, end in ends.items()}
        self._meter.lag(lag)
        self._meter["active_tracks"].set(sum(held.engine.active_tracks for held in self._held.values()))
        self._store.announce(
            self._name, {"lag": sum(lag.values()), **model_status(self._models.model, self._meter.drifted)}
        )
        self._store.share_layers(self._layers, replace=not self._layers_shared)
        self._layers_shared = True

    def _turn(self) -> None:
        polled = poll_in_group(self._consumer, 100, _POLL_RECORDS)
        if self._assignments.changed.is_set() or 0 < self._retake_at <= time.monotonic():
            self._follow_assignment()  # it seeks, so what was just polled will come again
        else:
            self._score(polled)
        self._tend()

    def run(self, stop: threading.Event) -> None:
        self._meter.ready("partitions", False)
        try:
            while not stop.is_set():
                try:
                    self._turn()
                except (KafkaError, redis.RedisError) as error:
                    # What was computed may not have been published or stored, so it is done again from the checkpoint.
                    logger.warning("%s: %s; going back to the last checkpoint", type(error).__name__, error)
                    self._held.clear()
                    self._assignments.changed.set()
                    self._meter.ready("partitions", False)
                    stop.wait(1)
            for partition in list(self._held):
                self._checkpoint(partition)
            self._commit_offsets()
        finally:
            self._consumer.close(autocommit=False, timeout_ms=5000)
            self._producer.close(5)
