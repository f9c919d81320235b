import json
from collections import defaultdict
from contextlib import closing

import redis
from kafka import KafkaConsumer, TopicPartition

from tests.processes import until
from wakeline.base.toolkit.arrays import joined
from wakeline.producers.messages import MESSAGE
from wakeline.producers.sequencing.entries import decode_entries
from wakeline.stream.core.stored import LAYOUT_KEY
from wakeline.stream.log.records import REPORT
from wakeline.stream.log.wire import Repeats, decode_batch


class Harness:
    """One test's own topics and keys, on real servers."""

    def __init__(self, kafka, redis_server, prefix, start):
        self.kafka, self.redis_server, self.prefix, self._start = kafka, redis_server, prefix, start
        self.hosts = f"127.0.0.1:{kafka.port}"
        self.redis = redis.Redis("127.0.0.1", redis_server.port)

    def start(self, role, *arguments, **details):
        stored = [] if role == "ingest" else ["--redis", f"redis://127.0.0.1:{self.redis_server.port}"]
        brisk = ["--session-timeout", 3] if role == "worker" else []
        return self._start(role, "--kafka", self.hosts, "--prefix", self.prefix, *stored, *brisk, *arguments, **details)

    def _consumer(self):
        return closing(
            KafkaConsumer(bootstrap_servers=self.hosts, auto_offset_reset="earliest", enable_auto_commit=False)
        )

    def _ends(self, consumer, name):
        topic = f"{self.prefix}.{name}"
        return consumer.end_offsets([TopicPartition(topic, number) for number in consumer.partitions_for_topic(topic)])

    def records(self, name):
        with self._consumer() as consumer:
            ends, found = self._ends(consumer, name), []
            consumer.assign(list(ends))
            while any(consumer.position(partition) < end for partition, end in ends.items()):
                found += [record for records in consumer.poll(200).values() for record in records]
        return found

    def entries(self):
        """Each that the ingests have sent, however often."""
        sent = (each for record in self.records("messages") for each in decode_entries(record.value))
        return list({(sender, sequence): entry for sender, sequence, entry in sent}.values())

    def heard(self):
        return joined([entry.messages for entry in self.entries()], MESSAGE)

    def logs(self):
        """Each partition's, as a worker reads it."""
        repeats, rows = defaultdict(Repeats), defaultdict(list)
        for record in self.records("reports"):
            rows[record.partition].append(repeats[record.partition].new_rows(decode_batch(record.value)))
        return [joined(parts, REPORT) for parts in rows.values()]

    def offset(self, partition):
        return int(self.redis.hget(f"{self.prefix}:{partition}:facts", "offset") or 0)

    def stored_tracks(self):
        hashes = self.redis.keys(f"{self.prefix}:[0-9]*:tracks")
        return [key for name in hashes for key in self.redis.hkeys(name) if int(key) != LAYOUT_KEY]

    def settle(self):
        """Waits until every record has been scored and checkpointed."""
        with self._consumer() as consumer:
            (end,) = self._ends(consumer, "messages").values()
            until(lambda: self.offset("picture:0") >= end, 150)
            ends = self._ends(consumer, "reports")
        until(lambda: all(self.offset(partition.partition) >= end for partition, end in ends.items()), 150)

    def alerts(self):
        """By id. An alert that came twice must have been the same both times."""
        alerts = {}
        for record in self.records("alerts"):
            alert = json.loads(record.value)
            assert alerts.setdefault(alert["id"], alert) == alert
            assert record.key.decode() == alert["subject"]
        return alerts
