import json
import logging
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wakeline.cli import options
from wakeline.cli.options import option
from wakeline.cli.tables import table

if TYPE_CHECKING:
    from wakeline.producers.reading import ReadOptions
    from wakeline.stream.policy import Policy

logger = logging.getLogger(__name__)

_TRAINING_SHARE = 0.75
_MOST_MESSAGES = 1_000_000


def _summary(results: dict[str, Any]) -> str:
    experiments = {name: figures for name, figures in results["experiments"].items() if "count" in figures}

    def section(title: str, key: str, *more: list[object]) -> str:
        rows = [[name, figures["count"], *figures[key].values()] for name, figures in experiments.items()]
        return f"{title}\n{table([['', 'cases', *experiments['all drawn'][key]], *rows, *more])}"

    rates = [
        [f"alerts in 100 {hours}, untouched", None, *results[key].values()]
        for hours, key in (
            ("hours under way", "alerts_per_100_hours_under_way"),
            ("vessel-hours", "alerts_per_100_vessel_hours"),
        )
    ]
    parts = [
        section("ROC area", "roc_area"),
        section("Share caught", "caught", *rates),
        section("Median delay in seconds", "median_delay_s"),
    ]
    if false_type := results["experiments"].get("false type"):
        shares = " and ".join(
            f"{share:.1%} by the {name}" for name, share in false_type["share_made_less_probable"].items()
        )
        parts.append(f"Of {false_type['tracks']} tracks, a false type made less probable: {shares}.")
    return "\n\n".join(parts)


@click.command()
@options.source_options
@options.model_option
@option(
    "--out", type=click.Path(file_okay=False, path_type=Path), help="A folder for evaluation.json, with the ROC curves."
)
@options.policy_options
@options.weather_option
@options.seed_option
def evaluate(
    sources: tuple[str, ...],
    reading: "ReadOptions",
    model: Path | None,
    out: Path | None,
    policy: "Policy",
    weather: Path | None,
    seed: int,
) -> None:
    """Measure a model by adding anomalies to traffic that it has not seen.

    Without a model, the first three quarters of the traffic are learned from, and the rest is tested on.
    """
    from wakeline.archive import Archive
    from wakeline.base.text import iso_time
    from wakeline.learning.evaluation.experiments import Evaluation
    from wakeline.learning.libraries import HOW_TO_INSTALL, can_train
    from wakeline.learning.training import train_model
    from wakeline.models.files import replace_file
    from wakeline.models.model import Model, starter_model

    learned = Model.load(model) if model else None
    if not learned and not can_train():
        logger.info("Evaluating the starter model; to learn these waters first, %s", HOW_TO_INSTALL)
        learned = starter_model()
    archive = Archive(sources, reading, weather)
    first = 0 if learned else int(_TRAINING_SHARE * archive.messages.count)
    messages = archive.rows(first, first + _MOST_MESSAGES)
    start, end = messages["time"][[0, -1]]
    learned = learned or train_model([(reports[reports["time"] < start] for reports in archive.log())], seed)
    logger.info("Testing on the traffic from %s to %s", iso_time(start), iso_time(end))
    if model and learned.facts["start"] < iso_time(end) and iso_time(start) < learned.facts["end"]:
        logger.warning("The model was trained on this period, so these figures flatter it")
    results = Evaluation(messages, learned, policy, archive.weather, seed).run()
    print(_summary(results))
    if out:
        out.mkdir(parents=True, exist_ok=True)
        replace_file(out / "evaluation.json", json.dumps(results).encode())
    logger.info("%s", archive.tally)
