import fcntl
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
def day(tmp_path_factory, eventful_csv, model_folder, worker_id):
    """A day of traffic and the alerts that `score` finds in it. It is real traffic where that is at hand."""
    base, file, hours = tmp_path_factory.getbasetemp(), eventful_csv, 12
    common = base if worker_id == "master" else base.parent  # so that pytest's processes train only once
    if REAL.is_dir():
        file, hours, model_folder = REAL / "socal-2018-06-05.csv.gz", 24, common / "day-model"
    scoring = "--model", model_folder, "--budget", 10
    with (common / "day.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not model_folder.exists():
            wakeline("train", REAL / "socal-2018-06-01_04.csv.gz", "--out", model_folder)
    wakeline("score", file, *scoring, "--out", folder := tmp_path_factory.mktemp("day"))
    alerts = {alert["id"]: alert for alert in json_lines((folder / "alerts.jsonl").read_text())}
    assert len(alerts) >= 10
    return Day(file, hours, scoring, alerts)
