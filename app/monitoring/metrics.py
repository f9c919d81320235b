"""What a process tells Prometheus. One thread reports; the endpoint's threads only read."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import prometheus_client as prometheus
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.utils import floatToGoString

from wakeline.base.toolkit.arrays import Table
from wakeline.monitoring.catalogue import CATALOGUE, Metric, Role
from wakeline.producers.feed_status import FeedStatus
from wakeline.producers.messages import Tally
from wakeline.producers.sequencing.register import PICTURE_LIMITS
from wakeline.stream.alerts.kinds import SEVERITIES
from wakeline.stream.behaviours.registry import KINDS
from wakeline.stream.core.context import LIMITS
from wakeline.stream.core.state import DOUBTS
from wakeline.stream.counts import Counts
from wakeline.stream.excuses.table import EXCUSES

prometheus.disable_created_metrics()

STALLED_S = 30.0
_KINDS = {"counter": prometheus.Counter, "gauge": prometheus.Gauge, "histogram": prometheus.Histogram}
_COUNTED = {"dropped_total": "dropped", "doubted_total": "doubted", "cut_total": "cut", "excused_total": "excused"}
# A counter that first appears at 1 shows no increase, so these start at 0.
_STARTING_LABELS: dict[str, list[tuple[str, ...]]] = {
    "alerts_total": [(kind, severity) for kind in KINDS for severity in SEVERITIES],
    "alerts_cleared_total": [(kind,) for kind in KINDS],
    "doubted_total": [(doubt,) for doubt in DOUBTS if doubt],
    "cut_total": [(limit,) for limit in (*PICTURE_LIMITS, *LIMITS)],
    "excused_total": [
        (kind, excuse.name)
        for excuse in EXCUSES
        for each in excuse.grounds
        for kind in (each.notes + " " + each.counts).split()
    ],
    "segments_total": [("normal",), ("anomalous",), ("unscored",)],
    "trainings_total": [("learned",), ("too-little",), ("failed",)],
}


class _Counts:
    """Exports counters that are kept elsewhere."""

    def __init__(self, metric: Metric, *counters: Counter[Any]) -> None:
        self._metric, self._counters = metric, counters

    def collect(self) -> Iterator[CounterMetricFamily]:
        family = CounterMetricFamily(f"wakeline_{self._metric.name}", self._metric.help, labels=self._metric.labels)
        totals: Counter[Any] = Counter(dict.fromkeys(_STARTING_LABELS.get(self._metric.name, ()), 0))
        for counter in self._counters:
            # It is copied in one step, so the reporting thread cannot add a key meanwhile.
            for key, count in dict.copy(counter).items():
                totals[key if isinstance(key, tuple) else (key,)] += count
        for labels, count in totals.items():
            family.add_metric(labels, count)
        yield family


class _Readings:
    """A gauge whose values are asked for at each scrape."""

    def __init__(self, metric: Metric, read: Callable[[], Mapping[str, float]]) -> None:
        self._metric, self._read = metric, read

    def collect(self) -> Iterator[GaugeMetricFamily]:
        family = GaugeMetricFamily(f"wakeline_{self._metric.name}", self._metric.help, labels=self._metric.labels)
        for label, value in self._read().items():
            family.add_metric([label], value)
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

    def __init__(self, role: Role, tally: Tally | None = None, feeds: FeedStatus | None = None) -> None:
        self.registry = prometheus.CollectorRegistry()
        self.outputs: Callable[[], list[dict[str, Any]]] = list  # as the console's status has them
        self._parts: dict[str, bool] = {}
        self._worked_at: dict[str, float] = {}
        self.engine_counts = Counts()
        self._tally, self._feeds = tally or Tally(), feeds or FeedStatus()
        self._readings: dict[str, Callable[[], Mapping[str, float]]] = {
            "ready": lambda: self.parts,
            "feed_last_message_timestamp_seconds": self._feeds.silent_since,
            "feed_clock_error_seconds": self._feeds.clock_errors_s,
            "feed_misplacing": self._feeds.misplacing,
            "feed_lost_ratio": self._feeds.lost_shares,
            "output_failing": lambda: self._of_outputs("failing"),
            "output_waiting_events": lambda: self._of_outputs("waiting"),
            "output_refused_events": lambda: self._of_outputs("refused"),
        }
        self._metrics = {metric.name: self._register(metric) for metric in CATALOGUE if role in metric.roles}
        self._partitions: set[int] = set()
        prometheus.ProcessCollector(registry=self.registry)

    def __getitem__(self, name: str) -> Any:
        return self._metrics[name]

    def _register(self, metric: Metric) -> Any:
        collector: Any
        if metric.name == "sentences_total":
            collector = _Counts(metric, self._tally.read)
        elif name := _COUNTED.get(metric.name):
            collector = _Counts(metric, getattr(self._tally, name), getattr(self.engine_counts, name))
        elif metric.name in self._readings:
            collector = _Readings(metric, self._readings[metric.name])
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
        self._parts[part] = is_ready

    def working(self, loop: str = "main") -> None:
        """Called at each turn of a loop, in its own thread. The process has stalled if any of them has."""
        self._worked_at[loop] = time.monotonic()

    @property
    def is_stalled(self) -> bool:
        return any(time.monotonic() - moment > STALLED_S for moment in self._worked_at.copy().values())

    @property
    def parts(self) -> dict[str, bool]:
        return self._parts | ({"working": False} if self.is_stalled else {})

    def _of_outputs(self, key: str) -> dict[str, float]:
        """Outputs at one host are added up, since the rest of an address may be secret."""
        totals: Counter[str] = Counter()
        for output in self.outputs():
            totals[output["name"]] += output[key]
        return dict(totals)

    def lag(self, records: Mapping[int, int]) -> None:
        """The lag of every partition that the process owns; any other is no longer reported."""
        for partition in self._partitions - records.keys():
            self["partition_lag_records"].remove(str(partition))
        for partition, behind in records.items():
            self["partition_lag_records"].labels(str(partition)).set(behind)
        self._partitions = set(records)
