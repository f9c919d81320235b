"""The small neural network that tells real minutes from disturbed ones."""

from typing import Annotated

import numpy as np

from wakeline.models.arrays import Table
from wakeline.models.compiled import compiled
from wakeline.models.detector.features import FEATURES
from wakeline.models.records import Record, f4

FIRST, SECOND = 64, 32  # units in the two hidden layers


class Classifier(Record):
    centre: Annotated[Table, "<f4", FEATURES]
    scale: Annotated[Table, "<f4", FEATURES]  # a factor
    first_weights: Annotated[Table, "<f4", FEATURES, FIRST]
    first_bias: Annotated[Table, "<f4", FIRST]
    second_weights: Annotated[Table, "<f4", FIRST, SECOND]
    second_bias: Annotated[Table, "<f4", SECOND]
    last_weights: Annotated[Table, "<f4", SECOND]
    last_bias: f4


class Layers(Record):
    first: Annotated[Table, "<f4", FIRST]
    second: Annotated[Table, "<f4", SECOND]


@compiled
def log_odds(model: Classifier, layers: Layers, inputs: Table) -> float:
    """That the minute is a disturbed one."""
    first, second = layers.first, layers.second
    for unit in range(FIRST):
        first[unit] = model.first_bias[unit]
    for index in range(FEATURES):
        value, weights = (inputs[index] - model.centre[index]) * model.scale[index], model.first_weights[index]
        for unit in range(FIRST):
            first[unit] += value * weights[unit]
    for unit in range(SECOND):
        second[unit] = model.second_bias[unit]
    for index in range(FIRST):
        value, weights = max(np.float32(0), first[index]), model.second_weights[index]
        for unit in range(SECOND):
            second[unit] += value * weights[unit]
    total = model.last_bias
    for unit in range(SECOND):
        total += max(np.float32(0), second[unit]) * model.last_weights[unit]
    return total
