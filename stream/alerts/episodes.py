"""A vessel's findings and the episodes that they make: each is raised once, updated when there is news, and cleared.

The `keeper` is the row that holds them. The `track` is the one whose position an event gives.
"""

import numpy as np

from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.record_ops import copy_record, wiper
from wakeline.stream.alerts import kinds
from wakeline.stream.alerts.kinds import Episode, EpisodeChange, Event, Finding, Found, News, Severity
from wakeline.stream.behaviours.registry import KIND_TABLE
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track, episode_of, finding_of
from wakeline.stream.log.copying import copy_identity, copy_motion, copy_particulars

NONE, ANY_RANK = -1, 1 << 16
_wipe_episode, _wipe_finding = (wiper([range(each.dtype.itemsize)]) for each in (Episode, Finding))
_wipe_event = wiper([range(Event.dtype.itemsize)])


@compiled
def is_in(finding: Finding, episode: Episode) -> bool:
    alike = finding.story == episode.story and finding.subject == episode.subject
    return alike and (finding.severity == Severity.INFO) == (episode.severity == Severity.INFO)


@compiled
def rank_of(severity: int, kind: int) -> int:
    return severity << 8 | KIND_TABLE[kind].gravity


@compiled
def finding_like(keeper: Track, found: Found, is_note: bool) -> int:
    for at in range(keeper.open_findings):
        finding = finding_of(keeper, at)
        if (
            finding.kind == found.kind
            and finding.subject == found.subject
            and (finding.severity == Severity.INFO) == is_note
        ):
            return at
    return NONE


@compiled
def episode_with(keeper: Track, finding: Finding) -> int:
    for at in range(keeper.open_episodes):
        if is_in(finding, episode_of(keeper, at)):
            return at
    return NONE


@compiled
def gravest(keeper: Track, episode: Episode, below: int) -> int:
    """Its gravest finding of a lower rank than that."""
    best, most = NONE, -1
    for at in range(keeper.open_findings):
        finding = finding_of(keeper, at)
        if is_in(finding, episode) and most < rank_of(finding.severity, finding.kind) < below:
            best, most = at, rank_of(finding.severity, finding.kind)
    return best


@compiled
def emit(context: Context, keeper: Track, track: Track, episode: Episode, change: int, cause: int) -> Event:
    run = context.run
    event: Event = context.events[run.events]
    run.events += 1
    _wipe_event(event)
    at = gravest(keeper, episode, ANY_RANK)
    if at != NONE:
        episode.kind = finding_of(keeper, at).kind
        copy_record(event.finding, finding_of(keeper, at))
    while at != NONE:
        finding = finding_of(keeper, at)
        event.standing[event.findings] = finding.kind
        event.findings, event.excused = event.findings + 1, event.excused | finding.excused
        at = gravest(keeper, episode, rank_of(finding.severity, finding.kind))
    episode.events, episode.unheard = episode.events + 1, cause == News.NOT_HEARD
    event.row, event.time, event.change, event.cause, event.heard = run.row, run.now, change, cause, keeper.heard
    event.mmsi, event.fix_time, event.score, event.outside = track.mmsi, track.time, track.score, track.outside
    event.slot, event.craft, event.in_doubt = keeper.slot, track.craft, run.in_doubt
    event.size = track.size
    copy_identity(event, track)
    copy_record(event.episode, episode)
    copy_particulars(event, track)
    copy_motion(event, track)
    return event


@compiled
def emit_ending(context: Context, keeper: Track, track: Track, episode: Episode, cause: int) -> None:
    """The finding that named it has gone, and others stand."""
    named = episode.kind
    emit(context, keeper, track, episode, EpisodeChange.UPDATED, cause).finding.kind = named


@compiled
def forget(keeper: Track, at: int) -> None:
    keeper.open_findings -= 1
    for later in range(at, keeper.open_findings):
        copy_record(finding_of(keeper, later), finding_of(keeper, later + 1))
    _wipe_finding(finding_of(keeper, keeper.open_findings))


@compiled
def clear(context: Context, keeper: Track, track: Track, index: int, cause: int) -> None:
    episode = episode_of(keeper, index)
    emit(context, keeper, track, episode, EpisodeChange.CLEARED, cause)
    for at in range(keeper.open_findings - 1, -1, -1):
        if is_in(finding_of(keeper, at), episode):
            forget(keeper, at)
    keeper.open_episodes -= 1
    for later in range(index, keeper.open_episodes):
        copy_record(episode_of(keeper, later), episode_of(keeper, later + 1))
    _wipe_episode(episode_of(keeper, keeper.open_episodes))


@compiled
def withdraw(context: Context, keeper: Track, track: Track, at: int, cause: int) -> None:
    """Takes out one finding, and with the last its episode."""
    finding = finding_of(keeper, at)
    index, others, named = episode_with(keeper, finding), -1, finding.kind
    episode = episode_of(keeper, index)
    for other in range(keeper.open_findings):
        others += is_in(finding_of(keeper, other), episode)
    if not others:
        clear(context, keeper, track, index, cause)
        return
    forget(keeper, at)
    if named == episode.kind:
        emit_ending(context, keeper, track, episode, cause)


@compiled
def _mixed(digest: int, part: int) -> int:
    """One round of SplitMix64."""
    bits = (np.uint64(digest) ^ np.uint64(part)) + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return int(np.int64(bits ^ bits >> np.uint64(31)))


@compiled
def open_episode(keeper: Track, track: Track, finding: Finding, since: float, now: float) -> int:
    episode = episode_of(keeper, keeper.open_episodes)
    keeper.open_episodes += 1
    _wipe_episode(episode)
    episode.story, episode.subject, episode.severity = finding.story, finding.subject, finding.severity
    episode.track, episode.since = track.track, min(since, now)
    digest = _mixed(_mixed(track.mmsi, track.track), finding.subject << 16 | finding.kind << 8 | finding.severity)
    digest = _mixed(_mixed(digest, round(since * 1000)), round(now * 1000))
    for place in range(kinds.ID_BYTES):
        episode.id[place] = _mixed(digest, place) & 0xFF
    return keeper.open_episodes - 1


@compiled
def add_finding(keeper: Track, found: Found, severity: int) -> int:
    finding = finding_of(keeper, keeper.open_findings)
    keeper.open_findings += 1
    _wipe_finding(finding)
    finding.story, finding.subject = KIND_TABLE[found.kind].story, found.subject
    finding.kind, finding.severity = found.kind, severity
    return keeper.open_findings - 1
