"""Groups of AIS ship types, and how well each group explains a vessel's size and motion."""

import math

import numpy as np

from wakeline.models.arrays import Row, Table
from wakeline.models.compiled import compiled, kernel

GROUPS = ("unknown", "fishing", "towing", "tug", "pilot", "pleasure", "passenger", "cargo", "tanker", "other")
UNKNOWN, FISHING, TOWING, TUG, PILOT, PLEASURE, PASSENGER, CARGO, TANKER, OTHER = range(len(GROUPS))
NOUNS = (
    *("vessel", "fishing vessel", "towing vessel", "tug", "pilot boat"),
    *("pleasure craft", "passenger ship", "cargo ship", "tanker", "vessel"),
)
GROUP_OF = np.full(256, OTHER)
GROUP_OF[[0, *range(100, 256)]] = UNKNOWN
GROUP_OF[[30, 31, 32, 52, 50, 36, 37]] = FISHING, TOWING, TOWING, TUG, PILOT, PLEASURE, PLEASURE
GROUP_OF[40:50] = GROUP_OF[60:70] = PASSENGER
GROUP_OF[70:80], GROUP_OF[80:90] = CARGO, TANKER
LARGE_M = 80

TRAITS = ("length", "speed", "turning")  # logarithms of metres, knots under way, and 1 + degrees a minute
TYPE_MODEL = np.dtype(
    [("mean", "<f8", (len(GROUPS), len(TRAITS))), ("spread", "<f8", (len(GROUPS), len(TRAITS))), ("limit_bits", "<f8")]
)
_TAIL = 10  # degrees of freedom of each trait's Student distribution


@compiled
def is_large(ship_type: int, length: int) -> bool:
    return bool(length >= LARGE_M if length else CARGO <= GROUP_OF[ship_type] <= TANKER)


@compiled
def works_alongside(ship_type: int) -> bool:
    """Tugs, pilots, tenders, dredgers, and rescue and patrol boats come close to others, and stop, for a living."""
    return bool(31 <= ship_type <= 34 or 50 <= ship_type <= 57)


@compiled
def type_bits(model: Row, group: int, traits: Table) -> float:
    bits = 0.0
    for trait in range(len(TRAITS)):
        if not np.isnan(traits[trait]):
            z = (traits[trait] - model.mean[group, trait]) / model.spread[group, trait]
            bits += math.log2(model.spread[group, trait]) + (_TAIL + 1) / 2 * math.log2(1 + z * z / _TAIL)
    return bits


@kernel
def better_type(model: Row, claimed: int, traits: Table) -> tuple[int, float]:
    """The group that explains the traits best, and by how many bits it beats the claimed one."""
    best, gain = claimed, 0.0
    if UNKNOWN < claimed < OTHER:
        own = type_bits(model, claimed, traits)
        for group in range(FISHING, OTHER):
            if own - type_bits(model, group, traits) > gain:
                best, gain = group, own - type_bits(model, group, traits)
    return best, gain
