"""A vessel that has slowed, and stays."""

from wakeline.base.geometry import distance
from wakeline.base.seamanship import UNDER_WAY_KN
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.records import Record, f4, f8
from wakeline.stream.alerts import kinds
from wakeline.stream.alerts.findings import evidence_getter, find, sustain
from wakeline.stream.alerts.kinds import Event, Kind, Severity
from wakeline.stream.alerts.phrases import Wording, measured
from wakeline.stream.core.behaviour import Behaviour, Reset, Setting
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import Report

KIND = Kind(code=5, gravity=30, story=kinds.MOTION, stands=True)
_LOITERING_S = 1800.0  # the RTEC maritime rules'


class Slowed(Record):
    since: f8
    lat: f8
    lon: f8
    made_way: bool  # or it may be a platform, or have lain there for months


class Loitered(Record):
    since: f8
    moved_m: f4


_evidence = evidence_getter(Loitered)


@compiled
def _on_fix(context: Context, track: Track, state: Slowed, report: Report) -> None:
    leg = context.leg
    # One bad speed does not end a stop, and a silence does not either, if the vessel is where it was.
    if min(track.sog, leg.before.sog) >= UNDER_WAY_KN or (leg.seen_sog >= UNDER_WAY_KN and not leg.joined):
        state.since, state.made_way = 0, True
    if not (track.sog < UNDER_WAY_KN and (state.made_way or state.since)):
        return
    if not state.since:
        state.since = track.time
    if not (state.lat or state.lon) or state.since == track.time:
        state.lat, state.lon = track.lat, track.lon
    if track.time - state.since < _LOITERING_S:
        sustain(context, KIND)
        return
    found = find(context, KIND, Severity.WARNING, state.since)
    found.measure, seen = track.time - state.since, _evidence(found)
    found.step = found.measure / 2  # news whenever it has doubled
    seen.since, seen.moved_m = state.since, distance(state.lat, state.lon, track.lat, track.lon)


def _words(event: Event, seen: Loitered, setting: Setting) -> Wording:
    lasted = measured("time since it slowed", event.fix_time - seen.since, "s", event.fix_time, "few stop here")
    moved = measured("distance made good", seen.moved_m, "m", event.fix_time)
    predicate = f"has made good only {moved['seen']} in {lasted['seen']}, where vessels seldom stop"
    return Wording(predicate, [lasted, moved])


BEHAVIOUR = Behaviour(
    "loitering",
    KIND,
    "A vessel that was under way stays under 2 kn for 30 minutes",
    standing="loitering",
    words=_words,
    evidence=Loitered,
    state=Slowed,
    reset=Reset.WITH_CONTACT,
    on_fix=_on_fix,
)
