import logging
import sys
from typing import TYPE_CHECKING

import click

from wakeline.cli.options import source_options

if TYPE_CHECKING:
    from wakeline.producers.reading import ReadOptions

logger = logging.getLogger(__name__)


@click.command()
@source_options
def decode(sources: tuple[str, ...], reading: "ReadOptions") -> None:
    """Print each message as a line of JSON, in input order."""
    from wakeline.producers.formats.json_lines import JsonLines
    from wakeline.producers.messages import Tally
    from wakeline.producers.progress import with_progress
    from wakeline.producers.sources import read_in_order

    tally, lines = Tally(), JsonLines()
    blocks = read_in_order(sources, reading, tally)
    try:
        for messages in blocks if sys.stdout.isatty() else with_progress(blocks, "Decoding", None, "messages", len):
            sys.stdout.buffer.write(lines.of(messages))
            sys.stdout.buffer.flush()
    except KeyboardInterrupt:
        logger.info("%s", tally)
        raise
    logger.info("%s", tally)
