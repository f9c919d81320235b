"""A navigational status that tells of trouble. Crews forget to change theirs, so only a change under way is urgent."""

from collections.abc import Callable

import numpy as np

from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.records import Record, f4, f8
from wakeline.stream.alerts.episodes import evidence_getter, note_finding
from wakeline.stream.alerts.kinds import INFO, WARNING, Event, Kind
from wakeline.stream.alerts.phrases import Wording, measured, observed
from wakeline.stream.behaviours.waters import SLOW_KN
from wakeline.stream.core.behaviour import Hook, Setting
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import NO_STATUS, SHIP, Report

_FRESH_S = 1800.0
_STEAMING_KN = 5.0


class Declaring(Record):
    since: f8
    under_way_time: f8  # of the last fix that was under way with another status
    under_way_kn: f4


class Declared(Record):
    changed_under_way: bool
    earlier_time: f8
    earlier_kn: f4


def status_watch(status: int, kind: Kind, urgency: int) -> Hook:
    evidence = evidence_getter(Declared)

    @compiled
    def on_fix(context: Context, track: Track, state: Declaring, report: Report) -> None:
        if track.status == NO_STATUS or report.craft != SHIP:
            return
        if track.status != status:
            state.since = 0
            if min(track.sog, context.leg.before.sog) > SLOW_KN:
                state.under_way_time, state.under_way_kn = track.time, track.sog
        elif not state.since:  # one report may be corrupt
            state.since = track.time
        else:
            changed = state.since - state.under_way_time <= _FRESH_S
            steaming = track.sog > _STEAMING_KN
            severity = INFO if not changed else WARNING if steaming else urgency
            if steaming and track.time - state.since > _FRESH_S:
                severity = INFO
            if note_finding(context, track, kind, severity, state.since, 0):
                seen = evidence(context)
                seen.changed_under_way = changed
                seen.earlier_time, seen.earlier_kn = state.under_way_time, state.under_way_kn

    return on_fix


def status_words(status: str) -> Callable[[Event, Declared, Setting], Wording]:
    def words(event: Event, seen: Declared, setting: Setting) -> Wording:
        evidence = [observed("status", status, "under way, at anchor or moored")]
        predicate = f"reports that it is {status}"
        if not np.isnan(event.sog):
            evidence.append(measured("speed", event.sog, "kn", event.fix_time))
            predicate += f", and makes {evidence[-1]['seen']}"
        if seen.changed_under_way:
            evidence.append(measured("speed before", seen.earlier_kn, "kn", seen.earlier_time))
            predicate += f"; it was under way at {evidence[-1]['seen']} shortly before"
        return Wording(predicate, evidence)

    return words
