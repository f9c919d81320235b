"""Where a cluster's Kafka is, and what its topics are called."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

CLOCKS_APART_MS = 600_000  # at most, between the machines that write to one partition
_DAY_MS = 86_400_000
_FLUSHED = ("messages", "reports", "alerts", "activities")
# Each topic's last name, and the settings that it is created with.
TOPIC_SETTINGS = {
    "messages": {"retention.ms": 7 * _DAY_MS},  # for so long, no worker need be running
    "reports": {"retention.ms": 14 * _DAY_MS},  # enough to rebuild state from, and to train on
    "alerts": {"retention.ms": 90 * _DAY_MS},
    "activities": {"retention.ms": 90 * _DAY_MS},
    "scores": {"retention.ms": 2 * _DAY_MS},
    "feeds": {"retention.ms": _DAY_MS // 24},
    "dead-letters": {"retention.ms": 30 * _DAY_MS},
}


def topic_settings(name: str) -> dict[str, str]:
    settings = dict(TOPIC_SETTINGS[name])
    # Kafka deletes whole segments, which by default are a week long.
    settings["segment.ms"] = min(_DAY_MS, settings["retention.ms"] // 8)
    if name in _FLUSHED:  # or a lone broker would acknowledge what a power cut can still take
        settings["flush.messages"] = 1
    # The picture's clock is the broker's, which all ingests share.
    clock = {"message.timestamp.type": "LogAppendTime"} if name == "messages" else {}
    return {key: str(value) for key, value in settings.items()} | clock


class TopicFacts(NamedTuple):
    partitions: int
    id: str


@dataclass(frozen=True)
class Cluster:
    hosts: str
    prefix: str = "wakeline"
    security: Mapping[str, Any] = field(default_factory=dict, repr=False)

    def topic(self, name: str) -> str:
        return f"{self.prefix}.{name}"

    def client(self, **settings: Any) -> dict[str, Any]:
        """The arguments for any of kafka-python's clients."""
        patience = {"reconnect_backoff_max_ms": 2000, "bootstrap_timeout_ms": 8000}
        return {"bootstrap_servers": self.hosts.split(","), **patience, **self.security, **settings}

    def consumer(self, **settings: Any) -> dict[str, Any]:
        return (
            self.client(enable_auto_commit=False, allow_auto_create_topics=False, auto_offset_reset="earliest")
            | settings
        )

    def producer(self) -> dict[str, Any]:
        patience = {"request_timeout_ms": 10_000, "delivery_timeout_ms": 15_000, "max_block_ms": 5000}
        return self.client(allow_auto_create_topics=False, batch_size=1 << 18, linger_ms=5, **patience)


def poll_in_group(consumer: Any, timeout_ms: int, max_records: int | None = None) -> dict[Any, list[Any]]:
    """`poll`, for a member of a group.

    kafka-python 3.0.13 drops the result of a join that outlasts one poll: it joins again or, if it was new metadata
    that set the join off, is left without partitions for good. So a join is seen through here, and never cut short.
    """
    coordinator = consumer._coordinator
    if coordinator.rejoining:
        coordinator.request_rejoin()
    if coordinator.need_rejoin() and not coordinator.ensure_active_group(timeout_ms=5000):
        return {}
    return consumer.poll(timeout_ms, max_records)
