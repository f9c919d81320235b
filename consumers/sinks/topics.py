"""A worker's output to Kafka: alerts, activities, scores, and the records that it could not read."""

import json
from typing import Any

from kafka import KafkaProducer
from kafka.consumer.fetcher import ConsumerRecord

from wakeline.base.clients.kafka import Cluster
from wakeline.base.toolkit.arrays import Table
from wakeline.consumers.cluster.scores import score_records
from wakeline.consumers.sinks.sink import Sink
from wakeline.models.model import Model
from wakeline.stream.output import Alert, Output

_DEAD_LETTER_BYTES = 900_000
_CLOUD_EVENT = [("content-type", b"application/cloudevents+json; charset=UTF-8")]


class TopicSink(Sink):
    def __init__(self, cluster: Cluster) -> None:
        self._cluster, self._producer = cluster, KafkaProducer(**cluster.producer())
        self._model_id: str | None = None
        self._unconfirmed: list[Any] = []

    def _send(self, name: str, value: bytes, **details: Any) -> None:
        self._unconfirmed.append(self._producer.send(self._cluster.topic(name), value, **details))

    def use_model(self, model: Model | None) -> None:
        self._model_id = model.id if model else None

    def write(self, reports: Table, output: Output) -> None:
        for mmsi, value in score_records(output, self._model_id):
            self._send("scores", value, key=None if mmsi is None else b"%d" % mmsi)
        for activity in output.activities:
            self._send(
                "activities", json.dumps(activity).encode(), key=activity["subject"].encode(), headers=_CLOUD_EVENT
            )
        self.write_alerts(output.alerts)

    def write_alerts(self, alerts: list[Alert]) -> None:
        for alert in alerts:
            self._send("alerts", json.dumps(alert).encode(), key=alert["subject"].encode(), headers=_CLOUD_EVENT)

    def write_dead_letter(self, record: ConsumerRecord, reason: str) -> None:
        origin = f"{record.topic}/{record.partition}/{record.offset}"
        headers = [("reason", reason.encode()), ("origin", origin.encode())]
        self._send("dead-letters", (record.value or b"")[:_DEAD_LETTER_BYTES], headers=headers)

    def flush(self) -> None:
        if self._unconfirmed:
            self._producer.flush(30)
        for future in self._unconfirmed:
            future.get(1)
        self._unconfirmed.clear()

    def abandon(self) -> None:
        """Stops waiting for what was written, since it is going to be written again."""
        self._unconfirmed.clear()

    def close(self) -> None:
        self._producer.close(5)
