"""Reaching a cluster's servers at start-up, where a failure should end the command with its cause."""

from collections.abc import Iterator
from contextlib import contextmanager

from kafka.errors import KafkaError
from redis import RedisError

from wakeline.base.clients.kafka import Cluster
from wakeline.base.clients.redis import check_server, connect
from wakeline.base.errors import WakelineError
from wakeline.consumers.store.checkpoint import CheckpointStore
from wakeline.services.kafka_topics import unreachable


@contextmanager
def naming_failures(cluster: Cluster) -> Iterator[None]:
    try:
        yield
    except KafkaError as error:
        raise unreachable(cluster, error) from error
    except RedisError as error:
        raise WakelineError(f"cannot use Redis: {error}") from error


def checkpoint_store(url: str, password: str | None, prefix: str, patience_s: float = 60) -> CheckpointStore:
    client = connect(url, password, patience_s)
    check_server(client)
    return CheckpointStore(client, prefix)
