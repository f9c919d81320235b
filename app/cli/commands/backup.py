import logging
from pathlib import Path

import click

logger = logging.getLogger(__name__)


@click.command()
@click.argument("state", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("target", type=click.Path(path_type=Path))
def backup(state: Path, target: Path) -> None:
    """Copy the state folder of a run or a console, even while it is in use.

    TARGET is a new folder. To restore, give it, or a copy of it, as --state.
    """
    from wakeline.consumers.store.backup import back_up

    size = back_up(state, target.resolve())
    logger.info("%s is a backup of %s (%.1f MB)", target, state, size / 1e6)
