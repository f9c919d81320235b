"""The kinds that are a navigational status. The ship's own word counts wherever her fix puts her."""

from collections.abc import Callable

import numpy as np

from wakeline.base.seamanship import NO_STATUS, STEAMING_KN, STILL_KN, UNDER_WAY_KN
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.records import Record, f4, f8
from wakeline.stream.alerts.findings import evidence_getter, find, sustain
from wakeline.stream.alerts.kinds import Event, Kind, Severity
from wakeline.stream.alerts.phrases import Wording, measured, observed
from wakeline.stream.core.behaviour import Hook, Setting
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import MAX_GAP_S, Craft, Report, RowKind
from wakeline.stream.tracks.leaps import has_just_leapt

_SHORTLY_S = 1800.0  # by judgement: as long as a bridge in trouble may take to change its status
_CHANGED_BACK_S = 300.0  # by judgement: a status that returns sooner has only flickered


class Declaring(Record):
    since: f8
    latest: f8
    confirmed: bool
    changed: bool  # she was heard with another status before it
    forgotten: bool  # she has steamed on with it
    steaming_since: f8
    other_time: f8  # of the last report with another status
    under_way_time: f8  # and of the last of those that was under way
    under_way_kn: f4


class Declared(Record):
    time: f8
    sog: f4
    changed: bool
    forgotten: bool
    earlier_time: f8  # 0 unless she was under way shortly before
    earlier_kn: f4


@compiled
def _is_borne_out(state: Declaring, time: float, knots: float) -> bool:
    """One report may be corrupt. It is enough if she has just stopped, or lies still and is seldom heard."""
    just_stopped, seldom_heard = time - state.under_way_time <= _SHORTLY_S, time - state.other_time > MAX_GAP_S
    return state.changed and knots < UNDER_WAY_KN and (just_stopped or seldom_heard)


@compiled
def _note_status(state: Declaring, time: float, knots: float) -> None:
    if not state.since:
        state.since, state.changed, state.forgotten, state.steaming_since = time, state.other_time > 0, False, 0
        state.confirmed = _is_borne_out(state, time, knots)
    state.confirmed, state.latest = state.confirmed or time > state.since, time
    state.steaming_since = (state.steaming_since or time) if knots > STEAMING_KN else 0
    state.forgotten |= knots > STEAMING_KN and (not state.changed or time - state.steaming_since > _SHORTLY_S)


@compiled
def _sure_speed(context: Context, track: Track, report: Report) -> float:
    """NaN if it may be a spoofed or stuck receiver's."""
    may_be_spoofed = context.run.in_doubt or report.interfered or has_just_leapt(track, report.time)
    is_stuck = track.sog > STEAMING_KN and context.leg.seen_sog < STILL_KN
    return np.nan if may_be_spoofed or is_stuck else track.sog


def status_hook(status: int, kind: Kind, urgency: int) -> Hook:
    """A change is of that urgency, unless her speed belies it. A status that she already had is a grade less."""
    evidence = evidence_getter(Declared)

    @compiled
    def on_word(context: Context, track: Track, state: Declaring, report: Report) -> None:
        knots = _sure_speed(context, track, report)
        if report.status == NO_STATUS:
            if state.since and not knots > UNDER_WAY_KN:
                sustain(context, kind)
        elif report.status != status:
            state.other_time = report.time
            if report.time - state.latest > _CHANGED_BACK_S or not state.confirmed:
                state.since = 0
            if knots > UNDER_WAY_KN:
                state.under_way_time, state.under_way_kn = report.time, knots
        elif report.craft != Craft.GEAR and report.craft != Craft.AIRCRAFT and report.kind != RowKind.BEACON:
            _note_status(state, report.time, knots)
            if state.confirmed:
                severity = min(Severity.WARNING, urgency) if knots > STEAMING_KN else urgency
                found = find(
                    context, kind, Severity.INFO if state.forgotten else severity - (not state.changed), state.since
                )
                found.measure, found.step = state.since, 1  # a second grounding is news too
                seen = evidence(found)
                seen.time, seen.sog, seen.changed, seen.forgotten = report.time, knots, state.changed, state.forgotten
                seen.earlier_time = state.under_way_time * (state.since - state.under_way_time <= _SHORTLY_S)
                seen.earlier_kn = state.under_way_kn

    return on_word


def status_words(status: str) -> Callable[[Event, Declared, Setting], Wording]:
    def words(event: Event, seen: Declared, setting: Setting) -> Wording:
        evidence = [observed("status", status, "under way, at anchor or moored")]
        predicate = f"reports that it is {status}"
        if not np.isnan(seen.sog):
            evidence.append(measured("speed", seen.sog, "kn", seen.time))
            predicate += f", and makes {evidence[-1]['seen']}"
        if seen.forgotten:
            predicate += "; it has steamed on with that status, which may have been left set"
        elif not seen.changed:
            predicate += "; it had that status when it was first heard"
        elif seen.earlier_time:
            evidence.append(measured("speed before", seen.earlier_kn, "kn", seen.earlier_time))
            predicate += f"; it was under way at {evidence[-1]['seen']} shortly before"
        return Wording(predicate, evidence)

    return words
