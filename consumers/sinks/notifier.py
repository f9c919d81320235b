"""Tells people of each alert by e-mail or chat, through Apprise."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from datetime import datetime
from typing import TYPE_CHECKING, Any

from wakeline.base.errors import WakelineError
from wakeline.consumers.sinks.forwarder import Forwarder

if TYPE_CHECKING:  # `--help` imports this file, and must not wait for NumPy
    from wakeline.stream.output import Alert

_MORE_EVERY_S = 900.0  # a drifting beacon is updated for each 100 m
_TONES = {"info": "info", "warning": "warning", "critical": "failure"}


def _place(position: Mapping[str, Any]) -> str:
    if (lat := position["lat"]) is None:
        return "not known"
    return f"{abs(lat):.4f}°{'NS'[lat < 0]}, {abs(position['lon']):.4f}°{'EW'[position['lon'] < 0]}"


def message_of(alert: Alert) -> tuple[str, str, str]:
    """Its title, its text and Apprise's name for its tone."""
    data, change = alert["data"], alert["type"].rpartition(".")[2]
    grade = "Closed" if change == "cleared" else data["severity"].capitalize() + " update" * (change == "updated")
    title = f"{grade}: {data['kind']}, {data['vessel']['name'] or data['mmsi'] or 'unknown vessel'}"
    facts = {"Time": alert["time"], "Position": _place(data["position"]), "MMSI": data["mmsi"]}
    text = "\n".join([data["summary"], "", *(f"{name}: {fact}" for name, fact in facts.items() if fact)])
    # A vessel's name must not call on everyone in a chat.
    title, text = (each.replace("@", "@\N{ZERO WIDTH SPACE}") for each in (title, text))
    return title, text, "info" if change == "cleared" else _TONES[data["severity"]]


class Notifier(Forwarder):
    label, flag = "notifier", "--notify"
    help = "Send each warning by e-mail or to a chat, at an Apprise address such as mailtos://USER:PASSWORD@HOST."
    least_severity = "warning"

    def prepare(self) -> str:
        from apprise import Apprise, AppriseAsset

        logging.getLogger("apprise").propagate = False  # it would quote an address that it cannot read
        asset = AppriseAsset(app_id="Wakeline", app_desc="Wakeline", app_url="", image_url_mask="", image_url_logo="")
        self._apprise = Apprise(asset=asset)
        if not self._apprise.add(self.url) or len(self._apprise) > 1:
            raise WakelineError("an address for --notify is not one that Apprise can use; docs/outputs.md has examples")
        return f"by {self._apprise[0].service_name}"  # what stands for its host may be a token

    def _is_noteworthy(self, alert: Alert) -> bool:
        """More of the same is told only now and then, but a first position always is."""
        if alert["data"].get("news") != "more" or not (episode := self.history.episode(alert["data"]["episode"])):
            return True
        sent_at, was_placed = float("-inf"), False
        for event in (each for each in episode["events"] if self.selection.takes(each["data"])):
            moment, data = datetime.fromisoformat(event["time"]).timestamp(), event["data"]
            is_placed = data["position"]["lat"] is not None
            is_due = data.get("news") != "more" or moment - sent_at >= _MORE_EVERY_S or is_placed > was_placed
            if event["id"] == alert["id"]:
                return is_due
            sent_at, was_placed = moment if is_due else sent_at, was_placed or is_placed
        return True

    def deliver(self, alert: Alert) -> None:
        if not self._is_noteworthy(alert):
            return
        title, text, tone = message_of(alert)
        if not (result := self._apprise.notify(text, title, tone, body_format="text")):
            raise WakelineError("; ".join(entry.message for entry in result.logs()) or "it was not accepted")
