import logging
from pathlib import Path
from typing import TYPE_CHECKING

import click

from wakeline.cli import options
from wakeline.cli.options import option

if TYPE_CHECKING:
    from wakeline.producers.reading import ReadOptions

logger = logging.getLogger(__name__)

PORT = 8651


@click.command()
@options.source_options
@options.kafka_option
@options.prefix_option
@option("--partitions", type=click.IntRange(1, 1024), help="How many the reports topic is created with.  [default: 12]")
@options.state_option
@option("--spool-mb", type=click.IntRange(1), default=1024, help="How much of a live feed to keep while Kafka is away.")
@option("--speed", type=click.FloatRange(0, min_open=True), help="Replay files at this multiple of real time.")
@options.listen_option
@options.weather_option
def ingest(
    sources: tuple[str, ...],
    reading: "ReadOptions",
    kafka: str,
    prefix: str,
    partitions: int | None,
    state: Path,
    spool_mb: int,
    speed: float | None,
    listen: str | None,
    weather: Path | None,
) -> None:
    """Decode feeds or files into Kafka, as one of any number of ingests."""
    from wakeline.base.clients.kafka import Cluster
    from wakeline.monitoring.metrics import Metrics
    from wakeline.producers.feed_status import FeedStatus
    from wakeline.producers.messages import Tally
    from wakeline.producers.sources import Sources
    from wakeline.producers.weather import read_weather
    from wakeline.services.ingesting import Ingest
    from wakeline.services.lifetime import stop_on_signal
    from wakeline.services.web import Site, serving

    tally, feeds, cluster = Tally(), FeedStatus(), Cluster(kafka, prefix, reading.kafka_security)
    metrics, observed = Metrics("ingest", tally, feeds), read_weather(weather, reading)
    with serving(Site(listen, PORT), metrics):
        opened = Sources(sources, reading, tally, feeds)
        Ingest(opened, observed, cluster, partitions, state, spool_mb << 20, metrics).run(speed, stop_on_signal())
    logger.info("%s", tally)
