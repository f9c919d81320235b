"""A finding stands until evidence ends it. A vessel that is no longer heard has not recovered."""

import numpy as np

from wakeline.base.toolkit.compiled import compiled
from wakeline.stream.alerts.episodes import ANY_RANK, clear, emit, emit_ending, forget, gravest, is_in
from wakeline.stream.alerts.kinds import Ending, Episode, EpisodeChange, Finding, News, Severity
from wakeline.stream.behaviours.registry import KIND_TABLE
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track, episode_of, finding_of
from wakeline.stream.log.records import MAX_GAP_S, SILENT_AFTER_S


@compiled
def is_lapse(cause: int) -> bool:
    return cause == Ending.LAPSED or cause == Ending.CONTACT_LOST


@compiled
def has_ended(finding: Finding, now: float) -> bool:
    return not finding.standing and finding.until <= now


@compiled
def start_holds(keeper: Track, now: float, placed: bool) -> None:
    """At each word from the vessel, which is `placed` if its position is believed. What still stands is found again."""
    keeper.heard = now
    for at in range(keeper.open_findings):
        finding = finding_of(keeper, at)
        kind = KIND_TABLE[finding.kind]
        if finding.standing and (placed or kind.spoken):
            finding.standing, finding.until = False, max(finding.until, now + kind.hold_s)


@compiled
def forget_ended(keeper: Track, episode: Episode, now: float) -> None:
    for at in range(keeper.open_findings - 1, -1, -1):
        finding = finding_of(keeper, at)
        if is_in(finding, episode) and has_ended(finding, now) and finding.found < now:
            forget(keeper, at)


@compiled
def _life_of(keeper: Track, episode: Episode) -> tuple[float, float, float]:
    """When it will lapse, or infinity; when a finding in it was last made; and when one that names a thing was."""
    until = found = named = 0.0
    for at in range(keeper.open_findings):
        finding = finding_of(keeper, at)
        if is_in(finding, episode):
            until, found = max(until, np.inf if finding.standing else finding.until), max(found, finding.found)
            named = named if KIND_TABLE[finding.kind].learned else max(named, finding.found)
    return until, found, named


@compiled
def _unheard_from(keeper: Track, episode: Episode, until: float, found: float) -> float:
    """Each silence that is told must be twice as long as the last, or a ship heard hourly would have two an hour."""
    if until < np.inf or episode.unheard or episode.severity == Severity.INFO or found > keeper.heard:
        return np.inf
    return keeper.heard + SILENT_AFTER_S * 2.0**episode.silences


@compiled
def _is_gainsaid(keeper: Track, episode: Episode, since: float) -> bool:
    """By something that was still found at the last fix, and that steaming on does not end."""
    found = False
    for at in range(keeper.open_findings):
        finding = finding_of(keeper, at)
        kind = KIND_TABLE[finding.kind]
        found |= is_in(finding, episode) and finding.found >= since and (kind.spoken or not kind.stands)
    return found


@compiled
def end_story(context: Context, keeper: Track, track: Track, story: int) -> None:
    """The vessel has resumed its passage."""
    for index in range(keeper.open_episodes - 1, -1, -1):
        episode = episode_of(keeper, index)
        if episode.story == story and not _is_gainsaid(keeper, episode, context.leg.before.time):
            clear(context, keeper, track, index, Ending.RESUMED)


@compiled
def review(context: Context, keeper: Track, track: Track, cause: int) -> None:
    """Ends what has lapsed or, for any other cause, everything."""
    index, now = 0, context.run.now
    while index < keeper.open_episodes:
        episode = episode_of(keeper, index)
        until, found, named = _life_of(keeper, episode)
        if until <= now or not is_lapse(cause):
            unheard = keeper.heard <= found and now - keeper.heard >= MAX_GAP_S and not KIND_TABLE[episode.kind].of_area
            clear(context, keeper, track, index, Ending.UNHEARD if unheard and cause == Ending.LAPSED else cause)
            continue
        index += 1
        # Findings that merely fade one after another make no events: the gravest keeps the name until all have.
        if named == now:
            forget_ended(keeper, episode, now)
        if finding_of(keeper, gravest(keeper, episode, ANY_RANK)).kind != episode.kind:
            emit_ending(context, keeper, track, episode, Ending.LAPSED)
        elif episode.unheard and keeper.heard == now:
            emit(context, keeper, track, episode, EpisodeChange.UPDATED, News.HEARD)
        elif _unheard_from(keeper, episode, until, found) <= now:
            episode.silences += 1
            emit(context, keeper, track, episode, EpisodeChange.UPDATED, News.NOT_HEARD)


@compiled
def next_review(keeper: Track) -> float:
    time = np.inf
    for index in range(keeper.open_episodes):
        until, found, _ = _life_of(keeper, episode_of(keeper, index))
        time = min(time, until, _unheard_from(keeper, episode_of(keeper, index), until, found))
    return time
