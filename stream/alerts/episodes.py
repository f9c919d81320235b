"""Turns findings into episodes that are raised once, updated when there is news, and cleared when they lapse."""

import numpy as np

from wakeline.stream.alerts.kinds import DRIFT, INFO, LOITERING, TOPIC_OF, TOPICS
from wakeline.stream.compiled import compiled
from wakeline.stream.core.context import CLEARED, RAISED, UPDATED, Context, copy_motion, copy_particulars
from wakeline.stream.log.records import Row, Table
from wakeline.stream.output import FIRST_KIND

_TOPIC_OF = np.array(TOPIC_OF)
# How a named behaviour ranks its track. Ships often drift or wait for innocent reasons.
_SCORE_OF_SEVERITY = np.array([0.0, 2.0, 3.0])
_IDLING_SCORE = 1.0


@compiled
def _tell(run: Row, events: Table, track: Row, topic: int, change: int) -> int:
    event = events[run.events]
    run.events += 1
    track.events += 1
    event.row, event.time, event.change, event.number = run.row, run.now, change, track.events
    event.mmsi, event.track, event.score, event.outside = track.mmsi, track.track, track.score, track.outside
    event.episode, event.since, event.subject = track.episode[topic], track.since[topic], track.subject[topic]
    event.kind, event.severity, event.related = track.alert_kind[topic], track.severity[topic], track.related[topic]
    copy_particulars(event, track)
    copy_motion(event, track)
    return run.events - 1


@compiled
def clear_lapsed(run: Row, events: Table, track: Row, before: float) -> None:
    for topic in range(TOPICS):
        if 0 < track.until[topic] < before:
            _tell(run, events, track, topic, CLEARED)
            track.until[topic] = 0


@compiled
def end_episode(context: Context, track: Row, kind: int) -> None:
    if track.until[_TOPIC_OF[kind]]:
        _tell(context.run, context.events, track, _TOPIC_OF[kind], CLEARED)
        track.until[_TOPIC_OF[kind]] = 0


@compiled
def prolong(run: Row, track: Row, kind: int, hold_s: float) -> None:
    topic = _TOPIC_OF[kind]
    if track.until[topic] and track.related[topic] >> kind & 1:
        track.until[topic] = max(track.until[topic], run.now + hold_s)


@compiled
def note_peak(track: Row, score: float, time: float, reason: int) -> None:
    if score > track.peak:
        track.peak, track.peak_time, track.reason = score, time, reason


@compiled
def find(context: Context, track: Row, kind: int, severity: int, since: float, hold_s: float, subject: int) -> int:
    """Gives the row of the event, for the caller to add its evidence to, or -1 if the finding is no news."""
    run, topic = context.run, _TOPIC_OF[kind]
    if run.muted >> kind & 1:
        return -1
    for mmsi in context.exempt:
        if mmsi == track.mmsi:
            return -1
    if kind >= DRIFT:
        ceiling = _IDLING_SCORE if kind == DRIFT or kind == LOITERING else np.inf
        note_peak(track, min(_SCORE_OF_SEVERITY[severity], ceiling), run.now, FIRST_KIND + kind)
    # Those who follow only warnings never saw the note, so for them this must be a new episode.
    if track.severity[topic] == INFO and severity > INFO:
        end_episode(context, track, kind)
    change = UPDATED if track.until[topic] else RAISED
    if change == RAISED:
        track.episode[topic], track.since[topic], track.related[topic] = track.events, since, 0
        news = True
    else:
        newly_named = kind >= DRIFT and (not track.related[topic] >> kind & 1 or subject != track.subject[topic])
        news = severity > track.severity[topic] or (severity == track.severity[topic] and newly_named)
    track.related[topic] |= 1 << kind
    track.until[topic] = max(track.until[topic], run.now + hold_s)
    if not news:
        return -1
    track.alert_kind[topic], track.severity[topic], track.subject[topic] = kind, severity, subject
    return _tell(run, context.events, track, topic, change)


@compiled
def state_facts(context: Context, row: int, first: float, second: float, third: float, fourth: float) -> None:
    if row >= 0:
        facts = context.events[row].facts
        facts[0], facts[1], facts[2], facts[3] = first, second, third, fourth
