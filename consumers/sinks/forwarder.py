"""Sends alerts on from the history until each is accepted or refused. Neither scoring nor another alert waits."""

from __future__ import annotations

import hashlib
import json
import logging
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, Any, ClassVar

import httpx

from wakeline.base.errors import WakelineError
from wakeline.consumers.store.turns import MINE, REFUSED, SENT, WAIT, Turns

if TYPE_CHECKING:  # `--help` imports this file, and must not wait for NumPy
    from wakeline.consumers.store.history import History
    from wakeline.consumers.store.outbox import Waiting
    from wakeline.stream.output import Alert

logger = logging.getLogger(__name__)

_FIRST_PAUSE_S, _LONGEST_PAUSE_S, _LONGEST_ASKED_PAUSE_S = 0.5, 5.0, 86400.0
_ATTEMPTS_IN_TURN = 3  # after so many, other episodes go first
_PUT_OFF_S, _CRITICAL_PUT_OFF_S = 30.0, 5.0
_REFUSALS = (400, 409, 413, 415, 422)  # of one event. Any other status may be of them all, and may pass
_GONE = 410
CLOUD_EVENT = "application/cloudevents+json"


class Refused(Exception):
    """The receiver will never take this alert."""


class Gone(Refused):
    """Nor any other."""


def _reason(error: Exception) -> str:
    """Not the library's message, which quotes the address."""
    if isinstance(error, httpx.HTTPStatusError):
        return f"status {error.response.status_code}"
    return str(error) if isinstance(error, Refused | WakelineError) else type(error).__name__


def _seconds_of(http_date: str) -> float | None:
    try:
        moment = parsedate_to_datetime(http_date)
    except (ValueError, OverflowError):
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _asked_pause_s(error: Exception) -> float:
    """`Retry-After` is a number of seconds, or a date by the receiver's own clock."""
    headers = error.response.headers if isinstance(error, httpx.HTTPStatusError) else httpx.Headers()
    if (asked := headers.get("Retry-After", "")).isdecimal():
        return min(float(asked), _LONGEST_ASKED_PAUSE_S)
    now = _seconds_of(headers.get("Date", "")) or time.time()
    return min(max(0.0, (_seconds_of(asked) or now) - now), _LONGEST_ASKED_PAUSE_S)


class Forwarder(threading.Thread, ABC):
    """A new address starts with the next alert."""

    label: ClassVar[str]  # in the log, the status strip, and the name under which its place is stored
    flag: ClassVar[str]  # takes its addresses
    help: ClassVar[str]
    schemes: ClassVar[tuple[str, ...]] = ("http", "https")
    least_severity: ClassVar[str] = "info"  # unless the address gives another
    options: ClassVar[Mapping[str, str]] = {}  # other flags, with their help; each is a keyword of `__init__`

    def __init__(self, url: str, history: History, stop: threading.Event) -> None:
        from wakeline.consumers.sinks.selection import split_selection
        from wakeline.consumers.store.outbox import Outbox

        self.url, self.selection = split_selection(url, self.least_severity)
        super().__init__(name=f"{self.label} {self.prepare()}", daemon=True)
        self.history, self.client = history, httpx.Client(timeout=10)
        self.failing = False
        self._stopping = stop
        self._gone: str | None = None  # why; nothing more is sent until an operator asks
        digest = hashlib.sha256(self.url.encode()).hexdigest()[:16]
        self.outbox = Outbox(history, f"{self.label} {digest}", self.selection.takes)
        self.turns = Turns()
        self.waiting = self.refused = 0
        self._reviewed_at = 0.0

    def prepare(self) -> str:
        """Checks `url`, and gives what may be shown of it. The rest is often a secret."""
        try:
            address = httpx.URL(self.url)
        except httpx.InvalidURL:
            address = httpx.URL()
        if address.scheme not in self.schemes or not address.host:
            raise WakelineError(f"the {self.label} address must start with {':// or '.join(self.schemes)}://")
        return f"at {address.host}"

    @abstractmethod
    def deliver(self, alert: Alert) -> None:
        """If it raises anything but `Refused`, it is called again with the same alert."""

    def on_caught_up(self) -> None:
        """Called several times a second, once the alerts that were waiting have gone."""

    def standing_episodes(self, kind: str | None = None) -> Iterator[dict[str, Any]]:
        """The open ones that this output takes, less those that are silenced or were found false."""
        from wakeline.consumers.store.history import Search

        for episode in self.history.found(Search(kind=kind, severity=self.selection.severity, state="active")):
            if self.selection.takes(episode) and not episode["silenced"] and episode["verdict"] != "false":
                yield episode

    def post(self, url: str, content: object, headers: Mapping[str, str] | None = None) -> None:
        """`content` is sent as JSON, unless it is bytes."""
        body = content if isinstance(content, bytes) else json.dumps(content)
        response = self.client.post(url, content=body, headers={"Content-Type": "application/json", **(headers or {})})
        if (status := response.status_code) in (*_REFUSALS, _GONE):
            raise (Gone if status == _GONE else Refused)(f"status {status}")
        response.raise_for_status()

    def _outcome(self, event: Waiting) -> str:
        outcome = None
        try:
            if self._gone and not event.again:
                raise Refused(self._gone)
            self.deliver(event.alert)
            outcome = SENT
        except Refused as refusal:
            self._gone = str(refusal) if isinstance(refusal, Gone) else self._gone
            logger.warning("The %s refused alert %s (%s); it is set aside", self.name, event.alert["id"], refusal)
            outcome = f"{REFUSED}{refusal}"
        finally:
            self.turns.finish(event, outcome)
        return outcome

    def _note_sent(self, sequence: int) -> None:
        """By this console or another, which shows that the receiver is there."""
        self.outbox.remove(sequence)
        self._gone = None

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
            self._note_sent(event.sequence)
        else:
            self.outbox.set_aside(event.sequence, outcome.removeprefix(REFUSED))
        self.failing = bool(self._gone)

    def _review(self) -> None:
        self.outbox.release_unsilenced()
        held_back = self.outbox.held_back()
        for alert_id in self.turns.sent_elsewhere(list(held_back)):
            self._note_sent(held_back[alert_id])
        self.waiting, self.refused = self.outbox.count("waiting"), self.outbox.count("refused")
        self._reviewed_at = time.monotonic()

    def _next(self) -> Waiting | None:
        self.outbox.take_news()
        if time.monotonic() - self._reviewed_at >= 1:
            self._review()
        return self.outbox.next()

    def _turn(self) -> None:
        if event := self._next():
            self._deliver_waiting(event)
        else:
            if self.turns.is_informed and not self._gone:
                self.on_caught_up()
            self.failing = bool(self._gone) or self.outbox.has_put_off()
            self._stopping.wait(0.1)

    def _pause(self, seconds: float, asked_s: float) -> None:
        """A critical alert that has not been tried ends it, unless the receiver has asked for it."""
        began = time.monotonic()
        while not self._stopping.wait(_FIRST_PAUSE_S) and (waited_s := time.monotonic() - began) < seconds:
            with suppress(Exception):  # the next turn tells of it
                if (event := self._next()) and event.critical and not event.attempts and waited_s >= asked_s:
                    return

    def run(self) -> None:
        pause = _FIRST_PAUSE_S
        while not self._stopping.is_set():
            try:
                self._turn()
                pause = _FIRST_PAUSE_S
            except Exception as error:  # a full disk too: the thread must outlive whatever goes wrong
                asked_s = _asked_pause_s(error)
                self.failing, pause = True, max(pause, asked_s)
                logger.warning("The %s failed (%s); trying again in %g s", self.name, _reason(error), pause)
                self._pause(pause, asked_s)
                pause = min(_LONGEST_PAUSE_S, 2 * pause)

    def drain(self, patience_s: float) -> None:
        deadline = time.monotonic() + patience_s
        while not self.outbox.is_empty():
            if time.monotonic() > deadline:
                logger.warning("The %s has alerts outstanding; they will be sent after the next start", self.name)
                return
            time.sleep(0.05)
