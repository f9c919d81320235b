import logging
from pathlib import Path
from typing import TYPE_CHECKING

import click

from wakeline.options import option, seed_option, source_options, weather_option

if TYPE_CHECKING:
    from wakeline.producers.reading import ReadOptions

logger = logging.getLogger(__name__)


@click.command()
@source_options
@option("--out", type=click.Path(path_type=Path), required=True, help="The model folder to write.")
@weather_option
@seed_option
def train(sources: tuple[str, ...], reading: "ReadOptions", out: Path, weather: Path | None, seed: int) -> None:
    """Learn normal traffic from files, or from the topic kafka://HOSTS/wakeline.reports."""
    from wakeline.archive import Archive
    from wakeline.models.model import check_destination
    from wakeline.training import train_model

    check_destination(out)
    archive = Archive(sources, reading, weather)
    model = train_model(archive.log(), seed)
    model.save(out)
    logger.info("Model %s is in %s", model.id, out)
    logger.info("%s", archive.tally)
