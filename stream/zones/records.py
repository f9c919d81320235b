"""Zones as compiled code sees them: polygons, with a box around each run of them and each run of their edges."""

from typing import Annotated, NamedTuple

import numpy as np

from wakeline.base.codes import Code
from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.records import Record, f4, f8, i1, i4, i8, u1, u2, u4

RUN = 32
RULE_BITS = 3


class Hours(Code):
    BY_CLOCK = 1
    BY_DAY = 2
    BY_NIGHT = 3


UNKNOWN_STATUS = 15


class Box(Record):
    south: f8
    west: f8
    north: f8
    east: f8


class Rules(Record):
    entry: bool
    exit: bool
    fishing: bool
    cable: bool
    max_speed: f8 = np.inf
    min_speed: f8
    max_stay_s: f8 = np.inf
    severity: u1
    types: Annotated[Table, "u1", 256]


class Conditions(Record):
    conditional: bool  # any of the others is set
    min_length: f4
    max_length: f4 = np.inf
    flags: Annotated[Table, "u1", 128] = 255  # type: ignore[assignment]  # a bit for each three digits of an MMSI
    statuses: u2 = 0xFFFF  # a bit for each
    hours: u1  # 0 for all
    from_minute: u2  # of the day in UTC
    minutes: u2
    within_shore_m: f4 = np.inf
    under_way: i1  # 1 if it must be, and -1 if it must not
    towards: f4 = np.nan  # degrees true


class Zone(Box, Rules, Conditions):
    everywhere: bool
    id: u4  # from its name, shape, rules and conditions; not its place in the file. The last bits are for a rule
    hazard: bool  # it counts as shore. This has no part in its id
    number: i4  # its place in the file
    first_edge: i8
    last_edge: i8


class Edge(Record):
    from_lon: f8
    from_lat: f8
    to_lon: f8
    to_lat: f8


class Touch(Record):
    """A zone that a leg starts in, ends in or passes through."""

    zone: i4
    inside: bool
    was_inside: bool


class ZoneIndex(NamedTuple):
    zones: Table  # those that lie near each other are near in the table
    zone_boxes: Table
    edges: Table
    edge_boxes: Table


def _boxes(**sides: Table) -> Table:
    starts = np.arange(0, len(sides["south"]), RUN)
    boxes = Box.table(len(starts))
    for name, values in sides.items():
        boxes[name] = (np.minimum if name in ("south", "west") else np.maximum).reduceat(values, starts)
    return boxes


def indexed(zones: Table, edges: Table) -> ZoneIndex:
    """The order of two zones depends on no other, so neither does the order of their alerts."""
    zones = zones[np.lexsort((zones["number"], zones["id"], zones["west"], np.floor(zones["south"])))]
    lats, lons = np.sort([edges["from_lat"], edges["to_lat"]], 0), np.sort([edges["from_lon"], edges["to_lon"]], 0)
    (south, north), (west, east) = lats, lons
    zone_boxes = _boxes(**{side: zones[side] for side in Box.dtype.names or ()})
    return ZoneIndex(zones, zone_boxes, edges, _boxes(south=south, west=west, north=north, east=east))
