"""`score`, `decode` and `run` from start to exit, the best of three, beside the rate at which pyais decodes."""

import gzip
import os
import shutil
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path

from benchmarks.bench import MANY_REPORTS, Bench, run

_MANY_LINES = 2_000_000


def _repeated_lines(bench: Bench) -> Path:
    lines = gzip.decompress((bench.data / "nmea" / "world-untimed.nmea.gz").read_bytes()).splitlines(keepends=True)
    (path := bench.folder / "many.nmea").write_bytes(b"".join(islice(cycle(lines), _MANY_LINES)))
    return path


def measure(bench: Bench) -> None:
    out, count = bench.folder / "out", len(bench.messages)
    scoring = "--model", bench.model, "--out", out

    def timed(title: str, rows: int, command: Callable[[], tuple[float, int]]) -> float:
        tries = []
        for _ in range(3):
            shutil.rmtree(out, ignore_errors=True)
            tries.append(command())
        (seconds, peak), rate = min(tries), rows / min(tries)[0]
        print(f"  {title}: {seconds:.1f} s, {peak} MB, {rate:,.0f} a second, {rate / bench.pyais_rate:.2f} times pyais")
        return seconds

    print(f"  pyais decodes {bench.pyais_rate:,.0f} reports a second")
    many, lines = bench.many_reports, _repeated_lines(bench)
    timed(f"score, {MANY_REPORTS:,} reports", MANY_REPORTS, lambda: run("score", many, *scoring))
    plain = timed(f"score, {count:,} reports", count, lambda: run("score", bench.traffic, *scoring))
    timed("the same on one core", count, lambda: run("score", bench.traffic, *scoring, one_core=True))
    for form in ("csv", "parquet"):
        arguments = "score", bench.traffic, *scoring, "--steps-format", form
        seconds = timed(f"with steps in {form}", count, lambda: run(*arguments))  # noqa: B023 - called at once
        print(f"    {seconds / plain:.2f} times the time, for {(out / f'steps.{form}').stat().st_size / 1e6:,.0f} MB")
    timed(f"decode, {_MANY_LINES:,} lines", _MANY_LINES, lambda: run("decode", lines))
    timed("run", count, lambda: run("run", bench.traffic, "--model", bench.model, "--state", out))
    print(f"  --help: {min(run('--help')[0] for _ in range(3)):.2f} s")
    few = bench.data / "nmea" / "norway-tag-blocks.nm4"
    empty = dict.fromkeys(("NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "TMPDIR"), str(bench.folder))
    first, *others = (run("score", few, *scoring, environment=os.environ | empty)[0] for _ in range(4))
    print(f"  score on a small log: {first:.0f} s the first time after an install, and then {min(others):.2f} s")
