"""What happened at a place and time, from the stored tracks."""

import math
from itertools import islice
from typing import Any

import numpy as np

from wakeline.base.geometry import KNOT, METRES_PER_DEGREE
from wakeline.base.text import iso_seconds, iso_time
from wakeline.base.toolkit.arrays import Table
from wakeline.consumers import fields
from wakeline.consumers.rival_tracks import rival_lines
from wakeline.consumers.shoreline import Box
from wakeline.consumers.store.tracks import Tracks
from wakeline.stream.core.state import DOUBTS

REPLAY_S = 1200  # on each side of the finding
_NEARBY_M, _MOST_NEARBY = 5556.0, 8
_SEARCHED_M, _MOST_REPLAYED = 12_000.0, 200
_MOST_SHOWN = 1000
_MOST_RIVALS, _MOST_RIVAL_POINTS = 200, 1000
_FRESH_S = 900
_FASTEST_M_S = 60.0


def point_lists(points: Table) -> list[tuple[Any, ...]]:
    """Time, latitude, longitude, speed and course."""
    columns = fields.rounded(points, lat=5, lon=5, sog=1, cog=1).values()
    return list(zip(points["time"].tolist(), *(column.tolist() for column in columns), strict=True))


def rival_tracks(tracks: Tracks, mmsi: int, since: float, until: float) -> list[dict[str, Any]]:
    return [
        {"doubt": DOUBTS[line["doubt"][0]], "points": point_lists(line[:: 1 + len(line) // _MOST_RIVAL_POINTS])}
        for line in islice(rival_lines(tracks.rivals(mmsi, since, until)), _MOST_RIVALS)
    ]


def range_m(lat: Any, lon: Any, other_lat: Any, other_lon: Any) -> Any:
    return METRES_PER_DEGREE * np.hypot(
        ((other_lon - lon + 180) % 360 - 180) * np.cos(np.radians(lat)), other_lat - lat
    )


def _around(lat: float, lon: float) -> Box:
    north = _SEARCHED_M / METRES_PER_DEGREE
    east = north / max(0.01, math.cos(math.radians(lat)))
    return lon - east, lat - north, lon + east, lat + north


def _place_at(points: Table, moment: float) -> dict[str, Any] | None:
    """Between the fixes on each side, or else reckoned from the one before."""
    index = int(np.searchsorted(points["time"], moment, "right"))
    if not index or moment - points["time"][index - 1] > _FRESH_S:
        return None
    (when, lat, lon, sog, cog), *later = point_lists(points[index - 1 : index + 1])
    if later and later[0][0] - when <= _FRESH_S:
        then, next_lat, next_lon, *_ = later[0]
        share = (moment - when) / (then - when)
        lat, lon = lat + (next_lat - lat) * share, lon + ((next_lon - lon + 180) % 360 - 180) * share
    elif sog and cog is not None:
        run = sog * KNOT * (moment - when) / METRES_PER_DEGREE
        lon += run * math.sin(math.radians(cog)) / max(0.01, math.cos(math.radians(lat)))
        lat += run * math.cos(math.radians(cog))
    return {"lat": round(lat, 5), "lon": round((lon + 180) % 360 - 180, 5), "sog": sog, "cog": cog}


def _named(tracks: Tracks, mmsi: int) -> dict[str, Any]:
    return tracks.vessel(mmsi) or {"mmsi": mmsi, "name": None, "type": "unknown"}


def nearby(tracks: Tracks, mmsi: int, place: dict[str, Any], moment: float) -> list[dict[str, Any]]:
    """The nearest others, all brought to that one moment."""
    if (lat := place["lat"]) is None:
        return []
    ranged = []
    for other, points in tracks.traffic(_around(lat, place["lon"]), moment - _FRESH_S, moment + _FRESH_S).items():
        if other != mmsi and (there := _place_at(points, moment)):
            ranged.append((round(range_m(lat, place["lon"], there["lat"], there["lon"])), other, there))
    return [
        _named(tracks, other) | there | {"time": iso_time(moment), "range_m": metres}
        for metres, other, there in sorted(ranged)[:_MOST_NEARBY]
        if metres <= _NEARBY_M
    ]


def _place_of(tracks: Tracks, mmsi: int, moment: float) -> dict[str, Any] | None:
    return _place_at(tracks.points(mmsi, moment - _FRESH_S, moment + _FRESH_S), moment)


def _change(event: dict[str, Any]) -> str:
    change = event["type"].rpartition(".")[2]
    return change if change != "cleared" else "contact lost" if event["data"].get("contact_lost") else "ended"


def _moments(tracks: Tracks, episode: dict[str, Any], kept: list[list[Any]]) -> list[dict[str, Any]]:
    """Where and when it began, and each of its events."""
    since = iso_seconds(episode["since"])
    near = min(kept, key=lambda point: abs(point[0] - since), default=None)
    origin = _place_of(tracks, episode["mmsi"], since) or (
        {"lat": near[1], "lon": near[2]} if near and abs(near[0] - since) <= 300 else {"lat": None, "lon": None}
    )
    told = [{"what": _change(event), "time": event["time"], **event["data"]["position"]} for event in episode["events"]]
    heard = tracks.points(episode["mmsi"], since - _FRESH_S, iso_seconds(told[-1]["time"]))["time"]
    for moment in told:  # an event has the position of the last fix, which may be long before it
        before = heard[: np.searchsorted(heard, iso_seconds(moment["time"]), "right")]
        is_old = len(before) and iso_seconds(moment["time"]) - before[-1] > _FRESH_S
        moment["heard"] = iso_time(before[-1]) if is_old else None
    return [{"what": "began", "time": episode["since"], **origin}, *told]


def scene_of(tracks: Tracks, episode: dict[str, Any], kept: list[list[Any]]) -> dict[str, Any]:
    found, other = iso_seconds(episode["found"]), episode["other_mmsi"]
    own = _place_of(tracks, episode["mmsi"], found)
    # The alert may be of a second transmitter with the same MMSI.
    told = episode["position"]
    if not own or told["lat"] is None or range_m(told["lat"], told["lon"], own["lat"], own["lon"]) > _NEARBY_M:
        own = told
    first, last = (kept[0][0], kept[-1][0]) if kept else (found, found)
    period = min(first, found - REPLAY_S), max(last, found + REPLAY_S)
    points = other and point_lists(tracks.points(other, *period))
    return {
        "rivals": rival_tracks(tracks, episode["mmsi"], *period),
        "moments": _moments(tracks, episode, kept),
        "nearby": nearby(tracks, episode["mmsi"], own, found),
        "other": other and _named(tracks, other) | {"points": points},
    }


def replay_of(tracks: Tracks, episode: dict[str, Any]) -> dict[str, Any]:
    found, (lat, lon) = iso_seconds(episode["found"]), (episode["position"][axis] for axis in ("lat", "lon"))
    start, end = max(min(found - REPLAY_S, iso_seconds(episode["since"])), found - 6 * REPLAY_S), found + REPLAY_S
    around = {} if lat is None else tracks.traffic(_around(lat, lon), start - _FRESH_S, end)
    nearest = sorted(around, key=lambda mmsi: range_m(lat, lon, around[mmsi]["lat"], around[mmsi]["lon"]).min())
    shown = {mmsi: around[mmsi] for mmsi in nearest[:_MOST_REPLAYED]}
    for mmsi in filter(None, (episode["mmsi"], episode["other_mmsi"])):
        shown[mmsi] = tracks.points(mmsi, start - _FRESH_S, end)
    latest = max((int(points["time"][-1]) for points in shown.values() if len(points)), default=found)
    vessels = [_named(tracks, mmsi) | {"points": point_lists(points)} for mmsi, points in shown.items() if len(points)]
    return {"start": start, "end": max(found, latest), "found": found, "whole": latest > end - 120, "vessels": vessels}


def traffic_in(tracks: Tracks, box: Box, since: float, until: float) -> dict[str, Any]:
    around, middle = tracks.traffic(box, since, until), ((box[1] + box[3]) / 2, (box[0] + box[2]) / 2)
    nearest = sorted(around, key=lambda mmsi: range_m(*middle, around[mmsi]["lat"], around[mmsi]["lon"]).min())
    known = tracks.vessels(shown := nearest[:_MOST_SHOWN])
    vessels = [
        {"mmsi": mmsi, "name": facts.get("name"), "type": facts.get("type"), "points": point_lists(around[mmsi])}
        for mmsi in shown
        for facts in [known.get(mmsi, {})]
    ]
    return {"vessels": vessels, "left_out": len(around) - len(shown)}


def _stretches(vessel: dict[str, Any], points: Table, doubt: str | None) -> list[dict[str, Any]]:
    """A line for each stretch. It is cut at an hour's silence, at a jump and at 180 degrees."""
    lats, lons, intervals = points["lat"], points["lon"], np.diff(points["time"])
    jumps = range_m(lats[:-1], lons[:-1], lats[1:], lons[1:]) > _FASTEST_M_S * intervals + 2000
    features = []
    for stretch in np.split(points, 1 + np.flatnonzero((intervals > 3600) | jumps | (np.abs(np.diff(lons)) > 180))):
        if listed := point_lists(stretch) * (2 if len(stretch) == 1 else 1):  # a line needs two points
            times = fields.times(np.array([point[0] for point in listed], float)).tolist()
            line = {"type": "LineString", "coordinates": [[lon, lat] for _, lat, lon, *_ in listed]}
            facts = {"mmsi": vessel["mmsi"], "name": vessel["name"], "start": times[0], "end": times[-1]}
            features.append(
                {"type": "Feature", "geometry": line, "properties": facts | {"doubt": doubt, "times": times}}
            )
    return features


def track_geojson(vessel: dict[str, Any], points: Table, rivals: Table) -> dict[str, Any]:
    others = (each for line in rival_lines(rivals) for each in _stretches(vessel, line, DOUBTS[line["doubt"][0]]))
    return {"type": "FeatureCollection", "features": [*_stretches(vessel, points, None), *others]}
