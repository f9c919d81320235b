"""What a process tells Prometheus. One thread reports; the endpoint's threads only read."""

import logging
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import prometheus_client as prometheus
from prometheus_client.core import CounterMetricFamily, HistogramMetricFamily
from prometheus_client.utils import floatToGoString

from wakeline.models.tadfm.scoring import NOT_SCORED
from wakeline.monitoring.catalogue import CATALOGUE, Metric, Role
from wakeline.producers.messages import Chunk, Tally
from wakeline.stream.alerts.kinds import SEVERITIES
from wakeline.stream.behaviours.registry import KINDS
from wakeline.stream.log.records import POSITION, Table
from wakeline.stream.output import Output

if TYPE_CHECKING:
    from wakeline.models.model import Model
    from wakeline.monitoring.model_fit import FitWatch

logger = logging.getLogger(__name__)
prometheus.disable_created_metrics()

_KINDS = {"counter": prometheus.Counter, "gauge": prometheus.Gauge, "histogram": prometheus.Histogram}
# A counter that first appears at 1 shows no increase, so these start at 0.
_STARTING_LABELS: dict[str, list[tuple[str, ...]]] = {
    "alerts_total": [(kind, severity) for kind in KINDS for severity in SEVERITIES],
    "alerts_cleared_total": [(kind,) for kind in KINDS],
    "segments_total": [("normal",), ("anomalous",), ("unscored",)],
    "trainings_total": [("learned",), ("too-little",), ("failed",)],
}


class _Counts:
    """Exports counters that are kept elsewhere."""

    def __init__(self, metric: Metric, *counters: Counter[str]) -> None:
        self._metric, self._counters = metric, counters

    def collect(self) -> Iterator[CounterMetricFamily]:
        family = CounterMetricFamily(f"wakeline_{self._metric.name}", self._metric.help, labels=self._metric.labels)
        totals: Counter[str] = Counter()
        for counter in self._counters:
            totals.update(dict.copy(counter))  # one step, so the reporting thread cannot add a key meanwhile
        for label, count in totals.items():
            family.add_metric([label], count)
        yield family


class _ArrayHistogram:
    """A histogram that takes whole arrays; the library's takes a value at a time."""

    def __init__(self, metric: Metric, *labels: str) -> None:
        self._metric = metric
        self._edges = np.array([*metric.buckets, np.inf])
        self._totals = {label: (np.zeros(len(self._edges), np.int64), 0.0) for label in labels}

    def observe(self, label: str, values: Table) -> None:
        values = values[np.isfinite(values)]
        counts, total = self._totals[label]
        added = np.bincount(np.searchsorted(self._edges, values), minlength=len(counts))
        self._totals[label] = counts + added, total + float(values.sum())

    def collect(self) -> Iterator[HistogramMetricFamily]:
        family = HistogramMetricFamily(f"wakeline_{self._metric.name}", self._metric.help, labels=self._metric.labels)
        for label, (counts, total) in self._totals.items():
            buckets = zip(map(floatToGoString, self._edges), counts.cumsum().tolist(), strict=True)
            family.add_metric([label], list(buckets), total)
        yield family


class Metrics:
    """The catalogue's metrics for one role. `metrics["active_tracks"]` is the prometheus-client object itself."""

    def __init__(self, role: Role, tally: Tally | None = None) -> None:
        self.registry = prometheus.CollectorRegistry()
        self.parts: dict[str, bool] = {}
        self.engine_drops: Counter[str] = Counter()
        self._tally = tally or Tally()
        self._metrics = {metric.name: self._register(metric) for metric in CATALOGUE if role in metric.roles}
        self._feeds: dict[str, dict[str, Any]] = {}
        self._partitions: set[int] = set()
        self._fit: FitWatch | None = None
        prometheus.ProcessCollector(registry=self.registry)

    def __getitem__(self, name: str) -> Any:
        return self._metrics[name]

    def _register(self, metric: Metric) -> Any:
        collector: Any
        if metric.name == "sentences_total":
            collector = _Counts(metric, self._tally.read)
        elif metric.name == "dropped_total":
            collector = _Counts(metric, self._tally.dropped, self.engine_drops)
        elif metric.name == "score":
            collector = _ArrayHistogram(metric, "step", "track")
        else:
            details = {"buckets": metric.buckets} if metric.buckets else {}
            kind: Any = _KINDS[metric.kind]
            collector = kind(f"wakeline_{metric.name}", metric.help, metric.labels, registry=None, **details)
            for labels in _STARTING_LABELS.get(metric.name, ()):
                collector.labels(*labels)
        self.registry.register(collector)
        return collector

    def ready(self, part: str, is_ready: bool = True) -> None:
        """The process is ready once it has named a part, and while every named part is."""
        self.parts[part] = is_ready
        self["ready"].labels(part).set(is_ready)

    def heard(self, chunk: Chunk) -> None:
        gauge = self["feed_last_message_timestamp_seconds"]
        if len(chunk.messages) or chunk.feed not in self._feeds:
            gauge.labels(chunk.feed).set(time.time())
            self._feeds[chunk.feed] = {"name": chunk.feed, "heard": time.time() if len(chunk.messages) else None}
        if chunk.ended:  # a file that is over is not a silent feed
            self._feeds[chunk.feed]["ended"] = True
            gauge.remove(chunk.feed)

    def feeds(self) -> list[dict[str, Any]]:
        """For the console's status strip."""
        return [dict(feed) for feed in list(self._feeds.values())]

    def lag(self, records: Mapping[int, int]) -> None:
        """The lag of every partition that the process owns; any other is no longer reported."""
        for partition in self._partitions - records.keys():
            self["partition_lag_records"].remove(str(partition))
        for partition, behind in records.items():
            self["partition_lag_records"].labels(str(partition)).set(behind)
        self._partitions = set(records)

    def use_model(self, model: "Model | None") -> None:
        self["model_loaded"].set(model is not None)
        for name in ("model_created_timestamp_seconds", "recent_score"):
            self[name].clear()
        for name in ("model_misfit_ratio", "model_drifted"):
            self[name].set(0)
        self._fit = None
        if model is not None:
            from wakeline.monitoring.model_fit import FitWatch  # river takes a second to import

            self._fit = FitWatch()
            self["model_created_timestamp_seconds"].labels(model.id).set(model.created)

    @property
    def drifted(self) -> bool:
        return self._fit is not None and self._fit.drifted

    def observe(self, reports: Table, output: Output) -> None:
        """Count one call of the engine."""
        self["reports_total"].inc(np.count_nonzero(reports["kind"] == POSITION))
        self.engine_drops.update(output.dropped)
        if len(output.steps):
            self["score"].observe("step", output.steps["score"])
            self._watch_fit(output.steps)
        if len(output.tracks):
            self["score"].observe("track", output.tracks["score"])
        if len(segments := output.segments):
            unscored = np.count_nonzero(segments["cluster"] == NOT_SCORED)
            anomalous = np.count_nonzero(segments["anomalous"])
            self["segments_total"].labels("unscored").inc(unscored)
            self["segments_total"].labels("anomalous").inc(anomalous)
            self["segments_total"].labels("normal").inc(len(segments) - unscored - anomalous)
        for alert in output.alerts:
            if alert["type"] == "wakeline.alert.raised":
                self["alerts_total"].labels(alert["data"]["kind"], alert["data"]["severity"]).inc()
            elif alert["type"] == "wakeline.alert.cleared":
                self["alerts_cleared_total"].labels(alert["data"]["kind"]).inc()

    def _watch_fit(self, steps: Table) -> None:
        if (fit := self._fit) is None:
            return
        had_drifted = fit.drifted
        fit.observe(steps)
        for q, value in fit.quantiles().items():
            self["recent_score"].labels(str(q)).set(value)
        self["model_misfit_ratio"].set(fit.misfit)
        self["model_drifted"].set(fit.drifted)
        if fit.drifted and not had_drifted:
            logger.warning(
                "The model no longer fits: %.0f%% of moving traffic is strange to it or outside its area.",
                100 * fit.misfit,
            )
