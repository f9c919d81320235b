from pathlib import Path
from typing import TYPE_CHECKING

import click

from wakeline.cli.options import (
    FILE_PATH,
    model_option,
    option,
    policy_options,
    seed_option,
    source_options,
    weather_option,
)

if TYPE_CHECKING:
    from wakeline.producers.reading import ReadOptions
    from wakeline.stream.policy import Policy


@click.command()
@source_options
@option("--out", type=click.Path(file_okay=False, path_type=Path), required=True, help="The folder for the results.")
@model_option
@option("--steps", is_flag=True, help="Also write steps.csv, with the scores of every 10-second step.")
@option("--steps-format", type=click.Choice(["csv", "parquet"], False), help="Write the steps, in this format.")
@option("--forecasts", is_flag=True, help="Also write forecasts.csv: where each vessel will be, at each half hour.")
@option("--detections", type=FILE_PATH, help="A CSV file from a radar or a satellite, to match with the traffic.")
@option("--footprint", type=FILE_PATH, help="The GeoJSON polygon that the detections cover, to tell who was not seen.")
@policy_options
@weather_option
@seed_option
def score(
    sources: tuple[str, ...],
    reading: "ReadOptions",
    out: Path,
    model: Path | None,
    steps: bool,
    steps_format: str | None,
    forecasts: bool,
    detections: Path | None,
    footprint: Path | None,
    policy: "Policy",
    weather: Path | None,
    seed: int,
) -> None:
    """Score recorded traffic. Without a model, learn one from the same files."""
    from wakeline.api.jobs import detections_of, score_on

    steps = steps or steps_format is not None
    score_on(
        sources,
        reading,
        out,
        model,
        steps,
        policy,
        weather,
        seed,
        steps_format=steps_format or "csv",
        forecasts=forecasts,
        detections=detections_of(detections, footprint, reading),
    )
