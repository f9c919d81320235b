"""Every metric, once. The endpoint is built from this table, and tests hold the docs and the dashboard to it."""

from typing import Literal, NamedTuple

Role = Literal["run", "ingest", "worker", "console"]


class Metric(NamedTuple):
    name: str  # without the `wakeline_` in front
    kind: Literal["counter", "gauge", "histogram"]
    labels: tuple[str, ...]
    roles: tuple[Role, ...]
    help: str
    buckets: tuple[float, ...] = ()


_ALL: tuple[Role, ...] = ("run", "ingest", "worker", "console")
_READERS: tuple[Role, ...] = ("run", "ingest")
_SCORERS: tuple[Role, ...] = ("run", "worker")
_PIPELINE: tuple[Role, ...] = ("run", "ingest", "worker")
_SENDERS: tuple[Role, ...] = ("run", "console")
_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300)
_SCORES = (0.1, 0.25, 0.5, 0.75, 1, 1.5, 2, 4)

CATALOGUE = (
    Metric("ready", "gauge", ("part",), _ALL, "1 if this part of the process is ready, else 0."),
    Metric("sentences_total", "counter", ("feed",), _READERS, "Lines or rows read."),
    Metric("dropped_total", "counter", ("reason",), _PIPELINE, "Lines and reports that were not used."),
    Metric("doubted_total", "counter", ("reason",), _SCORERS, "Fixes that went on rival tracks."),
    Metric("cut_total", "counter", ("limit",), _PIPELINE, "Times that a limit left something out."),
    Metric(
        "excused_total",
        "counter",
        ("kind", "excuse"),
        _SCORERS,
        "Findings and activities that were excused, once for each excuse.",
    ),
    Metric(
        "feed_last_message_timestamp_seconds",
        "gauge",
        ("feed",),
        _READERS,
        "When the feed last gave a message, or was opened if it has given none.",
    ),
    Metric(
        "feed_clock_error_seconds",
        "gauge",
        ("feed",),
        _PIPELINE,
        "The largest error that is being taken off the times of the feed's receivers.",
    ),
    Metric("feed_misplacing", "gauge", ("feed",), _PIPELINE, "1 while one of its receivers misplaces ships, else 0."),
    Metric("feed_lost_ratio", "gauge", ("feed",), _PIPELINE, "Share of its lines or fixes lost in two minutes."),
    Metric("output_failing", "gauge", ("output",), _SENDERS, "Above 0 while alerts cannot be delivered there."),
    Metric("output_waiting_events", "gauge", ("output",), _SENDERS, "Alerts not yet delivered there."),
    Metric("output_refused_events", "gauge", ("output",), _SENDERS, "Alerts that it refused, which are set aside."),
    Metric("store_unwritable", "gauge", ("file",), _SENDERS, "1 while the disk has no room for this file's changes."),
    Metric("store_skipped_writes_total", "counter", ("file",), _SENDERS, "Writes left out for want of room."),
    Metric("store_damaged_files", "gauge", (), _SENDERS, "Damaged files that lie set aside in the state folder."),
    Metric("spool_bytes", "gauge", (), ("ingest",), "Messages waiting on disk for Kafka to come back."),
    Metric("picture_held", "gauge", (), ("worker",), "1 in the worker that holds the picture, else 0."),
    Metric("picture_lag_records", "gauge", (), ("worker",), "Records of messages that the picture has not yet taken."),
    Metric("reports_total", "counter", (), _SCORERS, "Position reports given to the engine."),
    Metric("partition_lag_records", "gauge", ("partition",), ("worker",), "Kafka records not yet scored."),
    Metric("dead_letters_total", "counter", (), ("worker",), "Kafka records that could not be read."),
    Metric("rebuilds_total", "counter", (), ("worker",), "Partitions rebuilt from the log because Redis lost them."),
    Metric(
        "latency_seconds",
        "histogram",
        (),
        _SCORERS,
        "From a batch leaving the reordering window to its results being published.",
        _SECONDS,
    ),
    Metric("checkpoint_duration_seconds", "histogram", (), _SCORERS, "Time taken to store changed state.", _SECONDS),
    Metric("active_tracks", "gauge", (), _SCORERS, "Tracks that are open."),
    Metric("score", "histogram", ("of",), _SCORERS, "Scores of steps and of completed tracks.", _SCORES),
    Metric("recent_score", "gauge", ("q",), _SCORERS, "Quantiles of a sample of the latest step scores."),
    Metric("segments_total", "counter", ("verdict",), _SCORERS, "Completed segments, by what TAD-FM made of them."),
    Metric("model_loaded", "gauge", (), _SCORERS, "1 if a model is in use, 0 if only the starter is."),
    Metric("model_created_timestamp_seconds", "gauge", ("model",), _SCORERS, "When the model in use was trained."),
    Metric("model_misfit_ratio", "gauge", (), _SCORERS, "Share of moving traffic that is strange or outside the area."),
    Metric("model_drifted", "gauge", (), _SCORERS, "1 if the model no longer fits the traffic, else 0."),
    Metric("trainings_total", "counter", ("result",), ("run",), "Background trainings that have ended."),
    Metric("recording_bytes", "gauge", (), ("run",), "Size of the recorded feed in the state folder."),
    Metric("alerts_total", "counter", ("kind", "severity"), _SCORERS, "Alerts raised."),
    Metric("alerts_cleared_total", "counter", ("kind",), _SCORERS, "Alerts cleared."),
)
