"""Tells each change to an episode as a CloudEvent."""

import hashlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from wakeline.base.text import iso_time, known
from wakeline.base.toolkit.arrays import Table
from wakeline.base.vessel_classes import Size, is_large
from wakeline.stream.alerts import kinds
from wakeline.stream.alerts.kinds import SEVERITIES, Ending, EpisodeChange, Event, News
from wakeline.stream.alerts.phrases import Wording, observed, vessel_label, whereabouts
from wakeline.stream.behaviours import zone
from wakeline.stream.behaviours.registry import BEHAVIOURS, BY_CODE
from wakeline.stream.core.behaviour import Behaviour, Setting
from wakeline.stream.core.state import MAX_TRACKS_PER_MMSI
from wakeline.stream.counts import Counts
from wakeline.stream.excuses.table import EXCUSES, EXEMPT, MUTED, ROUTINE, Excuse
from wakeline.stream.output import Alert, CloudEvent, Summary
from wakeline.stream.vessels import vessel_facts

VERSION = 1
ENDED = "ended"
TYPES = ("wakeline.alert.raised", "wakeline.alert.updated", "wakeline.alert.cleared")
_CONTACT_LOST = "has its {kind} alert closed as contact lost: the feed is silent, so this is no all-clear"
_ENDINGS: dict[int, str] = {
    Ending.LAPSED: "is no longer under the {kind} alert",
    Ending.RESUMED: "has resumed its passage, so the {kind} alert is closed",
    Ending.CANCELLED: "has cancelled its call, so the {kind} alert is closed",
    Ending.OUTGROWN: "has a warning in place of the {kind} note",
    Ending.VESSEL_LOST: "has not been heard for a week, so the {kind} alert is closed",
    Ending.FEED_ENDED: "is no longer watched, so the {kind} alert is closed: the feed has ended",
    Ending.CONTACT_LOST: _CONTACT_LOST,
    Ending.FEED_LOST: _CONTACT_LOST,
    Ending.UNHEARD: "has not been heard since {heard}, so the {kind} alert is closed: this is no all-clear",
    Ending.CROWDED_OUT: "has its {kind} alert closed to make room for others: this is no all-clear",
}
_HEARINGS: dict[int, str] = {
    News.NOT_HEARD: "has not been heard since {heard}, and was then {standing}",
    News.HEARD: "is heard again, and is still under the {kind} alert",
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


def _standing(gravest: Behaviour, stands: bool) -> str:
    """A finding is held for a while after it has stopped being so, and then only its alert goes on."""
    return gravest.standing if gravest.standing and stands else f"under the {gravest.name} alert"


def _excuses(event: Event) -> list[Excuse]:
    return [excuse for excuse in EXCUSES if event.excused >> excuse.code & 1]


def _finding_words(event: Event, setting: Setting) -> Wording:
    about, gravest = BY_CODE[event.finding.kind], BY_CODE[event.episode.kind]
    assert about.words
    predicate, evidence, details = about.words(
        event, about.evidence and about.evidence.read_bytes(event.evidence), setting
    )
    if about is not gravest:
        predicate = f"is still under the {gravest.name} alert, and {predicate}"
    if event.in_doubt:
        predicate += "; its present position is in doubt"
    elif about.kind.story == kinds.MOTION:
        where, item = whereabouts(event.lat, event.lon, event.fix_time)
        predicate, evidence = f"{predicate}; it is {where}", [*evidence, item]
    if event.size == Size.LARGE and not is_large(event.ship_type, event.length):
        evidence = [*evidence, observed("size", "not sent; it steams as a large ship does", "")]
    if event.routine and event.finding.excused >> ROUTINE.code & 1:
        routine = setting.policy.routines.named(event.routine - 1)
        predicate, details = (
            f'{predicate}; it falls under the routine "{routine["name"]}"',
            {**details, "routine": routine},
        )
    elif phrases := [each.phrase for each in _excuses(event) if event.finding.excused >> each.code & 1]:
        predicate += f"; this may be routine, as {' and '.join(phrases)}"
    return Wording(predicate, evidence, details)


def _wording(event: Event, setting: Setting) -> Wording:
    words, gravest = (_ENDINGS | _HEARINGS).get(event.cause), BY_CODE[event.episode.kind]
    if not words:
        return _finding_words(event, setting)
    name, heard = BY_CODE[event.finding.kind].name, iso_time(event.heard)
    since = heard[11:16] + f" on {heard[:10]}" * (heard[:10] != iso_time(event.time)[:10])
    standing = _standing(gravest, event.finding.standing)
    predicate = words.format(kind=name, heard=since, standing=standing)
    if name != gravest.name:
        predicate += f", but is still {standing}"
    details: dict[str, Any] = {"contact_lost": True} if words == _CONTACT_LOST else {}
    return Wording(predicate, [], details | ({"not_heard_since": heard} if "{heard}" in words else {}))


def _passing_event(behaviour: Behaviour, track: Summary, change: int) -> Event:
    event = Event.read(Event.blank())
    event.cause, event.standing = News.FOUND if change == EpisodeChange.RAISED else Ending.LAPSED, event.standing.copy()
    vars(event).update({name: value for name, value in vars(track).items() if name in vars(event)})
    event.change, event.time, event.lat, event.lon = change, track.closed, track.end_lat, track.end_lon
    event.score = track.learned_score
    event.sog, event.cog, event.slot = np.nan, np.nan, MAX_TRACKS_PER_MMSI + track.track % MAX_TRACKS_PER_MMSI
    event.episode.kind, event.episode.track, event.episode.since = behaviour.kind.code, track.track, track.start
    event.finding.kind, event.standing[0], event.findings = behaviour.kind.code, behaviour.kind.code, 1
    event.episode.id = np.frombuffer(digest(track.mmsi, track.track, behaviour.name), np.uint8)
    return event


def _finished_tracks(tracks: Table, setting: Setting, counts: Counts) -> Iterator[tuple[Event, Wording]]:
    """A track is judged when it is over, so its episode is a note that opens and closes at once."""
    for behaviour in BEHAVIOURS:
        for track, wording in behaviour.on_end(tracks, setting) if behaviour.on_end and len(tracks) else ():
            held = {MUTED: behaviour.name in setting.policy.muted, EXEMPT: track.mmsi in setting.policy.exempt}
            excused = [(behaviour.name, excuse.name) for excuse, holds in held.items() if holds]
            counts.excused.update(excused)
            counts.excused_alone.update(excused if len(excused) == 1 else ())
            if not excused:
                yield _passing_event(behaviour, track, EpisodeChange.RAISED), wording
                yield _passing_event(behaviour, track, EpisodeChange.CLEARED), Wording("has ended its track", [])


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
        "findings": [BY_CODE[code].name for code in event.standing[: event.findings]],
        "excused": [excuse.name for excuse in _excuses(event)],
        "about": BY_CODE[event.finding.kind].name,
        "news": kinds.NEWS[event.cause] if event.cause < len(kinds.NEWS) else ENDED,
        "related": [
            other.name for code, other in BY_CODE.items() if episode.related >> code & 1 and other is not behaviour
        ],
        "other_mmsi": episode.subject if behaviour.kind.of_pair else None,
        **({"zone_rule": episode.subject} if behaviour is zone.BEHAVIOUR else {}),
        "score": known(event.score, 2),
        "outside_model_area": event.outside,
        "model": model.id,
        **wording.details,
    }
    return envelope(
        digest(episode_id, episode.events, change, behaviour.name, event.time), change, event.mmsi, event.time, data
    )


def alerts_of(events: Table, tracks: Table, setting: Setting, counts: Counts) -> list[Alert]:
    worded = [(event, _wording(event, setting)) for event in map(Event.read, events)]
    worded += _finished_tracks(tracks, setting, counts)
    # A tick visits vessels in the order of their rows, which depends on history; the output must not.
    worded.sort(key=lambda pair: (pair[0].row, pair[0].mmsi, pair[0].slot))
    return [_alert(event, wording, setting) for event, wording in worded]
