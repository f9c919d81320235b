"""The alerts that detections raise. Nothing follows one up, so each episode is cleared as soon as it is raised."""

from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

from wakeline.consumers.fields import IDENTITY
from wakeline.consumers.questions.detections import Findings
from wakeline.consumers.results.wording import vessel_title
from wakeline.stream.alerts.cloud_events import ENDED, TYPES, VERSION, digest, envelope
from wakeline.stream.alerts.kinds import EpisodeChange
from wakeline.stream.alerts.phrases import Wording, measured, observed, whereabouts
from wakeline.stream.behaviours.detected import DARK_VESSEL, NOT_SEEN
from wakeline.stream.excuses.table import EXEMPT, MUTED
from wakeline.stream.log.records import WITNESS_M
from wakeline.stream.output import Alert
from wakeline.stream.policy import Policy

NO_MMSI = 0


def _seconds(row: Mapping[str, Any]) -> float:
    return datetime.fromisoformat(row["time"]).timestamp()


def _episode(kind: str, title: str, row: Mapping[str, Any], wording: Wording) -> Iterator[Alert]:
    mmsi, time = row["mmsi"] or NO_MMSI, _seconds(row)
    episode = digest(kind, mmsi, row["time"], row["lat"], row["lon"]).hex()
    vessel = {"name": row["name"], "type": row["type"] or "unknown", "length": row["length"] and round(row["length"])}
    data = {
        **{"version": VERSION, "episode": episode, "mmsi": mmsi, "track": 0, "kind": kind, "severity": "warning"},
        "vessel": vessel | {name: row.get(name) for name in IDENTITY},
        "position": {name: row.get(name) for name in ("lat", "lon", "sog", "cog")},
        **{"since": row["time"], "summary": f"{title} {wording.predicate}.", "evidence": wording.evidence},
        **{"findings": [kind], "excused": [], "about": kind, "news": "found", "related": [], "other_mmsi": None},
        **{"score": None, "outside_model_area": False, "model": None},
    }
    yield envelope(digest(episode, EpisodeChange.RAISED), TYPES[EpisodeChange.RAISED], mmsi, time, data)
    closing = f"{title} was looked for once, so the {kind} alert is closed: this is no all-clear."
    data = data | {"summary": closing, "evidence": [], "findings": [], "news": ENDED}
    yield envelope(digest(episode, EpisodeChange.CLEARED), TYPES[EpisodeChange.CLEARED], mmsi, time, data)


def _dark_words(row: Mapping[str, Any]) -> Wording:
    time = _seconds(row)
    where, distance = whereabouts(row["lat"], row["lon"], time)
    heard = measured("heard around it", row["witnesses"], "vessels", time)
    reach = measured("their greatest range", WITNESS_M, "m", time)
    predicate = f"was detected {where} and matches no AIS, though {heard['seen']} were heard within {reach['seen']}"
    return Wording(predicate, [observed("AIS", "none that fits", "a report every few seconds"), heard, reach, distance])


def _not_seen_words(row: Mapping[str, Any]) -> Wording:
    nearest = measured("nearest detection", row["nearest_m"], "m", _seconds(row), "at her position")
    return Wording(
        f"was not detected where it reported being: the nearest detection is {nearest['seen']} off", [nearest]
    )


def detection_alerts(found: Findings, policy: Policy, excused: Counter[tuple[str, str]]) -> list[Alert]:
    """Counts in `excused` what raises none."""
    dark, alerts = [found.rows[row] for row in found.dark], list[Alert]()
    excused.update((DARK_VESSEL.name, "poor-reception") for row in found.rows if row["reception"] == "poor")
    for kind, rows, words in ((DARK_VESSEL.name, dark, _dark_words), (NOT_SEEN.name, found.not_seen, _not_seen_words)):
        for row in rows:
            if kind in policy.muted or row["mmsi"] in policy.exempt:
                excused[kind, (MUTED if kind in policy.muted else EXEMPT).name] += 1
            else:
                size = f" of about {row['length']:.0f} m" if row["length"] else ""
                alerts += _episode(kind, vessel_title(row) if row["mmsi"] else f"A vessel{size}", row, words(row))
    return alerts
