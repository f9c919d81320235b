"""Tells each change to an episode as a CloudEvent."""

import hashlib

import numpy as np

from wakeline.models.model import Model
from wakeline.models.ship_types import GROUP_OF, GROUPS
from wakeline.models.tadfm.scoring import LENGTH_RATIO_LIMIT
from wakeline.stream.alerts import kinds
from wakeline.stream.alerts.kinds import KINDS, SEVERITIES
from wakeline.stream.alerts.wording import Finding, describe, describe_track, vessel_label
from wakeline.stream.core.context import CLEARED, EVENT, RAISED
from wakeline.stream.log.records import PARTICULARS, Row, Table
from wakeline.stream.output import Alert
from wakeline.stream.policy import Policy
from wakeline.stream.text import iso_time, known, name_text

VERSION = 1
_TYPES = ("wakeline.alert.raised", "wakeline.alert.updated", "wakeline.alert.cleared")
_TRACK_EPISODE = 2**32 - 1
_LEAST_TRACK_M = 5000  # the length ratio of a short track is one segment's verdict
_MOTION_SECONDS_AT = 0.5


def _digest(*parts: object) -> str:
    return hashlib.sha256(" ".join(map(str, parts)).encode()).hexdigest()[:20]


class AlertWriter:
    def __init__(self, model: Model | None, policy: Policy) -> None:
        self._model, self._policy = model, policy

    def _alert(self, event: Row, finding: Finding) -> Alert:
        mmsi, kind = int(event["mmsi"]), KINDS[event["kind"]]
        episode, change = (
            _digest(mmsi, event["track"], event["episode"], float(event["since"])),
            _TYPES[event["change"]],
        )
        meeting = event["kind"] in (kinds.RENDEZVOUS, kinds.COLLISION_RISK)
        data = {
            "version": VERSION,
            "episode": episode,
            "mmsi": mmsi,
            "track": int(event["track"]),
            "kind": kind,
            "severity": SEVERITIES[event["severity"]],
            "vessel": {
                "name": name_text(event["name"]) or None,
                "type": GROUPS[GROUP_OF[event["ship_type"]]],
                "length": int(event["length"]) or None,
            },
            "position": {
                name: known(event[name], 6 if name in ("lat", "lon") else 1) for name in ("lat", "lon", "sog", "cog")
            },
            "since": iso_time(event["since"]),
            "summary": f"{vessel_label(event)} {finding.predicate}.",
            "evidence": finding.evidence,
            "related": [other for bit, other in enumerate(KINDS) if event["related"] >> bit & 1 and other != kind],
            "other_mmsi": int(event["subject"]) if meeting else None,
            "score": known(event["score"], 2) if self._model else None,
            "outside_model_area": bool(event["outside"]),
            "model": self._model.id if self._model else None,
        }
        return {
            "specversion": "1.0",
            "id": _digest(episode, event["number"], change, kind, float(event["time"])),
            "source": "/wakeline",
            "type": change,
            "subject": str(mmsi),
            "time": iso_time(event["time"]),
            "datacontenttype": "application/json",
            "data": data,
        }

    def _unusual_tracks(self, model: Model, tracks: Table) -> list[tuple[Row, Finding]]:
        """A track is judged when it is over, so its episode is a note that opens and closes at once."""
        limit = model.limit("track", self._policy.budget)
        odd_shape = (tracks["tadfm_ratio"] > LENGTH_RATIO_LIMIT) & (tracks["length_m"] >= _LEAST_TRACK_M)
        found = []
        for track in tracks[(tracks["summary_bits"] > limit) | (odd_shape & (tracks["score"] >= _MOTION_SECONDS_AT))]:
            if track["mmsi"] in self._policy.exempt or track["outside_share"] > 0:
                continue
            events = np.zeros(2, EVENT)
            for name in ("row", "mmsi", "track", "score", *(name for name, _ in PARTICULARS)):
                events[name] = track[name]
            events["kind"], events["episode"], events["change"] = kinds.UNUSUAL_TRACK, _TRACK_EPISODE, (RAISED, CLEARED)
            events["time"], events["since"], events["sog"], events["cog"] = (
                track["closed"],
                track["start"],
                np.nan,
                np.nan,
            )
            events["lat"], events["lon"] = track["summary"][3:5]
            found += [(events[0], describe_track(track, model, limit)), (events[1], Finding("has ended its track", []))]
        return found

    def of(self, events: Table, tracks: Table) -> list[Alert]:
        found = [(event, describe(event, self._model, self._policy.zones)) for event in events]
        if self._model and len(tracks) and KINDS[kinds.UNUSUAL_TRACK] not in self._policy.muted:
            found += self._unusual_tracks(self._model, tracks)
            found.sort(key=lambda pair: (pair[0]["row"], pair[0]["mmsi"], pair[0]["track"]))
        return [self._alert(*pair) for pair in found]
