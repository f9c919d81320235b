"""Builds the starter model: `python -m wakeline.learning.starter FOLDER`, from NOAA's records in that folder."""

import logging
import sys
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from wakeline.archive import Archive
from wakeline.base.toolkit.arrays import Table
from wakeline.learning.training import train_model
from wakeline.models.model import STARTER_FOLDER
from wakeline.producers.reading import ReadOptions

_FILES = ("us-2020-01-01-first-4h.csv.gz", "ships-east-2020-01-01-early.csv.gz", "houston-2020-01-01.csv.gz")
_UNTIL = datetime(2020, 1, 1, 14, tzinfo=UTC).timestamp()  # the later hours are kept for measuring it


def public_reports(folder: Path) -> Iterator[Table]:
    log = Archive([str(folder / name) for name in _FILES], ReadOptions(), None).log()
    return (reports[reports["known"] < _UNTIL] for reports in log)


def build(folder: Path) -> None:
    train_model([public_reports(folder)], starter=True).save(STARTER_FOLDER)


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    build(Path(sys.argv[1]))
