"""A ship on passage that is abruptly checked and then crawls on, as when she has let go an anchor or lost an engine."""

from wakeline.base.geometry import KNOT, distance, wrapped
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.record_ops import copy_record
from wakeline.base.toolkit.records import Record, f4
from wakeline.stream.alerts import kinds
from wakeline.stream.alerts.findings import evidence_getter, find
from wakeline.stream.alerts.kinds import Event, Kind, Severity
from wakeline.stream.alerts.phrases import Wording, clock_text, measured
from wakeline.stream.core.behaviour import Behaviour, Setting
from wakeline.stream.core.conduct import Passing
from wakeline.stream.core.context import Context, Fix
from wakeline.stream.core.state import Track
from wakeline.stream.log.copying import copy_motion
from wakeline.stream.log.records import Report

KIND = Kind(code=28, gravity=27, story=kinds.MOTION)
# These were chosen so that ships off California and the eastern US that slow by their engines seldom meet them.
_STEAMED_FOR_S, _FROM_KN = 1200.0, 8.0
_CHECKED_SHARE, _CHECKED_WITHIN_S, _KEPT_COURSE_DEGREES = 0.72, 270.0, 20.0
_CRAWLED_S, _LEAST_SHARE, _MOST_SHARE = 600.0, 0.35, 0.8


class Checking(Record):
    before: Passing
    after: Fix
    knots: f4  # made good since


_evidence = evidence_getter(Checking)


@compiled
def _on_fix(context: Context, track: Track, state: Checking, report: Report) -> None:
    before, after = state.before, state.after
    if not after.time:
        copy_record(before, track.voyage.cruising)
        is_abrupt = track.sog <= _CHECKED_SHARE * before.sog and track.time - before.time <= _CHECKED_WITHIN_S
        if is_abrupt and before.sog >= _FROM_KN and track.voyage.steamed_s >= _STEAMED_FOR_S:
            copy_motion(after, track)
            after.time = track.time
    elif not abs(wrapped(track.cog - before.cog)) <= _KEPT_COURSE_DEGREES:  # a turn checks her too
        after.time = 0
    elif track.time - after.time >= _CRAWLED_S:
        state.knots = distance(after.lat, after.lon, track.lat, track.lon) / (track.time - after.time) / KNOT
        if _LEAST_SHARE * before.sog <= min(state.knots, track.sog) and state.knots <= _MOST_SHARE * before.sog:
            copy_record(_evidence(find(context, KIND, Severity.WARNING, before.time)), state)
        after.time = 0


def _words(event: Event, seen: Checking, setting: Setting) -> Wording:
    before = measured("speed before", seen.before.sog, "kn", seen.before.time)
    after = measured("speed after", seen.after.sog, "kn", seen.after.time)
    took = measured("time between them", seen.after.time - seen.before.time, "s", seen.after.time)
    since = measured("speed made good since", seen.knots, "kn", event.fix_time)
    return Wording(
        f"was checked from {before['seen']} to {after['seen']} within {took['seen']} at {clock_text(seen.after.time)}, "
        f"with no turn, and has crawled on at {since['seen']}",
        [before, after, took, since],
    )


BEHAVIOUR = Behaviour(
    "checked",
    KIND,
    "A ship on passage loses over a quarter of its speed within 4.5 minutes without turning, and is still slow 10 "
    "minutes later",
    words=_words,
    evidence=Checking,
    state=Checking,
    on_fix=_on_fix,
)
