"""Makes models ready for the engine, and judges the tracks that it has finished."""

from collections.abc import Sequence

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.models.detector.verdict import Consequence
from wakeline.models.model import Model
from wakeline.models.scorer import DEFAULT_BUDGET, Scorer, at_budget
from wakeline.models.summary.classes import with_class


def scorers_of(models: Sequence[Model], budget: float) -> tuple[Table, Table]:
    """A `Scorer` for each, and one table of bits for all their step networks."""
    scorers, passed = Scorer.table(len(models)), 0
    for scorer, model in zip(scorers, models, strict=True):
        calibration = model.calibration
        scorer["steps"], scorer["usual_conduct_bits"] = model.steps.layout, calibration["usual_conduct_bits"]
        scorer["steps"]["offset"] += passed
        passed += len(model.steps.table)
        scorer["classifier"], scorer["tadfm"], scorer["types"] = model.classifier, model.tadfm, model.types
        scorer["unit"] = at_budget(calibration["motion"][Consequence.MAJOR], DEFAULT_BUDGET)
        scorer["warning_levels"] = [*(at_budget(levels, budget) for levels in calibration["motion"]), np.inf]
        scorer["segment_limit"] = at_budget(calibration["segment"], budget)
    return scorers, np.concatenate([model.steps.table for model in models])


def summarise_tracks(tracks: Table, own: Model, fallback: Model) -> None:
    """Fills in each track's class and `summary_bits`."""
    outside = tracks["outside_share"] > 0.5
    for model, rows in ((own, np.flatnonzero(~outside)), (fallback, np.flatnonzero(outside))):
        if len(rows):
            tracks["summary"][rows] = summaries = with_class(model.classes, tracks["summary"][rows])
            tracks["summary_bits"][rows] = model.summary.bits(summaries)
