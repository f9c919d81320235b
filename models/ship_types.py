"""How well each group of ship types explains a vessel's size and motion."""

import math
from typing import Annotated

import numpy as np

from wakeline.base.codes import Code
from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled, kernel
from wakeline.base.toolkit.records import Record, f8
from wakeline.base.vessel_classes import GROUPS, Group

TRAITS = ("length", "speed", "turning")  # logarithms of metres, knots under way, and 1 + degrees a minute


class Trait(Code):
    LENGTH = 0
    SPEED = 1
    TURNING = 2


class TypeModel(Record):
    mean: Annotated[Table, "<f8", len(GROUPS), len(TRAITS)]
    spread: Annotated[Table, "<f8", len(GROUPS), len(TRAITS)]
    limit_bits: f8 = np.inf


# What is generally known of each type, from fishing to tanker, since a few days of traffic show only some of its ships.
KNOWN_MEAN = np.log(
    [
        (1, 1, 1),
        (24, 7, 6),
        (32, 7, 4),
        (29, 7, 6),
        (19, 13, 10),
        (17, 8, 6),
        (50, 13, 5),
        (150, 12, 2),
        (170, 11, 2),
        (1, 1, 1),
    ]
)
KNOWN_SPREAD = np.array([(length, 0.5, 0.9) for length in (1, 0.55, 0.9, 0.5, 0.45, 0.6, 1.1, 0.8, 0.5, 1)])
_KNOWN_SHARE = 0.3
_TAIL = 10  # degrees of freedom of each trait's Student distribution


@compiled
def _density(mean: Table, spread: Table, traits: Table) -> float:
    density = 1.0
    for trait in range(len(TRAITS)):
        if not np.isnan(traits[trait]):
            z = (traits[trait] - mean[trait]) / spread[trait]
            density *= (1 + z * z / _TAIL) ** (-(_TAIL + 1) / 2) / spread[trait]
    return density


@compiled
def type_bits(model: TypeModel, group: int, traits: Table) -> float:
    learned = _density(model.mean[group], model.spread[group], traits)
    return -math.log2(learned + _KNOWN_SHARE * (_density(KNOWN_MEAN[group], KNOWN_SPREAD[group], traits) - learned))


@kernel
def better_type(model: TypeModel, claimed: int, traits: Table) -> tuple[int, float]:
    """The group that explains the traits best, and by how many bits it beats the claimed one."""
    best, gain = claimed, 0.0
    if Group.UNKNOWN < claimed < Group.OTHER:
        own = type_bits(model, claimed, traits)
        for group in range(Group.FISHING, Group.OTHER):
            better_by = own - type_bits(model, group, traits)
            if better_by > gain:
                best, gain = group, better_by
    return best, gain
