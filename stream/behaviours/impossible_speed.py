"""A vessel whose speed and positions agree on more than any ship can make, as a spoofed receiver's do."""

from wakeline.base.geometry import distance
from wakeline.base.seamanship import FASTEST_KN, STEAMING_KN
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.record_ops import copy_record
from wakeline.base.toolkit.records import Record, f4, f8, u4
from wakeline.stream.alerts import kinds
from wakeline.stream.alerts.findings import evidence_getter, find
from wakeline.stream.alerts.kinds import Event, Kind, Severity
from wakeline.stream.alerts.phrases import Wording, measured
from wakeline.stream.core.behaviour import Behaviour, Setting
from wakeline.stream.core.context import Context, Fix
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import ESTABLISHED_FIXES, Report
from wakeline.stream.tracks.checking import is_erratic
from wakeline.stream.tracks.samples import is_too_fast
from wakeline.stream.tracks.voyages import is_on_passage

KIND = Kind(code=21, gravity=36, story=kinds.IDENTITY)


class Racing(Record):
    start: Fix
    legs: u4


class Raced(Record):
    since: f8
    distance_m: f4
    leaping: bool
    before_kn: f4


_evidence = evidence_getter(Raced)


@compiled
def _on_fix(context: Context, track: Track, state: Racing, report: Report) -> None:
    if is_erratic(track) and is_on_passage(track.voyage) and abs(track.sog - context.leg.before.sog) > STEAMING_KN:
        seen = _evidence(find(context, KIND, Severity.WARNING, context.leg.before.time))
        seen.since, seen.before_kn, seen.leaping = context.leg.before.time, context.leg.before.sog, True
    if not is_too_fast(track, context.leg):
        state.legs = 0
        return
    if not state.legs:
        copy_record(state.start, context.leg.before)
    state.legs += 1
    if state.legs + 1 >= ESTABLISHED_FIXES:
        seen = _evidence(find(context, KIND, Severity.WARNING, state.start.time))
        seen.leaping, seen.since = False, state.start.time
        seen.distance_m = distance(state.start.lat, state.start.lon, track.lat, track.lon)


def _leaping_words(event: Event, seen: Raced) -> Wording:
    before = measured("speed before", seen.before_kn, "kn", seen.since)
    now = measured("speed", event.sog, "kn", event.fix_time)
    lasted = measured("time taken", event.fix_time - seen.since, "s", event.fix_time)
    return Wording(
        f"reports a speed that leaps again and again, last from {before['seen']} to {now['seen']} in {lasted['seen']}: "
        "its receiver is jammed or faulty, and its position is not to be trusted",
        [before, now, lasted],
    )


def _words(event: Event, seen: Raced, setting: Setting) -> Wording:
    if seen.leaping:
        return _leaping_words(event, seen)
    speed = measured("speed", event.sog, "kn", event.fix_time, f"under {FASTEST_KN:g} kn")
    moved = measured("distance made good", seen.distance_m, "m", event.fix_time)
    lasted = measured("time taken", event.fix_time - seen.since, "s", event.fix_time)
    return Wording(
        f"reports {speed['seen']}, and has moved {moved['seen']} in {lasted['seen']}, which no ship can: "
        "its position is false, perhaps through spoofing",
        [speed, moved, lasted],
    )


BEHAVIOUR = Behaviour(
    "impossible-speed",
    KIND,
    "Three fixes in a row show over 60 kn by both speed and position. Or, on passage, the speed jumps by over 5 kn "
    "about five times in half an hour",
    words=_words,
    evidence=Raced,
    state=Racing,
    on_fix=_on_fix,
)
