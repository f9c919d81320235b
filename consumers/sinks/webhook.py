"""Posts each alert as a CloudEvent."""

from __future__ import annotations

import threading
from collections.abc import Mapping
from typing import TYPE_CHECKING, ClassVar

from wakeline.consumers.sinks.forwarder import Forwarder

if TYPE_CHECKING:  # `--help` imports this file, and must not wait for NumPy
    from wakeline.consumers.store.history import History
    from wakeline.stream.output import Alert


class Webhook(Forwarder):
    label, flag, help = "webhook", "--webhook", "Post each alert here."
    options: ClassVar[Mapping[str, str]] = {"--webhook-token": "Sent to webhooks as a bearer token."}

    def __init__(self, url: str, history: History, stop: threading.Event, webhook_token: str | None = None) -> None:
        super().__init__(url, history, stop)
        if webhook_token:
            self.client.headers["Authorization"] = f"Bearer {webhook_token}"

    def deliver(self, alert: Alert) -> None:
        self.post(self.url, alert, "application/cloudevents+json")
