"""Motion that the detector finds unusual: it weighs each minute's cues, and adds them to the track's evidence."""

from typing import Annotated

import numpy as np

from wakeline.models.arrays import Row, Table
from wakeline.models.detector import cues, surprise
from wakeline.models.detector.cues import CUE_COUNT, OWN_CUES, read_minute
from wakeline.models.detector.hysteresis import is_odd, is_still_odd
from wakeline.models.detector.surprise import FAMILY_OF, MOTION_STEPS, NORMAL_BITS, ROUTE
from wakeline.models.model import EPISODE_HOLD_S
from wakeline.models.network.tables import variable_bits
from wakeline.models.network.variables import STEP_VARIABLES
from wakeline.models.places.grid import place_row
from wakeline.models.records import Record, f4, i8, u1
from wakeline.models.ship_types import is_large
from wakeline.stream.alerts import kinds
from wakeline.stream.alerts.cue_words import cue_words
from wakeline.stream.alerts.episodes import evidence_getter, note_finding, note_peak, prolong
from wakeline.stream.alerts.kinds import WARNING, Event, Kind
from wakeline.stream.alerts.phrases import MOST_EVIDENCE, Evidence, Wording, observed
from wakeline.stream.compiled import compiled
from wakeline.stream.core.behaviour import Behaviour, Setting
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track

KIND = Kind(code=0, story=kinds.MOTION, hold_s=EPISODE_HOLD_S, learned=True)
# Stored state holds these codes, so they are never changed or used again.
_REASONS = {
    1: "slower than before",
    2: "faster than before",
    3: "turning",
    4: "off its earlier course",
    5: "weaving",
    6: "wasted distance",
    7: "position noise",
    8: "close company",
    9: "across the traffic",
    10: "slower than others here",
    11: "faster than others here",
    12: "improbable steps",
}
_STEPS = CUE_COUNT  # stands for the step network among the cues
_REASON_OF_CUE = np.array(
    [{name: code for code, name in _REASONS.items()}[name] for name in (*cues.CUES, "improbable steps")]
)
_LASTING_SHARE = 0.7  # of a track's rank; many ships do something odd for a few minutes, and few for an hour
_MOTION_STEP_NAMES = {STEP_VARIABLES[index].name for index in MOTION_STEPS}


class OddMinute(Record):
    sog: f4
    cog: f4
    cruise: f4
    large: bool
    place: i8
    leading_cue: u1
    cues: Annotated[Table, "<f4", CUE_COUNT]
    normal: Annotated[Table, "<f4", CUE_COUNT]
    bits: Annotated[Table, "<f4", CUE_COUNT]
    step: Annotated[Table, "<f4", len(STEP_VARIABLES)]


_evidence = evidence_getter(OddMinute)


@compiled
def _leading_cue(work: Row, family: int, outside: bool) -> int:
    leader, most = _STEPS, -1.0
    for cue in range(OWN_CUES if outside else CUE_COUNT):
        if FAMILY_OF[cue] == family and work.bits[cue] > most:
            leader, most = cue, work.bits[cue]
    return leader


@compiled
def _give_evidence(context: Context, minute: Row, place: int, leading_cue: int) -> None:
    seen, work = _evidence(context), context.surprise_work
    seen.sog, seen.cog, seen.cruise, seen.place, seen.leading_cue = (
        minute.sog,
        minute.cog,
        minute.cruise,
        place,
        leading_cue,
    )
    seen.large = is_large(minute.ship_type, minute.length)
    for cue in range(CUE_COUNT):
        seen.cues[cue], seen.bits[cue] = work.cues[cue], work.bits[cue]
        seen.normal[cue] = surprise.normal_limit(context.surprise, work, cue)
    for variable in range(len(seen.step)):
        seen.step[variable] = context.run.values[variable]


@compiled
def _on_minute(context: Context, track: Track, state: None, minute: Row) -> None:
    run, model, work = context.run, context.surprise, context.surprise_work
    place = place_row(context.places.keys, minute.lat, minute.lon, is_large(minute.ship_type, minute.length))
    read_minute(minute, context.places.values[place], work.cues, work.context)
    surprise.weigh_cues(model, work)
    step_bits = -model.usual_step_bits
    for variable in MOTION_STEPS:
        step_bits += variable_bits(context.network, context.network_table, run.states, variable)
    surprise.add_evidence(work.bits, step_bits, track.outside, track.evidence)
    score, lasting, family = surprise.fuse(track.evidence, model.unit)
    if track.score < run.motion_limit / 4:
        track.odd_since = minute.time
    track.score = score
    cue = _leading_cue(work, family, track.outside)
    note_peak(track, _LASTING_SHARE * lasting + (1 - _LASTING_SHARE) * score, minute.time, _REASON_OF_CUE[cue])
    if is_odd(score, run.motion_limit):
        if note_finding(context, track, KIND, WARNING, track.odd_since, 0):
            _give_evidence(context, minute, place, cue)
    elif is_still_odd(score, run.motion_limit):
        prolong(context, track, KIND)


def _words(event: Event, seen: OddMinute, setting: Setting) -> Wording:
    assert setting.model
    place = setting.model.places.values[seen.place]
    motion = tuple(np.array([seen.sog, seen.cog, seen.cruise], np.float32))
    words = cue_words(seen.large, motion, seen.cues, seen.normal, place)
    counted = seen.bits[: cues.OWN_CUES if event.outside else None]
    evidence = [
        observed(name, *words[cue][1:], counted[cue])
        for cue, name in enumerate(list(cues.CUES)[: len(counted)])
        if counted[cue] >= NORMAL_BITS or cue == seen.leading_cue
    ]
    steps = [item for item in setting.model.steps.explain(seen.step) if item["name"] in _MOTION_STEP_NAMES]
    worst: Evidence = steps[0] | {"name": f"{str(steps[0]['name']).removeprefix('next_')} in the last 10 s"}
    if seen.leading_cue == _STEPS:
        predicate = (
            f"keeps making improbable moves: {worst['name']} {worst['seen']}, where {worst['normal']} is expected"
        )
    else:
        predicate = words[seen.leading_cue][0]
        if FAMILY_OF[seen.leading_cue] == ROUTE and seen.bits[cues.SLOW] >= NORMAL_BITS:
            predicate = f"has slowed from {seen.cruise:.0f} kn, and {predicate}"
    if seen.leading_cue == _STEPS or worst["bits"] >= 2 * NORMAL_BITS:
        evidence.append(worst)
    return Wording(predicate, sorted(evidence, key=lambda item: -item["bits"])[:MOST_EVIDENCE])


BEHAVIOUR = Behaviour(
    "unusual-motion",
    KIND,
    "Evidence from the [cues and the step network](models.md) passes the threshold",
    words=_words,
    evidence=OddMinute,
    reasons=_REASONS,
    on_minute=_on_minute,
)
