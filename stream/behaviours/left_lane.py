"""A ship that puts her helm hard over in a one-way lane, as when her steering fails or she cuts across the traffic."""

from wakeline.base.geometry import wrapped
from wakeline.base.seamanship import STEAMING_KN
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.record_ops import copy_record
from wakeline.base.toolkit.records import Record, f4, f8, u2
from wakeline.models.chart import marks
from wakeline.models.chart.marks import NO_CELL, marked_cell
from wakeline.stream.alerts import kinds
from wakeline.stream.alerts.findings import evidence_getter, find
from wakeline.stream.alerts.kinds import Event, Kind, Severity
from wakeline.stream.alerts.phrases import Wording, clock_text, measured
from wakeline.stream.core.behaviour import Behaviour, Setting
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import Report

KIND = Kind(code=30, gravity=19, story=kinds.MOTION)
# Chosen off California and Ushant, where ships that give way, or turn off for a port, alter by less or more slowly.
_ALONG_DEGREES, _KEPT_S = 20.0, 600.0
_SHEER_DEGREES, _SHEER_S = 80.0, 600.0


class Keeping(Record):
    since: f8
    time: f8  # this and the next three are of its last fix along the lane
    course: f4
    lane_course: u2
    lane_ships: u2


_evidence = evidence_getter(Keeping)


@compiled
def _has_sheered(context: Context, track: Track, state: Keeping) -> bool:
    """By two fixes."""
    before, now = abs(wrapped(context.leg.before.cog - state.lane_course)), abs(wrapped(track.cog - state.lane_course))
    return bool(before >= _SHEER_DEGREES and now >= _SHEER_DEGREES)


@compiled
def _on_fix(context: Context, track: Track, state: Keeping, report: Report) -> None:
    if not track.sog > STEAMING_KN:
        return
    is_recent = track.time - state.time <= _SHEER_S
    row = marked_cell(context.chart, marks.ONE_WAY, track.lat, track.lon)
    if row != NO_CELL and abs(wrapped(track.cog - context.chart.cells[row].lane_course)) <= _ALONG_DEGREES:
        lane: marks.Cell = context.chart.cells[row]
        state.since, state.time = state.since if is_recent else track.time, track.time
        state.course, state.lane_course, state.lane_ships = track.cog, lane.lane_course, lane.lane_ships
    elif is_recent and state.time - state.since >= _KEPT_S and _has_sheered(context, track, state):
        copy_record(_evidence(find(context, KIND, Severity.WARNING, state.time)), state)


def _words(event: Event, seen: Keeping, setting: Setting) -> Wording:
    lane = measured("average course here", seen.lane_course, "°T", seen.time, f"kept by {seen.lane_ships} ships")
    before = measured("course before", seen.course, "°T", seen.time)
    now, speed = measured("course", event.cog, "°T", event.fix_time), measured("speed", event.sog, "kn", event.fix_time)
    return Wording(
        f"has sheered out of a lane where ships average {lane['seen']}, from {before['seen']} at "
        f"{clock_text(seen.time)} to {now['seen']}, and makes {speed['seen']}",
        [before, now, speed, lane],
    )


BEHAVIOUR = Behaviour(
    "left-lane",
    KIND,
    "A ship follows a learned one-way lane for 10 minutes, then turns 80° or more off it within 10 minutes, at over 5 "
    "kn",
    words=_words,
    evidence=Keeping,
    state=Keeping,
    on_fix=_on_fix,
)
