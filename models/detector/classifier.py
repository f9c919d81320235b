"""The small neural network that tells real minutes from disturbed ones."""

from typing import Annotated

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.records import Record, f4
from wakeline.base.toolkit.vectors import weigh
from wakeline.models.detector.features import FEATURES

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
    scaled: Annotated[Table, "<f4", FEATURES]
    first: Annotated[Table, "<f4", FIRST]
    second: Annotated[Table, "<f4", SECOND]


@compiled
def log_odds(model: Classifier, layers: Layers, inputs: Table) -> float:
    """That the minute is a disturbed one."""
    first, second = layers.first, layers.second
    for index in range(FEATURES):
        layers.scaled[index] = (inputs[index] - model.centre[index]) * model.scale[index]
    weigh(first, model.first_bias, layers.scaled, model.first_weights)
    for unit in range(FIRST):
        first[unit] = max(np.float32(0), first[unit])
    weigh(second, model.second_bias, first, model.second_weights)
    total = model.last_bias
    for unit in range(SECOND):
        total += max(np.float32(0), second[unit]) * model.last_weights[unit]
    return total
