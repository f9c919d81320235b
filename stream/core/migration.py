"""Opens the states of versions 1 and 2, which did not describe themselves. Their layouts are in `released/`."""

from collections.abc import Iterator, Sequence
from importlib.resources import files
from typing import Any

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.layouts import read_layouts
from wakeline.base.toolkit.records import restored
from wakeline.stream.alerts.cloud_events import digest
from wakeline.stream.alerts.kinds import FIRST_KIND_REASON
from wakeline.stream.behaviours import gone_dark, loitering, zone
from wakeline.stream.behaviours.registry import BY_CODE, KIND_TABLE
from wakeline.stream.behaviours.zone import ZoneRule
from wakeline.stream.core.conduct import ActivitySpan
from wakeline.stream.core.hooks import TrackRow
from wakeline.stream.core.state import Doubt, EpisodeList
from wakeline.stream.log.mmsi import is_placeholder
from wakeline.stream.log.records import ESTABLISHED_FIXES
from wakeline.stream.zones import Zones

_SLIDING = {"since": "time", "lat": "lat", "lon": "lon"}
RENAMED = {
    1: {
        **{f"drift_{old}": f"drift.sliding.{new}" for old, new in _SLIDING.items()},
        "land_since": "over_land.since",
        "slow_since": "loitering.since",
        "partner": "company.partner",
        "meeting_since": "company.since",
        "jump_m": "left.distance_m",
        "jump_s": "left.duration_s",
    },
    2: {
        **{f"drift.{old}": f"drift.sliding.{new}" for old, new in (_SLIDING | {"heading": "heading"}).items()},
        **{f"visits.{name}": f"zone_visit_spell.visits.{name}" for name in ActivitySpan.dtype.names or ()},
        **{f"position_jump.{name}": f"left.{name}" for name in ("distance_m", "duration_s")},
    },
}
_MARK_BYTES = 2
_REASONS_IN_1, _ZONE_RULES_IN_1 = 13, 3
Carried = dict[str, Any]  # an episode's fields, and its finding's


def released_layouts(version: int) -> dict[str, np.dtype]:
    return read_layouts((files("wakeline.stream.core") / "released" / f"version_{version}.json").read_bytes())


def _zone_subject(old: Table, subject: int, zones: Zones) -> tuple[int, bool]:
    """Today's subject, and whether the vessel is still in breach. A zone was known by its place in the file."""
    index, rule = divmod(subject, _ZONE_RULES_IN_1)
    found = zones.index.zones[zones.index.zones["number"] == index]
    if not len(found):
        return 0, False
    inside = int(old["inside"][index // 32]) >> index % 32 & 1
    return int(found["id"][0]) + rule, bool(inside) and rule == ZoneRule.ENTRY


def _episodes_of_1(old: Table, zones: Zones) -> Iterator[Carried]:
    for place in np.flatnonzero(old["until"]):
        kind, subject = BY_CODE[old["alert_kind"][place]].kind, int(old["subject"][place])
        standing = kind == gone_dark.KIND or (kind == loitering.KIND and old["slow_since"] > 0)
        if kind == zone.KIND:
            subject, standing = _zone_subject(old, subject, zones)
        elif not kind.of_pair:
            subject = 0
        identity = digest(old["mmsi"], old["track"], old["episode"][place], float(old["since"][place]))
        yield {name: old[name][place] for name in ("since", "related", "severity")} | {
            **{"id": list(identity), "subject": subject, "kind": kind.code, "track": old["track"]},
            **{"events": old["events"], "standing": standing, "told": old["known"]},
            "until": old["known"] if standing else old["until"][place],
        }


def _from_1(states: Sequence[bytes], zones: Zones) -> tuple[Table, Table, list[list[Carried]]]:
    old = np.frombuffer(b"".join(state[_MARK_BYTES:] for state in states), released_layouts(1)["row"])
    new = restored(old, TrackRow, RENAMED[1])
    new["fixes"], new["first_time"] = old["reports"], old["start"]
    company = new["company"]
    company["latest"], company["lat"], company["lon"] = old["time"], old["lat"], old["lon"]
    new["reason"][old["reason"] >= _REASONS_IN_1] += FIRST_KIND_REASON - _REASONS_IN_1
    new["left"]["fixes"] = ESTABLISHED_FIXES * (old["jump_time"] > 0)
    return old, new, [list(_episodes_of_1(each, zones)) for each in old]


def _from_2(states: Sequence[bytes], zones: Zones) -> tuple[Table, Table, list[list[Carried]]]:
    """Its episodes lay inside the row, in the place of the link to them."""
    layouts, rows, carried = released_layouts(2), [], []
    link, at = dict(layouts["row"].fields or {})["episodes_at"][:2]
    for state in (state[_MARK_BYTES:] for state in states):
        end = at + state[at - 1] * layouts["episode"].itemsize
        rows.append(state[:at] + bytes(link.itemsize) + state[end:])
        episodes = np.frombuffer(state[at:end], layouts["episode"])
        carried.append([{name: each[name] for name in episodes.dtype.names or ()} for each in episodes])
    old = np.frombuffer(b"".join(rows), layouts["row"])
    new = restored(old, TrackRow, RENAMED[2])
    new["left"]["fixes"] = ESTABLISHED_FIXES * (old["position_jump"]["time"] > 0)
    for name in ("aground", "not_under_command"):
        new[name]["other_time"] = old[name]["under_way_time"]
    timed = zones.index.zones["id"][np.isfinite(zones.index.zones["max_stay_s"])]
    stays, visits = new["zone"]["stays"], old["visits"]
    stays["zone"], stays["since"] = (
        visits["subject"],
        visits["start"] * (visits["open"] & np.isin(visits["subject"], timed)),
    )
    return old, new, carried


def from_released(states: Sequence[bytes], version: int, zones: Zones) -> tuple[Table, Table]:
    """Their rows and their lists. Each episode gets one finding, of the kind that named it."""
    old, new, carried = (_from_1 if version == 1 else _from_2)(states, zones)
    new["doubt"], new["born"], new["heard"] = (
        np.where(old["confirmed"], Doubt.BELIEVED, Doubt.WILD),
        new["first_time"],
        old["known"],
    )
    lists = EpisodeList.table(len(new))
    for row, own, episodes in zip(new, lists, carried, strict=True):
        row["separate"], row["open_episodes"], row["open_findings"] = is_placeholder(row["mmsi"]), *[len(episodes)] * 2
        for episode, finding, values in zip(own["episodes"], own["findings"], episodes, strict=False):
            values |= {"story": KIND_TABLE[values["kind"]]["story"], "found": row["known"], "told_worst": np.nan}
            for record in (episode, finding):
                for name in values.keys() & record.dtype.names:
                    record[name] = values[name]
    return new, lists
