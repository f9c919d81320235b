"""What the address of an MQTT broker says."""

import os
import socket
import ssl
from dataclasses import dataclass, field
from urllib.parse import SplitResult, unquote

from wakeline.base.clients.tls import client_context

PORTS = {"mqtt": 1883, "mqtts": 8883, "mqtt+ws": 80, "mqtt+wss": 443, "ws": 80, "wss": 443}
_USUAL_PATH = "/mqtt"
_FILES = ("ca", "cert", "key")
_SETTINGS = ("topic", "client_id", *_FILES)


@dataclass(frozen=True)
class Address:
    host: str
    port: int
    topic: str  # empty if none is given
    path: str | None  # of a WebSocket
    client_id: str  # with one, the broker keeps the session
    user: str | None
    password: str | None = field(repr=False)
    tls: ssl.SSLContext | None


def _path_and_settings(url: SplitResult) -> tuple[str, dict[str, str]]:
    """`#` and `+` are wildcards here, not what they are in other URLs."""
    rest = url.path + f"?{url.query}" * bool(url.query) + f"#{url.fragment}" * bool(url.fragment)
    path, _, query = rest.partition("?")
    settings = {name: unquote(value) for name, _, value in (each.partition("=") for each in query.split("&") if each)}
    if settings.keys() - set(_SETTINGS):
        raise ValueError(f"after its ? the address takes only {', '.join(_SETTINGS)}")
    return path, settings


def address_of(url: SplitResult) -> Address:
    """Raises ValueError if it cannot be used."""
    path, settings = _path_and_settings(url)
    is_websocket, is_tls = url.scheme.endswith(("ws", "wss")), url.scheme.endswith(("mqtts", "wss"))
    if is_websocket and ("topic" in settings or path == _USUAL_PATH or not url.scheme.startswith("mqtt")):
        topic, path = settings.get("topic", ""), path or _USUAL_PATH
    elif "topic" in settings and path.strip("/"):
        raise ValueError("the address gives two topics")
    else:
        topic, path = settings.get("topic", unquote(path.removeprefix("/"))), _USUAL_PATH
    ca, cert, key = map(settings.get, _FILES)
    if (ca or cert or key) and not is_tls:
        raise ValueError("certificates are for mqtts:// and mqtt+wss://")
    return Address(
        url.hostname or "127.0.0.1",
        url.port or PORTS[url.scheme],
        topic + "#" * topic.endswith("/"),  # a URL loses a final `#`, so a final slash stands for it
        path if is_websocket else None,
        settings.get("client_id", "").replace("{host}", socket.gethostname()),
        url.username and unquote(url.username),
        os.environ.get("MQTT_PASSWORD") if url.password is None else unquote(url.password),
        client_context(ca, cert, key, os.environ.get("MQTT_KEY_PASSWORD", "")) if is_tls else None,
    )
