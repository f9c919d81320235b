"""Entering, leaving and speeding in the user's zones."""

from typing import Annotated

from wakeline.models.arrays import Table
from wakeline.models.records import Record, u4
from wakeline.stream.alerts import kinds
from wakeline.stream.alerts.episodes import evidence_getter, note_finding, prolong
from wakeline.stream.alerts.kinds import Event, Kind
from wakeline.stream.alerts.phrases import Wording, observed
from wakeline.stream.compiled import compiled
from wakeline.stream.core.behaviour import Behaviour, Reset, Setting
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import Report
from wakeline.stream.zones import MAX_ZONES, Zone

KIND = Kind(code=12, story=kinds.ZONE, hold_s=900.0)
ENTRY, EXIT, SPEEDING = range(3)
RULES = 3


class InZones(Record):
    digest: u4
    inside: Annotated[Table, "<u4", MAX_ZONES // 32]
    speeding: Annotated[Table, "<u4", MAX_ZONES // 32]


class Breach(Record):
    first_seen: bool


_evidence = evidence_getter(Breach)


@compiled
def _contains(zone: Zone, edges: Table, lat: float, lon: float) -> bool:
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
def _on_fix(context: Context, track: Track, state: InZones, report: Report) -> None:
    if state.digest != context.run.zones_digest:  # the file has changed, so the bits mean other zones
        state.digest = context.run.zones_digest
        for word in range(len(state.inside)):
            state.inside[word] = state.speeding[word] = 0
    for index, zone in enumerate(context.zones):
        inside = zone.types[track.ship_type] != 0 and _contains(zone, context.zone_edges, track.lat, track.lon)
        speeding = inside and track.sog > zone.max_speed and context.leg.before.sog > zone.max_speed
        was_inside, was_speeding = _exchange(state.inside, index, inside), _exchange(state.speeding, index, speeding)
        rule = -1
        if inside != was_inside and (zone.entry if inside else zone.exit):
            rule = ENTRY if inside else EXIT
        elif speeding and not was_speeding:
            rule = SPEEDING
        if rule >= 0:
            if note_finding(context, track, KIND, zone.severity, track.time, index * RULES + rule):
                _evidence(context).first_seen = track.reports == 1
        elif speeding or (inside and zone.entry):
            prolong(context, track, KIND)


def _words(event: Event, seen: Breach, setting: Setting) -> Wording:
    index, rule = divmod(event.episode.subject, RULES)
    name, limit = setting.policy.zones.names[index], setting.policy.zones.table["max_speed"][index]
    if rule == ENTRY:
        return Wording(
            f"{'is inside' if seen.first_seen else 'has entered'} {name}", [observed(name, "inside", "outside")]
        )
    if rule == EXIT:
        return Wording(f"has left {name}", [observed(name, "outside", "inside")])
    speed = f"{event.sog:.1f} kn"
    return Wording(
        f"is at {speed} in {name}, where the limit is {limit:g} kn", [observed(name, speed, f"at most {limit:g} kn")]
    )


BEHAVIOUR = Behaviour(
    "zone",
    KIND,
    "It breaks a [zone's](#zones) rule",
    words=_words,
    evidence=Breach,
    state=InZones,
    reset=Reset.WITH_WATCH,
    on_fix=_on_fix,
)
