"""The routine that an alert suggests, the alerts that a routine would have excused, and routines to offer unasked."""

import json
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import compress
from typing import Any

import numpy as np

from wakeline.base.errors import WakelineError
from wakeline.base.geometry import METRES_PER_DEGREE
from wakeline.base.text import iso_seconds
from wakeline.base.vessel_classes import GROUPS, LARGE_M
from wakeline.consumers.results.wording import position_text
from wakeline.consumers.store.history import History
from wakeline.models.sea.ports import nearest_port, ports
from wakeline.stream.behaviours.registry import BY_NAME
from wakeline.stream.routines.reading import Routines, excusable_kinds

Episode = dict[str, Any]  # with its `events`, and the `points` of its track
Feature = dict[str, Any]

# By judgement: ships do a thing within a mile or two of each other near a port, and more loosely far from one.
_MARGINS_M, _MARGIN_SHARE = (2 * 1852, 5 * 1852), 0.25
_MOST_RADIUS_M, _ALIKE_M = 10 * 1852, 5 * 1852
_LEAST_FALSE, _MOST_FALSE, _MOST_TRIED, _PLACES_TRIED = 3, 300, 2000, 10
_FOUND_THERE = """severity = 1
    AND episode IN (SELECT episode FROM kinds WHERE kind IN (SELECT value FROM json_each(:kinds)))
    AND json_extract(data, '$.position.lat') BETWEEN :south AND :north
    AND json_extract(data, '$.position.lon') BETWEEN :west AND :east"""
_JUDGED = "episode IN (SELECT episode FROM verdicts) AND +severity = 1 AND +verdict IN ('false', 'confirmed')"


def _findings(episode: Episode) -> list[dict[str, Any]]:
    """The events that asked for an officer. Those of earlier releases do not say, and all count."""
    return [
        event
        for event in episode["events"]
        if not event["type"].endswith("cleared") and event["data"].get("news", "found") in ("found", "worse")
    ]


def _way(episode: Episode) -> list[dict[str, Any]]:
    """Where she went while it lasted. An episode outlasts its findings by their hold."""
    hold_s = BY_NAME[episode["kind"]].kind.hold_s
    start, end = (
        iso_seconds(episode["raised"]),
        iso_seconds(episode["cleared"]) - hold_s if episode["cleared"] else math.inf,
    )
    return [{"lat": lat, "lon": lon} for when, lat, lon, *_ in episode["points"] if start <= when <= end]


def _kind(event: dict[str, Any]) -> str:
    return event["data"].get("about", event["data"]["kind"])


def _offsets_m(places: Sequence[dict[str, Any]], origin: dict[str, Any]) -> np.ndarray:
    """North and east."""
    degrees = np.array(
        [(each["lat"] - origin["lat"], (each["lon"] - origin["lon"] + 180) % 360 - 180) for each in places]
    )
    return degrees * (METRES_PER_DEGREE, METRES_PER_DEGREE * math.cos(math.radians(origin["lat"])))


def _circle(places: Sequence[dict[str, Any]]) -> tuple[list[float], int]:
    origin, offsets = places[0], _offsets_m(places, places[0])
    offsets = offsets[np.hypot(*offsets.T) <= _MOST_RADIUS_M]
    north, east = middle = ((offsets.min(axis=0) + offsets.max(axis=0)) / 2).tolist()
    lon = origin["lon"] + east / METRES_PER_DEGREE / math.cos(math.radians(origin["lat"]))
    centre = [round((lon + 180) % 360 - 180, 5), round(origin["lat"] + north / METRES_PER_DEGREE, 5)]
    margin_m = np.clip(_MARGIN_SHARE * nearest_port(ports().table, centre[1], centre[0])[1], *_MARGINS_M)
    return centre, round(np.hypot(*(offsets - middle).T).max() + margin_m)


def _class_of(episodes: Sequence[Episode]) -> dict[str, Any]:
    """A vessel that gives no type is of no class. A small one's routine does not excuse a ship."""
    group, lengths = episodes[0]["vessel"]["type"], [each["vessel"].get("length") for each in episodes]
    if group not in GROUPS[1:]:
        return {"mmsi": episodes[0]["mmsi"]} if episodes[0]["mmsi"] else {}  # a dark vessel has none
    return {"ship_types": [group]} | (
        {"max_length": LARGE_M} if all(0 < (each or 0) < LARGE_M for each in lengths) else {}
    )


def proposal_for(episodes: Sequence[Episode]) -> Feature:
    """Of alerts that are alike: what was found in them, around where it was found, for their class of ship."""
    first, events = episodes[0], [event for episode in episodes for event in _findings(episode)]
    if any(episode["severity"] == "critical" for episode in episodes):
        raise WakelineError("a critical alert cannot be routine")
    if never := [_kind(event) for event in events if _kind(event) not in excusable_kinds()]:
        raise WakelineError(f"an alert of the kind {never[0]} cannot be routine")
    if not (places := [event["data"]["position"] for event in events if event["data"]["position"]["lat"] is not None]):
        raise WakelineError("the alert has no position")
    if first["kind"] == "zone" and "zone_rule" not in first:
        raise WakelineError("the alert is from an earlier release, which did not note the zone's rule")
    (centre, radius_m), whose = (
        _circle([*places, *(place for each in episodes for place in _way(each))]),
        _class_of(episodes),
    )
    who = (first["vessel"]["name"] or first["mmsi"]) if "mmsi" in whose else first["vessel"]["type"]
    where = position_text({"lon": centre[0], "lat": centre[1]})
    properties = {
        "name": f"{first['kind'].replace('-', ' ').capitalize()}, {who}, near {where}"[:80],
        "kinds": list(dict.fromkeys([first["kind"], *map(_kind, events)])),
        **whose,
        **({"zone_rule": first["zone_rule"]} if first["kind"] == "zone" else {}),
        "radius": radius_m,
        "episode": first["episode"],
    }
    return {"type": "Feature", "geometry": {"type": "Point", "coordinates": centre}, "properties": properties}


def _covers(routines: Routines, event: dict[str, Any], place: dict[str, Any], vessel: dict[str, Any]) -> bool:
    """Whenever it happened."""
    zone_rule = event["data"].get("zone_rule", _kind(event) == "zone")
    return routines.covering(_kind(event), vessel | place, 0, zone_rule) is not None


def would_excuse(routines: Routines, episode: Episode, other: dict[str, Any] | None = None) -> bool:
    """All of a warning's findings, all along her way. `other` is the second vessel, if it has one."""
    events, way = _findings(episode), _way(episode)
    found = [(event, event["data"]["position"]) for event in events]
    found += [(event, place) for event in events[-1:] for place in way[:: -1 - len(way) // _PLACES_TRIED]]
    return episode["severity"] == "warning" and all(
        _covers(routines, event, place, event["data"]["vessel"] | {"mmsi": episode["mmsi"]})
        or bool(other and _covers(routines, event, place, other))
        for event, place in found
    )


def with_track(history: History, episode: dict[str, Any]) -> Episode:
    return episode | {"points": (history.track(episode["episode"]) or {}).get("points", [])}


def _with_events(history: History, found: list[dict[str, Any]]) -> Iterator[Episode]:
    episodes = filter(None, (history.episode(each["episode"]) for each in found))
    return (with_track(history, episode) for episode in episodes)


def warnings_near(history: History, routines: Routines, kinds: Sequence[str]) -> Iterator[Episode]:
    """Of these kinds, about the area of the first routine; the latest first."""
    area, margin = routines.areas.index.zones[0], _MOST_RADIUS_M / METRES_PER_DEGREE  # she may have moved on since
    box = {side: area[side] + margin * sign for side, sign in (("south", -1), ("north", 1), ("west", -3), ("east", 3))}
    return _with_events(history, history.where(_FOUND_THERE, box | {"kinds": json.dumps(kinds)}, _MOST_TRIED))


def _likeness(episode: Episode) -> tuple[Any, ...]:
    return episode["kind"], episode.get("zone_rule"), json.dumps(_class_of([episode]))


def _near(episodes: list[Episode], centre: Episode) -> list[Episode]:
    offsets = _offsets_m([each["position"] for each in episodes], centre["position"])
    return list(compress(episodes, np.hypot(*offsets.T) <= _ALIKE_M))


def offers(history: History, routines: Routines) -> list[Feature]:
    """Where several like warnings were marked false, and none confirmed. Each lists its `episodes`."""
    alike: dict[tuple[Any, ...], list[Episode]] = {}
    for episode in _with_events(history, history.where(_JUDGED, {}, _MOST_FALSE)):
        if episode["position"]["lat"] is not None and not would_excuse(routines, episode):
            alike.setdefault(_likeness(episode), []).append(episode)
    made, offered = [], set[str]()
    for episodes in alike.values():
        for near in (_near(episodes, centre) for centre in episodes):
            names = [each["episode"] for each in near]
            if (
                len(near) >= _LEAST_FALSE
                and offered.isdisjoint(names)
                and {each["verdict"] for each in near} == {"false"}
            ):
                offered.update(names)
                with suppress(WakelineError):  # of a kind that is never routine
                    made.append(proposal_for(near) | {"episodes": names})
    return made
