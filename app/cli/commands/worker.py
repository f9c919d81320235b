import logging
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wakeline.cli import options
from wakeline.cli.options import option

if TYPE_CHECKING:
    from wakeline.stream.policy import Policy

logger = logging.getLogger(__name__)

PORT = 8652


@click.command()
@options.kafka_option
@options.redis_options()
@options.model_option
@options.prefix_option
@option(
    "--step-interval",
    type=click.FloatRange(0),
    default=60.0,
    help="Seconds between a moving vessel's steps on the scores topic: 0 for all, inf for none.",
)
@option(
    "--session-timeout", type=click.FloatRange(1), default=15.0, help="Seconds before the group drops a silent worker."
)
@options.policy_options
@options.listen_option
@options.kafka_security_options
def worker(
    kafka: str,
    redis: str,
    redis_password: str | None,
    model: Path | None,
    prefix: str,
    step_interval: float,
    session_timeout: float,
    policy: "Policy",
    listen: str | None,
    security: dict[str, Any],
) -> None:
    """Score reports from Kafka, as one of any number of workers. One of them also keeps the picture."""
    from wakeline.base.clients.kafka import Cluster
    from wakeline.consumers.cluster.worker import Worker, WorkerSettings
    from wakeline.consumers.sinks.model_fit import FitMonitor, ModelFit
    from wakeline.consumers.store.orders import Orders
    from wakeline.models.reloading import ModelReloader
    from wakeline.monitoring.metrics import Metrics
    from wakeline.monitoring.scoring_metrics import ScoringMetrics
    from wakeline.producers.feed_status import FeedStatus
    from wakeline.producers.messages import Tally
    from wakeline.services.kafka_topics import ensure_topics
    from wakeline.services.lifetime import stop_on_signal
    from wakeline.services.picture_stage import PictureStage, running_beside, warm_up_picture
    from wakeline.services.servers import checkpoint_store, naming_failures
    from wakeline.services.web import Site, serving
    from wakeline.stream.engine import warm_up

    cluster, models, tally, feeds = Cluster(kafka, prefix, security), ModelReloader(model), Tally(), FeedStatus()
    metrics = Metrics("worker", tally, feeds)
    stop = stop_on_signal()
    with serving(Site(listen, PORT), metrics), naming_failures(cluster):
        store = checkpoint_store(redis, redis_password, prefix)
        policy = Orders.kept_in(None, store.shelf).joined_to(policy)
        settings = WorkerSettings(cluster, policy, step_interval, session_timeout)
        if not models.model:
            logger.info("There is no model, so the starter is used")
        warm_up()
        warm_up_picture()
        FitMonitor()  # loads its library, for which the first reports would wait
        if "reports" not in ensure_topics(cluster, with_reports=False):
            logger.info("Waiting for ingest to create %s", cluster.topic("reports"))
        while "reports" not in ensure_topics(cluster, with_reports=False):
            if stop.wait(0.5):
                return
        fit = ModelFit()
        sinks = [ScoringMetrics(metrics, fit)]
        scorer = Worker(settings, store, models, fit, sinks, metrics, lambda: ensure_topics(cluster)["reports"])
        picture_store = checkpoint_store(redis, redis_password, f"{prefix}:picture")
        with running_beside(PictureStage(cluster, picture_store, session_timeout, metrics, tally, feeds), stop):
            scorer.run(stop)
    logger.info("Stopped")
