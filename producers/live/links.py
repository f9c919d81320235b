"""Connections to live sources. Each gives what it hears until the other side ends or fails, and None while idle."""

import json
import math
import os
import re
import select
import socket
import sys
import zlib
from collections.abc import Callable
from urllib.parse import SplitResult, parse_qsl

from wakeline.base.clients.kafka import Cluster
from wakeline.base.errors import WakelineError
from wakeline.producers.live.heard import Busy, Heard, Link
from wakeline.producers.live.mqtt import mqtt_link
from wakeline.producers.live.signalk import STREAM, signalk_link
from wakeline.producers.reading import ReadOptions

POLL_S = 0.2
_READ_BYTES = 1 << 16
_GPSD_GREETING = b'{"class":"VERSION"'
# Without split24, gpsd gives a small craft's name only once it has heard both parts of message 24.
_GPSD_WATCH = b'?WATCH={"enable":true,"json":true,"split24":true};\n'
_BUSY_S, _LONGEST_BUSY_S = 60.0, 900.0
_AISSTREAM = "wss://stream.aisstream.io/v0/stream"


def _setting(url: SplitResult, name: str, default: str) -> str:
    return dict(parse_qsl(url.query)).get(name, default)


def _address(url: SplitResult) -> tuple[str, int]:
    if url.port is None:
        raise ValueError(f"it needs a port, as in {url.scheme}://127.0.0.1:10110")
    return url.hostname or "127.0.0.1", url.port


def _tcp(url: SplitResult) -> Link:
    with socket.create_connection(_address(url), timeout=10) as connection:
        connection.settimeout(POLL_S)
        while True:
            try:
                if not (data := connection.recv(_READ_BYTES)):
                    return
                if data.startswith(_GPSD_GREETING):  # it says nothing more until it is asked
                    connection.sendall(_GPSD_WATCH)
                yield Heard(data)
            except TimeoutError:
                yield None


def _udp(url: SplitResult) -> Link:
    host, port = _address(url)
    with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, socket.SOCK_DGRAM) as listener:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 23)
        try:
            listener.bind((host, port))
        except OSError as error:
            raise ValueError(f"cannot listen there: {error.strerror}") from error
        listener.settimeout(POLL_S)
        while True:
            try:
                data, sender = listener.recvfrom(_READ_BYTES)
                # By host alone: some senders use a new port for every datagram.
                yield Heard(data, zlib.crc32(sender[0].encode()) + 1)
            except TimeoutError:
                yield None


def _serial(url: SplitResult) -> Link:
    import serial

    with serial.Serial(url.netloc + url.path, int(_setting(url, "baud", "38400")), timeout=POLL_S) as port:
        while True:
            data = port.read(max(1, port.in_waiting))
            yield Heard(data) if data else None


def _standard_input(_: SplitResult) -> Link:
    while True:
        if not select.select([sys.stdin], [], [], POLL_S)[0]:
            yield None
        elif data := os.read(sys.stdin.fileno(), _READ_BYTES):
            yield Heard(data)
        else:
            return


def _boxes(box: str) -> list[list[list[float]]]:
    """aisstream ignores the order of a box's corners, so one that crosses 180 degrees is asked for in two halves."""
    try:
        south, west, north, east = map(float, box.split(","))
    except ValueError:
        south = west = north = east = math.nan
    if not (abs(south) <= 90 and abs(north) <= 90 and abs(west) <= 360 and abs(east) <= 360):
        raise ValueError("box takes SOUTH,WEST,NORTH,EAST in degrees, as in 54,10,58,13")
    if east - west >= 360:
        west, east = -180, 180
    west, east = (lon if abs(lon) <= 180 else lon - math.copysign(360, lon) for lon in (west, east))
    spans = [(west, east)] if west <= east else [(west, 180), (-180, east)]
    return [[[south, start], [north, end]] for start, end in spans]


def _aisstream(url: SplitResult) -> Link:
    from websockets.exceptions import ConnectionClosedOK, InvalidStatus, WebSocketException
    from websockets.sync.client import connect

    if not (key := os.environ.get("AISSTREAM_API_KEY")):
        raise ValueError("put your key in the variable AISSTREAM_API_KEY")
    boxes = _boxes(_setting(url, "box", "-90,-180,90,180"))
    address = _AISSTREAM
    if url.netloc:  # the key travels in the clear only within this machine
        address = f"{'ws' if url.hostname in ('127.0.0.1', '::1', 'localhost') else 'wss'}://{url.netloc}{url.path}"
    try:
        with connect(address, open_timeout=10) as connection:
            connection.send(json.dumps({"APIKey": key, "BoundingBoxes": boxes}))
            while True:
                try:
                    data = connection.recv(POLL_S, decode=False)
                except TimeoutError:
                    yield None
                    continue
                if b'"error"' in data[:16]:
                    answer = data[:200].decode(errors="replace").replace(key, "...")
                    lasting = re.search("api ?key.*valid|malformed|bounding", answer, re.IGNORECASE)
                    raise (ValueError if lasting else OSError)(f"it answered {answer!r}")
                yield Heard(data + b"\n")
    except ConnectionClosedOK:
        return
    except WebSocketException as error:
        if isinstance(error, InvalidStatus) and error.response.status_code == 429:
            asked = error.response.headers.get("Retry-After", "")
            raise Busy(str(error), min(float(asked), _LONGEST_BUSY_S) if asked.isdecimal() else _BUSY_S) from error
        raise OSError(str(error)) from error


def _kafka(url: SplitResult, options: ReadOptions, follow: bool) -> Link:
    from wakeline.producers.kafka.topic_source import read_raw_topic

    cluster = Cluster(url.netloc, security=options.kafka_security)
    return read_raw_topic(cluster, url.path.strip("/"), dict(parse_qsl(url.query)), follow)


def _websocket(url: SplitResult) -> Link:
    """An address as its provider prints it."""
    return signalk_link(url) if url.path.rstrip("/").endswith(STREAM) else mqtt_link(url)


_LINKS: dict[str, Callable[[SplitResult], Link]] = {
    "tcp": _tcp,
    "udp": _udp,
    "serial": _serial,
    "stdin": _standard_input,
    "aisstream": _aisstream,
    **dict.fromkeys(("mqtt", "mqtts", "mqtt+ws", "mqtt+wss"), mqtt_link),
    **dict.fromkeys(("signalk", "signalks"), signalk_link),
    **dict.fromkeys(("ws", "wss"), _websocket),
}


def link_for(url: SplitResult, options: ReadOptions, follow: bool) -> Callable[[], Link]:
    """The link raises OSError if trying again may help, and ValueError if it cannot."""
    if url.scheme == "kafka":
        return lambda: _kafka(url, options, follow)
    if url.scheme not in _LINKS:
        known = ", ".join(f"{scheme}://" for scheme in (*_LINKS, "kafka") if scheme != "stdin")
        raise WakelineError(f"there is no source called {url.scheme}://; use a file, a folder, -, {known}")
    return lambda: _LINKS[url.scheme](url)
