"""Cuts a continuous variable into states with a mixture whose size is chosen by message length, as Snob does."""

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.models.network.tables import MAX_EDGES
from wakeline.models.network.variables import Variable

MAX_COMPONENTS = 12
_SAMPLE = 6000
_ROUNDS = 40


class _Mixture:
    """Gaussians on a line, or wrapped around a circle. Its tables have a row for each, and a column for each value."""

    def __init__(self, values: Table, size: int, period: float, finest: float) -> None:
        self._period, self._finest = period, finest
        self.mean = np.unique(np.quantile(values, (np.arange(size) + 0.5) / size, method="nearest"))
        if len(self.mean) < size:  # many equal values
            self.mean = np.quantile(np.unique(values), (np.arange(size) + 0.5) / size)
        self.spread = np.full(size, max(finest, float(np.std(values)) / size))
        self.weight = np.full(size, 1 / size)
        for _ in range(_ROUNDS):
            self._improve(values)

    def _offsets(self, values: Table) -> Table:
        offsets = values - self.mean[:, None]
        return offsets - self._period * np.round(offsets / self._period) if self._period else offsets

    def log_densities(self, values: Table) -> Table:
        return np.log(self.weight / self.spread)[:, None] - (self._offsets(values) / self.spread[:, None]) ** 2 / 2

    def _improve(self, values: Table) -> None:
        densities = self.log_densities(values)
        shares = np.exp(densities - densities.max(axis=0))
        shares /= shares.sum(axis=0)
        members, offsets = shares.sum(axis=1) + 1e-9, self._offsets(values)
        shift = np.einsum("ij,ij->i", shares, offsets) / members
        variance = np.einsum("ij,ij,ij->i", shares, offsets, offsets) / members - shift**2
        self.mean, self.spread = self.mean + shift, np.sqrt(np.maximum(variance, self._finest**2))
        self.weight = (members + 0.5) / (members + 0.5).sum()

    def message_length(self, values: Table) -> float:
        """Nats to state the mixture (Wallace and Freeman), and then the values given it."""
        count, size = len(values), len(self.mean)
        extent = self._period or max(float(np.ptp(values)), self._finest)
        members = np.maximum(self.weight * count, 1)
        means = np.maximum(0, np.log(extent / self.spread * np.sqrt(members / 12)))
        spreads = np.maximum(0, np.log(np.log(2 + extent / self._finest) * np.sqrt(members / 6)))
        weights = (size - 1) / 2 * np.log(1 + count / 12)
        data = -np.logaddexp.reduce(self.log_densities(values), axis=0).sum()
        return float(means.sum() + spreads.sum() + weights + size * (1.5 + np.log(2)) + data)


def find_edges(variable: Variable, values: Table, random: np.random.Generator) -> tuple[Table, int]:
    """The edges between the variable's states, and how many states there are besides "unknown"."""
    values = values[np.isfinite(values)].astype(float)
    if not len(values):
        return np.empty(0), 0
    if variable.labels:
        return np.arange(len(variable.labels) - 1) + 0.5, len(variable.labels)
    if variable.shares:
        edges = np.unique(np.quantile(values, variable.shares) // variable.resolution + 0.5) * variable.resolution
        return edges, len(edges) + 1
    values = random.choice(values, min(len(values), _SAMPLE), replace=False)
    values = values % variable.period if variable.period else values
    scaled = np.arcsinh(values / variable.resolution) if variable.skewed else values
    finest = 0.15 if variable.skewed else variable.resolution
    distinct, first = np.unique(scaled, return_index=True)
    sizes = range(1, min(MAX_COMPONENTS, len(distinct)) + 1)
    mixtures = [_Mixture(scaled, size, variable.period, finest) for size in sizes]
    best = min(mixtures, key=lambda mixture: mixture.message_length(scaled))
    # A broad class can lie on both sides of a narrow one. Each stretch is a state, so that it can be put into words.
    classes, ordered = best.log_densities(distinct).argmax(axis=0), values[first]
    changes = np.flatnonzero(np.diff(classes))[:MAX_EDGES]
    edges = (ordered[changes] + ordered[changes + 1]) / 2
    wraps = bool(variable.period) and len(edges) > 0 and classes[0] == classes[-1]
    return edges, len(edges) + (not wraps)
