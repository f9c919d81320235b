"""A track that goes on from where its vessel could not have got to."""

from wakeline.base.geometry import great_circle
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.record_ops import copy_record
from wakeline.base.toolkit.records import Record, f4, f8
from wakeline.stream.alerts import kinds
from wakeline.stream.alerts.episodes import evidence_getter, note_finding
from wakeline.stream.alerts.kinds import WARNING, Event, Kind
from wakeline.stream.alerts.phrases import Wording, measured
from wakeline.stream.core.behaviour import Behaviour, Reset, Setting
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.log.mmsi import is_placeholder
from wakeline.stream.log.records import SHIP, Report

KIND = Kind(code=9, story=kinds.IDENTITY)
ESTABLISHED_FIXES = 3
_SETTLED_S = 180.0  # time enough for other ships to jump too, which would make it interference
_AFTER_INTERFERENCE_S = 1800.0


class Jump(Record):
    time: f8  # of the first fix after it
    distance_m: f4
    duration_s: f4


_evidence = evidence_getter(Jump)


@compiled
def has_own_identity(report: Report) -> bool:
    """Factory-default numbers and those of net buoys are shared by many, and so say nothing of any one."""
    return report.craft == SHIP and not is_placeholder(report.mmsi)


@compiled
def _on_split(context: Context, track: Track, state: Jump, left: Track) -> None:
    excused = left.doubtful or track.time - left.displaced_time <= _AFTER_INTERFERENCE_S
    if left.fixes >= ESTABLISHED_FIXES and track.time >= left.time and not excused:
        state.distance_m = great_circle(left.lat, left.lon, track.lat, track.lon)
        state.time, state.duration_s = track.time, track.time - left.time


@compiled
def _on_fix(context: Context, track: Track, state: Jump, report: Report) -> None:
    leg = context.leg
    if leg.rival_fixes or leg.told_elsewhere or report.doubtful or not has_own_identity(report):
        state.time = 0
    if state.time and track.fixes >= ESTABLISHED_FIXES and track.time - state.time >= _SETTLED_S:
        if note_finding(context, track, KIND, WARNING, state.time, 0):
            copy_record(_evidence(context), state)
        state.time = 0


def _words(event: Event, seen: Jump, setting: Setting) -> Wording:
    jump = measured("distance between two fixes", seen.distance_m, "m", seen.time, "no more than it could sail")
    took = measured("time between them", seen.duration_s, "s", seen.time)
    return Wording(f"has jumped {jump['seen']} in {took['seen']}, and reports on from there", [jump, took])


BEHAVIOUR = Behaviour(
    "position-jump",
    KIND,
    "Three fixes or more, over three minutes, lie where the vessel could not have got to. Not if they lie on its own "
    "track and are only out of time, or if its reports mark their position as doubtful",
    words=_words,
    evidence=Jump,
    state=Jump,
    reset=Reset.WITH_WATCH,
    on_split=_on_split,
    on_fix=_on_fix,
)
