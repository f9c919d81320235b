"""A track that goes on from where its vessel could not have got to."""

from wakeline.models.record_ops import copy_record
from wakeline.models.records import Record, f4, f8
from wakeline.stream.alerts import kinds
from wakeline.stream.alerts.episodes import evidence_getter, note_finding
from wakeline.stream.alerts.kinds import WARNING, Event, Kind
from wakeline.stream.alerts.phrases import Wording, distance_text, duration_text, observed
from wakeline.stream.compiled import compiled
from wakeline.stream.core.behaviour import Behaviour, Reset, Setting
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.geometry import distance
from wakeline.stream.log.mmsi import is_placeholder
from wakeline.stream.log.records import Report

KIND = Kind(code=9, story=kinds.IDENTITY)
ESTABLISHED_FIXES = 3


class Jump(Record):
    time: f8
    distance_m: f4
    duration_s: f4


_evidence = evidence_getter(Jump)


@compiled
def _on_split(context: Context, track: Track, state: Jump, left: Track) -> None:
    if left.fixes >= ESTABLISHED_FIXES:
        state.distance_m, state.duration_s = distance(left.lat, left.lon, track.lat, track.lon), track.time - left.time
        state.time = track.time


@compiled
def _on_fix(context: Context, track: Track, state: Jump, report: Report) -> None:
    if context.leg.rival_fixes:  # the track that it left is still there
        state.time = 0
    jumped = state.time and track.fixes == ESTABLISHED_FIXES and not is_placeholder(track.mmsi)
    if jumped and note_finding(context, track, KIND, WARNING, state.time, 0):
        copy_record(_evidence(context), state)


def _words(event: Event, seen: Jump, setting: Setting) -> Wording:
    speed = f"{seen.distance_m / 1852 * 3600 / max(seen.duration_s, 1):,.0f} kn"
    return Wording(
        f"has jumped {distance_text(seen.distance_m)} in {duration_text(max(seen.duration_s, 0))}, "
        "and reports on from there",
        [observed("speed needed", speed, "under 55 kn")],
    )


BEHAVIOUR = Behaviour(
    "position-jump",
    KIND,
    "Three fixes in a row lie where the vessel could not have got to",
    words=_words,
    evidence=Jump,
    state=Jump,
    reset=Reset.WITH_WATCH,
    on_split=_on_split,
    on_fix=_on_fix,
)
