"""A ship that moves sideways, as one without power does."""

from wakeline.models.records import Record, f4, f8
from wakeline.stream.alerts import kinds
from wakeline.stream.alerts.episodes import evidence_getter, note_finding
from wakeline.stream.alerts.kinds import INFO, WARNING, Event, Kind
from wakeline.stream.alerts.phrases import Wording, distance_text, duration_text, observed
from wakeline.stream.behaviours.waters import is_ship, others_stop_here
from wakeline.stream.compiled import compiled
from wakeline.stream.core.behaviour import Behaviour, Setting
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.geometry import distance, wrapped
from wakeline.stream.log.records import Report

KIND = Kind(code=3, story=kinds.MOTION, most_rank=1.0)  # ships often drift for innocent reasons
_KNOTS, _DEGREES, _LEAST_S, _LEAST_M = (1.0, 5.0), 45.0, 600.0, 500.0


class Drifting(Record):
    since: f8
    lat: f8
    lon: f8


class Drifted(Record):
    off_heading_deg: f4
    distance_m: f4
    duration_s: f4


_evidence = evidence_getter(Drifted)


@compiled
def _on_fix(context: Context, track: Track, state: Drifting, report: Report) -> None:
    off_heading = abs(wrapped(track.cog - track.heading))
    if not (_DEGREES < off_heading < 180 - _DEGREES and _KNOTS[0] <= track.sog <= _KNOTS[1] and is_ship(track)):
        state.since = 0
    elif not state.since:
        state.since, state.lat, state.lon = track.time, track.lat, track.lon
    elif track.time - state.since >= _LEAST_S:
        drifted_m = distance(state.lat, state.lon, track.lat, track.lon)
        if drifted_m >= _LEAST_M:
            severity = INFO if others_stop_here(context, track) else WARNING
            if note_finding(context, track, KIND, severity, state.since, 0):
                seen = _evidence(context)
                seen.off_heading_deg, seen.distance_m, seen.duration_s = (
                    off_heading,
                    drifted_m,
                    track.time - state.since,
                )


def _words(event: Event, seen: Drifted, setting: Setting) -> Wording:
    return Wording(
        f"has drifted {distance_text(seen.distance_m)} in {duration_text(seen.duration_s)}, "
        f"moving {seen.off_heading_deg:.0f}° off its heading at {event.sog:.1f} kn",
        [
            observed("course off heading", f"{seen.off_heading_deg:.0f}°", "under 45°"),
            observed("distance drifted", distance_text(seen.distance_m), "under 500 m"),
        ],
    )


BEHAVIOUR = Behaviour(
    "drift",
    KIND,
    "A ship of 50 m or more makes 1 to 5 kn, over 45° off its heading and its reverse, for 10 minutes and 500 m. "
    "A note where others stop",
    words=_words,
    evidence=Drifted,
    state=Drifting,
    on_fix=_on_fix,
)
