"""Entering, leaving and speeding in the user's zones."""

from wakeline.stream.alerts.episodes import find, prolong, state_facts
from wakeline.stream.alerts.kinds import ZONE
from wakeline.stream.compiled import compiled
from wakeline.stream.core.context import Context
from wakeline.stream.log.records import Row, Table

ENTRY, EXIT, SPEEDING = range(3)
RULES = 3
_HOLD_S = 900.0


@compiled
def _contains(zone: Row, edges: Table, lat: float, lon: float) -> bool:
    if not (zone.south <= lat <= zone.north and zone.west <= lon <= zone.east):
        return False
    inside = False
    for edge in range(zone.first_edge, zone.last_edge):
        lon_0, lat_0, lon_1, lat_1 = edges[edge, 0], edges[edge, 1], edges[edge, 2], edges[edge, 3]
        if (lat_0 > lat) != (lat_1 > lat) and lon < lon_0 + (lat - lat_0) / (lat_1 - lat_0) * (lon_1 - lon_0):
            inside = not inside
    return inside


@compiled
def _exchange(bits: Table, index: int, value: bool) -> bool:
    mask = 1 << index % 32
    before = bits[index // 32] & mask != 0
    bits[index // 32] = bits[index // 32] | mask if value else bits[index // 32] & ~mask
    return bool(before)


@compiled
def watch_zones(context: Context, track: Row, earlier_sog: float) -> None:
    if track.zones_digest != context.run.zones_digest:  # the file has changed, so the bits mean other zones
        track.zones_digest = context.run.zones_digest
        for word in range(len(track.inside)):
            track.inside[word] = track.speeding[word] = 0
    for index, zone in enumerate(context.zones):
        inside = zone.types[track.ship_type] != 0 and _contains(zone, context.zone_edges, track.lat, track.lon)
        speeding = inside and track.sog > zone.max_speed and earlier_sog > zone.max_speed
        was_inside, was_speeding = _exchange(track.inside, index, inside), _exchange(track.speeding, index, speeding)
        rule = -1
        if inside != was_inside and (zone.entry if inside else zone.exit):
            rule = ENTRY if inside else EXIT
        elif speeding and not was_speeding:
            rule = SPEEDING
        if rule >= 0:
            row = find(context, track, ZONE, zone.severity, track.time, _HOLD_S, index * RULES + rule)
            state_facts(context, row, zone.max_speed, track.reports == 1, 0.0, 0.0)
        elif speeding or (inside and zone.entry):
            prolong(context.run, track, ZONE, _HOLD_S)
