"""One offline page: the alerts and the strangest tracks, with their maps and reasons."""

import math
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import datetime
from itertools import chain
from typing import Any

import numpy as np

from wakeline.base.text import name_text
from wakeline.base.toolkit.arrays import Table, take
from wakeline.consumers import fields
from wakeline.consumers.results.geojson import outline_rings
from wakeline.consumers.results.pages import render_page
from wakeline.consumers.results.sketch import Sketch, ZoneShapes, coloured, line
from wakeline.consumers.results.trails import Trails
from wakeline.stream.output import Alert
from wakeline.stream.zones import Zones

_MAPPED, _LISTED = 20, 200
_WIDTH, _HEIGHT = 420, 280
_OVERVIEW = 1080, 480
_SCENES, _SCENE_S = 100, 2700
_MOST_POINTS, _FRAMED_AHEAD = 1500, 4
_MOST_DOUBTED, _DOUBTED_DEGREES = 100, 1.0
_SCORES = {
    "score": "Score",
    "dbn_bits": "How unlikely its movements were",
    "summary_bits": "How unlikely its track was as a whole",
    "tadfm_ratio": "Share of its way sailed in an unusual manner",
}


def _around(points: Table, mmsi: int | None, moment: float, seconds: float) -> Table:
    """The points are in order of vessel."""
    mmsis = points["mmsi"]
    points = points[bisect_left(mmsis, mmsi or 0) : bisect_right(mmsis, mmsi or 0)]
    points = take(points, ~(np.abs(points["time"] - moment) > seconds))
    return points[:: 1 + len(points) // _MOST_POINTS]


def _drawing(points: Table, peak_time: float, zones: ZoneShapes) -> dict[str, Any] | None:
    if not len(points):
        return None
    sketch = Sketch(points["lat"], points["lon"], zones, _WIDTH, _HEIGHT)
    times, speeds = points["time"], np.nan_to_num(points["sog"])
    top = max(5, math.ceil(speeds.max()))
    peak = np.abs(times - peak_time).argmin()
    return {
        "sketch": sketch,
        "peak": sketch.spot(points["lat"][peak], points["lon"][peak]),
        "peak_x": round((times[peak] - times[0]) / max(1, np.ptp(times)) * _WIDTH, 1),
        "path": coloured(*sketch.project(points["lat"], points["lon"]), points["score"]),
        "end": sketch.spot(points["lat"][-1], points["lon"][-1]),
        "speed": coloured((times - times[0]) / max(1, np.ptp(times)) * _WIDTH, 58 - speeds / top * 44, points["score"]),
        "top_speed": top,
        "hours": f"{np.ptp(times) / 3600:.1f}",
    }


def _episodes(alerts: Iterable[Alert]) -> list[dict[str, Any]]:
    """Each that is not a note, at the latest word of its gravest finding: critical ones first, and then by time."""
    latest: dict[str, dict[str, Any]] = {}
    for alert in alerts:
        data = alert["data"]
        if data["evidence"] and data["about"] == data["kind"]:
            latest[data["episode"]] = data | {"time": alert["time"]}
        elif data["episode"] in latest:
            latest[data["episode"]]["later"] = data | {"time": alert["time"]}
    wanted = (episode for episode in latest.values() if episode["severity"] != "info")
    return sorted(wanted, key=lambda episode: (episode["severity"] != "critical", episode["time"]))


def _scene(episode: dict[str, Any], points: Table, rivals: Table, zones: ZoneShapes) -> dict[str, Any]:
    (lat, lon), moment = _place(episode), datetime.fromisoformat(episode["time"]).timestamp()
    own, other = (_around(points, episode[name], moment, _SCENE_S) for name in ("mmsi", "other_mmsi"))
    parts = outline_rings(episode["outline"]) if episode.get("outline") else []
    outline = np.concatenate([np.empty((0, 2)), *parts])
    doubted = _around(rivals, episode["mmsi"], moment, _SCENE_S)[:_MOST_DOUBTED]
    doubted = doubted[np.hypot(doubted["lat"] - lat, doubted["lon"] - lon) < _DOUBTED_DEGREES]
    ways = [
        np.array([(point["lat"], point["lon"], point["radius_m"]) for point in episode[name]])
        for name in ("forecast", "other_forecast")
        if name in episode
    ]
    ahead = np.concatenate([np.empty((0, 3)), *(way[:_FRAMED_AHEAD] for way in ways)])
    lats = np.concatenate([[lat], own["lat"], other["lat"], doubted["lat"], outline[:, 1], ahead[:, 0]])
    lons = np.concatenate([[lon], own["lon"], other["lon"], doubted["lon"], outline[:, 0], ahead[:, 1]])
    sketch = Sketch(lats, lons, zones, _WIDTH, _HEIGHT)
    return {
        "sketch": sketch,
        "rivals": [sketch.spot(fix["lat"], fix["lon"]) for fix in doubted],
        "forecasts": [line(*sketch.project(way[:, 0], way[:, 1])) for way in ways],
        "rings": [(*sketch.spot(*place), sketch.pixels(radius_m)) for *place, radius_m in ahead.tolist() if radius_m],
        "at": sketch.spot(lat, lon),
        "path": coloured(*sketch.project(own["lat"], own["lon"]), own["score"]),
        "outline": " ".join(line(*sketch.project(part[:, 1], part[:, 0])) for part in parts),
        "other": len(other) and line(*sketch.project(other["lat"], other["lon"])),
        "other_from": len(other) and sketch.spot(other["lat"][0], other["lon"][0]),
    }


def _place(episode: dict[str, Any]) -> tuple[float, float]:
    return episode["position"]["lat"], episode["position"]["lon"]


def _draw_episodes(episodes: list[dict[str, Any]], trails: Trails, rivals: Table, zones: ZoneShapes) -> Sketch | None:
    """Gives the first their own maps, and each its place on the map of all, which it returns."""
    if not (placed := [episode for episode in episodes if episode["position"]["lat"] is not None]):
        return None
    drawn = placed[: max(_SCENES, sum(episode["severity"] == "critical" for episode in placed))]
    points = trails.of(np.array([episode[name] or 0 for episode in drawn for name in ("mmsi", "other_mmsi")]))
    for episode in drawn:
        episode["scene"] = _scene(episode, points, rivals, zones)
    lats, lons = np.array(list(map(_place, placed))).T
    overview = Sketch(lats, lons, zones, *_OVERVIEW)
    for episode in placed:
        episode["at"] = overview.spot(*_place(episode))
    return overview


def _histogram(values: Table) -> dict[str, Any]:
    counts, edges = np.histogram(values, 30)
    return {
        "bars": (np.log1p(counts) / np.log1p(counts.max())).tolist(),
        "counts": counts.tolist(),
        "low": edges[0],
        "high": edges[-1],
    }


def render_report(
    tracks: Table,
    trails: Trails,
    rivals: Table,
    raised: Mapping[tuple[int, int], list[Alert]],
    vessels: list[dict[str, Any]],
    zones: Zones,
    facts: dict[str, Any],
) -> str:
    listed, points = fields.records(fields.track_columns(tracks[:_LISTED])), trails.of(tracks["mmsi"][:_MAPPED])
    shapes = ZoneShapes(zones.names, zones.geometries)
    for rank, (track, record) in enumerate(zip(tracks, listed, strict=False)):
        record["alerts"] = raised.get((record["mmsi"], record["track"]), [])
        if rank < _MAPPED and track["score"] > 0:
            own = _around(take(points, points["track"] == track["track"]), track["mmsi"], track["peak_time"], 3 * 3600)
            record["drawing"] = _drawing(own, track["peak_time"], shapes)
    episodes = _episodes(chain.from_iterable(raised.values()))
    overview = _draw_episodes(episodes, trails, take(rivals, np.argsort(rivals["mmsi"], kind="stable")), shapes)
    others = tracks[np.isin(tracks["mmsi"], [episode["other_mmsi"] or 0 for episode in episodes])]
    scores = {title: tracks[name][np.isfinite(tracks[name])] for name, title in _SCORES.items()}
    return render_page(
        "results/report.html.j2",
        vessels=[vessel for vessel in vessels[:_MAPPED] if vessel["risk"]],
        episodes=episodes,
        overview=overview,
        names={mmsi: name_text(name) for mmsi, name in others[["mmsi", "name"]].tolist() if name},
        tracks=listed,
        track_count=len(tracks),
        vessel_count=len(np.unique(tracks["mmsi"])),
        outside_count=int(np.count_nonzero(tracks["outside_share"] > 0.5)),
        alert_counts=Counter(episode["kind"] for episode in episodes).most_common(),
        histograms={title: _histogram(values) for title, values in scores.items() if len(values)},
        width=_WIDTH,
        **facts,
    )
