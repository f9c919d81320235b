"""AIS from an MQTT broker: AIS-catcher's NMEA or JSON, and Digitraffic's JSON."""

import re
import time
from contextlib import closing
from itertools import groupby
from urllib.parse import SplitResult

from paho.mqtt.client import MQTTMessage

from wakeline.base.clients.mqtt import Connection
from wakeline.base.clients.mqtt_address import address_of
from wakeline.producers.live.credits import is_digitraffic
from wakeline.producers.live.heard import Heard, Link

_GATHER_S = 0.05
_JSON = re.compile(rb"[\s\[]*\{")
_MMSI_LEVEL = re.compile(r"/0*([1-9]\d{3,8})/(?:locations?|metadata)$")


def _lines(message: MQTTMessage) -> bytes:
    """JSON goes on one line, so that a message that was cut short ends there."""
    payload = b" ".join(message.payload.splitlines()).strip()
    if not _JSON.match(payload):
        return bytes(message.payload) + b"\n"
    if (mmsi := _MMSI_LEVEL.search(message.topic)) and payload.startswith(b"{"):  # Digitraffic names it only there
        return b'{"mmsi":%s,%s\n' % (mmsi[1].encode(), payload[1:])
    return payload + b"\n"


def mqtt_link(url: SplitResult) -> Link:
    address = address_of(url)
    with closing(Connection(address)) as connection:
        connection.subscribe(address.topic or ("vessels-v2/#" if is_digitraffic(url) else "#"))
        while True:
            until, lost = time.monotonic() + _GATHER_S, None
            try:
                while (left_s := until - time.monotonic()) > 0:
                    connection.turn(left_s)
            except OSError as error:
                lost = error
            for retained, messages in groupby(connection.received, lambda message: bool(message.retain)):
                yield Heard(b"".join(map(_lines, messages)), retained=retained)
            connection.received.clear()
            yield None
            if lost:
                raise lost
