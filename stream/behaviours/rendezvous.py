"""Two vessels that keep together at sea: lying close where few stop or, if both are large, side by side anywhere."""

import math

import numpy as np

from wakeline.base.geometry import KNOT, velocity
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.record_ops import copy_record
from wakeline.base.toolkit.records import Record, f8
from wakeline.models.sea.ports import NO_PORT, port_at
from wakeline.models.ship_types import (
    GROUP_OF,
    PLEASURE,
    is_large,
    works_alongside,
)
from wakeline.stream.alerts.episodes import evidence_getter, note_lasting
from wakeline.stream.alerts.kinds import INFO, WARNING, Event, Kind
from wakeline.stream.alerts.phrases import Wording, measured, other_vessel
from wakeline.stream.behaviours.waters import SLOW_KN, is_open_water
from wakeline.stream.core.behaviour import Behaviour, Setting
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import MOORED, Neighbour, Report
from wakeline.stream.tracks.company import LAPSE_S, have_moved_together

KIND = Kind(code=6, hold_s=LAPSE_S)
_LEAST_S = 1800.0
_ABEAM_M, _AHEAD_M = 150.0, 100.0  # between the aerials of two ships that are alongside
_CROWD = 2
_HARBOUR_SHARE = 0.3  # of a port's reach, within which a vessel alongside a ship is helping it


class Met(Record):
    other: Neighbour
    since: f8
    until: f8
    alongside: bool


_evidence = evidence_getter(Met)


@compiled
def _is_alongside(track: Track, other: Neighbour) -> bool:
    ahead_east, ahead_north = velocity(1 / KNOT, track.cog if np.isnan(track.heading) else track.heading)
    ahead_m, abeam_m = (
        other.east * ahead_east + other.north * ahead_north,
        other.east * ahead_north - other.north * ahead_east,
    )
    both_large = is_large(track.ship_type, track.length) and is_large(other.ship_type, other.length)
    return bool(both_large and abs(ahead_m) <= _AHEAD_M and abs(abeam_m) <= _ABEAM_M)


@compiled
def _on_fix(context: Context, track: Track, state: None, report: Report) -> None:
    company, other = track.company, report.nearest
    # Both vessels see the meeting, and one of them tells of it.
    if not company.now or company.latest - company.since < _LEAST_S or track.mmsi > other.mmsi:
        return
    at_work = works_alongside(track.ship_type) or works_alongside(other.ship_type) or report.with_tug or other.with_tug
    if at_work or report.close_count > _CROWD:
        return
    afloat = have_moved_together(track)
    alongside = afloat and _is_alongside(track, other) and report.local_count <= _CROWD
    alongside = alongside and port_at(context.ports, track.lat, track.lon, _HARBOUR_SHARE) == NO_PORT
    moored = not afloat and (track.status == MOORED or other.status == MOORED)
    if alongside or (max(track.sog, other.sog) < SLOW_KN and not moored and is_open_water(context, track)):
        rafted = GROUP_OF[track.ship_type] == PLEASURE and GROUP_OF[other.ship_type] == PLEASURE
        if note_lasting(context, track, KIND, INFO if rafted else WARNING, company.since, other.mmsi):
            seen = _evidence(context)
            copy_record(seen.other, other)
            seen.since, seen.until, seen.alongside = company.since, company.latest, alongside


def _words(event: Event, seen: Met, setting: Setting) -> Wording:
    lasted = measured("time together", seen.until - seen.since, "s", seen.until)
    apart = measured("distance apart", math.hypot(seen.other.east, seen.other.north), "m", event.fix_time)
    if seen.alongside:
        speed = measured("speed", event.sog, "kn", event.fix_time)
        predicate = f"has kept with {other_vessel(seen.other)} for {lasted['seen']}, and is alongside it"
        return Wording(f"{predicate} about {apart['seen']} off, at {speed['seen']}", [lasted, apart, speed])
    predicate = f"has kept with {other_vessel(seen.other)} for {lasted['seen']}, now about {apart['seen']} off"
    return Wording(f"{predicate}, where vessels seldom stop", [lasted | {"normal": "few stop here"}, apart])


BEHAVIOUR = Behaviour(
    "rendezvous",
    KIND,
    "Two vessels keep within 250 m for 30 minutes: under 2 kn in well-travelled water where few stop or, if they are "
    "large ships alongside each other and by themselves, at up to 6 kn anywhere outside a harbour",
    words=_words,
    evidence=Met,
    names_other=True,
    on_fix=_on_fix,
)
