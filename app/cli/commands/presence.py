import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from wakeline.cli import options
from wakeline.cli.options import option
from wakeline.cli.period import period_options

if TYPE_CHECKING:
    from wakeline.producers.reading import ReadOptions


@click.command()
@options.source_options
@option("--lat", type=float, help="Of the spot, in degrees.")
@option("--lon", type=float, help="Of the spot, in degrees.")
@option("--radius-m", type=float, default=1000.0, help="Around the spot.")
@option("--area", type=options.FILE_PATH, help="A GeoJSON polygon, not a spot.")
@period_options
def presence(
    sources: tuple[str, ...],
    reading: "ReadOptions",
    lat: float | None,
    lon: float | None,
    radius_m: float,
    area: Path | None,
    since: float | None,
    until: float | None,
) -> None:
    """List as CSV the vessels that were at a place, or could have been, in recorded traffic or a state folder."""
    from wakeline.api.questions import Inquiry
    from wakeline.consumers.questions import presence as question
    from wakeline.consumers.questions.areas import area_asked
    from wakeline.consumers.results.spreadsheet import write_records

    place = area_asked(lat, lon, radius_m, area and area.read_bytes())
    with Inquiry(sources, reading, since, until).records() as records:
        write_records(sys.stdout, question.COLUMNS, question.presence(records.tracks, place, since, until))
