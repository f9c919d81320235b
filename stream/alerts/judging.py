"""The one stage that judges what the behaviours find: excuses first, then the grade, and then whether it is news."""

import numpy as np

from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.record_ops import copy_record
from wakeline.stream.alerts import episodes, kinds
from wakeline.stream.alerts.endings import end_story, forget_ended, has_ended
from wakeline.stream.alerts.episodes import NONE, finding_like, rank_of
from wakeline.stream.alerts.findings import note_peak
from wakeline.stream.alerts.grading import is_lifted, sized
from wakeline.stream.alerts.kinds import Ending, EpisodeChange, Finding, Found, News, Severity
from wakeline.stream.behaviours.registry import KIND_TABLE
from wakeline.stream.core.context import Context, EngineLimit
from wakeline.stream.core.state import MAX_FINDINGS, Track, episode_of, finding_of
from wakeline.stream.excuses.weighing import BY_USER, excuses_for
from wakeline.stream.log.copying import copy_text

_RANK_OF_SEVERITY = np.array([0.0, 2.0, 3.0])


@compiled
def _hold(finding: Finding, found: Found, now: float) -> None:
    finding.found, finding.until = now, max(finding.until, now + KIND_TABLE[found.kind].hold_s)
    finding.standing |= found.stands


@compiled
def _grade(context: Context, track: Track, found: Found, excused: bool) -> int:
    kind, severity = KIND_TABLE[found.kind], Severity.INFO if excused else sized(track, found)
    if kind.ranks and not kind.learned:
        note_peak(track, _RANK_OF_SEVERITY[severity], context.run.now, kinds.FIRST_KIND_REASON + found.kind)
    return min(severity + 1, Severity.CRITICAL) if is_lifted(context, track, found) else severity


@compiled
def _make_room(context: Context, keeper: Track, track: Track, found: Found, severity: int) -> bool:
    """At the limit the least grave goes, and of those the latest. False if that is this one."""
    if keeper.open_findings < MAX_FINDINGS:
        return True
    context.run.cut[EngineLimit.OPEN_FINDINGS] += 1
    least, lowest = NONE, rank_of(severity, found.kind)
    for at in range(MAX_FINDINGS - 1, -1, -1):
        rank = rank_of(finding_of(keeper, at).severity, finding_of(keeper, at).kind)
        if rank < lowest:
            least, lowest = at, rank
    if least != NONE:
        episodes.withdraw(context, keeper, track, least, Ending.CROWDED_OUT)
    return least != NONE


@compiled
def _news_in(finding: Finding, found: Found, severity: int, is_new: bool, now: float) -> int:
    """Brings the finding up to date."""
    if np.isnan(finding.told_worst):  # it was taken over from a release that kept no measure
        finding.worst = finding.told_worst = found.measure
    if is_new or found.measure > finding.worst:
        finding.worst, finding.worst_time = found.measure, now
    graver, finding.severity = severity > finding.severity, max(severity, finding.severity)
    if is_new or graver:
        return News.FOUND if is_new else News.WORSE
    if 0 < found.step <= finding.worst - finding.told_worst and now - finding.told >= found.patience_s:
        return News.MORE if KIND_TABLE[found.kind].follows else News.WORSE
    return NONE


@compiled
def _is_explained(keeper: Track, finding: Finding) -> bool:
    """It only says that something is odd, in an episode that is named for what."""
    index = episodes.episode_with(keeper, finding)
    return bool(
        KIND_TABLE[finding.kind].learned and index != NONE and not KIND_TABLE[episode_of(keeper, index).kind].learned
    )


@compiled
def _file(context: Context, keeper: Track, track: Track, found: Found, severity: int, excused: int) -> None:
    now, at = context.run.now, finding_like(keeper, found, severity == Severity.INFO)
    is_new = at == NONE or (finding_of(keeper, at).until < now and not finding_of(keeper, at).standing)
    if at == NONE:
        # Those who follow only warnings never saw the note, so for them this must be a new episode.
        note = finding_like(keeper, found, True)
        if note != NONE:
            episodes.withdraw(context, keeper, track, note, Ending.OUTGROWN)
        if not _make_room(context, keeper, track, found, severity):
            return
        at = episodes.add_finding(keeper, found, severity)
    finding = finding_of(keeper, at)
    _hold(finding, found, now)
    finding.excused, news = excused, _news_in(finding, found, severity, is_new, now)
    if news == NONE or (news == News.WORSE and _is_explained(keeper, finding)):
        return
    finding.told, finding.told_worst = now, finding.worst
    index, change = episodes.episode_with(keeper, finding), EpisodeChange.UPDATED
    if index == NONE:
        index, change = episodes.open_episode(keeper, track, finding, found.since, now), EpisodeChange.RAISED
    episode = episode_of(keeper, index)
    if KIND_TABLE[found.kind].learned and change == EpisodeChange.UPDATED and severity <= episode.severity:
        news = News.MORE
    episode.severity, episode.related = max(severity, episode.severity), episode.related | 1 << found.kind
    if not KIND_TABLE[found.kind].learned:
        forget_ended(keeper, episode, now)
    event = episodes.emit(context, keeper, track, episode, change, news)
    copy_record(event.finding, finding_of(keeper, finding_like(keeper, found, severity == Severity.INFO)))
    copy_text(event.evidence, found.evidence)
    event.routine = found.routine


@compiled
def _is_warned_of(keeper: Track, found: Found) -> bool:
    """Whether a warning in its story is of something that the vessel has itself reported."""
    warned = False
    for at in range(keeper.open_findings):
        finding = finding_of(keeper, at)
        is_spoken = finding.severity > Severity.INFO and KIND_TABLE[finding.kind].spoken
        warned |= is_spoken and finding.story == KIND_TABLE[found.kind].story
    return warned


@compiled
def _judge_one(context: Context, track: Track, found: Found) -> None:
    run = context.run
    keeper = context.vessels[run.eldest if KIND_TABLE[found.kind].story == kinds.IDENTITY else run.keeper]
    warned = finding_like(keeper, found, False)
    if found.resumes:
        end_story(context, keeper, track, KIND_TABLE[found.kind].story)
        return
    if found.cancels:
        if warned != NONE:
            episodes.withdraw(context, keeper, track, warned, Ending.CANCELLED)
        return
    if found.sustains:
        for at in (warned, finding_like(keeper, found, True)):
            if at != NONE and not has_ended(finding_of(keeper, at), run.now):
                _hold(finding_of(keeper, at), found, run.now)
        return
    excused, hushed = excuses_for(context, track, found, warned == NONE)
    severity = Severity.INFO if hushed else _grade(context, track, found, excused != 0)
    if severity == Severity.INFO and not hushed and KIND_TABLE[found.kind].follows and _is_warned_of(keeper, found):
        severity = max(severity, Severity.WARNING)  # one wait is one episode, however often she reports trouble in it
    if warned != NONE and excused and severity == Severity.INFO:  # an excuse is no evidence that it has ended
        if not excused & BY_USER and KIND_TABLE[found.kind].follows:
            _file(context, keeper, track, found, Severity.WARNING, 0)
        elif not excused & BY_USER:
            _hold(finding_of(keeper, warned), found, run.now)
    elif not hushed:
        _file(context, keeper, track, found, severity, excused)


@compiled
def judge(context: Context, track: Track) -> None:
    """All that has just been found on this track."""
    for at in range(context.run.found):
        _judge_one(context, track, context.found[at])
    context.run.found = 0
