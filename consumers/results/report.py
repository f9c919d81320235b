"""One offline page: the strangest tracks, with their maps and reasons."""

import io
import math
from collections import Counter
from collections.abc import Mapping
from importlib.resources import files
from typing import IO, Any

import jinja2
import numpy as np

from wakeline.consumers import fields
from wakeline.consumers.shoreline import shore_rings
from wakeline.stream.log.records import Table, joined, take
from wakeline.stream.output import Alert, Output

TRAIL_S = 60
_MAPPED, _LISTED = 20, 200
_WIDTH, _HEIGHT = 420, 280
_MOST_POINTS = 1500
_LOAD_BYTES = 100 << 20
_POINT = np.dtype(
    [("mmsi", "<u4"), ("track", "<i8"), ("time", "<f8"), *((name, "<f4") for name in ("lat", "lon", "sog", "score"))]
)
_SCORES = {
    "score": "Score",
    "dbn_bits": "Step network, bits",
    "summary_bits": "Summary network, bits",
    "tadfm_ratio": "TAD-FM length ratio",
}


class Trails:
    """Every track's path, on disk until it is known which are worth drawing."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def add(self, output: Output) -> None:
        points = np.empty(len(output.steps), _POINT)
        for name in _POINT.names or ():
            points[name] = output.steps[name]
        self._file.write(points.view(np.uint8).data)

    @property
    def loads(self) -> int:
        """In how many parts all the paths can be held."""
        return 1 + self._file.seek(0, io.SEEK_END) // _LOAD_BYTES

    def of(self, mmsis: Table) -> Table:
        self._file.seek(0)
        found = []
        while len(points := np.frombuffer(self._file.read(_POINT.itemsize << 20), _POINT)):
            found.append(take(points, np.isin(points["mmsi"], mmsis)))
        return joined(found, _POINT)


def _line(xs: Table, ys: Table) -> str:
    return "M" + " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs.tolist(), ys.tolist(), strict=True))


def _coloured(xs: Table, ys: Table, scores: Table) -> list[tuple[int, str]]:
    """Stretches of a line, each with its level: 0 calm, 1 rising, 2 past the threshold."""
    levels = np.digitize(np.nan_to_num(scores), (0.5, 1.0))
    starts = np.flatnonzero(np.diff(levels, prepend=-1)).tolist()
    stretches = [(max(0, start - 1), end) for start, end in zip(starts, [*starts[1:], len(levels)], strict=True)]
    return sorted((int(levels[end - 1]), _line(xs[start:end], ys[start:end])) for start, end in stretches)


def _drawing(points: Table, peak_time: float) -> dict[str, Any] | None:
    """The hours around the track's peak."""
    points = points[~(np.abs(points["time"] - peak_time) > 3 * 3600)]
    points = points[:: 1 + len(points) // _MOST_POINTS]
    if not len(points):
        return None
    lats, lons, times = points["lat"].astype(float), np.unwrap(points["lon"].astype(float), period=360), points["time"]
    shrink = max(0.05, math.cos(math.radians(lats.mean())))
    pixel = 1.25 * max(np.ptp(lats) / _HEIGHT, np.ptp(lons) * shrink / _WIDTH, 0.02 / _HEIGHT)
    west, north = (
        (lons.min() + lons.max() - _WIDTH * pixel / shrink) / 2,
        (lats.min() + lats.max() + _HEIGHT * pixel) / 2,
    )
    box = west, north - _HEIGHT * pixel, west + _WIDTH * pixel / shrink, north
    land = [
        _line((ring[:, 0] - west) * shrink / pixel, (north - ring[:, 1]) / pixel) for ring in shore_rings(box, pixel)
    ]
    xs, ys, speeds = (lons - west) * shrink / pixel, (north - lats) / pixel, np.nan_to_num(points["sog"])
    top = max(5, math.ceil(speeds.max()))
    return {
        "land": " ".join(land),
        "path": _coloured(xs, ys, points["score"]),
        "end": (round(xs[-1], 1), round(ys[-1], 1)),
        "width_nm": f"{_WIDTH * pixel * 60:.1f}",
        "speed": _coloured(
            (times - times[0]) / max(1, np.ptp(times)) * _WIDTH, 58 - speeds / top * 44, points["score"]
        ),
        "top_speed": top,
        "hours": f"{np.ptp(times) / 3600:.1f}",
    }


def _histogram(values: Table) -> dict[str, Any]:
    counts, edges = np.histogram(values, 30)
    return {
        "bars": (np.log1p(counts) / np.log1p(counts.max())).tolist(),
        "counts": counts.tolist(),
        "low": edges[0],
        "high": edges[-1],
    }


def render_report(
    tracks: Table, trails: Trails, raised: Mapping[tuple[int, int], list[Alert]], facts: dict[str, Any]
) -> str:
    listed, points = fields.records(fields.track_columns(tracks[:_LISTED])), trails.of(tracks["mmsi"][:_MAPPED])
    for rank, (track, record) in enumerate(zip(tracks, listed, strict=False)):
        record["alerts"] = raised.get((record["mmsi"], record["track"]), [])
        if rank < _MAPPED and track["score"] > 0:
            own = (points["mmsi"] == track["mmsi"]) & (points["track"] == track["track"])
            record["drawing"] = _drawing(points[own], track["peak_time"])
    events = [
        alert["data"] for alerts in raised.values() for alert in alerts if alert["type"] == "wakeline.alert.raised"
    ]
    scores = {title: tracks[name][np.isfinite(tracks[name])] for name, title in _SCORES.items()}
    template = files("wakeline.consumers.results").joinpath("report.html.j2").read_text("utf-8")
    return (
        jinja2.Environment(autoescape=True, trim_blocks=True)
        .from_string(template)
        .render(
            tracks=listed,
            track_count=len(tracks),
            vessel_count=len(np.unique(tracks["mmsi"])),
            outside_count=int(np.count_nonzero(tracks["outside_share"] > 0.5)),
            alert_counts=Counter(data["kind"] for data in events if data["severity"] != "info").most_common(),
            histograms={title: _histogram(values) for title, values in scores.items() if len(values)},
            width=_WIDTH,
            height=_HEIGHT,
            **facts,
        )
    )
