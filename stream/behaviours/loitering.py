"""A vessel that lies where others pass without stopping."""

from wakeline.base.geometry import distance
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.records import Record, f4, f8
from wakeline.models.chart import marks
from wakeline.models.chart.marks import is_marked
from wakeline.models.sea.ports import NO_PORT, port_at
from wakeline.models.ship_types import FISHING, GROUP_OF, PLEASURE, is_large, works_alongside
from wakeline.stream.alerts import kinds
from wakeline.stream.alerts.episodes import evidence_getter, note_lasting, prolong
from wakeline.stream.alerts.kinds import INFO, WARNING, Event, Kind
from wakeline.stream.alerts.phrases import Wording, measured
from wakeline.stream.behaviours.waters import SLOW_KN, is_open_water, is_trusted
from wakeline.stream.core.behaviour import Behaviour, Reset, Setting
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import ANCHORED, MOORED, RESTRICTED, Report

KIND = Kind(code=5, story=kinds.MOTION, stands=True, most_rank=1.0)  # ships often wait for innocent reasons
_LEAST_S = 1800.0


class Lying(Record):
    since: f8
    lat: f8
    lon: f8
    made_way: bool  # or it may be a platform, or have lain there for months


class Lain(Record):
    since: f8
    moved_m: f4


_evidence = evidence_getter(Lain)


@compiled
def _severity(context: Context, track: Track, report: Report) -> int:
    if not is_large(track.ship_type, track.length) or track.status == RESTRICTED:
        return INFO
    # Training cannot have seen every anchorage in use.
    anchorage = track.status == ANCHORED or track.status == MOORED or report.local_count > 0
    anchorage |= port_at(context.ports, track.lat, track.lon, 1.0) != NO_PORT
    return INFO if anchorage and not is_marked(context.chart, marks.ONE_WAY, track.lat, track.lon) else WARNING


@compiled
def _on_fix(context: Context, track: Track, state: Lying, report: Report) -> None:
    leg = context.leg
    # One bad speed does not end a stop, and a silence does not either, if the vessel is where it was.
    if min(track.sog, leg.before.sog) >= SLOW_KN or (leg.seen_sog >= SLOW_KN and not leg.joined):
        state.since, state.made_way = 0, True
    if not (track.sog < SLOW_KN and is_trusted(report) and (state.made_way or state.since)):
        return
    if not state.since:
        state.since = track.time
    if not (state.lat or state.lon) or state.since == track.time:
        state.lat, state.lon = track.lat, track.lon
    prolong(context, track, KIND)  # even if a tug has come, or it has drifted to where others stop
    group = GROUP_OF[track.ship_type]
    at_work = works_alongside(track.ship_type) or group == FISHING or group == PLEASURE or report.with_tug
    if at_work or track.time - state.since < _LEAST_S or not is_open_water(context, track):
        return
    if note_lasting(context, track, KIND, _severity(context, track, report), state.since, 0):
        seen = _evidence(context)
        seen.since, seen.moved_m = state.since, distance(state.lat, state.lon, track.lat, track.lon)


def _words(event: Event, seen: Lain, setting: Setting) -> Wording:
    lasted = measured("time since it slowed", event.fix_time - seen.since, "s", event.fix_time, "few stop here")
    moved = measured("distance made good", seen.moved_m, "m", event.fix_time)
    return Wording(
        f"has made good only {moved['seen']} in {lasted['seen']}, where vessels seldom stop", [lasted, moved]
    )


BEHAVIOUR = Behaviour(
    "loitering",
    KIND,
    "Under 2 kn for 30 minutes in well-travelled water where few stop. A note for a small vessel, and outside "
    "the lanes for one that is at anchor, among others or in a port's waters",
    words=_words,
    evidence=Lain,
    state=Lying,
    reset=Reset.WITH_WATCH,
    on_fix=_on_fix,
)
