"""Sends alerts on from the history until each is accepted or refused. Neither scoring nor another alert waits."""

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

from wakeline.base.errors import WakelineError
from wakeline.consumers.store.turns import MINE, REFUSED, SENT, WAIT, Turns

if TYPE_CHECKING:  # `--help` imports this file, and must not wait for NumPy
    from wakeline.consumers.store.history import History
    from wakeline.consumers.store.outbox import Waiting
    from wakeline.stream.output import Alert

logger = logging.getLogger(__name__)

_FIRST_PAUSE_S, _LONGEST_PAUSE_S, _LONGEST_ASKED_PAUSE_S = 0.5, 5.0, 300.0
_ATTEMPTS_IN_TURN = 3  # after so many, other episodes go first
_PUT_OFF_S, _CRITICAL_PUT_OFF_S = 30.0, 5.0
_REFUSALS = (400, 409, 413, 415, 422)  # of one event. Any other status may be of them all, and may pass


class Refused(Exception):
    """The receiver will never take this alert."""


def _reason(error: Exception) -> str:
    """Not the library's message, which quotes the address."""
    if isinstance(error, httpx.HTTPStatusError):
        return f"status {error.response.status_code}"
    return str(error) if isinstance(error, Refused | WakelineError) else type(error).__name__


def _asked_pause_s(error: Exception) -> float:
    asked = error.response.headers.get("Retry-After", "") if isinstance(error, httpx.HTTPStatusError) else ""
    return min(float(asked), _LONGEST_ASKED_PAUSE_S) if asked.isdecimal() else 0.0


class Forwarder(threading.Thread, ABC):
    """A new address starts with the next alert."""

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
        from wakeline.consumers.store.outbox import Outbox

        digest = hashlib.sha256(url.encode()).hexdigest()[:16]
        self.outbox = Outbox(history, f"{self.label} {digest}")
        self.turns = Turns()
        self.waiting = self.refused = 0
        self._reviewed_at = 0.0

    @abstractmethod
    def deliver(self, alert: Alert) -> None:
        """If it raises anything but `Refused`, it is called again with the same alert."""

    def on_caught_up(self) -> None:
        """Called several times a second, once the alerts that were waiting have gone."""

    def post(self, url: str, content: object, content_type: str = "application/json") -> None:
        response = self.client.post(url, content=json.dumps(content), headers={"Content-Type": content_type})
        if response.status_code in _REFUSALS:
            raise Refused(f"status {response.status_code}")
        response.raise_for_status()

    def _outcome(self, event: Waiting) -> str:
        outcome = None
        try:
            self.deliver(event.alert)
            outcome = SENT
        except Refused as refusal:
            logger.warning("The %s refused alert %s (%s); it is set aside", self.name, event.alert["id"], refusal)
            outcome = f"{REFUSED}{refusal}"
        finally:
            self.turns.finish(event, outcome)
        return outcome

    def _deliver_waiting(self, event: Waiting) -> None:
        if (outcome := self.turns.take(event)) == WAIT:
            self._stopping.wait(0.05)
            return
        try:
            outcome = self._outcome(event) if outcome == MINE else outcome
        except Exception:
            put_off_s = _CRITICAL_PUT_OFF_S if event.alert["data"]["severity"] == "critical" else _PUT_OFF_S
            self.outbox.put_off(event, put_off_s if event.attempts + 1 >= _ATTEMPTS_IN_TURN else 0)
            raise
        if outcome == SENT:
            self.outbox.remove(event.sequence)
        else:
            self.outbox.set_aside(event.sequence, outcome.removeprefix(REFUSED))
        self.failing = False

    def _review(self) -> None:
        self.outbox.release_unsilenced()
        held_back = self.outbox.held_back()
        for alert_id in self.turns.sent_elsewhere(list(held_back)):
            self.outbox.remove(held_back[alert_id])
        self.waiting, self.refused = self.outbox.count("waiting"), self.outbox.count("refused")
        self._reviewed_at = time.monotonic()

    def _turn(self) -> None:
        self.outbox.take_news()
        if time.monotonic() - self._reviewed_at >= 1:
            self._review()
        if event := self.outbox.next():
            self._deliver_waiting(event)
        else:
            if self.turns.is_informed:
                self.on_caught_up()
            self.failing = self.outbox.has_put_off()
            self._stopping.wait(0.1)

    def run(self) -> None:
        pause = _FIRST_PAUSE_S
        while not self._stopping.is_set():
            try:
                self._turn()
                pause = _FIRST_PAUSE_S
            except Exception as error:  # a full disk too: the thread must outlive whatever goes wrong
                self.failing, pause = True, max(pause, _asked_pause_s(error))
                logger.warning("The %s failed (%s); trying again in %g s", self.name, _reason(error), pause)
                self._stopping.wait(pause)
                pause = min(_LONGEST_PAUSE_S, 2 * pause)

    def drain(self, patience_s: float) -> None:
        deadline = time.monotonic() + patience_s
        while not self.outbox.is_empty():
            if time.monotonic() > deadline:
                logger.warning("The %s has alerts outstanding; they will be sent after the next start", self.name)
                return
            time.sleep(0.05)
