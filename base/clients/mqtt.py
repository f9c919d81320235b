"""A connection to an MQTT broker, for sources and sinks alike."""

import time
from collections.abc import Callable

from paho.mqtt import client as paho
from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode

from wakeline.base.clients.mqtt_address import Address

_SESSION_S = 7 * 86400
_BROKER_WAIT_S, _KEEPALIVE_S = 10.0, 30
_LOGIN_REFUSALS = (134, 135)  # a bad name or password; not authorised


class Denied(ValueError):
    """The broker said no."""


class Connection:
    """It has no thread, and never connects again by itself. A failure that may pass is an OSError."""

    def __init__(self, address: Address, version: MQTTProtocolVersion = MQTTProtocolVersion.MQTTv311) -> None:
        self.received: list[paho.MQTTMessage] = []
        self._answers: list[ReasonCode] = []
        self._is_lasting, is_version_5 = bool(address.client_id), version == MQTTProtocolVersion.MQTTv5
        self._client = client = paho.Client(
            CallbackAPIVersion.VERSION2,
            address.client_id,
            clean_session=None if is_version_5 else not self._is_lasting,
            protocol=version,
            transport="websockets" if address.path else "tcp",
            reconnect_on_failure=False,
        )
        client.on_connect = client.on_publish = lambda _client, _data, _about, code, _more: self._answers.append(code)
        client.on_subscribe = lambda _client, _data, _id, codes, _more: self._answers.extend(codes)
        client.on_message = lambda _client, _data, message: self.received.append(message)
        if address.user:
            client.username_pw_set(address.user, address.password)
        if address.tls:
            client.tls_set_context(address.tls)
        if address.path:
            client.ws_set_options(address.path)
        if is_version_5 and self._is_lasting:
            (session := Properties(PacketTypes.CONNECT)).SessionExpiryInterval = _SESSION_S
            client.connect(address.host, address.port, _KEEPALIVE_S, clean_start=False, properties=session)
        else:
            client.connect(address.host, address.port, _KEEPALIVE_S)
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
        self._client.subscribe(topic, qos=int(self._is_lasting))  # a broker keeps nothing of QoS 0
        self._await(f"the topic {topic}")

    def publish(self, topic: str, payload: str, content_type: str) -> None:
        """Returns once the broker has it. It needs version 5."""
        (properties := Properties(PacketTypes.PUBLISH)).ContentType = content_type
        properties.PayloadFormatIndicator = 1  # UTF-8
        self._client.publish(topic, payload, qos=1, properties=properties)
        self._await(f"a message on {topic}")

    def close(self) -> None:
        self._client.disconnect()
