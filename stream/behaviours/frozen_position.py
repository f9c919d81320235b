"""A vessel whose position stands still while its speed says that it is moving, so that nobody knows where it is."""

from wakeline.base.geometry import distance
from wakeline.base.seamanship import STEAMING_KN
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.records import Record, f4, f8, u4
from wakeline.stream.alerts.findings import evidence_getter, find
from wakeline.stream.alerts.kinds import Event, Kind, Severity
from wakeline.stream.alerts.phrases import Wording, measured
from wakeline.stream.core.behaviour import Behaviour, Reset, Setting
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import ESTABLISHED_FIXES, Report

KIND = Kind(code=18, gravity=25)
_STILL_M, _FROZEN_S = 50.0, 600.0  # by judgement: a receiver's worst noise, and time to have made 1,500 m


class Freezing(Record):
    since: f8
    lat: f8
    lon: f8
    fixes: u4
    has_moved: bool  # or it is more likely that the speed is stuck, on a vessel at its berth


class Frozen(Record):
    since: f8
    moved_m: f4


_evidence = evidence_getter(Frozen)


@compiled
def _on_fix(context: Context, track: Track, state: Freezing, report: Report) -> None:
    if not (track.sog > STEAMING_KN and track.measured):
        state.fixes, state.has_moved = 0, False
        return
    moved_m = distance(state.lat, state.lon, track.lat, track.lon)
    if moved_m > _STILL_M or not state.fixes or track.time - context.leg.before.time > 2 * _FROZEN_S:
        state.has_moved = state.fixes > 0 and moved_m > _STILL_M
        state.since, state.lat, state.lon, state.fixes = track.time, track.lat, track.lon, 0
    state.fixes += 1
    if state.fixes >= ESTABLISHED_FIXES and track.time - state.since >= _FROZEN_S:
        found = find(context, KIND, Severity.WARNING, state.since)
        found.glaring, seen = state.has_moved, _evidence(found)
        seen.since, seen.moved_m = state.since, moved_m


def _words(event: Event, seen: Frozen, setting: Setting) -> Wording:
    speed = measured("speed", event.sog, "kn", event.fix_time)
    moved = measured("change of position", seen.moved_m, "m", event.fix_time, "about speed times time")
    lasted = measured("time", event.fix_time - seen.since, "s", event.fix_time)
    return Wording(
        f"reports {speed['seen']}, but its position has changed by {moved['seen']} in {lasted['seen']}: "
        "one of them is wrong",
        [moved, lasted, speed],
    )


BEHAVIOUR = Behaviour(
    "frozen-position",
    KIND,
    "A vessel reports over 5 kn for 10 minutes, but moves less than 50 m",
    words=_words,
    evidence=Frozen,
    state=Freezing,
    reset=Reset.WITH_CONTACT,
    on_fix=_on_fix,
)
