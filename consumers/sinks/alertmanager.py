"""Prometheus Alertmanager. It forgets an alert that is not repeated, so open episodes are sent again every minute."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import islice
from typing import TYPE_CHECKING, Any

from wakeline.base.text import iso_time
from wakeline.consumers.sinks.forwarder import Forwarder

if TYPE_CHECKING:  # `--help` imports this file, and must not wait for NumPy
    from wakeline.stream.output import Alert

_RESEND_S = 60.0
_CLOCK_MARGIN_S = 30.0  # Alertmanager passes over an end that is still to come by its own clock
_SENT_AT_ONCE = 1000
_PATH = "/api/v2/alerts"


def _labels(data: Mapping[str, Any]) -> dict[str, str]:
    return {"alertname": "WakelineVessel"} | {name: str(data[name]) for name in ("episode", "mmsi", "kind", "severity")}


class Alertmanager(Forwarder):
    label, flag, help = "Alertmanager", "--alertmanager", "Send alerts to this Prometheus Alertmanager."
    _resent_at = 0.0

    def _send(self, episodes: Sequence[Mapping[str, Any]], lasts_s: float) -> None:
        now = time.time() - _CLOCK_MARGIN_S
        alerts = [
            {
                "labels": _labels(data),
                "annotations": {"summary": data["summary"], "since": data["since"]},
                # A feed's clock may be ahead of this one, and no alert can end before it starts.
                "startsAt": iso_time(min(datetime.fromisoformat(data["since"]).timestamp(), now - 1)),
                "endsAt": iso_time(now + lasts_s),
            }
            for data in episodes
        ]
        self.post(self.url.rstrip("/").removesuffix(_PATH) + _PATH, alerts)

    def deliver(self, alert: Alert) -> None:
        data, stands = alert["data"], alert["type"] != "wakeline.alert.cleared"
        if stands:
            self._send([data], 4 * _RESEND_S)
        if alert["type"] != "wakeline.alert.raised" and (episode := self.history.episode(data["episode"])):
            # Kind and severity are labels, so under its earlier ones the episode is another alert, which must end.
            so_far = (event["data"] for event in episode["events"] if event["time"] <= alert["time"])
            ended = [each for each in so_far if not stands or _labels(each) != _labels(data)]
            if ended := list(filter(self.selection.takes, ended)):
                self._send(ended, 0)

    def on_caught_up(self) -> None:
        if time.monotonic() - self._resent_at > _RESEND_S:
            wanted = self.standing_episodes()
            while some := list(islice(wanted, _SENT_AT_ONCE)):
                self._send(some, 4 * _RESEND_S)
            self._resent_at = time.monotonic()
