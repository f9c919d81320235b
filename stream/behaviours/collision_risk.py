"""Two vessels that will hit each other unless one of them alters."""

from wakeline.models.chart import marks
from wakeline.models.chart.marks import is_marked
from wakeline.models.records import Record, f4, f8, u4
from wakeline.models.ship_types import is_large, works_alongside
from wakeline.stream.alerts.episodes import evidence_getter, note_finding
from wakeline.stream.alerts.kinds import CRITICAL, Event, Kind
from wakeline.stream.alerts.phrases import Wording, distance_text, duration_text, observed
from wakeline.stream.compiled import compiled
from wakeline.stream.core.behaviour import Behaviour, Setting
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.geometry import closest_approach, length_of, velocity
from wakeline.stream.log.records import Report

KIND = Kind(code=7, hold_s=600.0)
_FAST_KN = 5.0
_PASSING_M, _COLLISION_M = 300.0, 60.0
_WARNING_S, _SUSTAINED_S = 180.0, 20.0


class Closing(Record):
    other: u4
    since: f8


class Approach(Record):
    cpa_m: f4
    tcpa_s: f4
    range_m: f4


_evidence = evidence_getter(Approach)


@compiled
def _is_small(ship_type: int, length: int) -> bool:
    return bool((length or ship_type) and not is_large(ship_type, length))


@compiled
def _close_passes_are_rare(context: Context, track: Track, report: Report) -> bool:
    if context.run.learned and not track.outside:
        return not is_marked(context.chart, marks.CLOSE_PASSES, track.lat, track.lon)
    return bool(report.local_count == 1)  # with no model, only two ships by themselves are surely not in a harbour


@compiled
def _on_fix(context: Context, track: Track, state: Closing, report: Report) -> None:
    other, earlier = report.threat, state.other
    state.other = 0
    if not (other.mmsi and track.sog > _FAST_KN and other.sog > _FAST_KN):
        return
    own_east, own_north = velocity(track.sog, track.cog)
    east, north = velocity(other.sog, other.cog)
    seconds, metres = closest_approach(other.east, other.north, east - own_east, north - own_north)
    if not (0 < seconds <= _WARNING_S and metres <= _PASSING_M):
        return
    track.close_pass = True
    if metres > _COLLISION_M or works_alongside(track.ship_type) or works_alongside(other.ship_type):
        return
    state.other = other.mmsi
    if earlier != other.mmsi:
        state.since = track.time
    # Both vessels see the risk, and the faster one tells of it.
    tells = track.sog > other.sog or (track.sog == other.sog and track.mmsi < other.mmsi)
    lasted = track.time - state.since >= _SUSTAINED_S
    both_small = _is_small(track.ship_type, track.length) and _is_small(other.ship_type, other.length)
    if not (tells and lasted and not both_small and _close_passes_are_rare(context, track, report)):
        return
    if note_finding(context, track, KIND, CRITICAL, state.since, other.mmsi):
        seen = _evidence(context)
        seen.cpa_m, seen.tcpa_s, seen.range_m = metres, seconds, length_of(other.east, other.north)


def _words(event: Event, seen: Approach, setting: Setting) -> Wording:
    cpa = distance_text(seen.cpa_m)
    return Wording(
        f"will pass {cpa} from MMSI {event.episode.subject} in {duration_text(seen.tcpa_s)} unless one of them alters",
        [observed("closest approach", f"{cpa}, from {distance_text(seen.range_m)} off", "over 300 m")],
    )


BEHAVIOUR = Behaviour(
    "collision-risk",
    KIND,
    "Two vessels over 5 kn, not both small, will pass within 60 m in the next 3 minutes. Critical",
    words=_words,
    evidence=Approach,
    state=Closing,
    names_other=True,
    on_fix=_on_fix,
)
