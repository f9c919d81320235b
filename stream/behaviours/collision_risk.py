"""Two vessels that will hit each other unless one of them alters."""

import math
from typing import Annotated

from wakeline.base.geometry import closest_approach, velocity
from wakeline.base.seamanship import STEAMING_KN, UNDER_WAY_KN
from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.record_ops import copy_record
from wakeline.base.toolkit.records import Record, f4, f8, u4
from wakeline.stream.alerts.findings import evidence_getter, find
from wakeline.stream.alerts.kinds import CRITICAL, Event, Kind
from wakeline.stream.alerts.phrases import Wording, measured, other_vessel
from wakeline.stream.core.behaviour import Behaviour, Reset, Setting
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import APPROACH, PASSING_M, PASSING_S, Neighbour, Report

KIND = Kind(code=7, gravity=75, hold_s=600.0, stands=True, of_pair=True)
# These were chosen so that the Scot Carrier is told of, and no meeting in Houston or off California.
_COLLISION_M, _SUSTAINED_S = 60.0, 20.0
_CHARGING_KN = 8.0  # a ship passes close by one at anchor only at slow speed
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
    time: f8
    sog: f4
    cpa_m: f4
    tcpa_s: f4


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
def _on_approach(context: Context, track: Track, state: Closings, row: Report) -> None:
    other, closing = row.nearest, _closing_with(state, row.nearest)
    own_east, own_north = velocity(row.sog, row.cog)
    east, north = velocity(other.sog, other.cog)
    seconds, metres = closest_approach(other.east, other.north, east - own_east, north - own_north)
    both_under_way = row.sog >= UNDER_WAY_KN and other.sog >= UNDER_WAY_KN
    least_kn = STEAMING_KN if both_under_way else _CHARGING_KN
    is_same = closing.other == other.mmsi and closing.by_other == other.was_heard
    if not (metres <= _COLLISION_M and (row.sog > least_kn or other.sog > least_kn)):
        closing.other = 0 if is_same else closing.other
        return
    unbroken = row.time - closing.latest <= PASSING_S and (other.was_heard or track.fixes - closing.fixes <= 1)
    if not (is_same and unbroken):
        closing.other, closing.by_other, closing.since = other.mmsi, other.was_heard, row.time
    closing.latest, closing.fixes = row.time, track.fixes
    if row.time - closing.since >= _SUSTAINED_S:
        found = find(context, KIND, CRITICAL, closing.since)
        found.subject, seen = other.mmsi, _evidence(found)
        copy_record(seen.other, other)
        seen.time, seen.sog, seen.cpa_m, seen.tcpa_s = row.time, row.sog, metres, seconds


def _words(event: Event, seen: Approach, setting: Setting) -> Wording:
    cpa = measured("CPA", seen.cpa_m, "m", seen.time, f"over {PASSING_M:g} m")
    tcpa = measured("TCPA", seen.tcpa_s, "s", seen.time)
    away = measured("range", math.hypot(seen.other.east, seen.other.north), "m", seen.time)
    other = other_vessel(seen.other) + ", which is barely moving" * (seen.other.sog < UNDER_WAY_KN)
    course = f"lies in the way of {other}" if seen.sog < UNDER_WAY_KN else f"is on a collision course with {other}"
    return Wording(f"{course}: CPA {cpa['seen']}, TCPA {tcpa['seen']}, range {away['seen']}", [cpa, tcpa, away])


BEHAVIOUR = Behaviour(
    "collision-risk",
    KIND,
    "Two vessels, one over 5 kn, have a CPA under 60 m and a TCPA under 3 minutes, for 20 s. If one lies still, the "
    "other must be over 8 kn. Critical",
    standing="on a collision course",
    words=_words,
    evidence=Approach,
    state=Closings,
    reset=Reset.WITH_WATCH,
    signal=APPROACH,
    on_signal=_on_approach,
)
