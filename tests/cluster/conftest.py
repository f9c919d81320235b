from pathlib import Path
from typing import NamedTuple

import pytest

from tests.processes import json_lines, wakeline

REAL = Path(__file__).parents[3] / "shared" / "data" / "traffic"


class Day(NamedTuple):
    file: Path
    hours: int
    scoring: tuple
    alerts: dict

    def over(self, seconds):
        return self.file, "--speed", self.hours * 3600 / seconds


@pytest.fixture(scope="session")
def day(tmp_path_factory, eventful_csv, model_folder):
    """A day of traffic and the alerts that `score` finds in it. It is real traffic where that is at hand."""
    folder, file, hours = tmp_path_factory.mktemp("day"), eventful_csv, 12
    if REAL.is_dir():
        file, hours, model_folder = REAL / "socal-2018-06-05.csv.gz", 24, folder / "model"
        wakeline("train", REAL / "socal-2018-06-01_04.csv.gz", "--out", model_folder)
    scoring = "--model", model_folder, "--budget", 10
    wakeline("score", file, *scoring, "--out", folder)
    alerts = {alert["id"]: alert for alert in json_lines((folder / "alerts.jsonl").read_text())}
    assert len(alerts) >= 10
    return Day(file, hours, scoring, alerts)
