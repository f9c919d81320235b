"""Two vessels that will hit each other unless one of them alters."""

import math
from typing import Annotated

from wakeline.base.geometry import closest_approach, moved, velocity
from wakeline.base.seamanship import STEAMING_KN, UNDER_WAY_KN
from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.record_ops import copy_record
from wakeline.base.toolkit.records import Record, f4, f8, u4
from wakeline.base.vessel_classes import is_large
from wakeline.models.sea.surroundings import OPEN_WATER_M, surroundings
from wakeline.stream.alerts.findings import evidence_getter, find
from wakeline.stream.alerts.kinds import Event, Kind, Severity
from wakeline.stream.alerts.paths import straight_line
from wakeline.stream.alerts.phrases import Wording, measured, other_vessel
from wakeline.stream.core.behaviour import Behaviour, Reset, Setting
from wakeline.stream.core.context import Context, Fix
from wakeline.stream.core.state import Track
from wakeline.stream.log.copying import copy_motion
from wakeline.stream.log.records import PASSING_M, PASSING_S, Neighbour, Report, RowKind
from wakeline.stream.tracks.hulls import SITUATIONS, Aspect, clearance, situation_of

KIND = Kind(code=7, gravity=75, hold_s=600.0, stands=True, of_pair=True)
# These were chosen so that the Scot Carrier and the ACX Crystal are told of, and no meeting in Houston.
_COLLISION_M, _SUSTAINED_S = 60.0, 20.0  # between the aerials, whatever is known of the hulls
_TOUCH_M, _DOUBT_M_PER_S = 15.0, 0.3  # between hulls, and for each second of a fix's age
_CLOSE_LENGTHS = 0.75  # of the longer: ships at sea that cross nearer leave no room for a mistake
_CHARGING_KN = 8.0  # a ship passes close by one at anchor only at slow speed
_LAST_MOMENT_S = 20.0  # pilots in Houston's channel have always parted by then
_MOST_CLOSING = 6


class Closing(Record):
    other: u4
    by_other: bool  # it is the other's fixes that show it
    since: f8
    latest: f8
    fixes: u4  # of this vessel's, by then


class Closings(Record):
    closings: Annotated[Table, Closing, _MOST_CLOSING]


class Approach(Record):
    other: Neighbour
    cpa_m: f4
    tcpa_s: f4
    gap_m: f4
    own: Fix


_evidence = evidence_getter(Approach)


@compiled
def _closing_with(state: Closings, other: Neighbour) -> Closing:
    """Or else the oldest, to be used anew."""
    oldest = 0
    for at in range(_MOST_CLOSING):
        if state.closings[at].other == other.mmsi and state.closings[at].by_other == other.was_heard:
            return state.closings[at]
        oldest = at if state.closings[at].latest < state.closings[oldest].latest else oldest
    return state.closings[oldest]


@compiled
def _severity(context: Context, track: Track, row: Report, cpa_m: float, gap_m: float, tcpa_s: float) -> int:
    """INFO if there is no risk."""
    other = row.nearest
    both_under_way = row.sog >= UNDER_WAY_KN and other.sog >= UNDER_WAY_KN
    if not max(row.sog, other.sog) > (STEAMING_KN if both_under_way else _CHARGING_KN):
        return Severity.INFO
    age_s = max(abs(other.age_s) * (other.sog >= UNDER_WAY_KN), (row.time - track.time) * (row.sog >= UNDER_WAY_KN))
    doubt_m = _TOUCH_M + _DOUBT_M_PER_S * age_s
    will_touch = cpa_m <= _COLLISION_M or (row.length > 0 and other.length > 0 and gap_m <= doubt_m)
    if will_touch and tcpa_s <= PASSING_S:
        return Severity.CRITICAL
    are_large = is_large(row.ship_type, row.length) and is_large(other.ship_type, other.length)
    at_sea = are_large and surroundings(context.sea, row.lat, row.lon).room_m >= OPEN_WATER_M
    is_close = (
        both_under_way
        and situation_of(row.cog, other.cog) == Aspect.CROSSING
        and gap_m <= _CLOSE_LENGTHS * max(row.length, other.length)
    )
    return Severity.WARNING if at_sea and (will_touch or (is_close and 0 < tcpa_s <= PASSING_S)) else Severity.INFO


@compiled
def _on_approach(context: Context, track: Track, state: Closings, row: Report) -> None:
    other, closing = row.nearest, _closing_with(state, row.nearest)
    own_east, own_north = velocity(row.sog, row.cog)
    east, north = velocity(other.sog, other.cog)
    seconds, metres = closest_approach(other.east, other.north, east - own_east, north - own_north)
    gap_m, meeting_s = clearance(row, other, other.east, other.north)
    severity = _severity(context, track, row, metres, gap_m, meeting_s)
    is_same = closing.other == other.mmsi and closing.by_other == other.was_heard
    if severity == Severity.INFO:
        closing.other = 0 if is_same else closing.other
        return
    unbroken = row.time - closing.latest <= PASSING_S and (other.was_heard or track.fixes - closing.fixes <= 1)
    if not (is_same and unbroken):
        closing.other, closing.by_other, closing.since = other.mmsi, other.was_heard, row.time
    closing.latest, closing.fixes = row.time, track.fixes
    if row.time - closing.since >= _SUSTAINED_S:
        found = find(context, KIND, severity, closing.since)
        found.subject, seen = other.mmsi, _evidence(found)
        found.glaring = gap_m < 0 and meeting_s <= _LAST_MOMENT_S and row.length > 0 and other.length > 0
        copy_record(seen.other, other)
        copy_motion(seen.own, row)
        seen.own.time, seen.cpa_m, seen.tcpa_s = row.time, metres, seconds
        seen.gap_m = gap_m if row.length and other.length else math.nan


def _words(event: Event, seen: Approach, setting: Setting) -> Wording:
    own, other, time = seen.own, seen.other, seen.own.time
    cpa = measured("CPA", seen.cpa_m, "m", time, f"over {PASSING_M:g} m")
    tcpa, away = (
        measured("TCPA", seen.tcpa_s, "s", time),
        measured("range", math.hypot(other.east, other.north), "m", time),
    )
    evidence, hulls, name = [cpa, tcpa, away], "", other_vessel(other)
    if seen.gap_m <= 0:
        hulls = ", and their hulls will touch"
    elif seen.gap_m > 0:
        evidence.append(measured("clear water between the hulls", seen.gap_m, "m", time))
        hulls = f", with {evidence[-1]['seen']} between their hulls"
    how = (
        "is on a collision course with"
        if event.finding.severity == Severity.CRITICAL or seen.gap_m <= 0
        else "will pass too close to"
    )
    if own.sog < UNDER_WAY_KN:
        predicate = f"lies in the way of {name}"
    elif other.sog < UNDER_WAY_KN:
        predicate = f"{how} {name}, which is barely moving"
    else:
        predicate = f"{how} {name}, {SITUATIONS[situation_of(own.cog, other.cog)]}"
    others = straight_line(time, *moved(own.lat, own.lon, other.east, other.north), other.sog, other.cog, seen.tcpa_s)
    paths = {"forecast": straight_line(time, own.lat, own.lon, own.sog, own.cog, seen.tcpa_s), "other_forecast": others}
    return Wording(f"{predicate}: CPA {cpa['seen']}, TCPA {tcpa['seen']}, range {away['seen']}{hulls}", evidence, paths)


BEHAVIOUR = Behaviour(
    "collision-risk",
    KIND,
    "Critical if, for 20 s, two hulls are set to touch (or their aerials to pass within 60 m) within 3 minutes. One "
    "vessel must make over 5 kn, or 8 kn if the other is still. Large ships in open water get a warning 6 minutes "
    "before contact, or 3 minutes before crossing within three quarters of a length",
    standing="on a collision course",
    words=_words,
    evidence=Approach,
    state=Closings,
    reset=Reset.WITH_CONTACT,
    signal=RowKind.APPROACH,
    on_signal=_on_approach,
)
