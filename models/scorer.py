"""The parts of a model that compiled code scores with."""

from typing import Annotated

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.records import Record, f8
from wakeline.models.dbn.variables import CONDUCT
from wakeline.models.detector.classifier import Classifier
from wakeline.models.detector.verdict import CONSEQUENCES
from wakeline.models.network.tables import Layout
from wakeline.models.ship_types import TypeModel
from wakeline.models.tadfm.scoring import Tadfm

BUDGETS = np.array([0.01, 0.03, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20])  # alerts in 100 hours under way
DEFAULT_BUDGET = 1.0


class Calibration(Record):
    """What normal traffic scores. The last axis of a threshold is the budget."""

    motion: Annotated[Table, "<f8", CONSEQUENCES, len(BUDGETS)]
    # The starter's, for when its classifier is given places: a local model's thresholds lean on these.
    motion_with_places: Annotated[Table, "<f8", CONSEQUENCES, len(BUDGETS)]
    segment: Annotated[Table, "<f8", len(BUDGETS)]
    track: Annotated[Table, "<f8", len(BUDGETS)]
    usual_conduct_bits: Annotated[Table, "<f4", len(CONDUCT)]


def at_budget(thresholds: Table, budget: float) -> float:
    """One that was never set is never reached."""
    return float(np.interp(np.log(budget), np.log(BUDGETS), thresholds)) or np.inf


class Scorer(Record):
    steps: Layout
    usual_conduct_bits: Annotated[Table, "<f4", len(CONDUCT)]
    classifier: Classifier
    tadfm: Tadfm
    types: TypeModel
    unit: f8  # the level that makes a score of 1
    warning_levels: Annotated[Table, "<f8", CONSEQUENCES + 1]  # these two are for the budget in force
    segment_limit: f8
