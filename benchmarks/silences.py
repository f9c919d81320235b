"""`gone-dark` on real days, from which ships, areas or the whole feed are made to fall silent."""

from pathlib import Path

import numpy as np

from benchmarks.bench import Bench, run
from wakeline.archive import Archive, file_log
from wakeline.base.toolkit.arrays import Table, joined, take
from wakeline.models.model import Model
from wakeline.producers.messages import MESSAGE
from wakeline.producers.reading import ReadOptions
from wakeline.producers.sequencing.sorting import SortedMessages
from wakeline.stream.engine import Engine

_ROUNDS, _SHIPS = 20, 5
_HOUR = 3600


def _warned(messages: Table, model: Model | None) -> set[int]:
    engine = Engine(model)
    alerts = [alert["data"] for log in file_log(SortedMessages([messages])) for alert in engine.process(log).alerts]
    return {data["mmsi"] for data in alerts if (data["kind"], data["severity"]) == ("gone-dark", "warning")}


def _during(day: Table, start: float, seconds: float) -> Table:
    return (day["time"] > start) & (day["time"] < start + seconds)


def _silence_ships(day: Table, random: np.random.Generator) -> tuple[Table, set[int]]:
    """Cargo ships and tankers over 8 kn, which in truth were still heard half an hour later."""
    ships = (day["ship_type"] >= 70) & (day["ship_type"] < 90) & (day["sog"] > 8)
    silent, chosen = np.zeros(len(day), bool), set()
    for fix in day[random.permutation(np.flatnonzero(ships & _during(day, day["time"][0] + _HOUR, 21 * _HOUR)))]:
        own = day["mmsi"] == fix["mmsi"]
        if fix["mmsi"] not in chosen and np.count_nonzero(own & _during(day, fix["time"] + _HOUR / 2, _HOUR / 2)) >= 3:
            chosen.add(int(fix["mmsi"]))
            silent |= own & _during(day, fix["time"], 2 * _HOUR)
        if len(chosen) == _SHIPS:
            break
    return take(day, ~silent), chosen


def _dead_area(day: Table, random: np.random.Generator) -> Table:
    """All on one side of a moving vessel, or within 6 to 18 NM of it."""
    fix = day[random.choice(np.flatnonzero(day["sog"] > 5))]
    north, east = day["lat"] - fix["lat"], (day["lon"] - fix["lon"]) * np.cos(np.radians(fix["lat"]))
    return (north > 0, north < 0, east > 0, east < 0, np.hypot(north, east) < random.uniform(0.1, 0.3))[
        random.integers(5)
    ]


def _measure_day(path: Path, model: Model | None) -> None:
    print(f"  {path.name}, {'trained on other days' if model else 'with the starter'}")
    archive = Archive([str(path)], ReadOptions(), None)
    day, random = joined(list(archive.messages), MESSAGE), np.random.default_rng(2020)
    untouched, caught, outages, dropouts = _warned(day, model), 0, 0, 0
    for _ in range(_ROUNDS):
        messages, chosen = _silence_ships(day, random)
        caught += len(_warned(messages, model) & chosen)
        start = day["time"][0] + random.uniform(2, 18) * _HOUR
        outages += len(_warned(take(day, ~_during(day, start, 29 * 60)), model) - untouched)
        lost = _dead_area(day, random) & _during(day, start, 3 * _HOUR)
        dropouts += len(_warned(take(day, ~lost), model) - untouched)
    print(f"  warnings on the untouched day: {len(untouched)}")
    print(f"  ships silenced for two hours that are raised: {caught} of {_ROUNDS * _SHIPS}")
    print(f"  warnings in {_ROUNDS} outages of 29 minutes: {outages}")
    print(f"  warnings in {_ROUNDS} three-hour losses of an area, with no receiver named: {dropouts}")


def measure(bench: Bench) -> None:
    run("train", bench.data / "traffic" / "socal-2018-06-01_04.csv.gz", "--out", model := bench.folder / "socal")
    _measure_day(bench.data / "traffic" / "houston-2020-01-01.csv.gz", None)
    _measure_day(bench.data / "traffic" / "socal-2018-06-05.csv.gz", Model.load(model))
