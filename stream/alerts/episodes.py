"""Turns findings into episodes that are raised once, updated when there is news, and cleared when they lapse.

A vessel has one episode for each story and subject. Nothing about an episode depends on the vessel's others.
"""

from collections.abc import Callable

import numpy as np

from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.record_ops import AnyRecord, copy_record, viewer, wiper
from wakeline.stream.alerts import kinds
from wakeline.stream.alerts.kinds import CLEARED, INFO, RAISED, UPDATED, Episode, Event, Kind
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import MAX_EPISODES, Track, episode_of
from wakeline.stream.log.copying import copy_identity, copy_motion, copy_particulars

_NONE = -1
_RANK_OF_SEVERITY = np.array([0.0, 2.0, 3.0])
_wipe_episode = wiper([range(Episode.dtype.itemsize)])
_wipe_event = wiper([range(Event.dtype.itemsize)])


@compiled
def story_of(kind: Kind) -> int:
    return kind.code if kind.story == kinds.ALONE else kind.story


@compiled
def _find(track: Track, story: int, subject: int) -> int:
    for index in range(track.open_episodes):
        if episode_of(track, index).story == story and episode_of(track, index).subject == subject:
            return index
    return _NONE


@compiled
def _tell(context: Context, track: Track, episode: Episode, change: int, cause: int) -> None:
    run = context.run
    event: Event = context.events[run.events]
    run.events += 1
    episode.events, episode.told = episode.events + 1, run.now
    _wipe_event(event)
    event.row, event.time, event.change, event.cause = run.row, run.now, change, cause
    event.mmsi, event.fix_time, event.score, event.outside = track.mmsi, track.time, track.score, track.outside
    event.slot, event.craft = track.slot, track.craft
    copy_identity(event, track)
    copy_record(event.episode, episode)
    copy_particulars(event, track)
    copy_motion(event, track)


@compiled
def _clear(context: Context, track: Track, index: int, cause: int) -> None:
    _tell(context, track, episode_of(track, index), CLEARED, cause)
    track.open_episodes -= 1
    for later in range(index, track.open_episodes):
        copy_record(episode_of(track, later), episode_of(track, later + 1))
    _wipe_episode(episode_of(track, track.open_episodes))


@compiled
def is_lapse(cause: int) -> bool:
    return cause == kinds.LAPSED or cause == kinds.CONTACT_LOST


@compiled
def clear_lapsed(context: Context, track: Track, before: float, cause: int) -> None:
    """An episode that stands is cleared only for another cause than lapsing."""
    index = 0
    while index < track.open_episodes:
        episode: Episode = episode_of(track, index)
        if not is_lapse(cause) or (episode.until <= before and not episode.standing):
            _clear(context, track, index, cause)
        else:
            index += 1


@compiled
def next_lapse(track: Track) -> float:
    time = np.inf
    for index in range(track.open_episodes):
        if not episode_of(track, index).standing:
            time = min(time, episode_of(track, index).until)
    return time


@compiled
def start_holds(track: Track, now: float) -> None:
    """At each fix. What still stands will be found again."""
    for index in range(track.open_episodes):
        episode: Episode = episode_of(track, index)
        if episode.standing:
            episode.standing, episode.until = False, max(episode.until, now + episode.standing_hold_s)


@compiled
def _hold(episode: Episode, kind: Kind, now: float) -> None:
    episode.until = max(episode.until, now + kind.hold_s)
    if kind.stands:
        episode.standing, episode.standing_hold_s = True, kind.hold_s


@compiled
def prolong(context: Context, track: Track, kind: Kind) -> None:
    """Keeps open an episode in which this kind was found, with evidence that would be too weak to raise one."""
    index = _find(track, story_of(kind), 0)
    if index != _NONE and episode_of(track, index).related >> kind.code & 1:
        _hold(episode_of(track, index), kind, context.run.now)


@compiled
def note_peak(track: Track, score: float, time: float, reason: int) -> None:
    if reason < kinds.FIRST_KIND_REASON:
        track.learned_peak = max(track.learned_peak, score)
    if score > track.peak:
        track.peak, track.peak_time, track.reason = score, time, reason


@compiled
def _mixed(digest: int, part: int) -> int:
    """One round of SplitMix64."""
    bits = (np.uint64(digest) ^ np.uint64(part)) + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return int(np.int64(bits ^ bits >> np.uint64(31)))


@compiled
def _open(track: Track, kind: Kind, severity: int, since: float, subject: int, now: float) -> int:
    story, alike = story_of(kind), 0
    for index in range(track.open_episodes):
        alike += episode_of(track, index).story == story
    if alike >= kind.most_open or track.open_episodes == MAX_EPISODES:
        return _NONE
    episode: Episode = episode_of(track, track.open_episodes)
    track.open_episodes += 1
    episode.story, episode.subject, episode.track, episode.since = story, subject, track.track, min(since, now)
    digest = _mixed(_mixed(track.mmsi, track.track), subject << 16 | kind.code << 8 | severity)
    digest = _mixed(_mixed(digest, round(since * 1000)), round(now * 1000))
    for place in range(kinds.ID_BYTES):
        episode.id[place] = _mixed(digest, place) & 0xFF
    return track.open_episodes - 1


@compiled
def _is_silenced(context: Context, track: Track, kind: Kind) -> bool:
    silenced = context.run.muted >> kind.code & 1 != 0
    for mmsi in context.exempt:
        silenced |= mmsi == track.mmsi and not kind.of_area
    return silenced


@compiled
def note_finding(context: Context, track: Track, kind: Kind, severity: int, since: float, subject: int) -> bool:
    """True if the finding is news, and has made an event. The caller then fills in the evidence."""
    if _is_silenced(context, track, kind):
        return False
    now, index, change = context.run.now, _find(track, story_of(kind), subject), UPDATED
    if not kind.learned:
        note_peak(track, min(_RANK_OF_SEVERITY[severity], kind.most_rank), now, kinds.FIRST_KIND_REASON + kind.code)
    if track.listed and kind.lifted:
        severity = min(severity + 1, kinds.CRITICAL)
    # Those who follow only warnings never saw the note, so for them this must be a new episode.
    if index != _NONE and episode_of(track, index).severity == INFO and severity > INFO:
        _clear(context, track, index, kinds.OUTGROWN)
        index = _NONE
    if index == _NONE:
        index, change = _open(track, kind, severity, since, subject, now), RAISED
        if index == _NONE:
            return False
    episode: Episode = episode_of(track, index)
    if severity == INFO and episode.severity > INFO:  # a note neither takes over a warning nor keeps it open
        return False
    newly_named = not (kind.learned or episode.related >> kind.code & 1)
    news = change == RAISED or severity > episode.severity or newly_named
    episode.related |= 1 << kind.code
    _hold(episode, kind, now)
    if news:
        episode.kind, episode.severity = kind.code, max(severity, episode.severity)
        _tell(context, track, episode, change, kinds.LAPSED)
    return news


@compiled
def note_update(context: Context, track: Track, kind: Kind, subject: int) -> bool:
    """Tells again of an open episode of this kind. True if there is one; the caller then fills in the evidence."""
    index = _find(track, story_of(kind), subject)
    if index == _NONE or episode_of(track, index).kind != kind.code or _is_silenced(context, track, kind):
        return False
    _tell(context, track, episode_of(track, index), UPDATED, kinds.LAPSED)
    return True


@compiled
def note_lasting(context: Context, track: Track, kind: Kind, severity: int, since: float, subject: int) -> bool:
    """As `note_finding`, for a kind whose sentence says how long it has lasted. That is news whenever it doubles."""
    if note_finding(context, track, kind, severity, since, subject):
        return True
    index = _find(track, story_of(kind), subject)
    doubled = index != _NONE and context.run.now - since >= 2 * (episode_of(track, index).told - since) > 0
    return bool(doubled and note_update(context, track, kind, subject))


def evidence_getter(record: type[AnyRecord]) -> Callable[[Context], AnyRecord]:
    """A function that gives compiled code the evidence of the event just made."""
    assert record.dtype.itemsize <= kinds.EVIDENCE_BYTES
    view = viewer(record)

    @compiled
    def evidence(context: Context) -> AnyRecord:
        return view(context.events[context.run.events - 1].evidence)

    return evidence
