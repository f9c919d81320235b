"""Sends alerts on from the history, in order, until each is accepted. Scoring never waits for it."""

import hashlib
import json
import logging
import threading
import time
from collections.abc import Mapping
from typing import Any

import httpx

from wakeline.consumers.store.history import History, Search
from wakeline.stream.errors import WakelineError
from wakeline.stream.output import Alert
from wakeline.stream.text import iso_time

logger = logging.getLogger(__name__)

_LONGEST_PAUSE_S = 60.0
_RESEND_S = 60.0


class Webhook(threading.Thread):
    """Its place in the history is stored, so that a restart loses nothing. A new address starts with the next alert."""

    label = "webhook"

    def __init__(self, url: str, history: History, stop: threading.Event, token: str | None = None) -> None:
        try:
            address = httpx.URL(url)
        except httpx.InvalidURL:
            address = httpx.URL()
        if address.scheme not in ("http", "https") or not address.host:
            raise WakelineError(f"the {self.label} address must start with http:// or https://")
        # The rest of the address is often a secret.
        super().__init__(name=f"{self.label} at {address.host}", daemon=True)
        self.failing = False
        self._url, self._history, self._stopping = url, history, stop
        self._client = httpx.Client(timeout=10, headers={"Authorization": f"Bearer {token}"} if token else None)
        self._cursor = f"{self.label} {hashlib.sha256(url.encode()).hexdigest()[:16]}"
        position = history.cursor(self._cursor)
        self._position = history.last_sequence() if position is None else position
        history.move_cursor(self._cursor, self._position)

    def _post(self, url: str, content: object, content_type: str) -> None:
        self._client.post(url, content=json.dumps(content), headers={"Content-Type": content_type}).raise_for_status()

    def _deliver(self, alert: Alert) -> None:
        self._post(self._url, alert, "application/cloudevents+json")

    def _idle(self) -> None:
        self._stopping.wait(0.2)

    def run(self) -> None:
        pause = 0.5
        while not self._stopping.is_set():
            try:
                for event in self._history.events_after(self._position):
                    if not event["silenced"]:
                        self._deliver(json.loads(event["body"]))
                    self._position = event["sequence"]
                    self._history.move_cursor(self._cursor, self._position)
                self._idle()
                self.failing, pause = False, 0.5
            except httpx.HTTPError as error:
                cause = (
                    f"status {error.response.status_code}"
                    if isinstance(error, httpx.HTTPStatusError)
                    else type(error).__name__
                )
                logger.warning("The %s failed (%s); trying again in %g s", self.name, cause, pause)
                self.failing = True
                self._stopping.wait(pause)
                pause = min(_LONGEST_PAUSE_S, 2 * pause)

    def drain(self, patience_s: float) -> None:
        deadline = time.monotonic() + patience_s
        while self._position < self._history.last_sequence():
            if time.monotonic() > deadline:
                logger.warning("The %s has alerts outstanding; they will be sent after the next start", self.name)
                return
            time.sleep(0.05)


class Alertmanager(Webhook):
    """Alertmanager forgets an alert that is not repeated, so open episodes are sent again every minute."""

    label = "Alertmanager"
    _resent = 0.0

    def _send(self, episodes: list[Mapping[str, Any]], lasts_s: float) -> None:
        alerts = [
            {
                "labels": {"alertname": "WakelineVessel"}
                | {name: str(data[name]) for name in ("episode", "mmsi", "kind", "severity")},
                "annotations": {"summary": data["summary"], "since": data["since"]},
                "endsAt": iso_time(time.time() + lasts_s),
            }
            for data in episodes
        ]
        self._post(f"{self._url.rstrip('/').removesuffix('/api/v2/alerts')}/api/v2/alerts", alerts, "application/json")

    def _deliver(self, alert: Alert) -> None:
        if alert["type"] != "wakeline.alert.raised" and (episode := self._history.episode(alert["data"]["episode"])):
            # Kind and severity are labels, so under its earlier ones the episode is another alert, which must end.
            self._send([event["data"] for event in episode["events"] if event["time"] <= alert["time"]], 0)
        if alert["type"] != "wakeline.alert.cleared":
            self._send([alert["data"]], 4 * _RESEND_S)

    def _idle(self) -> None:
        if time.monotonic() - self._resent > _RESEND_S:
            active = self._history.search(Search(state="active"))
            if wanted := [episode for episode in active if not episode["silenced"] and episode["verdict"] != "false"]:
                self._send(list(wanted), 4 * _RESEND_S)
            self._resent = time.monotonic()
        super()._idle()
