"""Creates the cluster's topics where they are missing."""

import time
from contextlib import closing

from kafka import KafkaAdminClient
from kafka.errors import TopicAlreadyExistsError, UnknownTopicOrPartitionError

from wakeline.base.clients.kafka import TOPIC_SETTINGS, Cluster, TopicFacts, topic_settings
from wakeline.base.errors import WakelineError

DEFAULT_PARTITIONS = 12
_SINGLE = ("messages", "feeds", "dead-letters")


def _describe(admin: KafkaAdminClient, cluster: Cluster) -> dict[str, TopicFacts]:
    present = set(admin.list_topics())
    names = {cluster.topic(name): name for name in TOPIC_SETTINGS if cluster.topic(name) in present}
    described = admin.describe_topics(list(names)) if names else []
    return {
        names[topic["name"]]: TopicFacts(len(topic["partitions"]), str(topic["topic_id"]))
        for topic in described
        if topic["partitions"]
    }


def ensure_topics(cluster: Cluster, partitions: int | None = None, with_reports: bool = True) -> dict[str, TopicFacts]:
    """Only ingest creates the reports topic, since it is ingest that is told how many partitions to make."""
    wanted = {name for name in TOPIC_SETTINGS if with_reports or name != "reports"}
    with closing(KafkaAdminClient(**cluster.client())) as admin:
        for _ in range(50):
            if not (missing := wanted - (found := _describe(admin, cluster)).keys()):
                if partitions and partitions != found["reports"].partitions:
                    raise WakelineError(
                        f"{cluster.topic('reports')} has {found['reports'].partitions} partitions, and its vessels "
                        f"cannot be moved; for {partitions}, start every command with a new --prefix"
                    )
                return found
            for name in missing:
                count = (partitions or DEFAULT_PARTITIONS) if name == "reports" else 1 if name in _SINGLE else 3
                settings = topic_settings(name)
                try:
                    admin.create_topics({cluster.topic(name): {"num_partitions": count, "configs": settings}})
                except TopicAlreadyExistsError:
                    time.sleep(0.1)
    raise UnknownTopicOrPartitionError(f"the topics under {cluster.prefix} were created, but did not appear")


def unreachable(cluster: Cluster, error: Exception | None) -> WakelineError:
    return WakelineError(f"cannot use Kafka at {cluster.hosts}; check the address, TLS and credentials: {error}")
