"""Whom to inspect: each vessel's points for what she did, in a sum that can be checked by hand."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from wakeline.base.toolkit.arrays import Table, take
from wakeline.consumers import fields
from wakeline.stream.alerts.kinds import SEVERITIES
from wakeline.stream.behaviours.registry import BY_NAME
from wakeline.stream.output import Alert, CloudEvent

Row = Mapping[str, Any]

COLUMNS = ("mmsi", "name", "type", "length", "flag", "imo", "call_sign", "risk", "reasons")
ALERT, CONFIRMED, GAP, MEETING, LISTED_PARTNER, NEW_IDENTITY, LISTED = 3, 6, 3, 1, 4, 3, 5
MOST_ALIKE = 3  # or a launch that serves ships all day would come first
_NOT_HER_FAULT = ("distress", "gnss-interference", "dark-vessel")
_ALERT_OF_ACTIVITY = {"gap": "gone-dark", "encounter": "rendezvous"}


class _Reason(NamedTuple):
    points: int
    what: str
    detail: str = ""


def _vessels_of(row: Row) -> list[int]:
    return [mmsi for mmsi in (row["mmsi"], row.get("other_mmsi")) if mmsi]


def _alert_reason(episode: Row, flagged: Collection[int]) -> _Reason | None:
    kind, grade = episode["kind"], SEVERITIES.index(episode["severity"])
    if episode["verdict"] == "false" or kind in (*_NOT_HER_FAULT, "watch-list"):
        return None
    if kind == "identity-change":
        changes = (f"{item['name']} from {item['normal']} to {item['seen']}" for item in episode["evidence"])
        return _Reason(NEW_IDENTITY, "change of identity", ", ".join(changes))
    if episode["verdict"] == "confirmed":
        return _Reason(CONFIRMED, f"confirmed {kind} alert")
    # The watch list raises a grade. If it has the vessel only by her flag, that is undone.
    if kind in BY_NAME and BY_NAME[kind].kind.lifted and any(mmsi in flagged for mmsi in _vessels_of(episode)):
        grade -= 1
    return _Reason(ALERT, f"{kind} alert") if grade > 0 else None


def _activity_reasons(activity: Row, listed: Collection[int]) -> Iterator[tuple[int, _Reason]]:
    if activity["kind"] == "gap" and activity["reception"] == "good":
        yield activity["mmsi"], _Reason(GAP, "gap in good reception")
    if activity["kind"] == "encounter":
        both = (activity["mmsi"], activity["vessel"]["name"]), (activity["other_mmsi"], activity["other_name"])
        for (mmsi, _), (other, name) in (both, both[::-1]):
            points, what = (LISTED_PARTNER, "meeting with a listed vessel") if other in listed else (MEETING, "meeting")
            yield mmsi, _Reason(points, what, f"with {name or f'MMSI {other}'}")


def _is_dismissed(activity: Row, false: Iterable[Row]) -> bool:
    """An officer has marked false the alert that told of it."""
    return any(
        episode["kind"] == _ALERT_OF_ACTIVITY.get(activity["kind"])
        and set(_vessels_of(episode)) == set(_vessels_of(activity))
        and episode["since"][:19] <= (activity["end"] or "9")[:19]
        and activity["start"][:19] <= (episode["cleared"] or "9")[:19]
        for episode in false
    )


def _summed(reasons: list[_Reason]) -> dict[str, Any]:
    terms = []
    for (points, what), count in Counter(reason[:2] for reason in reasons).items():
        counted = min(count, MOST_ALIKE)
        details = list(dict.fromkeys(reason.detail for reason in reasons if reason.what == what and reason.detail))
        named = ", ".join(details[:MOST_ALIKE]) + " and others" * (len(details) > MOST_ALIKE)
        times = f", {count} times at {points} each" * (count > 1) + f", of which {counted} count" * (count > counted)
        terms.append((points * counted, f"{what}{f' ({named})' * bool(named)}{times}: {points * counted}"))
    terms.sort(key=lambda term: (-term[0], term[1]))
    return {"risk": sum(points for points, _ in terms), "reasons": "; ".join(words for _, words in terms)}


def risks(
    episodes: Collection[Row], activities: Iterable[Row], watched: Collection[int] = ()
) -> dict[int, dict[str, Any]]:
    """The `risk` and `reasons` of each vessel that has any. `watched` are on the watch list, sighted or not."""
    sighted = [each for each in episodes if each["kind"] == "watch-list" and each["verdict"] != "false"]
    listed = {each["mmsi"] for each in sighted if each.get("listed_by") != "flag"} | set(watched)
    flagged = {each["mmsi"] for each in episodes if each.get("listed_by") == "flag"} - listed
    reasons = defaultdict(list, {mmsi: [_Reason(LISTED, "on the watch list")] for mmsi in listed})
    false = defaultdict[int, list[Row]](list)
    for episode in episodes:
        for mmsi in _vessels_of(episode):
            if reason := _alert_reason(episode, flagged):
                reasons[mmsi].append(reason)
            false[mmsi] += [episode] * (episode["verdict"] == "false")
    for activity in activities:
        for mmsi, reason in _activity_reasons(activity, listed):
            if not _is_dismissed(activity, false[mmsi]):
                reasons[mmsi].append(reason)
    return {mmsi: _summed(own) for mmsi, own in reasons.items()}


def ranked(vessels: Mapping[int, Row], risk_of: Mapping[int, Row]) -> list[dict[str, Any]]:
    """A row for each of these vessels, the highest risk first."""
    rows = (
        {**facts, "mmsi": mmsi, "risk": 0, "reasons": "", **risk_of.get(mmsi, {})} for mmsi, facts in vessels.items()
    )
    return [
        {name: row.get(name) for name in COLUMNS} for row in sorted(rows, key=lambda row: (-row["risk"], row["mmsi"]))
    ]


def of_recording(tracks: Table, alerts: Iterable[Alert], activities: Iterable[CloudEvent]) -> list[dict[str, Any]]:
    """Every vessel, from the engine's output, on which no officer has given a verdict."""
    ordered = sorted(
        (alert for alert in alerts if not alert["type"].endswith("cleared")), key=lambda alert: alert["time"][:19]
    )
    episodes = {alert["data"]["episode"]: alert["data"] | {"verdict": None} for alert in ordered}
    done = {event["data"]["activity"]: event["data"] for event in activities}
    tracks = take(tracks, np.lexsort((-tracks["end"], tracks["mmsi"])))
    latest = take(tracks, np.unique(tracks["mmsi"], return_index=True)[1])
    vessels = dict(zip(latest["mmsi"].tolist(), fields.records(fields.identity_columns(latest)), strict=True))
    return ranked(vessels, risks(episodes.values(), sorted(done.values(), key=lambda data: data["start"])))
