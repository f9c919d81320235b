"""A ship that loses its speed faster than any ship of its size can by its engines."""

from wakeline.base.geometry import KNOT, distance
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.record_ops import copy_record
from wakeline.base.toolkit.records import Record, f4
from wakeline.models.ship_types import GROUP_OF, PASSENGER, is_large
from wakeline.stream.alerts import kinds
from wakeline.stream.alerts.episodes import evidence_getter, note_finding
from wakeline.stream.alerts.kinds import CRITICAL, WARNING, Event, Kind
from wakeline.stream.alerts.phrases import Wording, measured
from wakeline.stream.behaviours.waters import is_ship, is_trusted
from wakeline.stream.core.behaviour import Behaviour, Reset, Setting
from wakeline.stream.core.context import Context, Fix
from wakeline.stream.core.state import Track
from wakeline.stream.log.copying import copy_motion
from wakeline.stream.log.records import Report

KIND = Kind(code=4, story=kinds.MOTION)
# A ship loses at most this many knots a minute, times its length in metres. In the traffic measured, merchant ships
# reached 460 and a warship 570. Pods and water jets do better, so passenger ships are allowed twice as much.
_BRAKING, _LEAST_KN_A_MINUTE = 600.0, 2.5
_ASSUMED_M = 100
_MARGIN_KN = 2.0
_FROM_KN = 6.0, 27.0  # anything faster is light enough to stop short
_STOPPED_SHARE = 0.4
_SLOWED_SHARE = 0.8  # of the distance that it would have run
_LEAST_S, _SPARSE_S, _CLOCK_SLACK_S = 30.0, 180.0, 30.0


class Braking(Record):
    start: Fix  # the fix that leaves it least able to be slow now
    too_slow: bool  # at the fix before


class Stop(Record):
    start: Fix
    run_m: f4
    most_kn_a_minute: f4


_evidence = evidence_getter(Stop)


@compiled
def _most_kn_a_minute(track: Track) -> float:
    rate = max(_LEAST_KN_A_MINUTE, _BRAKING / (track.length or _ASSUMED_M))
    return 2 * rate if GROUP_OF[track.ship_type] == PASSENGER else rate


@compiled
def _slowing_s(start: Fix, track: Track, run_m: float) -> float:
    """The longest that it can have taken. Between sparse fixes, the distance run shows how long it kept its speed."""
    seconds = track.time - start.time
    if seconds <= _SPARSE_S or track.sog >= start.sog:
        return seconds
    beyond_m, short_m = run_m - track.sog * KNOT * seconds, start.sog * KNOT * seconds - run_m
    # It may have turned, which makes the run look short, so only a long run is proof.
    gentlest_s = 2 * short_m / ((start.sog - track.sog) * KNOT) if short_m < beyond_m else seconds
    return min(seconds, max(0.0, gentlest_s) + _CLOCK_SLACK_S)


@compiled
def _on_fix(context: Context, track: Track, state: Braking, report: Report) -> None:
    leg, start = context.leg, state.start
    sized = track.length or track.ship_type  # with neither, it may be a warship or a launch
    if not (is_trusted(report) and track.measured and sized and is_ship(track)):
        start.time, state.too_slow = 0, False
        return
    if start.time:
        rate, run_m = _most_kn_a_minute(track), distance(start.lat, start.lon, track.lat, track.lon)
        slowing_s, seconds = _slowing_s(start, track, run_m), track.time - start.time
        least_kn = start.sog - rate * slowing_s / 60
        too_slow = track.sog <= least_kn - _MARGIN_KN
        if state.too_slow and track.sog <= _STOPPED_SHARE * start.sog:
            if seconds < _LEAST_S:
                return
            if run_m <= _SLOWED_SHARE * start.sog * KNOT * seconds:
                severity = CRITICAL if is_large(track.ship_type, track.length) else WARNING
                if note_finding(context, track, KIND, severity, start.time, 0):
                    seen = _evidence(context)
                    copy_record(seen.start, start)
                    seen.run_m, seen.most_kn_a_minute = run_m, rate
                start.time, state.too_slow = 0, False
            elif leg.seen_sog > start.sog / 2:  # it sails on, so it is the speed that has failed
                start.time, state.too_slow = 0, False
            return
        # Farther than it could have run, one of the two fixes is out of time.
        state.too_slow = too_slow and run_m <= start.sog * KNOT * (seconds + _CLOCK_SLACK_S)
        if track.sog < least_kn:
            return
        start.time = 0
    # One report of a speed, which neither the one before nor the positions bear out, is nothing to stop from.
    if _FROM_KN[0] <= track.sog <= _FROM_KN[1] and min(leg.before.sog, leg.seen_sog) >= track.sog / 2:
        copy_motion(start, track)
        start.time = track.time


def _words(event: Event, seen: Stop, setting: Setting) -> Wording:
    before = measured("speed before", seen.start.sog, "kn", seen.start.time)
    now = measured("speed", event.sog, "kn", event.fix_time)
    limit = f"a ship of its size loses at most {seen.most_kn_a_minute:.1f} kn a minute"
    took = measured("time between them", event.fix_time - seen.start.time, "s", event.fix_time, limit)
    run = measured("distance between them", seen.run_m, "m", event.fix_time)
    return Wording(
        f"has gone from {before['seen']} to {now['seen']} within {took['seen']} and {run['seen']}, "
        "more abruptly than a ship of its size can stop",
        [before, now, took, run],
    )


BEHAVIOUR = Behaviour(
    "sudden-stop",
    KIND,
    "A ship loses most of a speed of 6 to 27 kn faster than one of its length can, and a second fix and its positions "
    "agree. Critical for a large ship",
    words=_words,
    evidence=Stop,
    state=Braking,
    reset=Reset.WITH_WATCH,
    on_fix=_on_fix,
)
