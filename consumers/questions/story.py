"""What a vessel did in a period, in order and in plain sentences."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from wakeline.base.errors import WakelineError
from wakeline.base.seamanship import STILL_KN
from wakeline.base.text import iso_seconds
from wakeline.base.toolkit.arrays import Table
from wakeline.consumers.questions.records import Records
from wakeline.consumers.results.wording import position_text
from wakeline.consumers.store.legs import apart_m
from wakeline.stream.activities.words import activity_sentence
from wakeline.stream.alerts.phrases import distance_text, whereabouts

_NO_LIMIT = -1
_SAILED_M = 200.0


class Entry(NamedTuple):
    time: float
    sentence: str
    lat: float | None
    lon: float | None
    severity: str | None = None  # of an alert


@dataclass(frozen=True)
class Story:
    vessel: dict[str, Any]
    points: Table
    activities: list[dict[str, Any]]
    episodes: list[dict[str, Any]]  # each with its events
    entries: list[Entry]


def episodes_of(records: Records, mmsi: int, since: float | None, until: float | None) -> list[dict[str, Any]]:
    """With those that name her, the earliest first."""
    return [
        episode
        for episode in reversed(records.history.involving(mmsi, _NO_LIMIT))
        if (until is None or iso_seconds(episode["raised"]) <= until)
        and (since is None or not episode["cleared"] or iso_seconds(episode["cleared"]) >= since)
    ]


def _is_noteworthy(episode: dict[str, Any]) -> bool:
    return bool(episode["severity"] != "info" or episode["kind"] == "identity-change" or episode["verdict"])


def _sailed_m(points: Table) -> float:
    """Without the wandering of a fix at a berth."""
    metres = np.hypot(*apart_m(points[:-1], points[1:]))
    return float(metres[~(np.fmax(points["sog"][:-1], points["sog"][1:]) < STILL_KN) | (metres > _SAILED_M)].sum())


def _hearing(point: Any, words: str) -> Entry:
    time, lat, lon = (float(point[name]) for name in ("time", "lat", "lon"))
    place = f"{position_text({'lat': lat, 'lon': lon})}, {whereabouts(lat, lon, time)[0]}"
    return Entry(time, words.format(place), lat, lon)


def _alert_entries(episode: dict[str, Any]) -> list[Entry]:
    """Its raising, and each time that it became another kind or a graver one."""
    firsts: dict[tuple[str, str], dict[str, Any]] = {}
    for event in episode["events"]:
        if event["data"]["evidence"]:
            firsts.setdefault((event["data"]["kind"], event["data"]["severity"]), event)
    verdict = {"false": " An officer marked this false.", "confirmed": " An officer confirmed this."}
    return [
        Entry(
            iso_seconds(event["time"]), data["summary"] + verdict.get(episode["verdict"], ""), *place, data["severity"]
        )
        for event in firsts.values()
        for data in [event["data"]]
        for place in [(data["position"]["lat"], data["position"]["lon"])]
    ]


def story_of(records: Records, mmsi: int, since: float | None = None, until: float | None = None) -> Story:
    if not (vessel := records.tracks.vessel(mmsi)):
        raise WakelineError(f"MMSI {mmsi} has no track in this traffic")
    points = records.tracks.points(mmsi, since or 0, 2**32 if until is None else until)
    activities = records.activities_of(mmsi, since, until)
    noteworthy = filter(_is_noteworthy, episodes_of(records, mmsi, since, until))
    episodes = [episode for each in noteworthy if (episode := records.history.episode(each["episode"]))]
    entries = [
        Entry(iso_seconds(each["start"]), activity_sentence(each), each["lat"], each["lon"]) for each in activities
    ]
    entries += [entry for episode in episodes for entry in _alert_entries(episode)]
    if len(points):
        within = " in this period" * (since is not None or until is not None)
        entries.insert(0, _hearing(points[0], f"Was first heard{within} at {{}}."))
        sailed = distance_text(_sailed_m(points))
        entries.append(_hearing(points[-1], f"Was last heard{within} at {{}}, having sailed {sailed}."))
    return Story(vessel, points, activities, episodes, sorted(entries, key=lambda entry: int(entry.time)))
