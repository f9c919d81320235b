"""Options that several commands share. Each can also come from a `WAKELINE_*` variable or the settings file."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from wakeline.stream.kinds import KINDS

Command = Callable[..., Any]


def option(flag: str, *names: str, **details: Any) -> Callable[[Command], Command]:
    """A click option whose variable is named after the flag alone, so that it serves every command."""
    variable = "WAKELINE_" + flag.split("/")[0].removeprefix("--").replace("-", "_").upper()
    return click.option(flag, *names, **{"envvar": variable, "show_default": True, **details})


model_option = option("--model", type=click.Path(path_type=Path), help="A model folder made by `wakeline train`.")
seed_option = option(
    "--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="The same seed gives the same result."
)
weather_option = option(
    "--weather", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="A CSV file of hourly weather."
)


def policy_options(command: Command) -> Command:
    """Give the command a `policy` argument, made from the options that decide what is worth an alert."""

    @option(
        "--budget",
        type=click.FloatRange(0.01, 20),
        default=1.0,
        help="The most learned alerts to expect in 100 vessel-hours of normal traffic.",
    )
    @option("--mute", type=click.Choice(KINDS), multiple=True, metavar="KIND", help="Raise no alert of this kind.")
    @option("--exempt", type=int, multiple=True, metavar="MMSI", help="Raise no alert for this vessel.")
    @option("--zones", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="A GeoJSON file of zones.")
    @wraps(command)
    def with_policy(
        budget: float, mute: tuple[str, ...], exempt: tuple[int, ...], zones: Path | None, **others: Any
    ) -> Any:
        from wakeline.stream.policy import Policy
        from wakeline.stream.zones import Zones

        parsed = Zones.parse(zones.read_bytes() if zones else None)
        return command(policy=Policy(budget, frozenset(mute), frozenset(exempt), parsed), **others)

    return with_policy


def source_options(command: Command) -> Command:
    """Give the command its `sources`, and a `reading` argument that says how they are read."""

    @click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
    @option("--column", multiple=True, metavar="FIELD=NAME", help="Which column of a table holds a field.")
    @option("--date-order", type=click.Choice(["day-first", "month-first"]), help="How to read 04/03/2024.")
    @option(
        "--idle-timeout",
        type=click.FloatRange(0.1),
        default=120.0,
        help="Connect again after this many seconds without data.",
    )
    @wraps(command)
    def with_reading(column: tuple[str, ...], date_order: str | None, idle_timeout: float, **others: Any) -> Any:
        from wakeline.producers.archives.vocabulary import COLUMNS
        from wakeline.producers.reading import ReadOptions

        columns = {field.strip().lower(): name for field, _, name in (choice.partition("=") for choice in column)}
        if columns.keys() - COLUMNS.keys() or not all(columns.values()):
            raise click.UsageError(f"--column takes FIELD=NAME, where FIELD is one of {', '.join(COLUMNS)}")
        return command(reading=ReadOptions(columns, date_order, idle_timeout), **others)

    return with_reading
