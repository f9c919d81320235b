"""A connection to an MQTT broker, for sources and sinks alike."""

import os
import ssl
import time
from collections.abc import Callable
from urllib.parse import SplitResult, unquote

from paho.mqtt import client as paho
from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion
from paho.mqtt.reasoncodes import ReasonCode

_PORTS = {"mqtt": 1883, "mqtts": 8883, "mqtt+ws": 80, "mqtt+wss": 443}
_BROKER_WAIT_S, _KEEPALIVE_S = 10.0, 30
_LOGIN_REFUSALS = (134, 135)  # a bad name or password; not authorised


class Denied(ValueError):
    """The broker said no."""


class Connection:
    """It has no thread, and never connects again by itself. A failure that may pass is an OSError."""

    def __init__(self, url: SplitResult, version: MQTTProtocolVersion = MQTTProtocolVersion.MQTTv311) -> None:
        self.received: list[paho.MQTTMessage] = []
        self._answers: list[ReasonCode] = []
        self._client = client = paho.Client(
            CallbackAPIVersion.VERSION2,
            protocol=version,
            transport="websockets" if "+ws" in url.scheme else "tcp",
            reconnect_on_failure=False,
        )
        client.on_connect = client.on_publish = lambda _client, _data, _about, code, _more: self._answers.append(code)
        client.on_subscribe = lambda _client, _data, _id, codes, _more: self._answers.extend(codes)
        client.on_message = lambda _client, _data, message: self.received.append(message)
        if url.username:
            password = os.environ.get("MQTT_PASSWORD") if url.password is None else unquote(url.password)
            client.username_pw_set(unquote(url.username), password)
        if url.scheme in ("mqtts", "mqtt+wss"):
            client.tls_set_context(ssl.create_default_context())
        client.connect(url.hostname or "127.0.0.1", url.port or _PORTS[url.scheme], _KEEPALIVE_S)
        try:
            self._await("the connection", lambda code: code.value in _LOGIN_REFUSALS)
        except BaseException:
            self.close()
            raise

    def turn(self, patience_s: float) -> None:
        """Reads what has come, and keeps the connection alive."""
        if self._client.loop(patience_s) and not self._answers:
            raise ConnectionError("the connection to the broker was lost")

    def _await(self, what: str, is_lasting: Callable[[ReasonCode], bool] = lambda _: True) -> None:
        deadline = time.monotonic() + _BROKER_WAIT_S
        while not self._answers:
            self.turn(0.1)
            if time.monotonic() > deadline:
                raise TimeoutError("the broker does not answer")
        if (code := self._answers.pop()).is_failure:
            raise (Denied if is_lasting(code) else ConnectionError)(f"the broker refused {what}: {code}")

    def subscribe(self, topic: str) -> None:
        self._client.subscribe(topic)
        self._await(f"the topic {topic}")

    def publish(self, topic: str, payload: str) -> None:
        """Returns once the broker has it."""
        self._client.publish(topic, payload, qos=1)
        self._await(f"a message on {topic}")

    def close(self) -> None:
        self._client.disconnect()


def topic_of(url: SplitResult) -> str:
    """A URL loses a final `#`, so a final slash stands for it."""
    topic = unquote(url.path.removeprefix("/"))
    return topic + "#" if topic.endswith("/") else topic
