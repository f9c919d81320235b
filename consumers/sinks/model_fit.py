"""Watches a model's scores on live traffic: their quantiles, and whether the model still fits."""

import logging
from typing import Any

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.consumers.sinks.sink import Sink
from wakeline.models.model import Model
from wakeline.stream.output import Output

logger = logging.getLogger(__name__)

QUANTILES = (0.5, 0.9, 0.99)
WINDOW_S = 600
MIN_VESSELS = 10  # a window stays open until it has this many, so that one strange ship is not a misfit
MIN_WINDOWS = 36
MISFIT_LIMIT = 0.25
_MOVING_KN = 1.0
_SAMPLE_PER_BATCH = 8
_SAMPLE_SIZE = 2000
_REWIND_WINDOWS = 144  # steps this much older than the open window are another period, not stragglers


class FitMonitor:
    """ADWIN keeps the windows since the traffic last changed; the model is outdated if it fits those badly.

    ADWIN assumes independent samples, so it is given the averages of windows and never single steps.
    """

    def __init__(self) -> None:
        from river.drift import ADWIN  # river is slow to import
        from river.stats import RollingQuantile

        self.outdated = False
        self._adwin = ADWIN(clock=1)
        self._quantiles = {q: RollingQuantile(q, _SAMPLE_SIZE) for q in QUANTILES}
        self._random = np.random.default_rng(0)
        self._window = 0
        self._steps = self._misfits = 0
        self._vessels: set[int] = set()

    @property
    def misfit_share(self) -> float:
        return self._adwin.estimation

    def quantiles(self) -> dict[float, float]:
        return {q: value for q, quantile in self._quantiles.items() if (value := quantile.get()) is not None}

    def observe(self, steps: Table) -> None:
        scores = steps["score"]
        scored = np.isfinite(scores)
        self._sample(scores[scored])
        moving = scored & (steps["sog"] >= _MOVING_KN)
        windows = (steps["time"][moving] // WINDOW_S).astype(np.int64)
        misfits = (steps["outside"] | (scores >= 1))[moving]
        vessels = steps["mmsi"][moving]
        order = np.argsort(windows, kind="stable")
        for rows in np.split(order, np.flatnonzero(np.diff(windows[order])) + 1) if len(order) else ():
            self._enter(int(windows[rows[0]]))
            self._steps += len(rows)
            self._misfits += int(misfits[rows].sum())
            if len(self._vessels) < MIN_VESSELS:
                self._vessels.update(vessels[rows].tolist())

    def _sample(self, scores: Table) -> None:
        if len(scores) > _SAMPLE_PER_BATCH:
            scores = scores[self._random.integers(len(scores), size=_SAMPLE_PER_BATCH)]
        for score in scores.tolist():
            for quantile in self._quantiles.values():
                quantile.update(score)

    def _enter(self, window: int) -> None:
        if self._window - _REWIND_WINDOWS < window <= self._window:
            return
        self._window = window
        if len(self._vessels) < MIN_VESSELS:
            return
        self._adwin.update(self._misfits / self._steps)
        self._steps = self._misfits = 0
        self._vessels.clear()
        if self._adwin.width >= MIN_WINDOWS:
            self.outdated = self.misfit_share > MISFIT_LIMIT


class ModelFit(Sink):
    """How the model in use fits the traffic. A new model starts afresh."""

    def __init__(self) -> None:
        self.use_model(None)

    def use_model(self, model: Model | None) -> None:
        self._model = model
        self._monitor: FitMonitor | None = None  # until the first steps, as the first one takes a while to make

    @property
    def outdated(self) -> bool:
        return self._monitor is not None and self._monitor.outdated

    @property
    def misfit_share(self) -> float:
        return self._monitor.misfit_share if self._monitor else 0.0

    def quantiles(self) -> dict[float, float]:
        return self._monitor.quantiles() if self._monitor else {}

    def status(self) -> dict[str, Any] | None:
        """As `/api/status` gives it."""
        model = self._model
        return {"id": model.id, "created": model.created, "drifted": self.outdated} if model else None

    def write(self, reports: Table, output: Output) -> None:
        if self._model and len(output.steps):
            self._monitor = self._monitor or FitMonitor()
            was_outdated = self.outdated
            self._monitor.observe(output.steps)
            if self.outdated and not was_outdated:
                logger.warning(
                    "The model no longer fits: %.0f%% of moving traffic is strange to it or outside its area.",
                    100 * self.misfit_share,
                )
