"""A ship that loses its speed faster than any ship of its size can by its engines."""

from wakeline.base.geometry import KNOT, bearing, distance, offset, wrapped
from wakeline.base.seamanship import LOST_WAY_SHARE, STOPPED_KN, UNDER_WAY_KN, NavStatus
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.record_ops import copy_record
from wakeline.base.toolkit.records import Record, f4
from wakeline.base.vessel_classes import GROUP_OF, Group, Size
from wakeline.stream.alerts import kinds
from wakeline.stream.alerts.findings import evidence_getter, find, sustain
from wakeline.stream.alerts.kinds import Event, Kind, Severity
from wakeline.stream.alerts.phrases import Wording, measured
from wakeline.stream.core.behaviour import Behaviour, Reset, Setting
from wakeline.stream.core.context import Context, Fix
from wakeline.stream.core.state import Track
from wakeline.stream.log.copying import copy_motion
from wakeline.stream.log.records import MAX_GAP_S, Report
from wakeline.stream.tracks.reach import CLOCK_SLACK_S

KIND = Kind(code=4, gravity=70, story=kinds.MOTION, stands=True, by_size=True)
# A ship loses at most this many knots a minute, times its length in metres. In the traffic measured, merchant ships
# reached 460 and a warship 570. Pods and water jets do better, so what may be a ferry is allowed twice as much.
_BRAKING, _LEAST_KN_A_MINUTE = 600.0, 2.5
# These were chosen so that no stop in the traffic of California, Houston or the eastern US is sudden.
_UNSIZED_M, _SHIPLIKE_M = 100.0, 200.0  # for one that gives no length; and if its conduct is that of a large ship
_MARGIN_KN = 2.0
_LEAST_FROM_KN, _MOST_FROM_KN = 6.0, 27.0  # anything faster is light enough to stop short
_SLOWED_SHARE = 0.8  # of the distance that it would have run
_STEAMED_S, _STOP_HELD_S, _SPARSE_S = 60.0, 30.0, 180.0
_RECKONED_S = 1200.0  # by judgement: over longer, the distance run no longer shows how long it kept its speed
_REACH_LENGTHS_A_KN = 0.35  # off California, no ship stopped in under 0.55 of her length for each knot
_ON_HER_LINE_DEGREES = 20.0  # by judgement: farther off, she may have turned, which checks her sooner


class Braking(Record):
    start: Fix  # the fix that leaves it least able to be slow now
    too_slow: bool  # at the fix before


class Stop(Record):
    start: Fix
    run_m: f4
    most_kn_a_minute: f4
    reach_m: f4


_evidence = evidence_getter(Stop)


@compiled
def _most_kn_a_minute(track: Track) -> float:
    if track.size == Size.LARGE and not (track.length or track.ship_type):
        return _BRAKING / _SHIPLIKE_M
    rate = max(_LEAST_KN_A_MINUTE, _BRAKING / (track.length or _UNSIZED_M))
    is_merchant = Group.CARGO <= GROUP_OF[track.ship_type] <= Group.TANKER
    return 2 * rate if GROUP_OF[track.ship_type] == Group.PASSENGER or not (is_merchant or track.length) else rate


@compiled
def _slowing_s(start: Fix, track: Track, run_m: float) -> float:
    """The longest that it can have taken. Between sparse fixes, the distance run shows how long it kept its speed."""
    seconds = track.time - start.time
    if not _SPARSE_S < seconds <= _RECKONED_S or track.sog >= start.sog:
        return seconds
    beyond_m, short_m = run_m - track.sog * KNOT * seconds, start.sog * KNOT * seconds - run_m
    # It may have turned, which makes the run look short, so only a long run is proof.
    gentlest_s = 2 * short_m / ((start.sog - track.sog) * KNOT) if short_m < beyond_m else seconds
    return min(seconds, max(0.0, gentlest_s) + CLOCK_SLACK_S)


@compiled
def _least_reach_m(start: Fix, track: Track) -> float:
    reach_m = _REACH_LENGTHS_A_KN * track.length * start.sog
    return reach_m / 2 if GROUP_OF[track.ship_type] == Group.PASSENGER else reach_m


@compiled
def _fell_short(start: Fix, track: Track, run_m: float) -> bool:
    """It lies stopped just ahead of a fix at speed, with no time to have gone on and come back."""
    east, north = offset(start.lat, start.lon, track.lat, track.lon)
    ahead = abs(wrapped(bearing(east, north) - start.cog)) <= _ON_HER_LINE_DEGREES or run_m < _UNSIZED_M
    in_time = start.time > 0 and track.time - start.time <= MAX_GAP_S
    return bool(track.sog < STOPPED_KN and ahead and in_time and run_m < _least_reach_m(start, track))


@compiled
def _on_fix(context: Context, track: Track, state: Braking, report: Report) -> None:
    leg, start = context.leg, state.start
    if track.sog < UNDER_WAY_KN and track.status != NavStatus.MOORED and not track.drift.how:  # it may be held fast
        sustain(context, KIND)
    if not track.measured:
        start.time, state.too_slow = 0, False
        return
    if start.time:
        rate, run_m = _most_kn_a_minute(track), distance(start.lat, start.lon, track.lat, track.lon)
        slowing_s, seconds = _slowing_s(start, track, run_m), track.time - start.time
        least_kn = start.sog - rate * slowing_s / 60
        too_slow = track.sog <= least_kn - _MARGIN_KN or _fell_short(start, track, run_m)
        if state.too_slow and track.sog <= LOST_WAY_SHARE * start.sog:
            if seconds < _STOP_HELD_S:
                return
            if run_m <= _SLOWED_SHARE * start.sog * KNOT * seconds:
                found = find(context, KIND, Severity.CRITICAL, start.time)
                found.measure, found.step, seen = start.time, 1, _evidence(found)  # a second stop is news too
                copy_record(seen.start, start)
                seen.run_m, seen.most_kn_a_minute, seen.reach_m = run_m, rate, _least_reach_m(start, track)
                start.time, state.too_slow = 0, False
            elif leg.seen_sog > start.sog / 2:  # it sails on, so it is the speed that has failed
                start.time, state.too_slow = 0, False
            return
        # Farther than it could have run, one of the two fixes is out of time.
        state.too_slow = too_slow and run_m <= start.sog * KNOT * (seconds + CLOCK_SLACK_S)
        if track.sog < least_kn or state.too_slow:
            return
        start.time = 0
    # One report of a speed, which neither the one before nor the positions bear out, is nothing to stop from.
    borne_out = min(leg.before.sog, leg.seen_sog) >= track.sog / 2 and track.voyage.steamed_s >= _STEAMED_S
    if _LEAST_FROM_KN <= track.sog <= _MOST_FROM_KN and borne_out:
        copy_motion(start, track)
        start.time = track.time


def _words(event: Event, seen: Stop, setting: Setting) -> Wording:
    before = measured("speed before", seen.start.sog, "kn", seen.start.time)
    now = measured("speed", event.sog, "kn", event.fix_time)
    limit = f"a ship of its size loses at most {seen.most_kn_a_minute:.1f} kn a minute"
    reach = f"a ship of its size runs on for at least {round(seen.reach_m, -1):.0f} m" if seen.reach_m else ""
    took = measured("time between them", event.fix_time - seen.start.time, "s", event.fix_time, limit)
    run = measured("distance between them", seen.run_m, "m", event.fix_time, reach)
    return Wording(
        f"has gone from {before['seen']} to {now['seen']} within {took['seen']} and {run['seen']}, "
        "more abruptly than a ship of its size can stop",
        [before, now, took, run],
    )


BEHAVIOUR = Behaviour(
    "sudden-stop",
    KIND,
    "A ship making 6 to 27 kn loses most of its speed faster than its "
    "length allows, confirmed by a second fix. Critical for a large "
    "ship",
    words=_words,
    evidence=Stop,
    state=Braking,
    reset=Reset.WITH_CONTACT,
    on_fix=_on_fix,
)
