"""Builds the starter model: `python -m wakeline.learning.starter FOLDER`, from NOAA's records in that folder."""

import logging
import sys
from datetime import UTC, datetime
from pathlib import Path

from wakeline.archive import Archive
from wakeline.learning.training import train_model
from wakeline.models.model import STARTER_FOLDER
from wakeline.producers.reading import ReadOptions

_FILES = ("us-2020-01-01-first-4h.csv.gz", "ships-east-2020-01-01-early.csv.gz", "houston-2020-01-01.csv.gz")
_UNTIL = datetime(2020, 1, 1, 14, tzinfo=UTC).timestamp()  # the later hours are kept for measuring it


def build(folder: Path) -> None:
    log = Archive([str(folder / name) for name in _FILES], ReadOptions(), None).log()
    train_model([(reports[reports["known"] < _UNTIL] for reports in log)], starter=True).save(STARTER_FOLDER)


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    build(Path(sys.argv[1]))
