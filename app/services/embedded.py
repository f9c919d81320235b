"""Everything in one process: sources in, alerts out, with a state folder in place of Kafka and Redis."""

import logging
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from wakeline.base.ahead import made_ahead
from wakeline.base.toolkit.arrays import Table
from wakeline.consumers.cluster.orphans import Orphans
from wakeline.consumers.console.state import STEP_INTERVAL_S, ConsoleState
from wakeline.consumers.scoring import CHECKPOINT_S, Delivery, ScoringLoop
from wakeline.consumers.sinks.alerts import AlertSink
from wakeline.consumers.sinks.console import ConsoleSink
from wakeline.consumers.sinks.model_fit import ModelFit
from wakeline.consumers.sinks.printer import Printer
from wakeline.consumers.sinks.sink import Sink
from wakeline.consumers.store.damage import read_or_discard, set_aside
from wakeline.consumers.store.folders import locked
from wakeline.consumers.store.state_folder import StateFolder
from wakeline.learning.libraries import HOW_TO_INSTALL, can_train
from wakeline.models.reloading import ModelReloader
from wakeline.monitoring.metrics import Metrics
from wakeline.monitoring.scoring_metrics import ScoringMetrics
from wakeline.producers.messages import Chunk, Tally
from wakeline.producers.reading import ReadOptions
from wakeline.producers.sources import Sources
from wakeline.producers.weather import read_weather
from wakeline.services.console import ConsoleSettings, measure, serving_console
from wakeline.services.kept_picture import KeptPicture
from wakeline.services.replay import Replay
from wakeline.services.retraining import Retrainer
from wakeline.stream.engine import ALL_CORES
from wakeline.stream.output import Alert
from wakeline.stream.policy import Policy

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class RunSettings:
    sources: Sequence[str]
    state: Path
    reading: ReadOptions = field(default_factory=ReadOptions)
    policy: Policy = field(default_factory=Policy)
    console: ConsoleSettings = field(default_factory=ConsoleSettings)
    model: Path | None = None
    weather: Path | None = None
    speed: float | None = None
    record_mb: int = 1024
    stay: bool = False
    seed: int = 0
    print_alerts: Callable[[list[Alert]], None] | None = None  # in place of standard output


def _for_a_while(logs: Iterator[Table]) -> Iterator[Table]:
    until = time.monotonic() + CHECKPOINT_S
    for log in logs:
        yield log
        if time.monotonic() > until:
            return


def _own_model_reloader(folder: Path) -> ModelReloader:
    def load() -> ModelReloader:
        folder.mkdir(exist_ok=True)
        return ModelReloader(folder)

    return read_or_discard(load, partial(set_aside, folder))


class _NewestModel:
    """The model that was given, or else the state folder's own; and from then on whichever of them changes."""

    def __init__(self, given: Path | None, own: Path, notes: dict[str, Any]) -> None:
        self.given, self._own, self._notes = ModelReloader(given), _own_model_reloader(own), notes
        replaced = self.given.model and self.given.model.id == notes.get("replaced_model")
        self.model = (self._own.model if replaced else None) or self.given.model or self._own.model

    def refresh(self) -> bool:
        changed = [each for each in (self.given, self._own) if each.refresh()]
        if changed:
            self.model, given = changed[-1].model, self.given.model
            self._notes["replaced_model"] = given.id if given and given is not self.model else None
        return bool(changed)


class _Run:
    """Feeds the scoring loop from the sources, and records them to learn from."""

    def __init__(
        self,
        settings: RunSettings,
        sources: Sources,
        folder: StateFolder,
        console: ConsoleState,
        metrics: Metrics,
        sender: Sink,
    ) -> None:
        self._folder, self._console, self._metrics = folder, console, metrics
        self._feeds, self._learns, self._is_live = sources.status, settings.record_mb > 0, bool(sources.live_names)
        self._models, self._fit = _NewestModel(settings.model, settings.state / "model", folder.progress), ModelFit()
        sinks = [
            AlertSink(console.history.add),
            ConsoleSink(console),
            sender,
            self._fit,
            ScoringMetrics(metrics, self._fit),
        ]
        self._loop = ScoringLoop(
            self._models, console.orders.joined_to(settings.policy), STEP_INTERVAL_S, sinks, metrics, ALL_CORES
        )
        if tracks := read_or_discard(partial(self._loop.hold, folder), folder.discard_tracks):
            logger.info("Resuming %s tracks from %s", f"{tracks:,}", settings.state)
        if self._learns and not can_train():
            used = "The model in use is kept" if self._loop.model else "The starter model is used"
            logger.warning("Not learning. %s, and the feed is recorded; to learn from it, %s", used, HOW_TO_INSTALL)
        elif not self._loop.model:
            meanwhile = "learning from the feed" if self._learns else "and nothing is recorded to learn one from"
            logger.info("There is no model yet: %s. Meanwhile the starter is used.", meanwhile)
        weather = read_weather(settings.weather, settings.reading)
        self.picture = KeptPicture(settings.state, folder, sources.tally, sources.status, weather)
        self.replay = Replay(sources.files, folder)
        self.retrainer = Retrainer(settings.state, settings.seed, folder.progress.get("learner", {}), metrics)
        folder.progress["learner"] = self.retrainer.notes
        self._reviewed_at = 0.0
        self.score([self.replay.leftover_marks], record=False)
        for log in self.picture.recover():
            self.score([log], record=True)
        self._store_picture()

    def _store_picture(self) -> None:
        self._loop.checkpoint()
        self.picture.store()

    def close_orphans(self) -> None:
        """Ends the alerts whose tracks were lost to damage, a power cut or a restore. Nothing else would."""
        history, held, orphans = self._console.history, self._loop.open_episodes(self._folder), Orphans()
        lost = filter(None, (history.episode(name) for name in history.open_episode_ids() if name not in held))
        orphans.suspect([event for episode in lost for event in episode["events"][-1:]], {0: 0}, 1)
        self._loop.publish(self._folder, orphans.closing_events(0, held))

    def _delivered(self, logs: Iterable[Table], record: bool, logged: Sequence[float]) -> Iterator[Delivery]:
        for log in filter(len, logs):
            if record and self._learns:
                self._folder.record(log)
                self.retrainer.hear(log)
            yield Delivery(self._folder, log, logged)

    def score(self, logs: Iterable[Table], record: bool, logged: Sequence[float] = (), lag: str | None = None) -> None:
        self._metrics.working()
        self._loop.turn(self._delivered(logs, record, logged))
        if time.monotonic() - self._reviewed_at >= CHECKPOINT_S:
            self._review(lag)

    def take(self, chunk: Chunk) -> None:
        logged, log = [time.time()], self.picture.push(chunk)
        if chunk.live:
            self.score([log], True, logged, lag=f"{time.time() - chunk.arrival:.1f} s")
            if chunk.stopping:
                self.picture.give_receipts()
        else:
            self.score(self.replay.unplayed(log), not self.replay.is_repeat, logged)

    def play_through(self, chunks: Iterator[Chunk]) -> None:
        """Files alone, at full speed. For a second at a time the sequencer, the engine and the sinks work abreast."""
        logs = made_ahead(map(self.picture.recording.push, chunks))
        for first in logs:
            self._metrics.working()
            slices = chain.from_iterable(map(self.replay.unplayed, _for_a_while(chain([first], logs))))
            self._loop.turn(self._delivered(slices, not self.replay.is_repeat, [time.time()]), behind=True)
            self._review(None)

    def _review(self, lag: str | None) -> None:
        """Starts a training that is due, and brings the status strip up to date."""
        self._reviewed_at = time.monotonic()
        self.picture.give_receipts()
        if self._is_live and self.picture.is_due:
            self._store_picture()
        if self._learns and not self._console.storage.unwritable:
            self.retrainer.train_if_due(self._models.given.model is None, self._fit.outdated, self._loop.checkpoint)
        self._metrics["recording_bytes"].set(self._folder.recorded_bytes)
        self._console.set_status(
            feeds=self._feeds.as_json(),
            model=self._fit.status(),
            learning=self.retrainer.status(self._loop.model is not None) if self._learns else None,
            lag=lag,
            faults=self._loop.policy.faults,
        )

    def stop(self) -> None:
        for log in self.picture.drain():
            self.score([log], record=True)
        self._store_picture()


def run_embedded(settings: RunSettings, stop: threading.Event) -> None:
    tally = Tally()
    sources = Sources(settings.sources, settings.reading, tally)
    metrics = Metrics("run", tally, sources.status)
    with (
        locked(settings.state, "run"),
        closing(StateFolder(settings.state, settings.record_mb << 20, owner=True)) as folder,
        serving_console(settings.console, settings.state, metrics) as console,
    ):
        console.policy = settings.policy
        console.storage.databases.append(folder.database)
        measure(folder.database, metrics)
        # Tracks that were stored without their alerts would never raise them again.
        folder.may_commit = lambda: not (console.history.database.is_holding or console.activities.database.is_holding)
        printer = Printer(sys.stdout.fileno(), stop, patient=not sources.live_names)
        console.outputs.append(printer)

        def raise_alerts(alerts: list[Alert]) -> None:
            console.history.add(alerts)
            (settings.print_alerts or printer.write_alerts)(alerts)

        console.raise_alerts = raise_alerts
        run = _Run(
            settings,
            sources,
            folder,
            console,
            metrics,
            AlertSink(settings.print_alerts) if settings.print_alerts else printer,
        )
        with closing(run.retrainer), closing(run.picture):
            metrics.ready("engine")
            if not sources.files:  # a replay raises again what it had not stored
                run.close_orphans()
            chunks = sources.follow(stop, settings.speed, run.replay.resume_from)
            if settings.speed or sources.live_names:
                for chunk in chunks:
                    run.take(chunk)
            else:
                run.play_through(chunks)
            run.stop()
            printer.finish()
            if settings.stay and not stop.is_set():
                logger.info("The sources have ended. The console stays open until Ctrl-C.")
            while settings.stay and not stop.wait(CHECKPOINT_S):
                run.score([], record=False)
    tally.add_counts(metrics.engine_counts)
    logger.info("%s", tally)
