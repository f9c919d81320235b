"""Shows each warning as a marker in TAK, by Cursor-on-Target, until it clears."""

from __future__ import annotations

import socket
import ssl
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, ClassVar
from urllib.parse import urlsplit
from xml.etree.ElementTree import Element, SubElement, tostring

from wakeline.base.errors import WakelineError
from wakeline.consumers.sinks.forwarder import Forwarder

if TYPE_CHECKING:
    from wakeline.consumers.store.history import History
    from wakeline.stream.output import Alert

_UNKNOWN_VESSEL = "a-u-S-X"  # on the sea's surface, no combatant, and neither friend nor foe
_NO_FIGURE = "9999999"
_SHOWN_S, _PATIENCE_S = 86400.0, 10.0
_IN_DOUBT_S = 1200.0  # TAK acknowledges nothing, and TCP can take a quarter of an hour to give a link up
_CALL_AGAIN_S = 5.0


def _moment(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(seconds))


def _printable(text: str) -> str:
    return "".join(filter(str.isprintable, text))


def event_of(alert: Alert, now: float) -> bytes:
    """Its times are this machine's, since TAK hides what is stale. That is also how a marker is taken away."""
    data, position = alert["data"], alert["data"]["position"]
    stale = now if alert["type"].endswith("cleared") else now + _SHOWN_S
    times = {"time": _moment(now), "start": _moment(now), "stale": _moment(stale)}
    event = Element("event", times, version="2.0", uid=f"wakeline-{data['episode']}", type=_UNKNOWN_VESSEL, how="m-r")
    SubElement(
        event, "point", lat=str(position["lat"]), lon=str(position["lon"]), hae="0", ce=_NO_FIGURE, le=_NO_FIGURE
    )
    detail = SubElement(event, "detail")
    SubElement(detail, "contact", callsign=_printable(f"{data['vessel']['name'] or data['mmsi']}: {data['kind']}"))
    if position["sog"] is not None and position["cog"] is not None:
        SubElement(detail, "track", course=str(position["cog"]), speed=f"{position['sog'] * 1852 / 3600:.2f}")
    SubElement(detail, "remarks").text = _printable(
        f"{data['severity'].capitalize()} at {alert['time']}, MMSI {data['mmsi']}. {data['summary']}"
    )
    return tostring(event, "utf-8", xml_declaration=True)


class CursorOnTarget(Forwarder):
    label, flag, help = "TAK server", "--cot", "Send each warning here as Cursor-on-Target: tcp://, tls:// or udp://."
    schemes = ("tcp", "tls", "udp")
    options: ClassVar[Mapping[str, str]] = {
        "--cot-ca": "A PEM file of the certificates to trust for tls://.",
        "--cot-cert": "A PEM file with this client's certificate and key, for tls://.",
    }

    def __init__(
        self, url: str, history: History, stop: threading.Event, cot_ca: str | None = None, cot_cert: str | None = None
    ) -> None:
        super().__init__(url, history, stop)
        self._address = urlsplit(url)
        self._socket: socket.socket | None = None
        self._in_doubt: dict[str, tuple[float, Alert]] = {}  # when each episode's latest event was sent
        self._connected_at = 0.0
        try:
            if self._address.port is None:
                raise ValueError("it needs a port, as in tcp://HOST:8087")
            self._tls = ssl.create_default_context(cafile=cot_ca) if self._address.scheme == "tls" else None
            if self._tls and cot_cert:
                self._tls.load_cert_chain(cot_cert, password="")
        except (OSError, ValueError) as error:
            raise WakelineError(f"--cot cannot be used: {error}") from error

    def _connect(self) -> socket.socket:
        host, port = self._address.hostname or "", self._address.port or 0
        if self._address.scheme == "udp":
            family, kind, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM)[0]
            (made := socket.socket(family, kind)).connect(address)
            return made
        made = socket.create_connection((host, port), _PATIENCE_S)
        if not self._tls:
            return made
        made = self._tls.wrap_socket(made, server_hostname=host)
        # Under TLS 1.3, a server refuses a client's certificate only after the handshake.
        made.settimeout(1)
        with suppress(TimeoutError):
            if not made.recv(1):
                raise ConnectionError("it closed the connection")
        return made

    def _close(self) -> None:
        if self._socket:
            self._socket.close()
        self._socket = None

    def _read_off(self) -> None:
        """A server sends everyone's events to everyone. Reading them off also shows whether it has gone."""
        try:
            while self._socket:
                self._socket.setblocking(False)
                if not self._socket.recv(1 << 16):
                    self._close()
        except (BlockingIOError, ssl.SSLWantReadError):
            pass
        except OSError:
            self._close()

    def _or_its_end(self, alert: Alert) -> Alert:
        """Another console may have taken its marker away since."""
        episode = self.history.episode(alert["data"]["episode"])
        return episode["events"][-1] if episode and episode["cleared"] else alert

    def _send(self, alerts: list[Alert]) -> None:
        """A new link begins with what the last may have lost. An event that comes twice sets the same marker."""
        try:
            if not self._socket:
                self._socket, self._connected_at = self._connect(), time.monotonic()
                alerts = [*(self._or_its_end(alert) for _, alert in self._in_doubt.values()), *alerts]
            self._socket.settimeout(_PATIENCE_S)
            for alert in alerts:
                self._socket.sendall(event_of(alert, time.time()))
        except OSError as error:
            self._close()
            raise WakelineError(str(error)) from error

    def on_caught_up(self) -> None:
        self._read_off()
        now = time.monotonic()
        if self._socket:
            self._in_doubt = {key: sent for key, sent in self._in_doubt.items() if now - sent[0] < _IN_DOUBT_S}
        elif self._in_doubt and now - self._connected_at > _CALL_AGAIN_S:
            self._send([])

    def deliver(self, alert: Alert) -> None:
        if alert["data"]["severity"] == "info" or alert["data"]["position"]["lat"] is None:
            return
        self._read_off()
        self._send([alert])
        self._in_doubt[alert["data"]["episode"]] = time.monotonic(), alert
