"""Publishes each alert as a CloudEvent on an MQTT topic."""

from __future__ import annotations

import json
import threading
from contextlib import suppress
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from wakeline.base.clients.mqtt_address import PORTS, address_of
from wakeline.base.errors import WakelineError
from wakeline.consumers.sinks.forwarder import CLOUD_EVENT, Forwarder

if TYPE_CHECKING:
    from wakeline.base.clients.mqtt import Connection
    from wakeline.consumers.store.history import History
    from wakeline.stream.output import Alert


class Mqtt(Forwarder):
    label, flag, help = "MQTT broker", "--mqtt", "Publish each alert here, as in mqtt://HOST/wakeline/alerts."
    schemes = tuple(PORTS)

    def __init__(self, url: str, history: History, stop: threading.Event) -> None:
        super().__init__(url, history, stop)
        try:
            self._address = address_of(urlsplit(self.url))
        except ValueError as error:
            raise WakelineError(f"--mqtt cannot be used: {error}") from error
        self._topic = self._address.topic or "wakeline/alerts"
        if "+" in self._topic or "#" in self._topic + self.url:
            raise WakelineError("the topic for --mqtt must be a whole one, with no + or #, and no slash at its end")
        self._connection: Connection | None = None

    def deliver(self, alert: Alert) -> None:
        from wakeline.base.clients.mqtt import Connection, Denied, MQTTProtocolVersion

        try:
            # Only from version 5 does a broker say that it has refused a message.
            self._connection = self._connection or Connection(self._address, MQTTProtocolVersion.MQTTv5)
            self._connection.publish(self._topic, json.dumps(alert), CLOUD_EVENT)
        except (OSError, Denied) as error:
            self._close()
            raise WakelineError(str(error)) from error

    def _close(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            with suppress(OSError):
                connection.close()

    def on_caught_up(self) -> None:
        try:
            if self._connection:
                self._connection.turn(0)
        except OSError:
            self._close()
