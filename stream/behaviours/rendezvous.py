"""Two vessels that lie together away from any anchorage."""

from wakeline.models.records import Record, f4, f8, u4
from wakeline.models.ship_types import works_alongside
from wakeline.stream.alerts.episodes import evidence_getter, note_finding
from wakeline.stream.alerts.kinds import WARNING, Event, Kind
from wakeline.stream.alerts.phrases import Wording, distance_text, duration_text, observed
from wakeline.stream.behaviours.waters import SLOW_KN, is_open_water
from wakeline.stream.compiled import compiled
from wakeline.stream.core.behaviour import Behaviour, Setting
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.geometry import length_of
from wakeline.stream.log.records import Report

KIND = Kind(code=6)
_APART_M, _LEAST_S = 250.0, 1800.0


class Meeting(Record):
    partner: u4
    since: f8


class Met(Record):
    apart_m: f4
    duration_s: f4


_evidence = evidence_getter(Met)


@compiled
def _on_fix(context: Context, track: Track, state: Meeting, report: Report) -> None:
    other = report.nearest
    apart_m = length_of(other.east, other.north)
    if not (other.mmsi and apart_m <= _APART_M and track.sog < SLOW_KN and other.sog < SLOW_KN):
        state.partner = 0
    elif other.mmsi != state.partner:
        state.partner, state.since = other.mmsi, track.time
    # Both vessels see the meeting, and one of them tells of it.
    elif track.time - state.since >= _LEAST_S and track.mmsi < other.mmsi:
        at_work = works_alongside(track.ship_type) or works_alongside(other.ship_type)
        if (
            not at_work
            and is_open_water(context, track)
            and note_finding(context, track, KIND, WARNING, state.since, other.mmsi)
        ):
            seen = _evidence(context)
            seen.apart_m, seen.duration_s = apart_m, track.time - state.since


def _words(event: Event, seen: Met, setting: Setting) -> Wording:
    lasted = duration_text(seen.duration_s)
    evidence = observed("time together", f"{lasted}, now {distance_text(seen.apart_m)} apart", "no stops here")
    return Wording(f"has lain beside MMSI {event.episode.subject} for {lasted}, away from any anchorage", [evidence])


BEHAVIOUR = Behaviour(
    "rendezvous",
    KIND,
    "Two vessels lie within 250 m for 30 minutes in well-travelled water where nobody stops",
    words=_words,
    evidence=Met,
    state=Meeting,
    names_other=True,
    on_fix=_on_fix,
)
