"""Entering, leaving and speeding in the user's zones. Each rule of each zone has its own episode."""

from wakeline.models.arrays import Table
from wakeline.models.records import Record, i4, u1
from wakeline.stream.alerts.episodes import evidence_getter, note_finding
from wakeline.stream.alerts.kinds import Event, Kind
from wakeline.stream.alerts.phrases import Wording, measured, observed
from wakeline.stream.compiled import compiled
from wakeline.stream.core.behaviour import Behaviour, Setting
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import Motion, Report
from wakeline.stream.zones import Edge, Zone

KIND = Kind(code=12, hold_s=900.0, most_open=32)
_INSIDE = KIND._replace(stands=True)
ENTRY, EXIT, SPEEDING = range(3)


class Breach(Record):
    zone: i4
    rule: u1
    seen_outside: bool


_evidence = evidence_getter(Breach)


@compiled
def _contains(zone: Zone, edges: Table, fix: Motion) -> bool:
    lat, lon = fix.lat, fix.lon
    if not (zone.south <= lat <= zone.north and zone.west <= lon <= zone.east):
        return False
    inside = False
    for index in range(zone.first_edge, zone.last_edge):
        edge: Edge = edges[index]
        if (edge.from_lat > lat) != (edge.to_lat > lat):
            share = (lat - edge.from_lat) / (edge.to_lat - edge.from_lat)
            inside ^= lon < edge.from_lon + share * (edge.to_lon - edge.from_lon)
    return inside


@compiled
def _note_breach(context: Context, track: Track, index: int, rule: int) -> None:
    zone: Zone = context.zones[index]
    if note_finding(context, track, _INSIDE if rule == ENTRY else KIND, zone.severity, track.time, zone.id + rule):
        seen = _evidence(context)
        seen.zone, seen.rule = index, rule
        seen.seen_outside = not _contains(zone, context.zone_edges, context.leg.before)


@compiled
def _on_fix(context: Context, track: Track, state: None, report: Report) -> None:
    before = context.leg.before
    for index in range(len(context.zones)):
        zone: Zone = context.zones[index]
        if zone.types[track.ship_type]:
            inside = _contains(zone, context.zone_edges, track)
            left = zone.exit and not inside and _contains(zone, context.zone_edges, before)
            speeding = inside and track.sog > zone.max_speed and before.sog > zone.max_speed and track.fixes > 1
            for rule, broken in enumerate((inside and zone.entry, left, speeding)):
                if broken:
                    _note_breach(context, track, index, rule)


def _words(event: Event, seen: Breach, setting: Setting) -> Wording:
    zones = setting.policy.zones
    name, limit = zones.names[seen.zone], zones.table["max_speed"][seen.zone]
    if seen.rule == ENTRY:
        verb = "has entered" if seen.seen_outside else "is inside"
        return Wording(f"{verb} {name}", [observed(name, "inside", "outside")])
    if seen.rule == EXIT:
        return Wording(f"has left {name}", [observed(name, "outside", "inside")])
    speed = measured(name, event.sog, "kn", event.fix_time, f"at most {limit:g} kn")
    return Wording(f"is at {speed['seen']} in {name}, where the limit is {limit:g} kn", [speed])


BEHAVIOUR = Behaviour("zone", KIND, "It breaks a [zone's](#zones) rule", words=_words, evidence=Breach, on_fix=_on_fix)
