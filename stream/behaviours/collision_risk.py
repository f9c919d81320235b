"""Two vessels that will hit each other unless one of them alters."""

import math

from wakeline.base.geometry import closest_approach, velocity, wrapped
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.record_ops import copy_record
from wakeline.base.toolkit.records import Record, f4, f8, u4
from wakeline.models.chart import marks
from wakeline.models.chart.marks import is_marked
from wakeline.models.sea.ports import NO_PORT, port_at
from wakeline.models.ship_types import (
    is_large,
    works_alongside,
)
from wakeline.stream.alerts.episodes import evidence_getter, note_finding
from wakeline.stream.alerts.kinds import CRITICAL, INFO, Event, Kind
from wakeline.stream.alerts.phrases import Wording, measured, other_vessel
from wakeline.stream.behaviours.waters import SLOW_KN, is_open_water, is_trusted
from wakeline.stream.core.behaviour import Behaviour, Reset, Setting
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import MOORED, Neighbour, Report

KIND = Kind(code=7, hold_s=600.0)
_FAST_KN, _CHARGING_KN = 5.0, 8.0  # a ship passes close by one at anchor only at slow speed
_PASSING_M, _COLLISION_M = 300.0, 60.0
_WARNING_S, _SUSTAINED_S = 180.0, 20.0
_CONFINED_S = 7200.0
_CROWD = 2
_HEAD_ON_DEGREES, _BEND_DEGREES, _WINDING_S = 150.0, 20.0, 1800.0


class Closing(Record):
    other: u4
    since: f8
    crowded_time: f8  # when it last had several vessels near, or one come alongside
    bend_time: f8
    reach_cog: f4  # its course since then


class Approach(Record):
    other: Neighbour
    cpa_m: f4
    tcpa_s: f4


_evidence = evidence_getter(Approach)


@compiled
def _is_small(ship_type: int, length: int) -> bool:
    return bool((length or ship_type) and not is_large(ship_type, length))


@compiled
def _close_passes_are_rare(context: Context, track: Track, state: Closing, report: Report) -> bool:
    if is_marked(context.chart, marks.CLOSE_PASSES, track.lat, track.lon):
        return False
    if is_open_water(context, track):
        return True
    # In water that training did not know, these are the signs of a port's channels, or of a river.
    in_port = port_at(context.ports, track.lat, track.lon, 1.0) != NO_PORT
    meeting = abs(wrapped(report.threat.cog - track.cog)) >= _HEAD_ON_DEGREES and report.threat.sog >= SLOW_KN
    winding = meeting and track.time - state.bend_time <= _WINDING_S
    return not (in_port or winding or track.time - state.crowded_time <= _CONFINED_S)


@compiled
def _on_fix(context: Context, track: Track, state: Closing, report: Report) -> None:
    other, earlier = report.threat, state.other
    state.other = 0
    if report.local_count > _CROWD or (report.close_count and works_alongside(report.nearest.ship_type)):
        state.crowded_time = track.time
    if track.sog > _FAST_KN and not abs(wrapped(track.cog - state.reach_cog)) < _BEND_DEGREES:
        state.bend_time, state.reach_cog = (
            track.time * (context.leg.before.sog > _FAST_KN and track.fixes > 1),
            track.cog,
        )
    lying = other.sog < SLOW_KN
    if not (other.mmsi and is_trusted(report) and track.sog > (_CHARGING_KN if lying else _FAST_KN)):
        return
    own_east, own_north = velocity(track.sog, track.cog)
    east, north = velocity(other.sog, other.cog)
    seconds, metres = closest_approach(other.east, other.north, east - own_east, north - own_north)
    if not (0 < seconds <= _WARNING_S and metres <= _PASSING_M):
        return
    track.close_pass = True
    at_work = works_alongside(track.ship_type) or works_alongside(other.ship_type) or report.with_tug or other.with_tug
    if metres > _COLLISION_M or at_work or other.status == MOORED:
        return
    state.other = other.mmsi
    if earlier != other.mmsi:
        state.since = track.time
    # Both vessels see the risk, and the faster one tells of it.
    tells = track.sog > other.sog or (track.sog == other.sog and track.mmsi < other.mmsi)
    small, other_small = _is_small(track.ship_type, track.length), _is_small(other.ship_type, other.length)
    if (
        not tells
        or track.time - state.since < _SUSTAINED_S
        or (small and other_small)
        or (lying and (small or other_small))
    ):
        return
    if not _close_passes_are_rare(context, track, state, report):
        return
    # A boat that is the faster of the two can turn in its own length, and is most often coming alongside.
    if note_finding(context, track, KIND, INFO if small else CRITICAL, state.since, other.mmsi):
        seen = _evidence(context)
        copy_record(seen.other, other)
        seen.cpa_m, seen.tcpa_s = metres, seconds


def _words(event: Event, seen: Approach, setting: Setting) -> Wording:
    cpa = measured("CPA", seen.cpa_m, "m", event.fix_time, f"over {_PASSING_M:g} m")
    tcpa = measured("TCPA", seen.tcpa_s, "s", event.fix_time)
    away = measured("range", math.hypot(seen.other.east, seen.other.north), "m", event.fix_time)
    lying = ", which is barely moving" if seen.other.sog < SLOW_KN else ""
    return Wording(
        f"is on a collision course with {other_vessel(seen.other)}{lying}: "
        f"CPA {cpa['seen']}, TCPA {tcpa['seen']}, range {away['seen']}",
        [cpa, tcpa, away],
    )


BEHAVIOUR = Behaviour(
    "collision-risk",
    KIND,
    "A vessel over 5 kn has a CPA under 60 m and a TCPA under 3 minutes, for 20 s, where close passes are rare. Not if "
    "both are small; if one lies still, both must be large and the other over 8 kn. Critical, "
    "or a note if the faster is small",
    words=_words,
    evidence=Approach,
    state=Closing,
    reset=Reset.WITH_WATCH,
    names_other=True,
    on_fix=_on_fix,
)
