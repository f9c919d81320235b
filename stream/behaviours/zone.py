"""Breaches of the user's zones. Each rule of each zone has its own episode."""

from typing import Annotated

import numpy as np

from wakeline.base.codes import Code
from wakeline.base.geometry import KNOT, distance
from wakeline.base.seamanship import STEAMING_KN, UNDER_WAY_KN, NavStatus
from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.records import Record, f4, f8, i4, u1, u4
from wakeline.base.vessel_classes import is_ship
from wakeline.stream.alerts.findings import evidence_getter, find
from wakeline.stream.alerts.kinds import Event, Kind
from wakeline.stream.alerts.paths import straight_path
from wakeline.stream.alerts.phrases import Wording, duration_text, measured, observed
from wakeline.stream.core.behaviour import Behaviour, Reset, Setting
from wakeline.stream.core.conduct import Rest
from wakeline.stream.core.context import Context, EngineLimit, Leg, is_inferred
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import UPDATE_EVERY_S, Report
from wakeline.stream.tracks.dangers import NO_ZONE, zone_ahead
from wakeline.stream.tracks.drifting import drift_motion
from wakeline.stream.tracks.qualifying import qualifies
from wakeline.stream.zones.records import Touch, Zone

KIND = Kind(code=12, gravity=26, hold_s=900.0)


class ZoneRule(Code):
    ENTRY = 0
    EXIT = 1
    SPEEDING = 2
    TOO_SLOW = 3
    OVERSTAY = 4
    FISHING = 5
    CABLE = 6


class _CableThreat(Code):
    """Each is worse than the one before."""

    HARMLESS = 0
    SLOW = 1
    STOPPED = 2
    ANCHORED = 3
    ADRIFT = 4
    FISHING = 5


# By judgement, from published accounts of ships that dragged their anchors through cables in the Baltic.
_PASSAGE_S, _LEAST_PASSAGE_S, _SLOW_SHARE, _SLOWER_KN, _STOPPED_S = 3 * 3600.0, 1200.0, 0.7, 3.0, 600.0
_CABLE_AHEAD_S = 3600.0  # by judgement: time to call her before she lets go an anchor
_WORSE_KN = 0.5  # by judgement: more than a steady ship's speed wavers
_SAME_KN = 0.05  # half of what a sentence shows
_MOST_STAYS = 8
_DIRECT_SHARE = 0.85  # of her speed, made good in a silence. With less, she had time to go round


class TimedStay(Record):
    zone: u4  # its id
    since: f8  # 0 if there is none
    severity: u1
    inside: bool


class Passage(Record):
    weight_s: f4
    speed_kn: f4  # averaged over its last hours at passage speed
    stays: Annotated[Table, TimedStay, _MOST_STAYS]  # in the zones that limit them


class Breach(Record):
    zone: i4
    rule: u1
    harm: u1
    inside: bool
    was_inside: bool
    since: f8
    unheard_s: f4  # of a passage that is inferred
    passage_kn: f4
    ahead_m: f4  # these three are of a drift towards a cable
    knots: f4
    course: f4


_evidence = evidence_getter(Breach)


@compiled
def _note_passage(track: Track, leg: Leg, passage: Passage) -> None:
    if leg.joined and track.sog > STEAMING_KN:
        seconds = track.time - leg.before.time
        passage.weight_s = min(_PASSAGE_S, passage.weight_s + seconds)
        passage.speed_kn += (track.sog - passage.speed_kn) * seconds / passage.weight_s


@compiled
def _harm(track: Track, leg: Leg, passage: Passage) -> int:
    """What it is doing that could damage a cable. A boat that merely slows or stops cannot."""
    if track.fishing:
        return _CableThreat.FISHING
    if track.lying.how == Rest.AT_ANCHOR or (
        track.status == NavStatus.ANCHORED and max(track.sog, leg.before.sog) < UNDER_WAY_KN
    ):
        return _CableThreat.ANCHORED
    if not is_ship(track) or track.lying.how == Rest.AT_BERTH:
        return _CableThreat.HARMLESS
    if track.drift.how:
        return _CableThreat.ADRIFT
    if track.lying.how == Rest.SETTLING and track.time - track.lying.since >= _STOPPED_S:
        return _CableThreat.STOPPED
    slow = max(track.sog, leg.before.sog) <= min(_SLOW_SHARE * passage.speed_kn, passage.speed_kn - _SLOWER_KN)
    return _CableThreat.SLOW if slow and passage.weight_s >= _LEAST_PASSAGE_S else _CableThreat.HARMLESS


@compiled
def _is_broken(rule: int, zone: Zone, touch: Touch, track: Track, leg: Leg, stayed_s: float, harm: int) -> bool:
    reached = touch.inside or not touch.was_inside
    if rule == ZoneRule.ENTRY:
        return zone.entry and reached
    if rule == ZoneRule.EXIT:
        return zone.exit and not touch.inside
    if is_inferred(leg, touch):  # nothing is known of what she did there
        return False
    if rule == ZoneRule.SPEEDING:
        return reached and track.fixes > 1 and track.sog > zone.max_speed and leg.before.sog > zone.max_speed
    if rule == ZoneRule.TOO_SLOW:
        return reached and track.fixes > 1 and track.sog < zone.min_speed and leg.before.sog < zone.min_speed
    if rule == ZoneRule.OVERSTAY:
        return touch.inside and stayed_s > zone.max_stay_s
    if rule == ZoneRule.FISHING:
        return zone.fishing and reached and track.fishing
    return zone.cable and reached and harm != _CableThreat.HARMLESS


@compiled
def _entered(context: Context, track: Track, passage: Passage, zone: Zone) -> float:
    """When this stay began. At the limit, that of the least grave zone is no longer timed."""
    least = 0
    for at in range(_MOST_STAYS):
        stay, lesser = passage.stays[at], passage.stays[least]
        if stay.since and stay.zone == zone.id:
            stay.inside, stay.severity = True, zone.severity
            return stay.since
        least = at if (stay.since > 0, stay.severity) < (lesser.since > 0, lesser.severity) else least
    stay = passage.stays[least]
    context.run.cut[EngineLimit.STAYS] += stay.since > 0
    if not stay.since or stay.severity < zone.severity:
        stay.zone, stay.since, stay.severity, stay.inside = zone.id, track.time, zone.severity, True
    return track.time


@compiled
def _end_stays(passage: Passage) -> None:
    """Those that this fix has not shown to go on."""
    for at in range(_MOST_STAYS):
        stay = passage.stays[at]
        stay.since, stay.inside = stay.since * stay.inside, False


@compiled
def _went_direct(track: Track, leg: Leg) -> bool:
    made_good_m = distance(leg.before.lat, leg.before.lon, track.lat, track.lon)
    return bool(made_good_m >= _DIRECT_SHARE * (track.sog + leg.before.sog) / 2 * KNOT * (track.time - leg.before.time))


@compiled
def _find_breach(context: Context, track: Track, touch: Touch, rule: int, since: float, harm: int) -> Breach:
    zone: Zone = context.zones.zones[touch.zone]
    inferred = is_inferred(context.leg, touch)
    found = find(context, KIND, zone.severity, since)
    found.glaring = not inferred or _went_direct(track, context.leg)
    found.subject, found.stands = (
        zone.id + rule,
        touch.inside and rule != ZoneRule.SPEEDING and rule != ZoneRule.FISHING,
    )
    if rule == ZoneRule.CABLE:
        found.measure, found.step = harm, 1
    elif rule == ZoneRule.SPEEDING or rule == ZoneRule.TOO_SLOW:
        sign, before_kn = 1 if rule == ZoneRule.SPEEDING else -1, context.leg.before.sog
        found.measure, found.step = sign * track.sog, _WORSE_KN
        found.patience_s = UPDATE_EVERY_S * (sign * track.sog >= sign * before_kn)  # at once when the worst is past
    seen = _evidence(found)
    seen.unheard_s = track.time - context.leg.before.time if inferred else 0
    return seen


@compiled
def _check_cables(context: Context, track: Track) -> None:
    knots, course = drift_motion(track)
    metres, at = zone_ahead(context, track, course, knots * KNOT * _CABLE_AHEAD_S, True)
    if at != NO_ZONE and qualifies(context.sea, context.zones.zones[at], track):
        found = find(context, KIND, context.zones.zones[at].severity, track.time)
        found.subject, found.measure, found.step = context.zones.zones[at].id + ZoneRule.CABLE, _CableThreat.HARMLESS, 1
        found.glaring, seen = True, _evidence(found)
        seen.zone, seen.rule, seen.harm = at, ZoneRule.CABLE, _CableThreat.HARMLESS
        seen.ahead_m, seen.knots, seen.course = metres, knots, course


@compiled
def _on_fix(context: Context, track: Track, passage: Passage, report: Report) -> None:
    leg = context.leg
    if not len(context.zones.zones):
        return
    harm = _harm(track, leg, passage) if leg.touched else _CableThreat.HARMLESS
    for at in range(leg.touched):
        touch: Touch = context.touched[at]
        zone: Zone = context.zones.zones[touch.zone]
        if not qualifies(context.sea, zone, track):
            continue
        timed = touch.inside and zone.max_stay_s < np.inf
        entered = _entered(context, track, passage, zone) if timed else track.time
        for rule in range(ZoneRule.CABLE + 1):
            if _is_broken(rule, zone, touch, track, leg, track.time - entered, harm):
                seen = _find_breach(
                    context, track, touch, rule, entered if rule == ZoneRule.OVERSTAY else track.time, harm
                )
                seen.zone, seen.rule, seen.inside, seen.was_inside = touch.zone, rule, touch.inside, touch.was_inside
                seen.harm, seen.passage_kn = harm, passage.speed_kn
                seen.since = entered if rule == ZoneRule.OVERSTAY else track.lying.since
    if track.drift.how and is_ship(track):
        _check_cables(context, track)
    _end_stays(passage)
    _note_passage(track, leg, passage)


def _cable_words(event: Event, seen: Breach, name: str) -> Wording:
    if seen.harm == _CableThreat.HARMLESS:
        away = measured(f"distance to {name}", seen.ahead_m, "m", event.fix_time)
        left = measured("time left", seen.ahead_m / (seen.knots * KNOT), "s", event.fix_time)
        predicate = f"is drifting towards {name}, and will reach it in {left['seen']}, {away['seen']} on"
        return Wording(predicate, [left, away], straight_path(event, seen.knots, seen.course, left["value"]))
    if seen.harm == _CableThreat.SLOW:
        usual = measured("average speed on passage", seen.passage_kn, "kn", event.fix_time)
        speed = measured("speed", event.sog, "kn", event.fix_time, f"about {usual['seen']}")
        verb = "is crossing" if seen.inside else "has crossed"
        return Wording(f"{verb} {name} at {speed['seen']}, after averaging {usual['seen']} on passage", [speed, usual])
    if seen.harm == _CableThreat.STOPPED:
        lasted = measured("time stopped", event.fix_time - seen.since, "s", event.fix_time, "passing through")
        return Wording(f"has been stopped for {lasted['seen']}, and lies over {name}", [lasted])
    doing = {
        _CableThreat.ANCHORED: "at anchor",
        _CableThreat.ADRIFT: "drifting",
        _CableThreat.FISHING: "moving as if fishing",
    }[_CableThreat(seen.harm)]
    return Wording(f"is {doing} over {name}", [observed(name, doing, "passing through")])


def _breach_words(event: Event, seen: Breach, zone: Zone, name: str) -> Wording:
    place = f"under the rule {name}" if zone.everywhere else f"in {name}"
    if seen.unheard_s:
        silence = measured("silence", seen.unheard_s, "s", event.fix_time)
        predicate = f"seems to have passed through {name} while unheard for {silence['seen']}"
        return Wording(predicate, [observed(name, "on the straight way", "outside"), silence], {"inferred": True})
    if seen.rule == ZoneRule.ENTRY and zone.everywhere:
        return Wording(f"comes {place}", [observed(name, "applies", "does not apply")])
    if seen.rule == ZoneRule.ENTRY:
        verb = "has passed through" if not seen.inside else "is inside" if seen.was_inside else "has entered"
        return Wording(f"{verb} {name}", [observed(name, "inside", "outside")])
    if seen.rule == ZoneRule.EXIT:
        return Wording(f"has left {name}", [observed(name, "outside", "inside")])
    if seen.rule == ZoneRule.OVERSTAY:
        limit = duration_text(zone.max_stay_s)
        stay = measured("time inside", event.fix_time - seen.since, "s", event.fix_time, f"at most {limit}")
        return Wording(f"has overstayed {place}: {stay['seen']}, where the limit is {limit}", [stay])
    if seen.rule == ZoneRule.FISHING:
        return Wording(f"is moving as if fishing {place}", [observed(name, "hours at working speed", "no fishing")])
    if seen.rule == ZoneRule.CABLE:
        return _cable_words(event, seen, name)
    bound, word, knots = (
        ("most", "limit", zone.max_speed) if seen.rule == ZoneRule.SPEEDING else ("least", "minimum", zone.min_speed)
    )
    worst_kn, limit = abs(event.finding.worst), f"where the {word} is {knots:g} kn"
    speed = measured(name, event.sog, "kn", event.fix_time, f"at {bound} {knots:g} kn")
    where = place if seen.inside else f"after passing through {name}"
    if abs(worst_kn - event.sog) < _SAME_KN:
        return Wording(f"is at {speed['seen']} {where}, {limit}", [speed])
    worst = measured("worst speed so far", worst_kn, "kn", event.finding.worst_time, speed["normal"])
    so_far = f"has made {'up to' if seen.rule == ZoneRule.SPEEDING else 'as little as'} {worst['seen']} {place}"
    return Wording(f"{so_far}, {limit}, and is now at {speed['seen']}", [worst, speed])


def _words(event: Event, seen: Breach, setting: Setting) -> Wording:
    zones = setting.policy.zones
    zone = Zone.read(zones.index.zones[seen.zone])
    wording = _breach_words(event, seen, zone, zones.names[zone.number])
    if zone.conditional:
        wording.evidence.append(observed("conditions met", zones.conditions[zone.number], ""))
    return wording


BEHAVIOUR = Behaviour(
    "zone",
    KIND,
    "A vessel breaks a [zone's](zones.md) rule, or [endangers a cable](zones.md#cables)",
    standing="in breach of a zone's rule",
    words=_words,
    evidence=Breach,
    state=Passage,
    reset=Reset.NEVER,
    on_fix=_on_fix,
)
