from pathlib import Path
from typing import Any

import click

from wakeline.cli import options
from wakeline.cli.options import option


@click.command()
@options.source_options
@options.model_option
@options.state_option
@option("--speed", type=click.FloatRange(0, min_open=True), help="Replay files at this multiple of real time.")
@option("--stay", is_flag=True, help="Keep the console open after the sources end.")
@option(
    "--record-mb",
    type=click.IntRange(0),
    default=1024,
    help="How much of the feed to keep for learning; 0 never learns.",
)
@options.policy_options
@options.console_options
@options.weather_option
@options.seed_option
def run(state: Path, **settings: Any) -> None:
    """Watch live feeds or replay files: alerts on standard output, and the console in a browser."""
    from wakeline.services.embedded import RunSettings, run_embedded
    from wakeline.services.lifetime import stop_on_signal

    run_embedded(RunSettings(state=state, **settings), stop_on_signal())
