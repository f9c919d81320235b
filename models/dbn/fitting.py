"""Learns the DBN from a sample of minutes."""

from collections.abc import Sequence

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.models.dbn.variables import CONDUCT, STEP_INDEX, STEP_VARIABLES
from wakeline.models.detector.examples import Observer
from wakeline.models.lessons import Fold
from wakeline.models.network.fitting import fit_network
from wakeline.models.network.tables import Network

_ROWS = 80_000
_RESTING_WEIGHT = 0.1  # of the average; steps at rest are scored too


def fit_steps(folds: Sequence[Fold], random: np.random.Generator) -> tuple[Network, Table]:
    """The network, and the usual bits of each part of a vessel's conduct under way."""
    weights = np.concatenate([fold.weights for fold in folds])
    active, wanted = weights > 0, np.zeros(len(weights), bool)
    weights[~active] = _RESTING_WEIGHT * weights[active].mean()
    wanted[np.argsort(random.exponential(size=len(weights)) / weights)[:_ROWS]] = True
    shares = np.split(wanted, np.cumsum([len(fold.minutes) for fold in folds])[:-1])
    values = np.concatenate(
        [Observer(fold.others).observe(fold.minutes, rows).values for fold, rows in zip(folds, shares, strict=True)]
    )
    days = np.ptp(np.concatenate([fold.minutes["time"] for fold in folds])) / 86400
    for name, needed_days in (("hour", 1), ("day", 7)):  # or the hours and days never seen would all be strange
        if days < needed_days - 0.05:
            values[:, STEP_INDEX[name]] = np.nan
    network = fit_network(STEP_VARIABLES, values, random)
    return network, network.bits_by_variable(values[active[wanted]])[:, : len(CONDUCT)].mean(axis=0)
