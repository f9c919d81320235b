"""Closes the alerts that stand in the topic, but that a rebuilt partition's tracks do not hold.

That comes of another model or tuning, or of a log that has been cut. Nothing else would ever clear them.
"""

import json
from collections.abc import Collection
from contextlib import closing, suppress

import numpy as np
from kafka import KafkaConsumer, TopicPartition

from wakeline.base.clients.kafka import Cluster
from wakeline.base.toolkit.arrays import Table
from wakeline.consumers.sinks.sink import Sink
from wakeline.stream.alerts.cloud_events import ENDED, TYPES, digest
from wakeline.stream.alerts.kinds import EpisodeChange
from wakeline.stream.log.partitions import partition_of
from wakeline.stream.output import Alert, Output


def standing_alerts(cluster: Cluster) -> list[Alert]:
    """The latest event of each episode that has not cleared."""
    latest: dict[str, Alert | None] = {}
    with closing(KafkaConsumer(**cluster.consumer())) as consumer:
        topic = cluster.topic("alerts")
        ends = consumer.end_offsets([TopicPartition(topic, n) for n in consumer.partitions_for_topic(topic)], 10_000)
        consumer.assign(list(ends))
        while any((consumer.position(key, 10_000) or 0) < end for key, end in ends.items()):
            if not (polled := consumer.poll(1000)):
                consumer.end_offsets(list(ends), 10_000)  # fails if Kafka has gone, which a poll does not
            for record in (record for records in polled.values() for record in records):
                with suppress(ValueError, LookupError, TypeError):
                    alert = json.loads(record.value)
                    if latest.get(episode := alert["data"]["episode"], alert):  # an event may come again after the end
                        latest[episode] = None if alert["type"] == TYPES[EpisodeChange.CLEARED] else alert
    return list(filter(None, latest.values()))


def _closing_event(last: Alert) -> Alert:
    data = last["data"]
    summary = (
        f"The {data['kind']} alert of {data['vessel']['name'] or data['mmsi']} is closed, since its track was lost "
        "and has been rebuilt: this is no all-clear."
    )
    identity = digest(data["episode"], "rebuilt").hex()
    return last | {
        "id": identity,
        "type": TYPES[EpisodeChange.CLEARED],
        "data": data | {"summary": summary, "evidence": [], "news": ENDED},
    }


class Orphans(Sink):
    def __init__(self) -> None:
        self._suspects: dict[int, dict[str, Alert]] = {}  # by partition and episode
        self._ends: dict[int, int] = {}

    def suspect(self, standing: list[Alert], ends: dict[int, int], partitions: int) -> None:
        """`ends` are the rebuilt partitions' offsets, beyond every report that could have raised these."""
        homes = partition_of(np.array([alert["data"]["mmsi"] for alert in standing], np.uint32), partitions)
        self._ends |= ends
        for number in ends:
            self._suspects[number] = {
                standing[at]["data"]["episode"]: standing[at] for at in np.flatnonzero(homes == number)
            }

    def write(self, reports: Table, output: Output) -> None:
        for suspects in self._suspects.values():
            for alert in output.alerts:
                if alert["type"] == TYPES[EpisodeChange.CLEARED]:
                    suspects.pop(alert["data"]["episode"], None)

    def forget(self, partition: int) -> None:
        self._suspects.pop(partition, None)

    def is_due(self, partition: int, offset: int) -> bool:
        return partition in self._suspects and offset >= self._ends[partition]

    def closing_events(self, partition: int, held: Collection[str]) -> list[Alert]:
        return [_closing_event(last) for episode, last in self._suspects.pop(partition).items() if episode not in held]
