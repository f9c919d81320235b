"""How rare each cue is in its context, in bits, and how that adds up over time to a score.

For each cue, a small network gives the chance of passing each level, having passed the one below. The product of
those chances is a tail probability, with no assumption about the shape of the tail.
"""

import math

import numpy as np

from wakeline.models.arrays import Row, Table
from wakeline.models.compiled import compiled
from wakeline.models.detector import cues
from wakeline.models.detector.cues import CONTEXT, CUE_COUNT, CUES
from wakeline.models.network.variables import STEP_INDEX

LEVEL_COUNT = 10
LEVELS = np.array([[0, *np.geomspace(least, greatest, LEVEL_COUNT)] for least, greatest in CUES.values()])
BAND_OF_LEVEL = np.array([0, 0, 1, 1, 2, 2, 2])  # a cue's lower levels, in three bands, are context for other cues
BANDS = 3
HIDDEN = 16
MAX_EXTRA_BITS = 2.0
NORMAL_BITS = math.log2(20)

# Cues that tell of the same thing are weighed together. The last family is the dynamic Bayesian network's.
FAMILIES = ("slow", "fast", "route", "position noise", "company", "steps")
SLOW, FAST, ROUTE, NOISE, COMPANY, STEPS = range(len(FAMILIES))
FAMILY_OF = np.array([SLOW, FAST, ROUTE, ROUTE, ROUTE, ROUTE, NOISE, COMPANY, ROUTE, SLOW, FAST])
MOTION_STEPS = tuple(STEP_INDEX[f"next_{name}"] for name in ("speed", "course", "acceleration", "turn"))
_CHANCE_BITS = 1.5  # about what a cue earns in any ordinary minute
_ALLOWANCE_BITS = 2.5
# Evidence over the last few minutes, for a quick alert, and over the last hour, for a lasting oddity.
_KEPT = np.array([0.6, 0.98])
_MOST_BITS = np.array([36.0, 12.0])
SPANS = len(_KEPT)

SURPRISE = np.dtype(
    [
        ("centre", "<f4", (CONTEXT,)),
        ("scale", "<f4", (CONTEXT,)),
        ("hidden_weights", "<f4", (CONTEXT, HIDDEN)),
        ("hidden_bias", "<f4", (HIDDEN,)),
        ("output_weights", "<f4", (HIDDEN, 2 * CUE_COUNT)),  # for each cue: at its lowest level, and at its highest
        ("band_weights", "<f4", (CUE_COUNT * BANDS, 2 * CUE_COUNT)),
        ("level_bias", "<f4", (CUE_COUNT, LEVEL_COUNT)),
        ("usual_step_bits", "<f8"),
        ("unit", "<f8", (SPANS, len(FAMILIES))),  # the evidence that makes a score of 1
    ]
)
WORK = np.dtype(
    [
        ("cues", "<f4", (CUE_COUNT,)),
        ("context", "<f4", (CONTEXT,)),
        ("hidden", "<f4", (HIDDEN,)),
        ("output", "<f4", (2 * CUE_COUNT,)),
        ("bits", "<f4", (CUE_COUNT,)),
    ]
)


@compiled
def _passed(cue: int, level: int, value: float) -> float:
    return min(1.0, (value - LEVELS[cue, level]) / (LEVELS[cue, level + 1] - LEVELS[cue, level]))


@compiled
def _level_bits(model: Row, work: Row, cue: int, level: int) -> float:
    height = level / (LEVEL_COUNT - 1)
    logit = model.level_bias[cue, level] + work.output[2 * cue] * (1 - height) + work.output[2 * cue + 1] * height
    return math.log2(1 + math.exp(-logit))


@compiled
def weigh_cues(model: Row, work: Row) -> None:
    """From `work.cues` and `work.context` to `work.bits`."""
    for unit in range(HIDDEN):
        work.hidden[unit] = model.hidden_bias[unit]
    for index in range(CONTEXT):
        value = (work.context[index] - model.centre[index]) / model.scale[index]
        for unit in range(HIDDEN):
            work.hidden[unit] += value * model.hidden_weights[index, unit]
    for out in range(2 * CUE_COUNT):
        work.output[out] = 0
    for unit in range(HIDDEN):
        value = np.float32(1 - 2 / (1 + math.exp(2.0 * work.hidden[unit])))
        for out in range(2 * CUE_COUNT):
            work.output[out] += value * model.output_weights[unit, out]
    for cue in range(CUE_COUNT):
        for level in range(len(BAND_OF_LEVEL)):
            if work.cues[cue] <= LEVELS[cue, level]:
                break
            value = np.float32(_passed(cue, level, work.cues[cue]))
            for out in range(2 * CUE_COUNT):
                work.output[out] += value * model.band_weights[cue * BANDS + BAND_OF_LEVEL[level], out]
    for cue in range(CUE_COUNT):
        top = LEVELS[cue, LEVEL_COUNT]
        bits = min(MAX_EXTRA_BITS, max(0.0, (work.cues[cue] - top) / (top - LEVELS[cue, LEVEL_COUNT - 1])))
        for level in range(LEVEL_COUNT):
            if work.cues[cue] <= LEVELS[cue, level]:
                break
            bits += _passed(cue, level, work.cues[cue]) * _level_bits(model, work, cue, level)
        work.bits[cue] = bits


@compiled
def normal_limit(model: Row, work: Row, cue: int) -> float:
    """What 19 minutes in 20 stay below, in the context last weighed."""
    left = NORMAL_BITS
    for level in range(LEVEL_COUNT):
        bits = _level_bits(model, work, cue, level)
        if bits >= left:
            return LEVELS[cue, level] + left / bits * (LEVELS[cue, level + 1] - LEVELS[cue, level])
        left -= bits
    return LEVELS[cue, LEVEL_COUNT]


@compiled
def add_evidence(bits: Table, step_bits: float, outside: bool, evidence: Table) -> None:
    """One minute's worth. `step_bits` is the network's surprise beyond what is usual."""
    for family in range(len(FAMILIES)):
        total = step_bits if family == STEPS else -_ALLOWANCE_BITS
        for cue in range(CUE_COUNT):
            if FAMILY_OF[cue] == family and not (outside and cue >= cues.OWN_CUES):
                total += bits[cue] - _CHANCE_BITS
        if outside and total > 0 and family != NOISE:
            # Nothing says where ships berth or turn here, so stopping or company proves nothing, and the rest little.
            total *= 0.0 if family == SLOW or family == COMPANY else 0.4
        for span in range(SPANS):
            added = min(total, _MOST_BITS[span]) * (1 - _KEPT[span])
            evidence[span, family] = max(0.0, evidence[span, family] * _KEPT[span] + added)


@compiled
def fuse(evidence: Table, unit: Table) -> tuple[float, float, int]:
    """The score; the part of it that has lasted; and the family that weighs most."""
    total = lasting = heaviest = 0.0
    leader = 0
    for family in range(len(FAMILIES)):
        long = evidence[1, family] / unit[1, family]
        weight = max(evidence[0, family] / unit[0, family], long)
        total, lasting = total + weight**4, lasting + long**4
        if weight > heaviest:
            leader, heaviest = family, weight
    return math.sqrt(math.sqrt(total)), math.sqrt(math.sqrt(lasting)), leader
