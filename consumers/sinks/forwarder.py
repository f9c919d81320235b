"""Sends alerts on from the history, in order, until each is accepted. Scoring never waits for it."""

from __future__ import annotations

import hashlib
import json
import logging
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, ClassVar

import httpx

from wakeline.stream.errors import WakelineError

if TYPE_CHECKING:  # `--help` imports this file, and must not wait for NumPy
    from wakeline.consumers.store.history import History
    from wakeline.stream.output import Alert

logger = logging.getLogger(__name__)

_LONGEST_PAUSE_S = 60.0


class Forwarder(threading.Thread, ABC):
    """Its place in the history is stored, so that a restart loses nothing. A new address starts with the next alert."""

    label: ClassVar[str]  # in the log, the status strip, and the name under which its place is stored
    flag: ClassVar[str]  # takes its addresses
    help: ClassVar[str]
    schemes: ClassVar[tuple[str, ...]] = ("http", "https")
    options: ClassVar[Mapping[str, str]] = {}  # other flags, with their help; each is a keyword of `__init__`

    def __init__(self, url: str, history: History, stop: threading.Event) -> None:
        try:
            address = httpx.URL(url)
        except httpx.InvalidURL:
            address = httpx.URL()
        if address.scheme not in self.schemes or not address.host:
            raise WakelineError(f"the {self.label} address must start with {':// or '.join(self.schemes)}://")
        # The rest of the address is often a secret.
        super().__init__(name=f"{self.label} at {address.host}", daemon=True)
        self.url, self.history, self.client = url, history, httpx.Client(timeout=10)
        self.failing = False
        self._stopping = stop
        self._cursor = f"{self.label} {hashlib.sha256(url.encode()).hexdigest()[:16]}"
        position = history.cursor(self._cursor)
        self._position = history.last_sequence() if position is None else position
        history.move_cursor(self._cursor, self._position)

    @abstractmethod
    def deliver(self, alert: Alert) -> None:
        """If it raises `httpx.HTTPError`, it is called again with the same alert."""

    def on_caught_up(self) -> None:
        """Called several times a second, once the alerts that were waiting have gone."""

    def post(self, url: str, content: object, content_type: str = "application/json") -> None:
        self.client.post(url, content=json.dumps(content), headers={"Content-Type": content_type}).raise_for_status()

    def run(self) -> None:
        pause = 0.5
        while not self._stopping.is_set():
            try:
                for event in self.history.events_after(self._position):
                    if not event["silenced"]:
                        self.deliver(json.loads(event["body"]))
                    self._position = event["sequence"]
                    self.history.move_cursor(self._cursor, self._position)
                self.on_caught_up()
                self.failing, pause = False, 0.5
                self._stopping.wait(0.2)
            except (httpx.HTTPError, WakelineError) as error:
                refused = isinstance(error, httpx.HTTPStatusError) and f"status {error.response.status_code}"
                refused = str(error) if isinstance(error, WakelineError) else refused
                logger.warning(
                    "The %s failed (%s); trying again in %g s", self.name, refused or type(error).__name__, pause
                )
                self.failing = True
                self._stopping.wait(pause)
                pause = min(_LONGEST_PAUSE_S, 2 * pause)

    def drain(self, patience_s: float) -> None:
        deadline = time.monotonic() + patience_s
        while self._position < self.history.last_sequence():
            if time.monotonic() > deadline:
                logger.warning("The %s has alerts outstanding; they will be sent after the next start", self.name)
                return
            time.sleep(0.05)
