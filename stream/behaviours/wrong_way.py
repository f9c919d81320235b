"""A vessel that sails against a one-way lane."""

from wakeline.base.geometry import bearing, length_of, offset, wrapped
from wakeline.base.seamanship import STEAMING_KN
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.records import Record, f4, f8, u2
from wakeline.models.chart import marks
from wakeline.models.chart.marks import NO_CELL, marked_cell
from wakeline.stream.alerts import kinds
from wakeline.stream.alerts.findings import evidence_getter, find
from wakeline.stream.alerts.kinds import Event, Kind, Severity
from wakeline.stream.alerts.phrases import Wording, measured
from wakeline.stream.core.behaviour import Behaviour, Reset, Setting
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import Report

KIND = Kind(code=15, gravity=42, story=kinds.MOTION)
# These were chosen on the lanes off California, which ships cross and join at all angles.
_AGAINST_DEGREES, _AGAINST_S, _AGAINST_M = 135.0, 180.0, 1000.0
_FORGET_S = 2400.0


class Against(Record):
    since: f8
    lat: f8
    lon: f8
    latest: f8


class WrongWay(Record):
    since: f8
    distance_m: f4
    lane_course: u2
    lane_ships: u2


_evidence = evidence_getter(WrongWay)


@compiled
def _on_fix(context: Context, track: Track, state: Against, report: Report) -> None:
    if not track.sog > STEAMING_KN:
        return
    row = marked_cell(context.chart, marks.ONE_WAY, track.lat, track.lon)
    if row == NO_CELL:
        return
    lane: marks.Cell = context.chart.cells[row]
    if not abs(wrapped(track.cog - lane.lane_course)) > _AGAINST_DEGREES:
        state.latest = 0
        return
    if track.time - state.latest > _FORGET_S:
        state.since, state.lat, state.lon = track.time, track.lat, track.lon
    state.latest = track.time
    east, north = offset(state.lat, state.lon, track.lat, track.lon)
    borne_out = abs(wrapped(bearing(east, north) - lane.lane_course)) > _AGAINST_DEGREES
    lasted = track.time - state.since >= _AGAINST_S and length_of(east, north) >= _AGAINST_M
    if borne_out and lasted:
        seen = _evidence(find(context, KIND, Severity.WARNING, state.since))
        seen.since, seen.distance_m = state.since, length_of(east, north)
        seen.lane_course, seen.lane_ships = lane.lane_course, lane.lane_ships


def _words(event: Event, seen: WrongWay, setting: Setting) -> Wording:
    lane = measured("average course here", seen.lane_course, "°T", event.fix_time, f"kept by {seen.lane_ships} ships")
    course = measured("course", event.cog, "°T", event.fix_time, f"about {lane['seen']}")
    moved = measured("distance against the lane", seen.distance_m, "m", event.fix_time)
    lasted = measured("time against the lane", event.fix_time - seen.since, "s", event.fix_time)
    return Wording(
        f"is going the wrong way: its course is {course['seen']} in a lane where ships average {lane['seen']}, "
        f"and it has made good {moved['seen']} against them in {lasted['seen']}",
        [course, lane, moved, lasted],
    )


BEHAVIOUR = Behaviour(
    "wrong-way",
    KIND,
    "A ship making over 5 kn sails against a learned one-way lane (over 135° off) for 1 km and 3 minutes",
    words=_words,
    evidence=WrongWay,
    state=Against,
    reset=Reset.WITH_CONTACT,
    on_fix=_on_fix,
)
