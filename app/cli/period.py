"""The options that give a period."""

from collections.abc import Callable
from typing import Any

import click

from wakeline.base.text import period_edge
from wakeline.cli.options import option


def _seconds(_: click.Context, parameter: click.Parameter, text: str | None) -> float | None:
    try:
        return period_edge(text, is_end=parameter.name == "until")
    except ValueError:
        raise click.BadParameter("give a date or a time, such as 2024-03-07 or 2024-03-07T11:35") from None


def period_options(command: Callable[..., Any]) -> Callable[..., Any]:
    since = option("--since", metavar="TIME", callback=_seconds, help="A date or a time; UTC, unless it has a zone.")
    return since(option("--until", metavar="TIME", callback=_seconds, help="The whole day or minute counts.")(command))
