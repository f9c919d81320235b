"""Everything in one process: sources in, alerts out, with a state folder in place of Kafka and Redis."""

import fcntl
import json
import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from wakeline.consumers.console.desk import STEP_INTERVAL_S, Desk
from wakeline.consumers.console.layers import encode_layers, model_status
from wakeline.consumers.store.state_folder import StateFolder
from wakeline.learning.learner import Learner
from wakeline.models.model import Model
from wakeline.models.watch import ModelWatch
from wakeline.monitoring.metrics import Metrics
from wakeline.producers.messages import Chunk, Tally
from wakeline.producers.reading import ReadOptions
from wakeline.producers.sequencing.sequencer import Sequencer, feed_id
from wakeline.producers.sources import FILES, Sources
from wakeline.producers.weather import read_weather
from wakeline.services.watchroom import WatchRoom
from wakeline.stream.engine import Engine
from wakeline.stream.errors import WakelineError
from wakeline.stream.log.records import END, Table, end_marks
from wakeline.stream.output import Alert
from wakeline.stream.policy import Policy

logger = logging.getLogger(__name__)

_CHECKPOINT_S, _REGISTER_S = 1.0, 300.0
_SLICE_S = 900  # of event time: the console must see an alert while it still has the track that led to it


def print_alert(alert: Alert) -> None:
    print(json.dumps(alert), flush=True)


@dataclass(frozen=True)
class RunSettings:
    sources: Sequence[str]
    state: Path
    reading: ReadOptions = field(default_factory=ReadOptions)
    policy: Policy = field(default_factory=Policy)
    room: WatchRoom = field(default_factory=WatchRoom)
    model: Path | None = None
    weather: Path | None = None
    speed: float | None = None
    record_mb: int = 1024
    stay: bool = False
    seed: int = 0
    tell: Callable[[Alert], None] = print_alert


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    (folder / "model").mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise WakelineError(f"another run is using {folder}; give this one its own --state") from None
        yield


class _Run:
    def __init__(self, settings: RunSettings, folder: StateFolder, desk: Desk, metrics: Metrics, tally: Tally) -> None:
        self._settings, self._folder, self._desk, self._metrics = settings, folder, desk, metrics
        self._given, self._own = ModelWatch(settings.model), ModelWatch(settings.state / "model")
        self._engine = Engine(None, settings.policy, STEP_INTERVAL_S)
        self._engine.restore(folder.tracks())
        self._sequencer = Sequencer(tally, read_weather(settings.weather, settings.reading.date_order))
        self._progress = folder.progress()
        self.learner = Learner(settings.state, settings.seed, self._progress.get("learner", {}), metrics)
        self._heard: list[Table] = []
        self._file_rows = 0
        self._saved = self._register_saved = time.monotonic()
        self._use(self._given.model or self._own.model)
        if self._engine.active_tracks:
            logger.info("Resuming %s tracks from %s", f"{self._engine.active_tracks:,}", settings.state)
        if not self._engine.model:
            doing = "learning from the feed" if settings.record_mb else "and nothing is recorded to learn one from"
            logger.info("There is no model yet: %s. Meanwhile only the behaviours that need none are reported.", doing)

    def _use(self, model: Model | None) -> None:
        self._engine.use_model(model)
        self._metrics.use_model(model)
        self._desk.layers = encode_layers(model, self._settings.policy.zones)

    def start(self, sources: Sources) -> float:
        """Gives the event time that an interrupted replay of the same files had reached."""
        earlier, digest = self._progress.pop("replay", None), sources.files.digest if sources.files else None
        again = earlier is not None and earlier["files"] == digest
        if earlier and not earlier["ended"]:
            if again:
                self._progress["replay"] = earlier
                return earlier["time"]
            # Other files were left unfinished, and nothing else would end their tracks.
            self._process(end_marks([feed_id(FILES)], earlier["time"]), 0.0)
        if sources.files:
            self._progress["replay"] = {"files": digest, "rows": 0, "time": 0.0, "ended": False, "again": again}
        elif register := self._folder.register():
            self._sequencer.restore(register)
        return 0.0

    def _process(self, reports: Table, began: float, record: bool = False) -> bool:
        output = self._engine.process(reports)
        self._desk.observe(output)
        for alert in output.alerts:
            self._settings.tell(alert)
        self._metrics.observe(reports, output)
        if began:
            self._metrics["latency_seconds"].observe(time.monotonic() - began)
        if record and self._settings.record_mb:
            self._heard.append(reports)
            self.learner.hear(reports)
        return bool(output.alerts)

    def _replay(self, log: Table, began: float) -> bool:
        """A file gives the same log every time, so the rows that were dealt with before a restart are passed over."""
        replay, alerted = self._progress["replay"], False
        self._file_rows += len(log)
        log = log[max(0, len(log) - (self._file_rows - replay["rows"])) :]
        if len(log):
            for piece in np.split(log, np.flatnonzero(np.diff(log["known"] // _SLICE_S)) + 1):
                alerted |= self._process(piece, began, record=not replay["again"])
            replay |= {"rows": self._file_rows, "time": float(log["known"][-1]), "ended": bool(log["kind"][-1] == END)}
        return alerted

    def take(self, chunk: Chunk) -> None:
        began, log = time.monotonic(), self._sequencer.push(chunk)
        self._metrics.heard(chunk)
        alerted = len(log) > 0 and (self._process(log, began, record=True) if chunk.live else self._replay(log, began))
        if alerted or began - self._saved >= _CHECKPOINT_S:
            self.tend(lag_s=time.time() - chunk.arrival if chunk.live else None)

    def _checkpoint(self) -> None:
        began, progress = time.monotonic(), self._progress | {"learner": self.learner.notes}
        self._folder.checkpoint(self._engine.take_changes(), self._heard, self._settings.record_mb << 20, progress)
        self._heard, self._saved = [], time.monotonic()
        self._metrics["checkpoint_duration_seconds"].observe(self._saved - began)
        self._metrics["recording_bytes"].set(self._folder.recorded_bytes)
        self._metrics["active_tracks"].set(self._engine.active_tracks)

    def tend(self, lag_s: float | None = None) -> None:
        self._checkpoint()
        if self._saved - self._register_saved > _REGISTER_S:
            self._register_saved = self._saved
            self._folder.save_register(self._sequencer.snapshot())
        learns = self._settings.record_mb > 0
        if learns:
            self.learner.tend(on_schedule=self._given.model is None, drifted=self._metrics.drifted)
        for watch in (self._given, self._own):
            if watch.refresh():
                self._use(watch.model)
        self._desk.status = {
            "feeds": self._metrics.feeds(),
            "learning": self.learner.status(self._engine.model is not None) if learns else None,
            "lag": None if lag_s is None else f"{lag_s:.1f} s",
            "trouble": None,
            **model_status(self._engine.model, self._metrics.drifted),
        }

    def stop(self) -> None:
        self._process(self._sequencer.drain(), 0.0, record=True)
        self._checkpoint()
        self._folder.save_register(self._sequencer.snapshot())


def run_embedded(settings: RunSettings, stop: threading.Event) -> None:
    tally = Tally()
    metrics = Metrics("run", tally)
    sources = Sources(settings.sources, settings.reading, tally)
    with (
        _locked(settings.state),
        closing(StateFolder(settings.state)) as folder,
        settings.room.open(settings.state, metrics) as desk,
    ):
        run = _Run(settings, folder, desk, metrics, tally)
        with closing(run.learner):
            resume_from = run.start(sources)
            run.tend()
            metrics.ready("engine")
            for chunk in sources.follow(stop, settings.speed, resume_from):
                run.take(chunk)
            run.stop()
            if settings.stay and not stop.is_set():
                logger.info("The sources have ended. The console stays open until Ctrl-C.")
            while settings.stay and not stop.wait(_CHECKPOINT_S):
                run.tend()
    tally.dropped.update(metrics.engine_drops)
    logger.info("%s", tally)
