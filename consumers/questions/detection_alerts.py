"""The alerts that detections raise. Nothing follows one up, so each episode is cleared as soon as it is raised."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from wakeline.base.text import iso_seconds
from wakeline.base.toolkit.record_ops import raw
from wakeline.consumers.fields import IDENTITY
from wakeline.consumers.questions.detections import Findings
from wakeline.consumers.results.wording import vessel_title
from wakeline.stream.alerts.cloud_events import ENDED, TYPES, VERSION, digest, envelope
from wakeline.stream.alerts.kinds import EpisodeChange
from wakeline.stream.alerts.phrases import Wording, measured, observed, whereabouts
from wakeline.stream.behaviours.detected import DARK_VESSEL, NOT_SEEN
from wakeline.stream.excuses.table import EXEMPT, MUTED, ROUTINE
from wakeline.stream.log.records import NAME_BYTES, WITNESS_M, Report
from wakeline.stream.output import Alert
from wakeline.stream.policy import Policy
from wakeline.stream.watch_list import is_listed

NO_MMSI = 0
_SURE = 0.9


def _vessel(row: Mapping[str, Any]) -> dict[str, Any]:
    return {"name": row["name"], "type": row["type"] or "unknown", "length": row["length"] and round(row["length"])}


def _routine_of(kind: str, row: dict[str, Any], policy: Policy) -> dict[str, str] | None:
    """None excuses a vessel on the watch list."""
    mmsi, identity = row["mmsi"] or NO_MMSI, Report.table(1)
    identity["mmsi"], identity["imo"] = mmsi, row.get("imo") or 0
    identity["name"] = (row["name"] or "").encode()[:NAME_BYTES]
    routine = policy.routines.covering(kind, row | _vessel(row) | {"mmsi": mmsi}, iso_seconds(row["time"]))
    return None if routine and mmsi and is_listed(policy.watch_list, raw(identity)) else routine


def _episode(
    kind: str, title: str, row: Mapping[str, Any], wording: Wording, routine: dict[str, str] | None
) -> Iterator[Alert]:
    mmsi, time = row["mmsi"] or NO_MMSI, iso_seconds(row["time"])
    episode = digest(kind, mmsi, row["time"], row["lat"], row["lon"]).hex()
    data = {
        **{"version": VERSION, "episode": episode, "mmsi": mmsi, "track": 0, "kind": kind, "severity": "warning"},
        "vessel": _vessel(row) | {name: row.get(name) for name in IDENTITY},
        "position": {name: row.get(name) for name in ("lat", "lon", "sog", "cog")},
        **{"since": row["time"], "summary": f"{title} {wording.predicate}.", "evidence": wording.evidence},
        **{"findings": [kind], "excused": [], "about": kind, "news": "found", "related": [], "other_mmsi": None},
        **{"score": None, "outside_model_area": False, "model": None},
    }
    if routine:
        summary = f'{title} {wording.predicate}; it falls under the routine "{routine["name"]}".'
        data |= {"severity": "info", "excused": [ROUTINE.name], "routine": routine, "summary": summary}
    yield envelope(digest(episode, EpisodeChange.RAISED), TYPES[EpisodeChange.RAISED], mmsi, time, data)
    closing = f"{title} was looked for once, so the {kind} alert is closed: this is no all-clear."
    data = data | {"summary": closing, "evidence": [], "findings": [], "excused": [], "news": ENDED}
    yield envelope(digest(episode, EpisodeChange.CLEARED), TYPES[EpisodeChange.CLEARED], mmsi, time, data)


def _dark_words(row: Mapping[str, Any]) -> Wording:
    time = iso_seconds(row["time"])
    where, distance = whereabouts(row["lat"], row["lon"], time)
    heard = measured("heard around it", row["witnesses"], "vessels", time)
    reach = measured("their greatest range", WITNESS_M, "m", time)
    predicate = f"was detected {where} and matches no AIS, though {heard['seen']} were heard within {reach['seen']}"
    chance = measured("chance that it has no AIS", 100 * row["chance"], "in 100", time)
    if row["chance"] < _SURE:
        predicate += f"; it could be one of those, and the chance that it has no AIS is {chance['seen']}"
    none = observed("AIS", "none that fits", "a report every few seconds")
    return Wording(predicate, [none, chance, heard, reach, distance])


def _not_seen_words(row: Mapping[str, Any]) -> Wording:
    nearest = measured("nearest detection", row["nearest_m"], "m", iso_seconds(row["time"]), "at her position")
    return Wording(
        f"was not detected where it reported being: the nearest detection is {nearest['seen']} off", [nearest]
    )


def detection_alerts(found: Findings, policy: Policy, excused: Counter[tuple[str, str]]) -> list[Alert]:
    """Counts in `excused` what raises none, or only a note."""
    dark, alerts = [found.rows[row] for row in found.dark], list[Alert]()
    excused.update((DARK_VESSEL.name, "poor-reception") for row in found.rows if row["reception"] == "poor")
    for kind, rows, words in ((DARK_VESSEL.name, dark, _dark_words), (NOT_SEEN.name, found.not_seen, _not_seen_words)):
        for row in rows:
            if kind in policy.muted or row["mmsi"] in policy.exempt:
                excused[kind, (MUTED if kind in policy.muted else EXEMPT).name] += 1
            else:
                size = f" of about {row['length']:.0f} m" if row["length"] else ""
                title = vessel_title(row) if row["mmsi"] else f"A vessel{size}"
                if routine := _routine_of(kind, row, policy):
                    excused[kind, ROUTINE.name] += 1
                alerts += _episode(kind, title, row, words(row), routine)
    return alerts
