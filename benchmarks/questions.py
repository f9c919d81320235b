"""Who was there, and who is dark: real traffic with reports taken out, and the time of a query on a full store."""

import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from benchmarks.bench import Bench, fastest
from wakeline.archive import Archive
from wakeline.base.geometry import METRES_PER_DEGREE
from wakeline.base.toolkit.arrays import Table, joined, take
from wakeline.base.vessel_classes import is_large
from wakeline.consumers.questions.areas import Area
from wakeline.consumers.questions.detections import match_detections
from wakeline.consumers.questions.presence import presence
from wakeline.consumers.store.legs import FIX, apart_m
from wakeline.consumers.store.tracks import Tracks
from wakeline.producers.reading import ReadOptions
from wakeline.recorded import temporary_records
from wakeline.stream.behaviours.detected import DETECTION
from wakeline.stream.log.records import REPORT, RowKind

FILES = (
    "houston-2020-01-01",
    "socal-2018-06-01_04",
    "socal-2018-06-05",
    "us-2020-01-01-first-4h",
    "ships-east-2020-01-01-late",
)
_UNDER_WAY_KN, _RADIUS_M, _REMOVED_M, _HOUR = 3, 1000, 10_000, 3600
_SPOTS, _IMAGES = 20, 30


def fixes_in(path: Path) -> Table:
    log = joined(list(Archive([str(path)], ReadOptions(), None).log()), REPORT)
    return take(log, log["kind"] == RowKind.POSITION)


@contextmanager
def _stored(fixes: Table) -> Iterator[Tracks]:
    with temporary_records() as records:
        records.tracks.gather(fixes)
        records.tracks.store()
        yield records.tracks


def _inner(fixes: Table) -> Table:
    """The rows of vessels under way, with more than an hour of the file on each side."""
    times = fixes["time"]
    return np.flatnonzero((fixes["sog"] > _UNDER_WAY_KN) & (times > times.min() + 4500) & (times < times.max() - 4500))


def who_was_there(fixes: Table, seed: int) -> str:
    """Every report within 10 km of a spot is taken out for an hour. The truth is who was heard there before that."""
    counts = Counter[str]()
    for spot in take(fixes, np.random.default_rng(seed).choice(_inner(fixes), _SPOTS)):
        late_s, area = np.abs(fixes["time"] - spot["time"]), Area.around(spot["lat"], spot["lon"], _RADIUS_M)
        range_m, period = np.hypot(*apart_m(spot, fixes)), (spot["time"] - _HOUR / 2, spot["time"] + _HOUR / 2)
        around, removed = (late_s < 4 * _HOUR) & (range_m < 150_000), (late_s <= _HOUR / 2) & (range_m < _REMOVED_M)
        there = removed & (range_m <= _RADIUS_M)
        with _stored(take(fixes, around)) as tracks:
            anyway = {row["mmsi"] for row in presence(tracks, area, *period)}
        with _stored(take(fixes, around & ~removed)) as tracks:
            listed = [row["mmsi"] for row in presence(tracks, area, *period)]
        truth, moving = set(fixes["mmsi"][there]), set(fixes["mmsi"][there & (fixes["sog"] > _UNDER_WAY_KN)])
        counts.update(moving=len(moving), moving_listed=len(moving & set(listed)), all=len(truth))
        counts.update(all_listed=len(truth & set(listed)), others=len(set(listed) - truth - anyway))
        counts.update(silenced=len(set(fixes["mmsi"][removed])), first=len(truth & set(listed[: len(truth)])))
    return (
        f"listed {counts['moving_listed']} of {counts['moving']} under way, {counts['all_listed']} of {counts['all']} "
        f"in all ({counts['first']} ahead of the rest), and {counts['others'] / _SPOTS:.1f} others a spot, "
        f"of {(counts['silenced'] - counts['all']) / _SPOTS:.0f} that were silenced too"
    )


def who_is_dark(fixes: Table, seed: int, silent_s: float = 1500) -> str:
    """Each vessel's fix nearest to a moment is a detection. A quarter lose all their AIS, and the rest so long."""
    random, counts = np.random.default_rng(seed), Counter[str]()
    for moment in fixes["time"][random.choice(_inner(fixes), _IMAGES)]:
        late_s = np.abs(fixes["time"] - moment)
        rows = np.flatnonzero(late_s <= 90)
        rows = rows[np.argsort(late_s[rows])]
        seen = take(fixes, rows[np.unique(fixes["mmsi"][rows], return_index=True)[1]])
        detections, noise = (
            np.full(len(seen), np.nan, DETECTION),
            random.normal(0, 100 / METRES_PER_DEGREE, (2, len(seen))),
        )
        detections["time"], detections["lat"] = seen["time"], seen["lat"] + noise[0]
        detections["lon"] = seen["lon"] + noise[1] / np.cos(np.radians(seen["lat"]))
        dark = random.random(len(seen)) < 0.25
        cut = (late_s <= silent_s / 2) & np.isin(fixes["mmsi"], seen["mmsi"])
        with _stored(take(fixes, (late_s < 2 * _HOUR) & ~cut & ~np.isin(fixes["mmsi"], seen["mmsi"][dark]))) as tracks:
            began = time.perf_counter()
            answers = match_detections(tracks, detections).rows
            found = np.array([row["mmsi"] or 0 for row in answers])
            counts.update(ms=round(1000 * (time.perf_counter() - began)), all=len(seen))
        right, moving = found == np.where(dark, 0, seen["mmsi"]), seen["sog"] > _UNDER_WAY_KN
        counts.update(moving=moving.sum(), right=(right & moving).sum(), all_right=right.sum())
        counts.update(dark=(dark & moving).sum(), dark_right=(dark & moving & right).sum())
        ships = moving & np.array([is_large(*size) for size in seen[["ship_type", "length"]].tolist()])
        counts.update(ships=ships.sum(), ships_right=(ships & right).sum())
        counts.update(false_dark=(~dark & moving & (found == 0)).sum())
        sure = np.array([row["chance"] >= 0.9 for row in answers])
        counts.update(sure=sure.sum(), sure_right=(sure & right).sum())
    return (
        f"{counts['right'] / counts['moving']:.1%} of {counts['moving']} under way are right "
        f"({counts['dark_right']} of {counts['dark']} dark ones; {counts['false_dark']} wrongly dark); "
        f"{counts['all_right'] / counts['all']:.0%} "
        f"with all; {counts['ships_right'] / counts['ships']:.1%} of {counts['ships']} large ships under way; "
        f"{counts['sure_right'] / counts['sure']:.1%} of {counts['sure']} with a chance of 0.9 or more; "
        f"{counts['ms'] // _IMAGES} ms for {counts['all'] // _IMAGES} detections"
    )


def _fill(tracks: Tracks, fixes: Table, days: int) -> tuple[float, float]:
    """With the four hours of US traffic again and again. Each time, every vessel leaps back, as after a silence."""
    block = np.empty(len(fixes), FIX)
    block["mmsi"] = fixes["mmsi"]
    for name in FIX["point"].names:
        block["point"][name] = fixes[name]
    for _ in range(days * 6):
        tracks._loose = [block.copy()]
        tracks.database.write_if_room(tracks._file)
        block["point"]["time"] += 4 * _HOUR
    tracks._loose, last = [], take(fixes, np.arange(len(fixes)) < 250_000)
    last["time"] += days * 24 * _HOUR
    tracks.gather(last)
    tracks.store()
    return float(fixes["time"].min()), float(last["time"].max())


def time_queries(fixes: Table, days: int = 14) -> None:
    with tempfile.TemporaryDirectory() as folder:
        tracks = Tracks(Path(folder), days + 1)
        first, last = _fill(tracks, fixes, days)
        print(
            f"  {len(np.unique(fixes['mmsi'])):,} vessels, {days} days, {tracks.database.path.stat().st_size >> 20} MB"
        )
        spots = {"off Galveston": (29.2, -94.5), "Houston's channel": (29.73, -95.05), "off Miami": (25.9, -80.0)}
        for name, spot in spots.items():
            area = Area.around(*spot, 2000)
            for words, hours in (("an hour", 1), ("a day", 24), ("all", days * 24)):
                period = max(first, last - (hours + 50) * _HOUR), last - 50 * _HOUR * (words != "all")
                seconds = fastest(lambda area=area, period=period: presence(tracks, area, *period))
                print(f"  {name}, {words}: {1000 * seconds:.0f} ms, {len(presence(tracks, area, *period))} vessels")


def measure(bench: Bench) -> None:
    for name in FILES:
        fixes = fixes_in(bench.data / "traffic" / f"{name}.csv.gz")
        print(f"{name}\n  {who_was_there(fixes, 1)}\n  {who_is_dark(fixes, 1)}")
        print(f"  with the rest heard throughout, {who_is_dark(fixes, 1, -1)}", flush=True)
    time_queries(fixes_in(bench.traffic))
