"""A large ship that sails against a one-way lane."""

from wakeline.base.geometry import bearing, length_of, offset, wrapped
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.records import Record, f4, f8, u2
from wakeline.models.chart import marks
from wakeline.models.chart.marks import NO_CELL, marked_cell
from wakeline.models.ship_types import is_large
from wakeline.stream.alerts import kinds
from wakeline.stream.alerts.episodes import evidence_getter, note_finding
from wakeline.stream.alerts.kinds import WARNING, Event, Kind
from wakeline.stream.alerts.phrases import Wording, measured
from wakeline.stream.behaviours.waters import is_ship, is_trusted
from wakeline.stream.core.behaviour import Behaviour, Reset, Setting
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import Report

KIND = Kind(code=15, story=kinds.MOTION)
_LEAST_KN, _AGAINST_DEGREES = 5.0, 135.0
_LEAST_S, _LEAST_M = 180.0, 1000.0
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
    if not (
        track.sog > _LEAST_KN and is_large(track.ship_type, track.length) and is_ship(track) and is_trusted(report)
    ):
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
    lasted = track.time - state.since >= _LEAST_S and length_of(east, north) >= _LEAST_M
    if borne_out and lasted and note_finding(context, track, KIND, WARNING, state.since, 0):
        seen = _evidence(context)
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
    "A large ship over 5 kn makes 1 km, and 3 minutes, over 135° off the course of a learned one-way lane",
    words=_words,
    evidence=WrongWay,
    state=Against,
    reset=Reset.WITH_WATCH,
    on_fix=_on_fix,
)
