"""What both an ingest and the picture write to Kafka."""

import json
from collections.abc import Iterable
from itertools import zip_longest
from typing import Any

from kafka import KafkaProducer

from wakeline.base.clients.kafka import Cluster
from wakeline.stream.log.wire import Batch

STATUS_S = 3.0
PATIENCE_S = 20.0


def send_reports(producer: KafkaProducer, cluster: Cluster, partitions: Iterable[Iterable[Batch]]) -> None:
    """Each partition's batches, one at a time: one that came after a failure would make the failed one a repeat."""
    for batches in zip_longest(*partitions):
        sent = [
            producer.send(cluster.topic("reports"), batch.encode(), partition=partition)
            for partition, batch in enumerate(batches)
            if batch
        ]
        producer.flush(PATIENCE_S)
        for future in sent:
            future.get(1)


def publish_feeds(producer: KafkaProducer, cluster: Cluster, sender: str, feeds: list[dict[str, Any]]) -> Any:
    """For the console. Gives the future of the record."""
    return producer.send(cluster.topic("feeds"), json.dumps({"version": 1, "from": sender, "feeds": feeds}).encode())
