"""`gnss-interference` on a real day in Houston, into which spoofing and jamming are written."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from benchmarks.bench import Bench
from wakeline.archive import Archive, file_log
from wakeline.base.geometry import METRES_PER_DEGREE
from wakeline.base.text import iso_time
from wakeline.base.toolkit.arrays import Table, joined, take
from wakeline.producers.messages import MESSAGE, Tally, checked
from wakeline.producers.reading import ReadOptions
from wakeline.producers.sequencing.sorting import SortedMessages
from wakeline.stream.engine import Engine
from wakeline.stream.log.records import RowKind

_ROUNDS, _HOUR = 5, 3600
_EAST = np.cos(np.radians(29.6))


def _onto_circle(away_m: float, radius_m: float) -> Callable[[Table, Table], None]:
    def spoof(fixes: Table, centre: Table) -> None:
        angles = fixes["time"] * 10 / max(radius_m, 1) + fixes["mmsi"] % 97
        fixes["lat"] = centre["lat"] + (away_m + radius_m * np.cos(angles)) / METRES_PER_DEGREE
        fixes["lon"] = centre["lon"] + radius_m * np.sin(angles) / METRES_PER_DEGREE / _EAST
        fixes["sog"], fixes["cog"] = 19.4 * (radius_m > 0), np.round(np.degrees(angles) + 90) % 360

    return spoof


def _shift(fixes: Table, centre: Table) -> None:
    fixes["lat"] += 0.2


def _jam(fixes: Table, centre: Table) -> None:
    fixes["lat"], fixes["lon"], fixes["sog"], fixes["cog"] = 91, 181, 102.3, 360


ATTACKS = {
    "onto a circle 8 NM away": _onto_circle(15_000, 400),
    "onto a wide circle 16 NM away": _onto_circle(30_000, 2500),
    "onto a circle among them": _onto_circle(1500, 200),
    "onto one point 3 NM away": _onto_circle(5500, 0),
    "all moved 12 NM": _shift,
    "no position": _jam,
}


def _warnings(messages: Table) -> list[dict]:
    engine = Engine()
    alerts = [alert for log in file_log(SortedMessages([messages])) for alert in engine.process(log).alerts]
    return [alert for alert in alerts if alert["type"].endswith("raised") and alert["data"]["severity"] != "info"]


def _subject(alert: dict) -> tuple[int, str]:
    return alert["data"]["mmsi"], alert["data"]["kind"]


def measure(bench: Bench) -> None:
    archive = Archive([str(bench.data / "traffic" / "houston-2020-01-01.csv.gz")], ReadOptions(), None)
    day, random = joined(list(archive.messages), MESSAGE), np.random.default_rng(2020)
    for centre in random.choice(day, _ROUNDS):
        start = day["time"][0] + random.integers(2 * _HOUR, 20 * _HOUR)
        hours = take(day, (day["time"] > start - 2 * _HOUR) & (day["time"] < start + 3 * _HOUR))
        range_m = np.hypot(hours["lat"] - centre["lat"], (hours["lon"] - centre["lon"]) * _EAST) * METRES_PER_DEGREE
        rows = (
            (hours["kind"] == RowKind.POSITION)
            & (range_m < 6000)
            & (hours["time"] > start)
            & (hours["time"] < start + _HOUR)
        )
        untouched = set(map(_subject, _warnings(hours)))
        print(f"  {len(np.unique(hours['mmsi'][rows]))} ships, for an hour from {iso_time(start)}")
        for name, attack in ATTACKS.items():
            attacked, fixes = hours.copy(), take(hours, rows)
            attack(fixes, centre)
            attacked[rows] = fixes
            new = [alert for alert in _warnings(checked(attacked, Tally())) if _subject(alert) not in untouched]
            times = [alert["time"] for alert in new if alert["data"]["kind"] == "gnss-interference"]
            after = [round(np.datetime64(time[:-1], "s").astype(float) - start) for time in times]
            others = Counter(alert["data"]["kind"] for alert in new if alert["data"]["kind"] != "gnss-interference")
            print(f"    {name}: raised after {after} s, with {others.total()} others {dict(others) or ''}", flush=True)
    for path in sorted((bench.data / "traffic").iterdir()):
        rows = sum(
            np.count_nonzero(log["kind"] == RowKind.INTERFERENCE)
            for log in Archive([str(path)], ReadOptions(), None).log()
        )
        print(f"  signs of interference in {path.name}, untouched: {rows}")
