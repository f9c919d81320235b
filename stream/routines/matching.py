"""Routines as compiled code sees them, and which of them covers a finding."""

from typing import NamedTuple

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.records import Record, f8, u1, u2, u4, u8
from wakeline.stream.zones.locating import contains
from wakeline.stream.zones.records import Zone, ZoneIndex

NO_ROUTINE = -1


class Terms(Record):
    kinds: u8  # a bit for each code
    mmsi: u4  # 0 for any
    zone_rule: u4  # 0 for any
    until: f8 = np.inf


class Case(Record):
    """One vessel's part in a finding."""

    kind: u1
    zone_rule: u4  # 0 unless it is the breach of one
    time: f8
    lat: f8
    lon: f8
    mmsi: u4
    ship_type: u1
    length: u2


class RoutineIndex(NamedTuple):
    areas: ZoneIndex
    terms: Table  # in the order of the areas' numbers


@compiled
def routine_for(index: RoutineIndex, case: Case) -> int:
    """The number of one that covers it."""
    for at in range(len(index.areas.zones)):
        area: Zone = index.areas.zones[at]
        terms: Terms = index.terms[area.number]
        if (
            terms.kinds >> case.kind & 1
            and case.time < terms.until
            and (terms.mmsi == 0 or terms.mmsi == case.mmsi)
            and (terms.zone_rule == 0 or case.zone_rule == 0 or terms.zone_rule == case.zone_rule)
            and area.types[case.ship_type]
            and (area.max_length == np.inf or 0 < case.length <= area.max_length)
            and contains(index.areas, area, case.lat, case.lon)
        ):
            return area.number
    return NO_ROUTINE
