from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wakeline import options

if TYPE_CHECKING:
    from wakeline.watchroom import WatchRoom


@click.command()
@options.kafka_option
@options.redis_options
@options.prefix_option
@options.state_option
@options.console_options
@options.kafka_security_options
def console(
    kafka: str,
    redis: str,
    redis_password: str | None,
    prefix: str,
    state: Path,
    room: "WatchRoom",
    security: dict[str, Any],
) -> None:
    """Serve the watch console for a cluster, and send its alerts to webhooks."""
    from wakeline.consumers.console.follower import Follower
    from wakeline.kafka_topics import ensure_topics
    from wakeline.lifetime import stop_on_signal
    from wakeline.metrics import Metrics
    from wakeline.servers import checkpoint_store, naming_failures
    from wakeline.stream.topics import Cluster

    cluster, metrics, stop = Cluster(kafka, prefix, security), Metrics("console"), stop_on_signal()
    with room.open(state / f"console-{prefix}", metrics) as desk, naming_failures(cluster):
        store = checkpoint_store(redis, redis_password, prefix)
        follower = Follower(cluster, store, desk, ensure_topics(cluster, with_reports=False)["alerts"].id)
        metrics.ready("console")
        follower.run(stop)
