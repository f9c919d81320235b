"""Thirty days in which vessels come and go, through `run` and through the cluster."""

import subprocess
import time
from collections.abc import Iterator

import numpy as np
import psutil

from benchmarks.bench import COMMAND, Bench
from benchmarks.cluster import rig, wait_for
from wakeline.producers.formats.nmea.encode import to_nmea

_DAYS, _VESSELS, _INTERVAL_S = 30, 300, 300
_REPORTED_DAYS = (5, 10, 15, 20, 25, 30)


def _days(bench: Bench) -> Iterator[bytes]:
    """Each day, new MMSIs sail for six hours and are never heard again; one vessel stays throughout."""
    visitors = bench.fleet(_VESSELS, np.arange(0, 6 * 3600, _INTERVAL_S / _VESSELS), 0)
    resident = np.repeat(visitors[:1], 86400 // 60)
    resident["time"], resident["mmsi"], resident["sog"] = np.arange(0, 86400, 60), 210_000_001, 0
    for day in range(_DAYS):
        messages = np.concatenate([visitors, resident])
        messages["mmsi"][: len(visitors)] += day * _VESSELS
        messages["time"] += 1.7e9 + day * 86400
        yield "".join(to_nmea(messages[np.argsort(messages["time"], kind="stable")])).encode()


def measure(bench: Bench) -> None:
    state = bench.folder / "soak"
    arguments = ["run", "-", "--state", state, "--model", bench.model, "--record-mb", 8]
    alone = psutil.Popen(
        [*COMMAND, *map(str, arguments)], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    with rig(bench) as cluster:
        ingest, worker = (
            cluster.start("ingest", "-", stdin=subprocess.PIPE),
            cluster.start("worker", "--model", bench.model),
        )
        wait_for(lambda: "took" in cluster.log("worker"))
        for day, lines in enumerate(_days(bench), 1):
            for process in (alone, ingest):
                process.stdin.write(lines)
                process.stdin.flush()
            if day in _REPORTED_DAYS:
                wait_for(lambda: max(process.cpu_percent(0.5) for process in (alone, ingest, worker)) < 25)
                time.sleep(2)
                memory = ", ".join(
                    f"{name} {process.memory_info().rss >> 20}"
                    for name, process in {"run": alone, "ingest": ingest, "worker": worker}.items()
                )
                sizes = {
                    name: sum(path.stat().st_size for path in state.glob(f"{name}*")) / 1e6
                    for name in ("engine", "history")
                }
                stored = cluster.redis.info("memory")["used_memory"] / 1e6
                print(
                    f"  day {day}, in MB: {memory}, Redis {stored:.1f}, "
                    f"state {sizes['engine']:.0f}, alert history {sizes['history']:.0f}",
                    flush=True,
                )
    alone.terminate()
    alone.wait()
