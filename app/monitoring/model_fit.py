"""Watches a model's scores on live traffic: their quantiles, and whether the model still fits."""

import numpy as np
from river import drift, stats

from wakeline.stream.log.records import Table

QUANTILES = (0.5, 0.9, 0.99)
WINDOW_S = 600
MIN_VESSELS = 10  # a window stays open until it has this many, so that one strange ship is not drift
MIN_WINDOWS = 36
MISFIT_LIMIT = 0.25
_UNDER_WAY_KN = 1.0
_SAMPLE_PER_BATCH = 8
_SAMPLE_SIZE = 2000
_REWIND_WINDOWS = 144  # steps this much older than the open window are another period, not stragglers


class FitWatch:
    """ADWIN keeps the windows since the traffic last changed; the model has drifted if it fits those badly.

    ADWIN assumes independent samples, so it is given the averages of windows and never single steps.
    """

    def __init__(self) -> None:
        self.drifted = False
        self._adwin = drift.ADWIN(clock=1)
        self._quantiles = {q: stats.RollingQuantile(q, _SAMPLE_SIZE) for q in QUANTILES}
        self._random = np.random.default_rng(0)
        self._window = 0
        self._steps = self._misfits = 0
        self._vessels: set[int] = set()

    @property
    def misfit(self) -> float:
        return self._adwin.estimation

    def quantiles(self) -> dict[float, float]:
        return {q: value for q, quantile in self._quantiles.items() if (value := quantile.get()) is not None}

    def observe(self, steps: Table) -> None:
        scores = steps["score"]
        scored = np.isfinite(scores)
        self._sample(scores[scored])
        moving = scored & (steps["sog"] >= _UNDER_WAY_KN)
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
            self.drifted = self.misfit > MISFIT_LIMIT
