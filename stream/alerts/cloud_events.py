"""Tells each change to an episode as a CloudEvent."""

import hashlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from wakeline.base.text import iso_time, known
from wakeline.base.toolkit.arrays import Table
from wakeline.stream.alerts import kinds
from wakeline.stream.alerts.kinds import CLEARED, RAISED, SEVERITIES, Event
from wakeline.stream.alerts.phrases import Wording, vessel_label
from wakeline.stream.behaviours.registry import BEHAVIOURS, BY_CODE
from wakeline.stream.core.behaviour import Behaviour, Setting
from wakeline.stream.core.state import MAX_TRACKS_PER_MMSI
from wakeline.stream.output import Alert, CloudEvent, Summary
from wakeline.stream.vessels import vessel_facts

VERSION = 1
TYPES = ("wakeline.alert.raised", "wakeline.alert.updated", "wakeline.alert.cleared")
_CONTACT_LOST = "has its {} alert closed as contact lost: the feed is silent, so this is no all-clear"
_CLEARINGS = {
    kinds.LAPSED: "is no longer under the {} alert",
    kinds.OUTGROWN: "has a warning in place of the {} note",
    kinds.VESSEL_LOST: "has not been heard for a week, so the {} alert is closed",
    kinds.FEED_ENDED: "is no longer watched, so the {} alert is closed: the feed has ended",
    kinds.CONTACT_LOST: _CONTACT_LOST,
    kinds.FEED_LOST: _CONTACT_LOST,
}


def digest(*parts: object) -> bytes:
    return hashlib.sha256(" ".join(map(str, parts)).encode()).digest()[: kinds.ID_BYTES]


def envelope(identity: bytes, change: str, mmsi: int, time: float, data: dict[str, Any]) -> CloudEvent:
    return {
        "specversion": "1.0",
        "id": identity.hex(),
        "source": "/wakeline",
        "type": change,
        "subject": str(mmsi),
        "time": iso_time(time),
        "datacontenttype": "application/json",
        "data": data,
    }


def _wording(event: Event, setting: Setting) -> Wording:
    behaviour = BY_CODE[event.episode.kind]
    if event.change == CLEARED or not behaviour.words:
        words = _CLEARINGS[event.cause]
        return Wording(words.format(behaviour.name), [], {"contact_lost": True} if words == _CONTACT_LOST else {})
    if not behaviour.evidence:
        return behaviour.words(event, None, setting)
    return behaviour.words(event, behaviour.evidence.read_bytes(event.evidence), setting)


def _passing_event(behaviour: Behaviour, track: Summary, change: int) -> Event:
    event = Event.read(Event.blank())
    vars(event).update({name: value for name, value in vars(track).items() if name in vars(event)})
    event.change, event.time, event.lat, event.lon = change, track.closed, track.end_lat, track.end_lon
    event.score = track.learned_score
    event.sog, event.cog, event.slot = np.nan, np.nan, MAX_TRACKS_PER_MMSI + track.track % MAX_TRACKS_PER_MMSI
    event.episode.kind, event.episode.track, event.episode.since = behaviour.kind.code, track.track, track.start
    event.episode.id = np.frombuffer(digest(track.mmsi, track.track, behaviour.name), np.uint8)
    return event


def _finished_tracks(tracks: Table, setting: Setting) -> Iterator[tuple[Event, Wording]]:
    """A track is judged when it is over, so its episode is a note that opens and closes at once."""
    for behaviour in BEHAVIOURS:
        if behaviour.on_end and len(tracks) and behaviour.name not in setting.policy.muted:
            for track, wording in behaviour.on_end(tracks, setting):
                if track.mmsi not in setting.policy.exempt:
                    yield _passing_event(behaviour, track, RAISED), wording
                    yield _passing_event(behaviour, track, CLEARED), Wording("has ended its track", [])


def _alert(event: Event, wording: Wording, setting: Setting) -> Alert:
    episode, behaviour, model = event.episode, BY_CODE[event.episode.kind], setting.model
    episode_id, change = episode.id.tobytes().hex(), TYPES[event.change]
    data = {
        "version": VERSION,
        "episode": episode_id,
        "mmsi": event.mmsi,
        "track": episode.track,
        "kind": behaviour.name,
        "severity": SEVERITIES[episode.severity],
        "vessel": vessel_facts(event),
        "position": {
            "lat": known(event.lat, 6),
            "lon": known(event.lon, 6),
            "sog": known(event.sog, 1),
            "cog": known(event.cog, 1),
        },
        "since": iso_time(episode.since),
        "summary": f"{vessel_label(event.mmsi, event.ship_type, event.name)} {wording.predicate}.",
        "evidence": wording.evidence,
        "related": [
            other.name for code, other in BY_CODE.items() if episode.related >> code & 1 and other is not behaviour
        ],
        "other_mmsi": episode.subject if behaviour.names_other else None,
        "score": known(event.score, 2),
        "outside_model_area": event.outside,
        "model": model.id,
        **wording.details,
    }
    return envelope(
        digest(episode_id, episode.events, change, behaviour.name, event.time), change, event.mmsi, event.time, data
    )


def alerts_of(events: Table, tracks: Table, setting: Setting) -> list[Alert]:
    told = [(event, _wording(event, setting)) for event in map(Event.read, events)]
    told += _finished_tracks(tracks, setting)
    # A tick visits vessels in the order of their rows, which depends on history; the output must not.
    told.sort(key=lambda pair: (pair[0].row, pair[0].mmsi, pair[0].slot))
    return [_alert(event, wording, setting) for event, wording in told]
