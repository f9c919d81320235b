"""Feeds the console from a cluster: the topics from Kafka, and the rest from Redis."""

import json
import logging
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from itertools import compress
from typing import Any

import redis
from kafka import KafkaConsumer, TopicPartition
from kafka.errors import KafkaError

from wakeline.base.clients.kafka import CLOCKS_APART_MS, Cluster, TopicFacts
from wakeline.consumers.cluster.scores import read_rivals, read_steps
from wakeline.consumers.console.already_sent import AlreadySent
from wakeline.consumers.console.feed_reports import FeedReports
from wakeline.consumers.console.layers import decode_routes
from wakeline.consumers.console.report_follower import ReportFollower
from wakeline.consumers.console.state import ConsoleState
from wakeline.consumers.sinks.topics import TopicSink
from wakeline.consumers.store.checkpoint import CheckpointStore
from wakeline.consumers.store.sent_marks import Mark
from wakeline.stream.output import Alert
from wakeline.stream.policy import Policy

logger = logging.getLogger(__name__)

_KEPT = ("alerts", "activities")  # each is read from where this console left off
_LOOK_BACK_S = {"scores": 2 * 3600, "feeds": 60}
_STATUS_S, _PATIENCE_MS = 2.0, 10_000
_EXCHANGE_S = 0.2
_FEW_ALERTS = 100


class Follower:
    """Every console reads everything, outside any consumer group. `on_turn` is told whether Kafka is there."""

    def __init__(
        self,
        cluster: Cluster,
        store: CheckpointStore,
        console: ConsoleState,
        topics: Mapping[str, TopicFacts],
        on_turn: Callable[[bool], None],
    ) -> None:
        self._on_turn = on_turn
        self._cluster, self._store, self._console = cluster, store, console
        self._kept_ids = {cluster.topic(name): topics[name].id for name in _KEPT}
        self._feeds = FeedReports()
        self._layers_of: object = None
        self._checked = 0.0
        self._reports, console.raise_alerts = ReportFollower(cluster, console), self._publish
        self._sent = AlreadySent(store.sent_marks(topics["alerts"].id), [each.outbox for each in console.forwarders])
        self._acts = store.shared_acts(console.history)
        self._from_redis: dict[str, Any] = {"model": None, "lag": None, "trouble": None}

    def _publish(self, alerts: list[Alert]) -> None:
        if alerts:
            with closing(TopicSink(self._cluster)) as topics:
                topics.write_alerts(alerts)
                topics.flush()

    def _cursor(self, partition: TopicPartition) -> str:
        return f"kafka {self._kept_ids[partition.topic]} {partition.partition}"

    def _left_off(self, partition: TopicPartition) -> Mark:
        offset, stamp = (self._console.history.cursor(self._cursor(partition) + part) for part in ("", " stamp"))
        return Mark(offset or 0, stamp or 0)

    def _resume_at(self, consumer: KafkaConsumer, partition: TopicPartition) -> int:
        """A little before where it left off, since a broker that has lost records gives their offsets to new ones."""
        offset, stamp = self._left_off(partition)
        if not stamp:
            return offset
        end = consumer.end_offsets([partition])[partition]
        found = consumer.offsets_for_times({partition: max(0, stamp - CLOCKS_APART_MS)})[partition]
        return int(min(offset, found.offset if found else end))

    def _assign(self, consumer: KafkaConsumer) -> None:
        topics = {name: self._cluster.topic(name) for name in (*_KEPT, *_LOOK_BACK_S)}
        found = {
            name: [TopicPartition(topic, n) for n in consumer.partitions_for_topic(topic)]
            for name, topic in topics.items()
        }
        consumer.assign([partition for partitions in found.values() for partition in partitions])
        for partition in (partition for name in _KEPT for partition in found[name]):
            consumer.seek(partition, self._resume_at(consumer, partition))
        for partition in found["alerts"]:
            self._sent.note_read(partition.partition, self._left_off(partition))
        self._sent.start_new_outputs(consumer, found["alerts"], has_history=self._console.history.last_sequence() > 0)
        for name, seconds in _LOOK_BACK_S.items():
            ends, since = consumer.end_offsets(found[name]), int((time.time() - seconds) * 1000)
            for partition, start in consumer.offsets_for_times(dict.fromkeys(found[name], since)).items():
                consumer.seek(partition, start.offset if start else ends[partition])

    def _take(self, polled: Any) -> None:
        topic, record = polled.topic, json.loads(polled.value)
        if topic == self._cluster.topic("alerts"):
            self._console.history.add([record], self._sent.to(polled), synced=False)  # Kafka has it meanwhile
            self._console.keep_tracks([record])
        elif topic == self._cluster.topic("activities"):
            self._console.activities.add([record])
        elif topic == self._cluster.topic("feeds"):
            self._feeds.take(record)
        elif record["record"] == "steps":
            self._console.picture.observe(read_steps(record))
        elif record["record"] == "rivals":
            self._console.tracks.add_rivals(read_rivals(record))
        elif record["record"] == "segments":
            for segment in compress(
                zip(record["mmsi"], record["start"], record["end"], strict=True), record["anomalous"]
            ):
                self._console.picture.mark_segment(*segment)

    def _unread_alerts(self, consumer: KafkaConsumer) -> int:
        """Asking also shows whether Kafka is there, which a poll does not."""
        partitions = [each for each in consumer.assignment() if each.topic == self._cluster.topic("alerts")]
        ends = consumer.end_offsets(partitions, _PATIENCE_MS)
        return sum(max(0, end - (consumer.position(each, _PATIENCE_MS) or 0)) for each, end in ends.items())

    def _read_workers(self) -> None:
        workers = self._store.workers()
        model = next((worker["model"] for worker in workers if worker["model"]), None)
        if (version := self._store.layers_version()) != self._layers_of:
            layers, routes = self._store.layers()
            self._console.layers, self._console.routes = layers or self._console.layers, decode_routes(routes)
            self._layers_of = version
        for worker in workers[:1]:
            muted, exempt = (frozenset(worker.get(name, ())) for name in ("muted", "exempt"))
            self._console.policy = Policy(muted=muted, exempt=exempt)
        faults = sorted({fault for worker in workers for fault in worker.get("faults", ())})
        lag = f"{sum(worker['lag'] for worker in workers):,} records" if workers else None
        self._from_redis = {
            "model": model,
            "lag": lag,
            "trouble": None if workers else "No worker is running",
            "faults": faults,
        }

    def _follow_redis(self, stop: threading.Event) -> None:
        """In its own thread, so that a Redis that does not answer delays no alert."""
        reviewed_at = 0.0
        while not stop.wait(_EXCHANGE_S):
            try:
                if time.monotonic() - reviewed_at > _STATUS_S:
                    reviewed_at = time.monotonic()
                    self._sent.save()
                    self._read_workers()
                self._acts.exchange()
                self._console.exchange()
            except redis.RedisError:
                self._from_redis = {"model": None, "lag": None, "trouble": "Redis cannot be reached"}
            except Exception as error:  # the thread must outlive whatever goes wrong
                logger.warning("Cannot keep in step with the other consoles: %s", error)
                self._from_redis = self._from_redis | {"trouble": f"Verdicts are not being shared: {error}"}
                stop.wait(5)

    def _note_informed(self) -> None:
        for forwarder in self._console.forwarders:
            forwarder.turns.note_informed()

    def _refresh_status(self, unread_alerts: int) -> None:
        self._checked, status = time.monotonic(), self._from_redis
        trouble = f"The console is {unread_alerts:,} alerts behind" if unread_alerts > _FEW_ALERTS else None
        trouble = trouble or status["trouble"] or self._reports.trouble
        self._console.set_status(**status | {"feeds": self._feeds.merged(), "trouble": trouble})
        if not unread_alerts:
            self._note_informed()

    def _keep_place(self, partition: TopicPartition, last: Any) -> None:
        """Never ahead of what is on the disk."""
        activities, name = self._console.activities.database, self._cursor(partition)
        activities.sync()
        if not activities.is_holding:
            self._console.history.note_read({name: last.offset + 1, f"{name} stamp": last.timestamp})

    def _follow(self, consumer: KafkaConsumer, stop: threading.Event) -> None:
        replacements = self._console.history.database.replacements  # a new history is filled from the start
        self._assign(consumer)
        while not stop.is_set() and replacements == self._console.history.database.replacements:
            # Scores before alerts, so that an alert finds its track.
            for partition, records in sorted(consumer.poll(200).items(), reverse=True):
                for record in records:
                    try:
                        self._take(record)
                    except (ValueError, LookupError, TypeError, AttributeError) as error:
                        logger.warning("Skipped the record at %d of %s: %r", record.offset, partition.topic, error)
                if replacements != self._console.history.database.replacements:
                    return
                if partition.topic in self._kept_ids:
                    self._keep_place(partition, records[-1])
                if partition.topic == self._cluster.topic("alerts"):
                    self._sent.note_read(partition.partition, Mark(records[-1].offset + 1, records[-1].timestamp))
            if time.monotonic() - self._checked > _STATUS_S:
                self._console.keep_tracks([])
                self._refresh_status(self._unread_alerts(consumer))
                self._on_turn(True)

    def _follow_kafka(self, stop: threading.Event) -> None:
        while not stop.is_set():
            try:
                with closing(KafkaConsumer(**self._cluster.consumer(fetch_max_wait_ms=200))) as consumer:
                    self._follow(consumer, stop)
            except KafkaError as error:
                logger.warning("Kafka at %s is away (%s)", self._cluster.hosts, error)
                self._console.set_status(trouble="Kafka cannot be reached")
                self._note_informed()
                self._on_turn(False)
                stop.wait(2)

    def run(self, stop: threading.Event) -> None:
        self._acts.exchange()  # silences must be known before the alerts that they cover
        jobs = {"tracks": self._reports.run, "redis": self._follow_redis}
        threads = [threading.Thread(target=job, args=(stop,), name=name, daemon=True) for name, job in jobs.items()]
        for thread in threads:
            thread.start()
        try:
            self._follow_kafka(stop)
        finally:
            stop.set()
            for thread in threads:
                thread.join(5)
        with suppress(redis.RedisError):  # the next start makes up for it
            self._acts.exchange()
            self._sent.save()
