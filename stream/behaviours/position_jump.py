"""A track that goes on from where its vessel could not have got to."""

from wakeline.base.geometry import great_circle
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.records import Record, f8
from wakeline.stream.alerts import kinds
from wakeline.stream.alerts.findings import evidence_getter, find
from wakeline.stream.alerts.kinds import Event, Kind, Severity
from wakeline.stream.alerts.phrases import Wording, measured
from wakeline.stream.core.behaviour import Behaviour, Reset, Setting
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Left, Track
from wakeline.stream.log.records import ESTABLISHED_FIXES, JUMP_SETTLES_S, MAX_GAP_S, Report

KIND = Kind(code=9, gravity=35, story=kinds.IDENTITY)


class Jumping(Record):
    settled: bool  # it has been told, or the track that it left has gone on


class Jump(Left):
    time: f8  # of the first fix after it


_evidence = evidence_getter(Jump)


@compiled
def _on_fix(context: Context, track: Track, state: Jumping, report: Report) -> None:
    left, leg = track.left, context.leg
    # It has gone on from a fix that was out of time, or is so itself.
    if track.mistimed == report.known and track.fixes > 1 and leg.before.time < report.known - MAX_GAP_S:
        found = find(context, KIND, Severity.WARNING, track.time)
        seen, seconds = _evidence(found), track.time - leg.before.time
        found.measure = great_circle(leg.before.lat, leg.before.lon, track.lat, track.lon)
        seen.time, seen.distance_m, seen.duration_s = track.time, found.measure, seconds
    state.settled |= leg.rival_fixes > 0 or left.fixes < ESTABLISHED_FIXES or left.duration_s < 0
    if not state.settled and track.fixes >= ESTABLISHED_FIXES and track.time - track.first_time >= JUMP_SETTLES_S:
        found = find(context, KIND, Severity.WARNING, track.first_time)
        state.settled, found.measure, seen = True, left.distance_m, _evidence(found)
        seen.time, seen.distance_m, seen.duration_s = track.first_time, left.distance_m, left.duration_s


def _words(event: Event, seen: Jump, setting: Setting) -> Wording:
    jump = measured("distance between two fixes", seen.distance_m, "m", seen.time, "no more than it could sail")
    took = measured("time between them", seen.duration_s, "s", seen.time)
    return Wording(f"has jumped {jump['seen']} in {took['seen']}, and reports on from there", [jump, took])


BEHAVIOUR = Behaviour(
    "position-jump",
    KIND,
    "At least three fixes, over three minutes, lie where the vessel could not have reached. A note if they lie on its "
    "own track, and may just have wrong times",
    words=_words,
    evidence=Jump,
    state=Jumping,
    reset=Reset.WITH_CONTACT,
    on_fix=_on_fix,
)
