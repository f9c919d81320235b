from pathlib import Path
from typing import TYPE_CHECKING

import click

from wakeline.cli.options import FILE_PATH, option, seed_option, source_options, weather_option

if TYPE_CHECKING:
    from wakeline.producers.reading import ReadOptions


@click.command()
@source_options
@option("--out", type=click.Path(path_type=Path), required=True, help="The model folder to write.")
@option("--verdicts", type=FILE_PATH, help="The console's verdicts.jsonl. What was confirmed is left out.")
@weather_option
@seed_option
def train(
    sources: tuple[str, ...], reading: "ReadOptions", out: Path, verdicts: Path | None, weather: Path | None, seed: int
) -> None:
    """Learn normal traffic from files, from a state folder of `run`, or from kafka://HOSTS/wakeline.reports."""
    from wakeline.api.jobs import train_on

    train_on(sources, reading, out, weather, seed, verdicts)
