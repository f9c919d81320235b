"""`train`, `evaluate`, `explain` and the Python interface, on a little traffic and on ten times as much or more."""

from collections.abc import Callable
from functools import partial

import pandas as pd

import wakeline
from benchmarks.bench import Bench, fastest, run


def _days(reports: pd.DataFrame, count: int) -> pd.DataFrame:
    """The same day over and over."""
    times = pd.to_datetime(reports.BaseDateTime)
    return pd.concat([reports.assign(BaseDateTime=times + pd.Timedelta(days=day)) for day in range(count)])


def _command(title: str, rows: int, *arguments: object) -> None:
    seconds, peak = run(*arguments)
    print(f"  {title}, {rows:,} reports: {seconds:.1f} s, {peak:,} MB", flush=True)


def _call(title: str, work: Callable[[pd.DataFrame], object], reports: pd.DataFrame) -> None:
    print(f"  wakeline.{title}, {len(reports):,} rows: {fastest(partial(work, reports), 2):.2f} s", flush=True)


def measure(bench: Bench) -> None:
    small = bench.data / "traffic" / "socal-2018-06-05.csv.gz"
    day, large = pd.read_csv(small), pd.read_csv(bench.traffic)
    _days(day, 10).to_parquet(ten_days := bench.folder / "ten-days.parquet")
    _call("train", wakeline.train, day)  # first, since the first training also compiles
    for rows, file in ((len(day), small), (10 * len(day), ten_days)):
        _command("train", rows, "train", file, "--out", bench.folder / "trained")
    for reports, file in ((day, small), (large, bench.traffic)):
        vessel = reports.MMSI.mode()[0]
        _command("evaluate", len(reports), "evaluate", file, "--model", "starter")
        _command("explain", len(reports), "explain", file, "--model", "starter", "--vessel", vessel)
    for reports in (day[:1000], day, large):
        _call("decode", wakeline.decode, reports)
        _call("score", partial(wakeline.score, model="starter"), reports)
    _call("score with steps", partial(wakeline.score, model="starter", steps=True), day)
