import logging
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from wakeline.cli import options
from wakeline.cli.options import option

if TYPE_CHECKING:
    from wakeline.producers.reading import ReadOptions
    from wakeline.stream.policy import Policy

logger = logging.getLogger(__name__)


@click.command()
@partial(options.source_options, required=False)
@options.model_option
@option("--mmsi", type=int, help="The vessel to explain.")
@option("--vessel", metavar="NAME", help="The same, by its name, IMO number or call sign.")
@option("--models", is_flag=True, help="After its story, give what each model made of it.")
@option(
    "--at",
    type=datetime.fromisoformat,
    metavar="TIME",
    help="The moment for --models, which it implies.  [default: its strangest]",
)
@option("--ask", metavar="VARIABLE", help="Ask a network how likely each state of this variable is.")
@option("--given", multiple=True, metavar="VARIABLE=VALUE", help="What is known, for --ask.")
@option("--network", type=click.Choice(["step", "summary"]), default="step", help="The network to ask.")
@options.policy_options
@options.weather_option
def explain(
    sources: tuple[str, ...],
    reading: "ReadOptions",
    model: Path | None,
    mmsi: int | None,
    vessel: str | None,
    models: bool,
    at: datetime | None,
    ask: str | None,
    given: tuple[str, ...],
    network: str,
    policy: "Policy",
    weather: Path | None,
) -> None:
    """Tell what a vessel did and why it scored as it did, or put a question to a network.

    \b
      wakeline explain day.csv --model model --mmsi 367000140
      wakeline explain --model model --ask close --given type=tug
    """
    if not (ask or (sources and (mmsi or vessel))):
        raise click.UsageError("give files and --mmsi or --vessel to explain a vessel, or --ask to put a question")
    from wakeline.archive import Archive
    from wakeline.base.text import seconds_of
    from wakeline.consumers.questions.story import story_of
    from wakeline.learning.explaining import answer, explain_vessel
    from wakeline.learning.vessel_story import find_vessel, story_text
    from wakeline.models.model import Model, starter_model
    from wakeline.recorded import replayed

    learned = Model.load(model) if model else starter_model()
    if ask:
        print(answer(learned.steps if network == "step" else learned.summary, ask, given))
    if sources and (mmsi or vessel):
        archive = Archive(sources, reading, weather)
        with replayed(archive, learned, policy) as records:
            chosen = mmsi or find_vessel(records.tracks, vessel or "")
            print(story_text(story_of(records, chosen)))
        if models or at:
            print(f"\n{explain_vessel(archive.log(counted=False), learned, policy, chosen, seconds_of(at))}")
        logger.info("%s", archive.tally)
