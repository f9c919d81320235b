"""Six real hours in Houston, played as two live receivers that overlap, of which one has a wrong clock."""

import numpy as np

from benchmarks.bench import Bench
from wakeline.archive import Archive
from wakeline.base.toolkit.arrays import Table, joined, take
from wakeline.producers.messages import MESSAGE, Chunk, Tally
from wakeline.producers.reading import ReadOptions
from wakeline.producers.sequencing.sequencer import Sequencer
from wakeline.stream.engine import Engine
from wakeline.stream.log.records import REPORT
from wakeline.stream.policy import Policy

_HOUR, _CHUNK_S = 3600, 4


def _warnings(hours: Table, error_s: float, untimed: bool = False) -> set[tuple[int, str, str]]:
    """Each hears two thirds of the port. An untimed one stamps its lines as they arrive, that much later."""
    south, north = np.quantile(hours["lat"], [1 / 3, 2 / 3])
    feeds = {"south": take(hours, hours["lat"] <= north), "north": take(hours, hours["lat"] >= south)}
    moments = np.arange(hours["time"][0], hours["time"][-1] + 60, _CHUNK_S)
    cuts = {
        name: np.searchsorted(feed["time"] + error_s * (untimed and name == "north"), moments)
        for name, feed in feeds.items()
    }
    feeds["north"]["time"] += error_s
    sequencer, logs = Sequencer(Tally()), []
    for index, now in enumerate(moments[1:]):
        for name, feed in feeds.items():
            due = feed[cuts[name][index] : cuts[name][index + 1]]
            logs.append(sequencer.push(Chunk(name, due, live=True, arrival=now, untimed=untimed and name == "north")))
    alerts = Engine(None, Policy(budget=10)).process(joined([*logs, sequencer.drain()], REPORT)).alerts
    raised = [alert for alert in alerts if alert["type"].endswith("raised") and alert["data"]["severity"] != "info"]
    return {(alert["data"]["mmsi"], alert["data"]["kind"], alert["time"]) for alert in raised}


def measure(bench: Bench) -> None:
    archive = Archive([str(bench.data / "traffic" / "houston-2020-01-01.csv.gz")], ReadOptions(), None)
    day = joined(list(archive.messages), MESSAGE)
    hours = take(day, np.abs(day["time"] - day["time"][0] - 17 * _HOUR) < 3 * _HOUR)
    agreeing = _warnings(hours, 0)
    print(f"  warnings with agreeing clocks, at a budget of 10: {len(agreeing)}")
    for error_s, untimed in [*((s, False) for s in (45, -45, 120, _HOUR, 8 * _HOUR, -8 * _HOUR)), (45, True)]:
        found = _warnings(hours, error_s, untimed)
        print(
            f"  {error_s} s {'late' if untimed else 'out'}: {len(agreeing - found)} lost, {len(found - agreeing)} new"
        )
