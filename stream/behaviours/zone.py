"""Breaches of the user's zones. Each rule of each zone has its own episode."""

from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.records import Record, f4, f8, i4, u1
from wakeline.stream.activities.zone_visit import visit_to
from wakeline.stream.alerts.episodes import evidence_getter, note_finding, note_update
from wakeline.stream.alerts.kinds import Event, Kind
from wakeline.stream.alerts.phrases import Wording, duration_text, measured, observed
from wakeline.stream.behaviours.waters import SLOW_KN, is_ship
from wakeline.stream.core.behaviour import Behaviour, Reset, Setting
from wakeline.stream.core.context import Context, Leg
from wakeline.stream.core.doing import AT_ANCHOR, AT_BERTH, MAX_VISITS, SETTLING
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import ANCHORED, Report
from wakeline.stream.zones.records import Touch, Zone

KIND = Kind(code=12, hold_s=900.0, most_open=32)
_STANDING = KIND._replace(stands=True)
ENTRY, EXIT, SPEEDING, TOO_SLOW, OVERSTAY, FISHING_IN, CABLE = range(7)
_HARMLESS, _SLOW, _STOPPED, _ANCHORED, _ADRIFT, _FISHING = range(6)  # over a cable, each worse than the one before
_PASSAGE_KN, _PASSAGE_S, _LEAST_PASSAGE_S = 5.0, 3 * 3600.0, 1200.0
_SLOW_SHARE, _SLOWER_KN = 0.7, 3.0
_STOPPED_S = 600.0


class Passage(Record):
    weight_s: f4
    speed_kn: f4  # averaged over its last hours at passage speed
    told_harm: u1


class Breach(Record):
    zone: i4
    rule: u1
    harm: u1
    inside: bool
    was_inside: bool
    since: f8
    passage_kn: f4


_evidence = evidence_getter(Breach)


@compiled
def _note_passage(track: Track, leg: Leg, passage: Passage) -> None:
    if leg.joined and track.sog > _PASSAGE_KN:
        seconds = track.time - leg.before.time
        passage.weight_s = min(_PASSAGE_S, passage.weight_s + seconds)
        passage.speed_kn += (track.sog - passage.speed_kn) * seconds / passage.weight_s


@compiled
def _harm(track: Track, leg: Leg, passage: Passage) -> int:
    """What it is doing that could damage a cable. A boat that merely slows or stops cannot."""
    if track.fishing:
        return _FISHING
    if track.lying.how == AT_ANCHOR or (track.status == ANCHORED and max(track.sog, leg.before.sog) < SLOW_KN):
        return _ANCHORED
    if not is_ship(track) or track.lying.how == AT_BERTH:
        return _HARMLESS
    if track.adrift:
        return _ADRIFT
    if track.lying.how == SETTLING and track.time - track.lying.since >= _STOPPED_S:
        return _STOPPED
    slow = max(track.sog, leg.before.sog) <= min(_SLOW_SHARE * passage.speed_kn, passage.speed_kn - _SLOWER_KN)
    return _SLOW if slow and passage.weight_s >= _LEAST_PASSAGE_S else _HARMLESS


@compiled
def _is_broken(rule: int, zone: Zone, touch: Touch, track: Track, leg: Leg, stayed_s: float, harm: int) -> bool:
    reached = touch.inside or not touch.was_inside
    if rule == ENTRY:
        return zone.entry and reached
    if rule == EXIT:
        return zone.exit and not touch.inside
    if rule == SPEEDING:
        return reached and track.fixes > 1 and track.sog > zone.max_speed and leg.before.sog > zone.max_speed
    if rule == TOO_SLOW:
        return reached and track.fixes > 1 and track.sog < zone.min_speed and leg.before.sog < zone.min_speed
    if rule == OVERSTAY:
        return touch.inside and stayed_s > zone.max_stay_s
    if rule == FISHING_IN:
        return zone.fishing and reached and track.fishing
    return zone.cable and reached and harm != _HARMLESS


@compiled
def _on_fix(context: Context, track: Track, passage: Passage, report: Report) -> None:
    leg, harm = context.leg, _harm(track, context.leg, passage) if context.leg.touched else _HARMLESS
    for at in range(leg.touched):
        touch: Touch = context.touched[at]
        zone: Zone = context.zones.zones[touch.zone]
        visit = visit_to(track, zone.id)
        entered = track.visits[visit].start if visit < MAX_VISITS else track.time
        for rule in range(CABLE + 1):
            if not _is_broken(rule, zone, touch, track, leg, track.time - entered, harm):
                continue
            kind = _STANDING if touch.inside and rule != SPEEDING and rule != FISHING_IN else KIND
            news = note_finding(
                context, track, kind, zone.severity, entered if rule == OVERSTAY else track.time, zone.id + rule
            )
            if news or (
                rule == CABLE and harm > passage.told_harm and note_update(context, track, kind, zone.id + rule)
            ):
                seen = _evidence(context)
                seen.zone, seen.rule, seen.inside, seen.was_inside = touch.zone, rule, touch.inside, touch.was_inside
                seen.harm, seen.passage_kn = harm, passage.speed_kn
                seen.since = entered if rule == OVERSTAY else track.lying.since
    # Judged wherever it is, so that one zone does not change what is told of another.
    passage.told_harm = _harm(track, leg, passage) if len(context.zones.zones) else _HARMLESS
    _note_passage(track, leg, passage)


def _cable_words(event: Event, seen: Breach, name: str) -> Wording:
    if seen.harm == _SLOW:
        usual = measured("average speed on passage", seen.passage_kn, "kn", event.fix_time)
        speed = measured("speed", event.sog, "kn", event.fix_time, f"about {usual['seen']}")
        verb = "is crossing" if seen.inside else "has crossed"
        return Wording(f"{verb} {name} at {speed['seen']}, after averaging {usual['seen']} on passage", [speed, usual])
    if seen.harm == _STOPPED:
        lasted = measured("time stopped", event.fix_time - seen.since, "s", event.fix_time, "passing through")
        return Wording(f"has been stopped for {lasted['seen']}, and lies over {name}", [lasted])
    doing = {_ANCHORED: "at anchor", _ADRIFT: "drifting", _FISHING: "moving as if fishing"}[seen.harm]
    return Wording(f"is {doing} over {name}", [observed(name, doing, "passing through")])


def _words(event: Event, seen: Breach, setting: Setting) -> Wording:
    zones = setting.policy.zones
    zone = Zone.read(zones.index.zones[seen.zone])
    name = zones.names[zone.number]
    if seen.rule == ENTRY:
        verb = "has passed through" if not seen.inside else "is inside" if seen.was_inside else "has entered"
        return Wording(f"{verb} {name}", [observed(name, "inside", "outside")])
    if seen.rule == EXIT:
        return Wording(f"has left {name}", [observed(name, "outside", "inside")])
    if seen.rule == OVERSTAY:
        limit = duration_text(zone.max_stay_s)
        stay = measured("time inside", event.fix_time - seen.since, "s", event.fix_time, f"at most {limit}")
        return Wording(f"has overstayed in {name}: {stay['seen']}, where the limit is {limit}", [stay])
    if seen.rule == FISHING_IN:
        return Wording(f"is moving as if fishing in {name}", [observed(name, "hours at working speed", "no fishing")])
    if seen.rule == CABLE:
        return _cable_words(event, seen, name)
    bound, word, knots = (
        ("most", "limit", zone.max_speed) if seen.rule == SPEEDING else ("least", "minimum", zone.min_speed)
    )
    speed = measured(name, event.sog, "kn", event.fix_time, f"at {bound} {knots:g} kn")
    where = f"is at {speed['seen']} in" if seen.inside else f"is at {speed['seen']} after passing through"
    return Wording(f"{where} {name}, where the {word} is {knots:g} kn", [speed])


BEHAVIOUR = Behaviour(
    "zone",
    KIND,
    "It breaks a [zone's](zones.md) rule, or slows, stops, anchors, drifts or fishes over a cable",
    words=_words,
    evidence=Breach,
    state=Passage,
    reset=Reset.WITH_WATCH,
    on_fix=_on_fix,
)
