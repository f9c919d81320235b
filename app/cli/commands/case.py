import logging
from pathlib import Path
from typing import TYPE_CHECKING

import click

from wakeline.base.errors import WakelineError
from wakeline.cli import options
from wakeline.cli.options import option
from wakeline.cli.period import period_options

if TYPE_CHECKING:
    from wakeline.producers.reading import ReadOptions
    from wakeline.stream.policy import Policy

logger = logging.getLogger(__name__)


@click.command()
@options.source_options
@option("--mmsi", type=int, help="The vessel.")
@option("--vessel", metavar="NAME", help="The same, by its name, IMO number or call sign.")
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), required=True, help="The HTML file to write.")
@period_options
@options.model_option
@options.policy_options
def case(
    sources: tuple[str, ...],
    reading: "ReadOptions",
    mmsi: int | None,
    vessel: str | None,
    out: Path,
    since: float | None,
    until: float | None,
    model: Path | None,
    policy: "Policy",
) -> None:
    """Write a printable case file on a vessel, from recorded traffic or a state folder."""
    if not (wanted := mmsi or vessel):
        raise click.UsageError("give --mmsi or --vessel")
    if out.is_file():
        with out.open("rb") as file:
            if (head := file.read(1000)) and b"<title>Wakeline case file" not in head:
                raise WakelineError(
                    f"{out} is not an earlier case file, and would be overwritten; choose another --out"
                )
    from wakeline.api.questions import Inquiry

    out.write_text(Inquiry(sources, reading, since, until, model, policy).case_file(wanted), "utf-8")
    logger.info("The case file is in %s", out)
