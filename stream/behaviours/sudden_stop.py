"""A ship that stops faster than its engines could stop it."""

from wakeline.models.records import Record, f4, f8
from wakeline.stream.alerts import kinds
from wakeline.stream.alerts.episodes import evidence_getter, note_finding
from wakeline.stream.alerts.kinds import CRITICAL, WARNING, Event, Kind
from wakeline.stream.alerts.phrases import Wording, duration_text, observed
from wakeline.stream.behaviours.waters import is_ship
from wakeline.stream.compiled import compiled
from wakeline.stream.core.behaviour import Behaviour, Setting
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.geometry import KNOT, distance
from wakeline.stream.log.records import Report

KIND = Kind(code=4, story=kinds.MOTION)
_FAST_KN, _HALTED_KN, _HALTING_S, _HALTED_S = 7.0, 1.0, 30.0, 60.0
_IMPOSSIBLE_KN = 50.0


class Halting(Record):
    fast_time: f8
    fast_sog: f4
    fast_seen_sog: f4
    time: f8
    lat: f8
    lon: f8


class Halted(Record):
    from_kn: f4
    seen_kn: f4
    took_s: f4


_evidence = evidence_getter(Halted)


@compiled
def _on_fix(context: Context, track: Track, state: Halting, report: Report) -> None:
    if track.sog > _FAST_KN:
        state.fast_time, state.fast_sog, state.fast_seen_sog = track.time, track.sog, context.leg.seen_sog
    if not (track.sog < _HALTED_KN and track.measured):
        state.time = 0
    elif not state.time:
        if track.time - state.fast_time <= _HALTING_S and is_ship(track):
            state.time, state.lat, state.lon = track.time, track.lat, track.lon
    elif track.time - state.time >= _HALTED_S:
        held = distance(state.lat, state.lon, track.lat, track.lon) < _HALTED_KN * KNOT * (track.time - state.time)
        was_moving = state.fast_seen_sog > _FAST_KN / 2
        claimed = was_moving or state.fast_sog > _IMPOSSIBLE_KN
        if held and claimed and note_finding(context, track, KIND, CRITICAL if was_moving else WARNING, state.time, 0):
            seen = _evidence(context)
            seen.from_kn, seen.seen_kn, seen.took_s = state.fast_sog, state.fast_seen_sog, state.time - state.fast_time
        state.time = 0


def _words(event: Event, seen: Halted, setting: Setting) -> Wording:
    took = duration_text(seen.took_s)
    evidence = [observed("reported speed", f"{seen.from_kn:.1f} kn to {event.sog:.1f} kn in {took}", "minutes to stop")]
    if event.episode.severity == CRITICAL:
        return Wording(f"has stopped dead from {seen.from_kn:.1f} kn in {took}", evidence)
    return Wording(
        f"reported a stop from {seen.from_kn:.1f} kn in {took}, "
        "but its positions show no such speed: suspect its sensor",
        [*evidence, observed("speed from positions", f"{seen.seen_kn:.1f} kn", f"about {seen.from_kn:.0f} kn")],
    )


BEHAVIOUR = Behaviour(
    "sudden-stop",
    KIND,
    "Such a ship goes from over 7 kn to under 1 kn in 30 s and stays for a minute. Critical if its positions agree",
    words=_words,
    evidence=Halted,
    state=Halting,
    on_fix=_on_fix,
)
