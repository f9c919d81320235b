"""Prints alerts from a thread, so that a reader who has stalled holds up nothing."""

import json
import os
import threading
import time
from collections import deque

from wakeline.base.toolkit.arrays import Table
from wakeline.consumers.sinks.sink import Sink
from wakeline.stream.output import Alert, Output

_MOST_WAITING = 100_000
_BRIEF_S, _STALLED_S = 0.1, 5.0


class Printer(Sink):
    """Files can wait for a reader, so with `patient` the scoring does, until `stop`."""

    name = "standard output"

    def __init__(self, descriptor: int, stop: threading.Event, patient: bool) -> None:
        self._descriptor, self._stop, self._patient = descriptor, stop, patient
        self._lines: deque[bytes] = deque()
        self._changed = threading.Condition()
        self._moved_at = time.monotonic()
        self._error: OSError | None = None
        self.refused = 0  # for which there was no room
        threading.Thread(target=self._print, name="printer", daemon=True).start()

    @property
    def waiting(self) -> int:
        return len(self._lines)

    @property
    def failing(self) -> bool:
        return bool(self._lines) and time.monotonic() - self._moved_at > _STALLED_S

    def _print(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._lines)
                line = self._lines[0]
            while line:
                try:
                    line = line[os.write(self._descriptor, line) :]
                except BrokenPipeError as error:
                    self._error = error
                    return
                except OSError:  # as on a full disk
                    time.sleep(_BRIEF_S)
            with self._changed:
                self._lines.popleft()
                self._moved_at = time.monotonic()
                self._changed.notify_all()

    def write(self, reports: Table, output: Output) -> None:
        self.write_alerts(output.alerts)

    def write_alerts(self, alerts: list[Alert]) -> None:
        with self._changed:
            if not self._lines:
                self._moved_at = time.monotonic()
            room = len(alerts) if self._patient else _MOST_WAITING - len(self._lines)
            self._lines.extend(f"{json.dumps(alert)}\n".encode() for alert in alerts[:room])
            self.refused += len(alerts[room:])
            self._changed.notify_all()

    def _wait(self, seconds: float) -> bool:
        with self._changed:
            printed = self._changed.wait_for(lambda: not self._lines, seconds)
        if self._error:
            raise self._error
        return printed

    def flush(self) -> None:
        if self._patient:
            self.finish()
        else:
            self._wait(_BRIEF_S if time.monotonic() - self._moved_at < _BRIEF_S else 0)

    def finish(self) -> None:
        while not self._wait(_BRIEF_S) and not (self._stop.is_set() and self.failing):
            pass
