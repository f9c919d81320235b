"""Tests places, and the straight way between two, against the zones."""

import math

from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled
from wakeline.stream.log.records import Motion
from wakeline.stream.zones.records import RUN, Box, Edge, Touch, Zone, ZoneIndex


@compiled
def _overlaps(box: Box, start: Motion, end: Motion) -> bool:
    north_south = box.south <= max(start.lat, end.lat) and min(start.lat, end.lat) <= box.north
    return bool(north_south and box.west <= max(start.lon, end.lon) and min(start.lon, end.lon) <= box.east)


@compiled
def contains(index: ZoneIndex, zone: Zone, lat: float, lon: float) -> bool:
    if not (zone.south <= lat <= zone.north and zone.west <= lon <= zone.east):
        return False
    inside = False
    for run in range(zone.first_edge // RUN, (zone.last_edge - 1) // RUN + 1):
        box: Box = index.edge_boxes[run]
        if box.south <= lat <= box.north and lon <= box.east:
            for at in range(max(zone.first_edge, run * RUN), min(zone.last_edge, (run + 1) * RUN)):
                edge: Edge = index.edges[at]
                if (edge.from_lat > lat) != (edge.to_lat > lat):
                    share = (lat - edge.from_lat) / (edge.to_lat - edge.from_lat)
                    inside ^= lon < edge.from_lon + share * (edge.to_lon - edge.from_lon)
    return inside


@compiled
def _cut_at(edge: Edge, start: Motion, end: Motion) -> float:
    east, north = end.lon - start.lon, end.lat - start.lat
    edge_east, edge_north = edge.to_lon - edge.from_lon, edge.to_lat - edge.from_lat
    apart_east, apart_north = edge.from_lon - start.lon, edge.from_lat - start.lat
    across = east * edge_north - north * edge_east
    along_leg, along_edge = apart_east * edge_north - apart_north * edge_east, apart_east * north - apart_north * east
    return along_leg / across if 0 <= along_leg / across <= 1 and 0 <= along_edge / across <= 1 else math.inf


@compiled
def entry_share(index: ZoneIndex, zone: Zone, start: Motion, end: Motion) -> float:
    """Of the way at which it first crosses the zone's edge; infinite if it does not."""
    share = math.inf
    for run in range(zone.first_edge // RUN, (zone.last_edge - 1) // RUN + 1):
        if abs(end.lon - start.lon) <= 180 and _overlaps(index.edge_boxes[run], start, end):
            for at in range(max(zone.first_edge, run * RUN), min(zone.last_edge, (run + 1) * RUN)):
                share = min(share, _cut_at(index.edges[at], start, end))
    return share


@compiled
def touch_zones(index: ZoneIndex, ship_type: int, start: Motion, end: Motion, straight: bool, touched: Table) -> int:
    """Fills `touched`, and gives how many. Only if the way was `straight` can a zone be passed through."""
    count = 0
    for run in range(len(index.zone_boxes)):
        if _overlaps(index.zone_boxes[run], start, end):
            for at in range(run * RUN, min(len(index.zones), (run + 1) * RUN)):
                zone: Zone = index.zones[at]
                if zone.types[ship_type] and _overlaps(zone, start, end):
                    touch: Touch = touched[count]
                    touch.zone, touch.inside = at, contains(index, zone, end.lat, end.lon)
                    touch.was_inside = contains(index, zone, start.lat, start.lon)
                    count += (
                        touch.inside or touch.was_inside or (straight and entry_share(index, zone, start, end) <= 1)
                    )
    return count
