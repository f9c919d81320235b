"""Turns findings into episodes that are raised once, updated when there is news, and cleared when they lapse."""

from collections.abc import Callable

import numpy as np

from wakeline.models.record_ops import AnyRecord, copy_record, viewer
from wakeline.stream.alerts.kinds import (
    CLEARED,
    EVIDENCE_BYTES,
    FIRST_KIND_REASON,
    INFO,
    RAISED,
    STORIES,
    UPDATED,
    Episode,
    Event,
    Kind,
)
from wakeline.stream.compiled import compiled
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.log.copying import copy_motion, copy_particulars

_RANK_OF_SEVERITY = np.array([0.0, 2.0, 3.0])


@compiled
def _tell(context: Context, track: Track, episode: Episode, change: int) -> None:
    run = context.run
    event: Event = context.events[run.events]
    run.events += 1
    track.events += 1
    event.row, event.time, event.change, event.number = run.row, run.now, change, track.events
    event.mmsi, event.track, event.score, event.outside = track.mmsi, track.track, track.score, track.outside
    copy_record(event.episode, episode)
    copy_particulars(event, track)
    copy_motion(event, track)


@compiled
def clear_lapsed(context: Context, track: Track, before: float) -> None:
    for story in range(STORIES):
        if 0 < track.episodes[story].until < before:
            _tell(context, track, track.episodes[story], CLEARED)
            track.episodes[story].until = 0


@compiled
def end_episode(context: Context, track: Track, kind: Kind) -> None:
    episode: Episode = track.episodes[kind.story]
    if episode.until:
        _tell(context, track, episode, CLEARED)
        episode.until = 0


@compiled
def prolong(context: Context, track: Track, kind: Kind) -> None:
    episode: Episode = track.episodes[kind.story]
    if episode.until and episode.related >> kind.code & 1:
        episode.until = max(episode.until, context.run.now + kind.hold_s)


@compiled
def note_peak(track: Track, score: float, time: float, reason: int) -> None:
    if score > track.peak:
        track.peak, track.peak_time, track.reason = score, time, reason


@compiled
def note_finding(context: Context, track: Track, kind: Kind, severity: int, since: float, subject: int) -> bool:
    """True if the finding is news, and has made an event. The caller then fills in the evidence."""
    run = context.run
    episode: Episode = track.episodes[kind.story]
    if run.muted >> kind.code & 1:
        return False
    for mmsi in context.exempt:
        if mmsi == track.mmsi:
            return False
    if not kind.learned:
        note_peak(track, min(_RANK_OF_SEVERITY[severity], kind.most_rank), run.now, FIRST_KIND_REASON + kind.code)
    # Those who follow only warnings never saw the note, so for them this must be a new episode.
    if episode.severity == INFO and severity > INFO:
        end_episode(context, track, kind)
    change = UPDATED if episode.until else RAISED
    if change == RAISED:
        episode.number, episode.since, episode.related = track.events, since, 0
        news = True
    else:
        newly_named = not kind.learned and (not episode.related >> kind.code & 1 or subject != episode.subject)
        news = severity > episode.severity or (severity == episode.severity and newly_named)
    episode.related |= 1 << kind.code
    episode.until = max(episode.until, run.now + kind.hold_s)
    if news:
        episode.kind, episode.severity, episode.subject = kind.code, severity, subject
        _tell(context, track, episode, change)
    return news


def evidence_getter(record: type[AnyRecord]) -> Callable[[Context], AnyRecord]:
    """A function that gives compiled code the evidence of the event just made."""
    assert record.dtype.itemsize <= EVIDENCE_BYTES
    view = viewer(record)

    @compiled
    def evidence(context: Context) -> AnyRecord:
        return view(context.events[context.run.events - 1].evidence)

    return evidence
