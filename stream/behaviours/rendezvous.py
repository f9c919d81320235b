"""Two vessels that keep together: lying close or, if both are large, side by side under way."""

import math

import numpy as np

from wakeline.base.geometry import KNOT, velocity
from wakeline.base.seamanship import UNDER_WAY_KN
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.record_ops import copy_record
from wakeline.base.toolkit.records import Record, f8
from wakeline.base.vessel_classes import is_large
from wakeline.stream.alerts.findings import evidence_getter, find
from wakeline.stream.alerts.kinds import Event, Kind, Severity
from wakeline.stream.alerts.phrases import Wording, measured, other_vessel
from wakeline.stream.core.behaviour import Behaviour, Setting
from wakeline.stream.core.context import Context, is_beyond_berths
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import Neighbour, Report
from wakeline.stream.tracks.company import PARTED_AFTER_S, have_moved_together

KIND = Kind(code=6, gravity=32, hold_s=PARTED_AFTER_S, of_pair=True)
_MEETING_S = 1800.0  # Skylight's
_ABEAM_M, _AHEAD_M = 150.0, 100.0  # between the aerials of ships that were alongside off California and in the Gulf


class Met(Record):
    other: Neighbour
    since: f8
    until: f8
    alongside: bool


_evidence = evidence_getter(Met)


@compiled
def _is_alongside(track: Track, other: Neighbour) -> bool:
    heading = other.heading if np.isnan(track.heading) else track.heading
    ahead_east, ahead_north = velocity(1 / KNOT, track.cog if np.isnan(heading) else heading)
    ahead_m, abeam_m = (
        other.east * ahead_east + other.north * ahead_north,
        other.east * ahead_north - other.north * ahead_east,
    )
    both_large = is_large(track.ship_type, track.length) and is_large(other.ship_type, other.length)
    return bool(both_large and abs(ahead_m) <= _AHEAD_M and abs(abeam_m) <= _ABEAM_M)


@compiled
def _on_fix(context: Context, track: Track, state: None, report: Report) -> None:
    company, other = track.company, report.nearest
    if company.now and company.latest - company.since >= _MEETING_S and not other.carries:
        alongside = _is_alongside(track, other) and (have_moved_together(track) or is_beyond_berths(context, track))
        if alongside or max(track.sog, other.sog) < UNDER_WAY_KN:
            found = find(context, KIND, Severity.WARNING, company.since)
            found.subject, found.glaring, found.measure = other.mmsi, alongside, company.latest - company.since
            found.step, seen = found.measure / 2, _evidence(found)  # news whenever it has doubled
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
    "Two vessels stay within 250 m for 30 minutes, at under 2 kn. Large ships alongside each other may make up to 6 kn",
    words=_words,
    evidence=Met,
    on_fix=_on_fix,
)
