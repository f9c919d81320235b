"""`wakeline evaluate` on real traffic on which no rule or threshold was chosen. Tune nothing on it, or it is spent."""

import json
from pathlib import Path

import pandas as pd

from benchmarks.bench import Bench, run
from wakeline.demo.traffic import read_trajectories

_PACKAGED = ("US_coastal_2020_06_30", "VirginiaBeach_2020_06_04_to_06_filtered")


def _as_csv(name: str, folder: Path) -> Path:
    messages, path = read_trajectories(f"{name}.traj"), folder / f"{name}.csv"
    pd.DataFrame({field: messages[field] for field in ("mmsi", "time", "lat", "lon")}).to_csv(path, index=False)
    return path


def _evaluate(bench: Bench, source: Path, *model: str) -> None:
    run("evaluate", source, *model, "--out", bench.folder)
    results = json.loads((bench.folder / "evaluation.json").read_text())
    hours, rate = results["hours_under_way"], results["alerts_per_100_hours_under_way"]["all warnings"]
    print(f"  {source.name}, {'the starter' if model else 'trained on its first three quarters'}")
    print(f"    {round(rate * hours / 100)} warnings in {hours:,.0f} hours under way: {rate} in 100")
    for name, found in results["experiments"].items():
        if "count" in found:
            caught, area = found["caught"]["all warnings"], found["roc_area"]["Wakeline"]
            print(f"    {name}: {found['count']} cases, {caught:.0%} caught, ROC area {area}", flush=True)


def measure(bench: Bench) -> None:
    packaged = [_as_csv(name, bench.folder) for name in _PACKAGED]
    for source in (*packaged, bench.data / "exports" / "marinetraffic.csv.gz"):
        _evaluate(bench, source, "--model", "starter")
    for source in packaged:
        _evaluate(bench, source)
