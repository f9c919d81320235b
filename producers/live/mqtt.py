"""AIS from an MQTT broker: AIS-catcher's NMEA or JSON, and Digitraffic's JSON."""

import json
import re
import time
from contextlib import closing
from urllib.parse import SplitResult

from paho.mqtt.client import MQTTMessage

from wakeline.base.clients.mqtt import Connection, topic_of
from wakeline.producers.live.heard import Heard, Link

_GATHER_S = 0.05
_MMSI_LEVEL = re.compile(r"/0*([1-9]\d{3,8})/(?:locations?|metadata)$")


def _as_json(message: MQTTMessage) -> bytes:
    """On one line. Topics may differ in format, and a feed has only one."""
    payload = b" ".join(message.payload.splitlines()).strip()
    if not payload.startswith((b"{", b"[")):
        if message.retain and payload.startswith(b"!"):  # it is old, and would be given the time of its arrival
            return b""
        return json.dumps({"nmea": message.payload.decode(errors="replace").splitlines()}).encode() + b"\n"
    if (mmsi := _MMSI_LEVEL.search(message.topic)) and payload.startswith(b"{"):  # Digitraffic names it only there
        return b'{"mmsi":%s,%s\n' % (mmsi[1].encode(), payload[1:])
    return payload + b"\n"


def mqtt_link(url: SplitResult) -> Link:
    with closing(Connection(url)) as connection:
        connection.subscribe(topic_of(url) or "#")
        while True:
            until, lost = time.monotonic() + _GATHER_S, None
            try:
                while (left_s := until - time.monotonic()) > 0:
                    connection.turn(left_s)
            except OSError as error:
                lost = error
            lines = b"".join(map(_as_json, connection.received))
            connection.received.clear()
            yield Heard(lines) if lines else None
            if lost:
                raise lost
