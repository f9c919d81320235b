"""Puts a finding into words: what was seen, beside what is normal."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from wakeline.models.detector import cues
from wakeline.models.detector.surprise import FAMILY_OF, MOTION_STEPS, NORMAL_BITS, ROUTE
from wakeline.models.model import Model
from wakeline.models.network.variables import STEP_VARIABLES
from wakeline.models.places import grid as places
from wakeline.models.ship_types import GROUP_OF, NOUNS, is_large
from wakeline.models.tadfm.scoring import LENGTH_RATIO_LIMIT
from wakeline.stream.alerts import kinds
from wakeline.stream.behaviours.zones import ENTRY, EXIT, RULES
from wakeline.stream.core.context import CLEARED
from wakeline.stream.log.records import Row, Table
from wakeline.stream.output import FIRST_CUE, STEPS_REASON
from wakeline.stream.text import name_text
from wakeline.stream.zones import Zones

Evidence = dict[str, Any]

_BEACONS = {970: "Search and rescue transmitter", 972: "Man-overboard beacon", 974: "Emergency beacon"}
_MOTION_STEP_NAMES = {STEP_VARIABLES[index].name for index in MOTION_STEPS}
_MOST_EVIDENCE = 5


class Finding(NamedTuple):
    predicate: str  # follows the vessel's name
    evidence: list[Evidence]


def vessel_label(vessel: Row) -> str:
    noun = _BEACONS.get(int(vessel["mmsi"]) // 1_000_000) or NOUNS[GROUP_OF[vessel["ship_type"]]].capitalize()
    return f"{noun} {name_text(vessel['name']) or vessel['mmsi']}"


def _seen(name: str, seen: str, normal: str, bits: float | None = None) -> Evidence:
    return {"name": name, "seen": seen, "normal": normal, "bits": None if bits is None else round(float(bits), 1)}


def _span(seconds: float) -> str:
    return (
        f"{seconds:.0f} s"
        if seconds < 120
        else f"{seconds / 60:.0f} min"
        if seconds < 7200
        else f"{seconds / 3600:.1f} h"
    )


def _length(metres: float) -> str:
    return f"{metres:.0f} m" if metres < 1852 else f"{metres / 1852:,.1f} NM"


def cue_words(
    vessel: Row, motion: tuple[float, ...], values: Table, normal: Table, place: Table
) -> list[tuple[str, str, str]]:
    """For each cue: a predicate, what was seen and what is normal. `motion` is speed, course and earlier speed."""
    sog, cog, cruise = motion
    peers = "large ships" if is_large.py_func(int(vessel["ship_type"]), int(vessel["length"])) else "small vessels"  # type: ignore[attr-defined]
    low, high = places.usual_speeds(place)
    usual, speed = f"{low:.0f} to {high:.0f} kn", f"{sog:.1f} kn"
    headed = place[places.HEADED : places.AVERAGES]
    ways = [
        way
        for way in np.argsort(-headed, kind="stable")[:4]
        if headed[way] >= max(headed[way - 1], headed[(way + 1) % len(headed)])
    ]
    lanes = " or ".join(f"{way * 360 / len(headed):03.0f}°" for way in ways[:2])
    turn, course, weave, waste = (values[cue] for cue in (cues.TURN, cues.COURSE, cues.WEAVE, cues.WASTE))
    company = f"at most {normal[cues.CROWD]:.0f}" if normal[cues.CROWD] > 0.5 else "none"
    known_here = place[places.AREA_VESSELS] > 0
    here = f", where {peers} make {usual}" if known_here else ""
    lost_m, usual_lost_m = (share * (max(sog, cruise) + 2) * 1852 for share in (waste, normal[cues.WASTE]))
    slowest = max(0.0, cruise - normal[cues.SLOW] * (cruise + 2))
    fastest = (cruise + 2 * normal[cues.FAST]) / (1 - normal[cues.FAST])
    noise, usual_noise = (
        f"{np.expm1(level):.1f} times the expected error" for level in (values[cues.JITTER], normal[cues.JITTER])
    )
    return [
        (f"has slowed from {cruise:.0f} kn to {speed}{here}", speed, f"over {slowest:.1f} kn"),
        (f"has sped up from {cruise:.0f} kn to {speed}{here}", speed, f"under {fastest:.1f} kn"),
        (
            f"has turned {turn:.0f}° in 6 minutes at {speed}, where under {normal[cues.TURN]:.0f}° is normal",
            f"{turn:.0f}° in 6 min",
            f"under {normal[cues.TURN]:.0f}°",
        ),
        (
            f"is {course:.0f}° off its earlier course at {speed}, where under {normal[cues.COURSE]:.0f}° is normal",
            f"{course:.0f}°",
            f"under {normal[cues.COURSE]:.0f}°",
        ),
        (
            f"has circled or zigzagged through {weave:.0f}° within the hour, "
            f"where under {normal[cues.WEAVE]:.0f}° is normal",
            f"{weave:.0f}° in an hour",
            f"under {normal[cues.WEAVE]:.0f}°",
        ),
        (
            f"has sailed {_length(lost_m)} out of its way within the hour, "
            f"where under {_length(usual_lost_m)} is normal",
            f"{_length(lost_m)} in an hour",
            f"under {_length(usual_lost_m)}",
        ),
        ("sends positions that do not fit its own speed and course", noise, f"under {usual_noise}"),
        (
            f"keeps close company: {values[cues.CROWD]:.0f} within 500 m while under way, where {company} is normal",
            f"{values[cues.CROWD]:.0f} within 500 m",
            company,
        ),
        (f"is steering {cog:03.0f}° where {peers} steer {lanes}", f"{cog:03.0f}°", lanes),
        (f"is at {speed} where {peers} make {usual}", speed, usual),
        (f"is at {speed} where {peers} make {usual}", speed, usual),
    ]


def _unusual_motion(event: Row, model: Model) -> Finding:
    place = model.places.values[event["place"]]
    words = cue_words(event, tuple(event["facts"][:3]), event["cues"], event["normal"], place)
    counted = event["bits"][: cues.OWN_CUES if event["outside"] else None]
    evidence = [
        _seen(name, *words[cue][1:], counted[cue])
        for cue, name in enumerate(list(cues.CUES)[: len(counted)])
        if counted[cue] >= NORMAL_BITS or cue == event["reason"] - FIRST_CUE
    ]
    steps = [item for item in model.steps.explain(event["step"]) if item["name"] in _MOTION_STEP_NAMES]
    worst: Evidence = steps[0] | {"name": f"{str(steps[0]['name']).removeprefix('next_')} in the last 10 s"}
    if event["reason"] == STEPS_REASON:
        predicate = (
            f"keeps making improbable moves: {worst['name']} {worst['seen']}, where {worst['normal']} is expected"
        )
    else:
        cue = event["reason"] - FIRST_CUE
        predicate = words[cue][0]
        if FAMILY_OF[cue] == ROUTE and event["bits"][cues.SLOW] >= NORMAL_BITS:
            predicate = f"has slowed from {event['facts'][2]:.0f} kn, and {predicate}"
    if event["reason"] == STEPS_REASON or worst["bits"] >= 2 * NORMAL_BITS:
        evidence.append(worst)
    return Finding(predicate, sorted(evidence, key=lambda item: -item["bits"])[:_MOST_EVIDENCE])


def _unusual_segment(event: Row, distance: float, limit: float, metres: float, seconds: float) -> Finding:
    evidence = _seen("distance from the known kinds of segment", f"{distance:.1f}", f"under {limit:.1f}")
    return Finding(f"has sailed {_length(metres)} in {_span(seconds)} in a manner unlike any learned", [evidence])


def _drift(event: Row, degrees: float, metres: float, seconds: float, _: float) -> Finding:
    return Finding(
        f"has drifted {_length(metres)} in {_span(seconds)}, "
        f"moving {degrees:.0f}° off its heading at {event['sog']:.1f} kn",
        [
            _seen("course off heading", f"{degrees:.0f}°", "under 45°"),
            _seen("distance drifted", _length(metres), "under 500 m"),
        ],
    )


def _sudden_stop(event: Row, knots: float, seconds: float, seen_knots: float, _: float) -> Finding:
    evidence = [
        _seen("reported speed", f"{knots:.1f} kn to {event['sog']:.1f} kn in {_span(seconds)}", "minutes to stop")
    ]
    if event["severity"] == kinds.CRITICAL:
        return Finding(f"has stopped dead from {knots:.1f} kn in {_span(seconds)}", evidence)
    return Finding(
        f"reported a stop from {knots:.1f} kn in {_span(seconds)}, "
        f"but its positions show no such speed: suspect its sensor",
        [*evidence, _seen("speed from positions", f"{seen_knots:.1f} kn", f"about {knots:.0f} kn")],
    )


def _loitering(event: Row, seconds: float, *_: float) -> Finding:
    evidence = _seen("time under 2 kn", _span(seconds), "no stops here")
    return Finding(f"has lain under 2 kn for {_span(seconds)} where vessels do not stop", [evidence])


def _over_land(event: Row, seconds: float, *_: float) -> Finding:
    evidence = _seen("position", f"inland for {_span(seconds)}", "on water")
    return Finding(f"reports that it has been sailing over land for {_span(seconds)}", [evidence])


def _rendezvous(event: Row, metres: float, seconds: float, *_: float) -> Finding:
    evidence = _seen("time together", f"{_span(seconds)}, now {_length(metres)} apart", "no stops here")
    return Finding(f"has lain beside MMSI {event['subject']} for {_span(seconds)}, away from any anchorage", [evidence])


def _collision_risk(event: Row, metres: float, seconds: float, range_m: float, _: float) -> Finding:
    return Finding(
        f"will pass {_length(metres)} from MMSI {event['subject']} in {_span(seconds)} unless one of them alters",
        [_seen("closest approach", f"{_length(metres)}, from {_length(range_m)} off", "over 300 m")],
    )


def _gone_dark(event: Row, seconds: float, witnesses: float, share: float, _: float) -> Finding:
    return Finding(
        f"has been silent for {_span(seconds)} where reception is reliable, "
        f"while {witnesses:.0f} vessels nearby are heard",
        [_seen("silence", _span(seconds), f"{share:.1%} of vessels fall silent here")],
    )


def _position_jump(event: Row, metres: float, seconds: float, *_: float) -> Finding:
    speed = f"{metres / 1852 * 3600 / max(seconds, 1):,.0f} kn"
    evidence = _seen("speed needed", speed, "under 55 kn")
    return Finding(f"has jumped {_length(metres)} in {_span(max(seconds, 0))}, and reports on from there", [evidence])


def _identity_conflict(event: Row, metres: float, lat: float, lon: float, _: float) -> Finding:
    evidence = _seen("the other transmitter", f"{lat:.3f}, {lon:.3f}", "one vessel to an MMSI")
    return Finding(f"shares its MMSI with another transmitter {_length(metres)} away", [evidence])


def _false_type(event: Row, group: float, bits: float, limit: float, knots: float) -> Finding:
    size = f"{event['length']} m and " if event["length"] else ""
    evidence = _seen("type that fits best", NOUNS[int(group)], NOUNS[GROUP_OF[event["ship_type"]]], bits)
    return Finding(
        f"looks like a {NOUNS[int(group)]}: at {size}{knots:.0f} kn, that type fits better by {bits:.0f} bits",
        [evidence],
    )


def _distress(event: Row, *_: float) -> Finding:
    where = "with no position yet" if np.isnan(event["lat"]) else f"at {event['lat']:.4f}, {event['lon']:.4f}"
    return Finding(f"is active {where}", [_seen("beacon", "active", "silent, or on test")])


def _zone(event: Row, zones: Zones) -> Finding:
    index, rule = divmod(int(event["subject"]), RULES)
    name, (limit, first_seen, *_) = zones.names[index], event["facts"]
    if rule == ENTRY:
        return Finding(f"{'is inside' if first_seen else 'has entered'} {name}", [_seen(name, "inside", "outside")])
    if rule == EXIT:
        return Finding(f"has left {name}", [_seen(name, "outside", "inside")])
    speed = f"{event['sog']:.1f} kn"
    return Finding(
        f"is at {speed} in {name}, where the limit is {limit:g} kn", [_seen(name, speed, f"at most {limit:g} kn")]
    )


_FROM_FACTS: dict[int, Callable[..., Finding]] = {
    kinds.UNUSUAL_SEGMENT: _unusual_segment,
    kinds.DRIFT: _drift,
    kinds.SUDDEN_STOP: _sudden_stop,
    kinds.LOITERING: _loitering,
    kinds.RENDEZVOUS: _rendezvous,
    kinds.COLLISION_RISK: _collision_risk,
    kinds.GONE_DARK: _gone_dark,
    kinds.POSITION_JUMP: _position_jump,
    kinds.IDENTITY_CONFLICT: _identity_conflict,
    kinds.FALSE_TYPE: _false_type,
    kinds.DISTRESS: _distress,
    kinds.OVER_LAND: _over_land,
}


def describe(event: Row, model: Model | None, zones: Zones) -> Finding:
    if event["change"] == CLEARED:
        return Finding(f"is no longer under the {kinds.KINDS[event['kind']]} alert", [])
    if event["kind"] == kinds.UNUSUAL_MOTION and model:
        return _unusual_motion(event, model)
    if event["kind"] == kinds.ZONE:
        return _zone(event, zones)
    return _FROM_FACTS[int(event["kind"])](event, *event["facts"].tolist())


def describe_track(track: Row, model: Model, limit: float) -> Finding:
    if track["summary_bits"] <= limit:
        share = f"{track['tadfm_ratio']:.0%}"
        evidence = _seen("length in anomalous segments", share, f"under {LENGTH_RATIO_LIMIT:.0%}")
        return Finding(f"sailed {share} of its track in an unusual manner", [evidence])
    items = [item | {"name": str(item["name"]).replace("_", " ")} for item in model.summary.explain(track["summary"])]
    worst = next((item for item in items if "unknown" not in (item["seen"], item["normal"])), items[0])
    return Finding(
        f"made an improbable track: {worst['name']} {worst['seen']}, where {worst['normal']} is usual",
        items[:_MOST_EVIDENCE],
    )
