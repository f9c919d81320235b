"""Counts what the engine is given and what it gives back."""

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.consumers.sinks.model_fit import ModelFit
from wakeline.consumers.sinks.sink import Sink
from wakeline.models.model import Model
from wakeline.models.tadfm.scoring import NOT_SCORED
from wakeline.monitoring.metrics import Metrics
from wakeline.stream.log.records import RowKind
from wakeline.stream.output import Output


class ScoringMetrics(Sink):
    """It shows what `fit` has found, so it comes after `fit` among the sinks."""

    def __init__(self, metrics: Metrics, fit: ModelFit) -> None:
        self._metrics, self._fit = metrics, fit

    def use_model(self, model: Model | None) -> None:
        self._metrics["model_loaded"].set(model is not None)
        for name in ("model_created_timestamp_seconds", "recent_score"):
            self._metrics[name].clear()
        if model is not None:
            self._metrics["model_created_timestamp_seconds"].labels(model.id).set(model.created)
        self._show_fit()

    def _show_fit(self) -> None:
        for q, value in self._fit.quantiles().items():
            self._metrics["recent_score"].labels(str(q)).set(value)
        self._metrics["model_misfit_ratio"].set(self._fit.misfit_share)
        self._metrics["model_drifted"].set(self._fit.outdated)

    def write(self, reports: Table, output: Output) -> None:
        metrics = self._metrics
        metrics["reports_total"].inc(np.count_nonzero(reports["kind"] == RowKind.POSITION))
        metrics.engine_counts.add_counts(output)
        if len(output.steps):
            metrics["score"].observe("step", output.steps["score"])
            self._show_fit()
        if len(output.tracks):
            metrics["score"].observe("track", output.tracks["score"])
        if len(segments := output.segments):
            unscored = np.count_nonzero(segments["cluster"] == NOT_SCORED)
            anomalous = np.count_nonzero(segments["anomalous"])
            metrics["segments_total"].labels("unscored").inc(unscored)
            metrics["segments_total"].labels("anomalous").inc(anomalous)
            metrics["segments_total"].labels("normal").inc(len(segments) - unscored - anomalous)
        for alert in output.alerts:
            if alert["type"] == "wakeline.alert.raised":
                metrics["alerts_total"].labels(alert["data"]["kind"], alert["data"]["severity"]).inc()
            elif alert["type"] == "wakeline.alert.cleared":
                metrics["alerts_cleared_total"].labels(alert["data"]["kind"]).inc()
