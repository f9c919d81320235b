from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wakeline.cli import options

if TYPE_CHECKING:
    from wakeline.services.console import ConsoleSettings

_REDIS_PATIENCE_S = 3.0  # an alert may be waiting on the answer


@click.command()
@options.kafka_option
@options.redis_options()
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
    console: "ConsoleSettings",
    security: dict[str, Any],
) -> None:
    """Serve the watch console for a cluster, and send its alerts on. Several may run at once."""
    from wakeline.base.clients.kafka import Cluster
    from wakeline.consumers.console.follower import Follower
    from wakeline.consumers.store.folders import locked
    from wakeline.monitoring.metrics import Metrics
    from wakeline.services.console import serving_console
    from wakeline.services.kafka_topics import ensure_topics
    from wakeline.services.lifetime import stop_on_signal
    from wakeline.services.servers import checkpoint_store, naming_failures

    cluster, metrics, stop = Cluster(kafka, prefix, security), Metrics("console"), stop_on_signal()

    def on_turn(has_kafka: bool) -> None:
        metrics.working()
        metrics.ready("console", has_kafka)

    with locked(folder := state / f"console-{prefix}", "console"), naming_failures(cluster):
        store = checkpoint_store(redis, redis_password, prefix, _REDIS_PATIENCE_S)
        topics = ensure_topics(cluster, with_reports=False)
        turns_of = partial(store.turns, topics["alerts"].id)
        with serving_console(console, folder, metrics, turns_of, store.shelf) as shown:
            Follower(cluster, store, shown, topics, on_turn).run(stop)
