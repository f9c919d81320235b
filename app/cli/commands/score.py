import logging
from pathlib import Path
from typing import TYPE_CHECKING

import click

from wakeline.cli.options import model_option, option, policy_options, seed_option, source_options, weather_option

if TYPE_CHECKING:
    from wakeline.producers.reading import ReadOptions
    from wakeline.stream.policy import Policy

logger = logging.getLogger(__name__)


@click.command()
@source_options
@option("--out", type=click.Path(file_okay=False, path_type=Path), required=True, help="The folder for the results.")
@model_option
@option("--steps", is_flag=True, help="Also write steps.csv, with the scores of every 10-second step.")
@policy_options
@weather_option
@seed_option
def score(
    sources: tuple[str, ...],
    reading: "ReadOptions",
    out: Path,
    model: Path | None,
    steps: bool,
    policy: "Policy",
    weather: Path | None,
    seed: int,
) -> None:
    """Score recorded traffic. Without a model, learn one from the same files."""
    from wakeline.archive import Archive
    from wakeline.consumers.results.folder import ResultFolder, check_results_folder
    from wakeline.learning.training import train_model
    from wakeline.models.errors import TooLittleTraffic
    from wakeline.models.model import Model
    from wakeline.stream.engine import Engine

    check_results_folder(out, steps)
    learned = Model.load(model) if model else None
    archive = Archive(sources, reading, weather)
    if learned:
        note = f"Scored with model {learned.id}."
    else:
        try:
            learned, note = train_model([archive.log(counted=False)], seed), "Normal was learned from the same traffic."
        except TooLittleTraffic as error:
            note = f"Scored with the starter model, as there is {error}."
        logger.info(note)
    tally = archive.tally
    with ResultFolder(out, steps) as results:
        engine = Engine(learned, policy, results.step_interval_s)
        for reports in archive.log():
            output = engine.process(reports)
            tally.dropped.update(output.dropped)
            results.add(output)
        facts = {"read": tally.read.total(), "dropped": (+tally.dropped).most_common(), "model_note": note}
        tracks = results.finish(facts | {"sources": [Path(source).name or source for source in sources]})
    if outside := int((tracks["outside_share"] > 0.5).sum()):
        logger.info("%s tracks lie mostly outside the model's area, and were judged by the starter", f"{outside:,}")
    logger.info(
        "%s tracks, %s with alerts: see %s", f"{len(tracks):,}", f"{len(results.raised):,}", out / "report.html"
    )
    logger.info("%s", tally)
