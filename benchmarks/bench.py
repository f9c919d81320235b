"""What the benchmarks share."""

import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pyais

from wakeline.archive import Archive
from wakeline.base.toolkit.arrays import Table
from wakeline.producers.formats.nmea.encode import to_nmea
from wakeline.producers.messages import blank_messages
from wakeline.producers.reading import ReadOptions

COMMAND = [sys.executable, "-m", "wakeline"]
MANY_REPORTS = 6_000_000


def fastest(work: Callable[[], object], runs: int = 3) -> float:
    seconds = []
    for _ in range(runs):
        began = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - began)
    return min(seconds)


def run(*arguments: object, one_core: bool = False, environment: Mapping[str, str] | None = None) -> tuple[float, int]:
    """The seconds that a command takes, start-up included, and its peak memory in MB."""
    began, peak = time.perf_counter(), 0
    pinned = ["taskset", "--cpu-list", "0"] if one_core else []
    process = psutil.Popen(
        [*pinned, *COMMAND, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=environment
    )
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.02)
    assert process.returncode == 0, arguments
    return time.perf_counter() - began, peak >> 20


@dataclass
class Bench:
    data: Path
    folder: Path
    model_folder: Path

    @property
    def traffic(self) -> Path:
        return self.data / "traffic" / "us-2020-01-01-first-4h.csv.gz"

    @cached_property
    def messages(self) -> Table:
        return Archive([str(self.traffic)], ReadOptions(), None).rows(0, sys.maxsize)

    @cached_property
    def many_reports(self) -> Path:
        """The traffic played forwards and backwards in turn, so that no ship jumps where two copies meet."""
        reports, path = pd.read_csv(self.traffic, parse_dates=["BaseDateTime"]), self.folder / "many.csv"
        start, times = reports.BaseDateTime.min(), reports.BaseDateTime
        span = times.max() - start + pd.Timedelta(minutes=1)
        about = {
            name: reports[name].mask(reports[name].lt(360) & reports.SOG.gt(1), ((reports[name] + 180) % 360).round(1))
            for name in ("COG", "Heading")
        }
        copies = reports, reports.assign(BaseDateTime=start + (times.max() - times), **about)
        for number, done in enumerate(range(0, MANY_REPORTS, len(reports))):
            copy = copies[number % 2].sort_values("BaseDateTime")[: MANY_REPORTS - done]
            copy["BaseDateTime"] += span * number
            copy.to_csv(path, mode="a", header=not number, index=False)
        return path

    @cached_property
    def model(self) -> Path:
        if not self.model_folder.exists():
            run("train", self.traffic, "--out", self.model_folder)
        return self.model_folder

    @cached_property
    def pyais_rate(self) -> float:
        """Position reports a second that pyais merely decodes, from a sample of the same traffic."""
        sentences = (line.rpartition("\\")[2].strip().encode() for line in to_nmea(self.messages[500_000:]))
        sample = list(islice((sentence for sentence in sentences if sentence.startswith(b"!AIVDM,1,")), 50_000))

        def decode() -> None:
            for sentence in sample:
                pyais.decode(sentence)

        return len(sample) / fastest(decode)

    def fleet(self, vessels: int, seconds: Table, start: float) -> Table:
        """Vessels that set out near real ones and keep straight on. They report in turn, at `seconds`."""
        moving = self.messages[self.messages["sog"] > 3]
        origins = np.random.default_rng(0).choice(moving, vessels)
        scatter = np.random.default_rng(1).normal(0, 0.15, (2, vessels))
        which = np.arange(len(seconds)) % vessels
        messages, own = blank_messages(len(seconds)), origins[which]
        degrees = own["sog"] * seconds / 3600 / 60
        course = np.radians(np.nan_to_num(own["cog"]))
        messages["mmsi"], messages["time"], messages["status"] = 211_000_001 + which, start + seconds, 0
        messages["lat"] = own["lat"] + scatter[0, which] + degrees * np.cos(course)
        messages["lon"] = (
            own["lon"] + scatter[1, which] + degrees * np.sin(course) / np.cos(np.radians(own["lat"])) + 180
        ) % 360 - 180
        messages["sog"], messages["cog"] = own["sog"], np.degrees(course)
        return messages
