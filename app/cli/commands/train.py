import logging
import re
from pathlib import Path
from typing import TYPE_CHECKING

import click

from wakeline.cli.options import option, seed_option, source_options, weather_option

if TYPE_CHECKING:
    from wakeline.producers.reading import ReadOptions

logger = logging.getLogger(__name__)


@click.command()
@source_options
@option("--out", type=click.Path(path_type=Path), required=True, help="The model folder to write.")
@weather_option
@seed_option
def train(sources: tuple[str, ...], reading: "ReadOptions", out: Path, weather: Path | None, seed: int) -> None:
    """Learn normal traffic from files, from a state folder of `run`, or from kafka://HOSTS/wakeline.reports."""
    from wakeline.archive import Archive
    from wakeline.consumers.store import state_folder
    from wakeline.learning.training import train_model
    from wakeline.models.model import check_destination
    from wakeline.stream.log.topics import Cluster

    check_destination(out)
    archive, topic = None, re.fullmatch(r"kafka://([^/]+)/(.+\.reports)", sources[0])
    if len(sources) == 1 and topic:
        from wakeline.producers.kafka.topic_source import read_reports

        model = train_model(read_reports(Cluster(topic[1], security=reading.kafka_security), topic[2]), seed)
    elif len(sources) == 1 and Path(sources[0], state_folder.FILE).is_file():
        model = train_model([state_folder.StateFolder(Path(sources[0])).recording()], seed)
    else:
        archive = Archive(sources, reading, weather)
        model = train_model([archive.log()], seed)
    model.save(out)
    logger.info("Model %s is in %s", model.id, out)
    if archive:
        logger.info("%s", archive.tally)
