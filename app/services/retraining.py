"""Decides when `run` has recorded enough to learn, or to learn again, and does so in another process."""

import logging
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.consumers.store.state_folder import RECORDED_DAYS
from wakeline.learning.libraries import can_train
from wakeline.monitoring.metrics import Metrics
from wakeline.stream.log.records import RowKind

logger = logging.getLogger(__name__)

FIRST_AFTER_H = 3.0
_RETRY_H, _AFTER_MISFIT_H = 1.0, 6.0
_LONGEST_COUNTED_GAP_S, _ANOTHER_TIME_S = 3600.0, 86400.0


class Retrainer:
    """Time is counted in hours of traffic heard, not by any clock. `notes` is stored with the tracks."""

    def __init__(self, folder: Path, seed: int, notes: dict[str, Any], metrics: Metrics) -> None:
        self.notes = {"heard_h": 0.0, "last_tick": 0.0, "learned_h": 0.0, "due_h": FIRST_AFTER_H} | notes
        self._folder, self._seed, self._metrics = folder, seed, metrics
        self._process: subprocess.Popen[bytes] | None = None
        self._started_h = self._retry_h = 0.0
        self.is_able = can_train()

    def hear(self, reports: Table) -> None:
        """Feeds that run side by side count once, and one that is silent not at all."""
        if len(ticks := reports["time"][(reports["kind"] == RowKind.TICK) & ~reports["doubtful"]]):
            last = self.notes["last_tick"] if self.notes["last_tick"] - ticks.max() < _ANOTHER_TIME_S else 0.0
            clock = np.maximum.accumulate(np.append(last, ticks))
            self.notes["heard_h"] += float(np.diff(clock)[np.diff(clock) <= _LONGEST_COUNTED_GAP_S].sum()) / 3600
            self.notes["last_tick"] = float(clock[-1])

    def _start(self) -> None:
        logger.info("Learning from the recorded traffic in the background")
        self._started_h, self._log = self.notes["heard_h"], tempfile.TemporaryFile()  # noqa: SIM115 - read when it ends
        arguments = ["train", self._folder.resolve(), "--out", self._folder / "model", f"--seed={self._seed}"]
        environment = {name: value for name, value in os.environ.items() if not name.startswith("WAKELINE_")}
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "wakeline.services.dependent", *map(str, arguments)],
            stdin=subprocess.PIPE,
            stdout=self._log,
            stderr=self._log,
            env=environment,
        )
        os.setpriority(os.PRIO_PROCESS, self._process.pid, 19)

    def _finish(self, succeeded: bool) -> None:
        with self._log:
            self._log.seek(0)
            last_line = (self._log.read().decode(errors="replace").strip().splitlines() or ["it was stopped"])[-1]
        self._process, hours = None, self._started_h
        self._metrics["trainings_total"].labels(
            "learned" if succeeded else "too-little" if "too little" in last_line else "failed"
        ).inc()
        if succeeded:
            # A young model is replaced each time that the recording has doubled.
            self.notes |= {"learned_h": hours, "due_h": 2 * hours if hours < RECORDED_DAYS * 24 else sys.float_info.max}
        else:
            self.notes["due_h"] = self._retry_h = max(hours + _RETRY_H, hours * 1.2)
            logger.info("No model yet: %s", last_line.removeprefix("wakeline: "))

    def train_if_due(self, on_schedule: bool, outdated: bool, save_recording: Callable[[], None]) -> None:
        heard = self.notes["heard_h"]
        if not self.is_able:
            return
        if self._process:
            if (code := self._process.poll()) is not None:
                self._process.communicate()
                self._finish(code == 0)
            return
        outgrown = on_schedule and heard >= self.notes["due_h"]
        if outgrown or (outdated and heard >= max(self.notes["learned_h"] + _AFTER_MISFIT_H, self._retry_h)):
            save_recording()
            try:
                self._start()
            except OSError as error:  # as with a full temporary folder, which must not end the watch
                self._metrics["trainings_total"].labels("failed").inc()
                self.notes["due_h"] = self._retry_h = heard + _RETRY_H
                logger.warning("Cannot start learning: %s", error)

    @property
    def busy(self) -> bool:
        return self._process is not None

    def status(self, has_model: bool) -> str | None:
        if not self.is_able:
            return "Not learning: the train extra is not installed"
        if self.busy:
            return "Training a model now"
        return (
            None if has_model else f"Learning: {self.notes['heard_h']:.1f} of {self.notes['due_h']:.0f} hours recorded"
        )

    def close(self) -> None:
        if self._process:
            self._process.terminate()
            self._process.communicate()
