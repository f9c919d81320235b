"""AIS from a Signal K server. Each update of its stream becomes a record of JSON, in AIS's own units."""

import json
import math
import os
import re
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any
from urllib.parse import SplitResult

from wakeline.base.geometry import KNOT
from wakeline.producers.live.heard import Heard, Link

Values = dict[str, Any]

STREAM = "/signalk/v1/stream"
# What the server has cached may be hours old, and comes a value at a time.
_QUERY = "subscribe=all&sendCachedValues=false"
_GATHER_S = 0.05
_OWN_MOTION_S = 10.0
_REFUSALS, _NEEDS_TOKEN = (401, 403), "the server wants a valid token, in the variable SIGNALK_TOKEN"
_NOT_AIS = b'{"from":"Signal K"}\n'  # so that it is counted
_CONTEXT = re.compile(r"(vessels|sar|aircraft|atons|shore\.basestations)\.urn:mrn:imo:mmsi:(\d{1,9})")
_POSITION, _CLASS = "navigation.position", "sensors.ais.class"
_STATIC_MESSAGE = 5
_MESSAGES = {"B": 18, "BASE": 4, "ATON": 21, "aircraft": 9, "atons": 21, "shore.basestations": 4}  # by class or context
# By how they begin. "manouverability" is Signal K's spelling.
_STATUSES = {
    "motoring": 0, "anchored": 1, "not under command": 2, "restricted man": 3, "constrained": 4, "moored": 5,
    "aground": 6, "fishing": 7, "trawling": 7, "sailing": 8, "hazardous material high": 9,
    "hazardous material wing": 10, "towing": 11, "pushing": 12, "ais-sart": 14, "default": 15,
}  # fmt: skip


def _degrees(radians: float) -> float:
    return round(math.degrees(radians), 1)


def _status(state: str) -> int | None:
    return next((code for start, code in _STATUSES.items() if state.startswith(start)), None)


def _as_it_is(value: Any) -> Any:
    return value


_MOTION: Mapping[str, tuple[str, Callable[[Any], Any]]] = {
    "navigation.speedOverGround": ("sog", lambda speed: round(speed / KNOT, 1)),
    "navigation.courseOverGroundTrue": ("cog", _degrees),
    "navigation.headingTrue": ("heading", _degrees),
    "navigation.state": ("status", _status),
}
_PARTICULARS = {
    "name": "shipname",
    "communication.callsignVhf": "callsign",
    "registrations.imo": "imo",
    "design.aisShipType.id": "shiptype",
    "design.length.overall": "length",
    "design.beam": "width",
    "design.draft.current": "draught",
    "design.draft.maximum": "draught",
    "navigation.destination.commonName": "destination",
    "navigation.destination.eta": "eta",
}
_FIELDS = {
    f"{_POSITION}.latitude": ("lat", _as_it_is),
    f"{_POSITION}.longitude": ("lon", _as_it_is),
    "offPosition": ("off_position", _as_it_is),
    **_MOTION,
    **{path: (field, _as_it_is) for path, field in _PARTICULARS.items()},
}


def _leaves(path: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(f"{path}.{key}".lstrip("."), inner)
    elif value is not None:
        yield path, value


def _aerial(values: Values) -> Values:
    bow, from_centre = values.get("sensors.ais.fromBow"), values.get("sensors.ais.fromCenter")
    length, beam = values.get("design.length.overall"), values.get("design.beam")
    if not (bow and length and beam) or from_centre is None:
        return {}
    port = beam / 2 + from_centre
    return {"to_bow": bow, "to_stern": length - bow, "to_port": port, "to_starboard": beam - port}


class Deltas:
    """Of one connection. A target's update is one AIS message, but the server's own vessel has many instruments."""

    def __init__(self) -> None:
        self._own: str | None = None
        self._own_motion: dict[str, tuple[float, Any]] = {}

    def _with_own_motion(self, values: Values) -> Values:
        now = time.monotonic()
        self._own_motion |= {path: (now, values[path]) for path in values.keys() & _MOTION.keys()}
        if f"{_POSITION}.latitude" not in values:
            return {path: value for path, value in values.items() if path not in _MOTION}
        return {path: value for path, (at, value) in self._own_motion.items() if now - at < _OWN_MOTION_S} | values

    def _line(self, context: str, update: Mapping[str, Any]) -> bytes:
        if not (station := _CONTEXT.fullmatch(context)):
            return _NOT_AIS
        values = dict(leaf for each in update.get("values", ()) for leaf in _leaves(each["path"], each["value"]))
        if context == self._own and _CLASS not in values:
            values = self._with_own_motion(values)
        fields = {field: read(values[path]) for path, (field, read) in _FIELDS.items() if path in values}
        if not fields:
            return _NOT_AIS
        message = _STATIC_MESSAGE
        if fields.keys() - set(_PARTICULARS.values()):
            message = _MESSAGES.get(values.get(_CLASS, "")) or _MESSAGES.get(station[1], 1)
        record = {"mmsi": int(station[2]), "msgtype": message, "time": update.get("timestamp")} | fields
        known = {field: value for field, value in (record | _aerial(values)).items() if value is not None}
        return json.dumps(known).encode() + b"\n"

    def lines(self, text: bytes) -> bytes:
        """What cannot be read is given as JSON that was cut short, and so is counted as malformed."""
        try:
            if "updates" not in (delta := json.loads(text)):  # the greeting
                self._own = delta.get("self", self._own)
                return b""
            context = delta.get("context", "vessels.self")
            context = self._own or context if context == "vessels.self" else context
            return b"".join(self._line(context, update) for update in delta["updates"])
        except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError):
            return b'{"mmsi":}\n'


def _wants_a_login(server: str) -> bool:
    """Such a server opens its stream all the same, and then says nothing."""
    import httpx

    try:
        return httpx.get(f"http{server}/signalk/v1/api/self", timeout=10).status_code in _REFUSALS
    except (httpx.HTTPError, httpx.InvalidURL):  # the stream will tell of it
        return False


def signalk_link(url: SplitResult) -> Link:
    from websockets.exceptions import ConnectionClosedOK, InvalidStatus, InvalidURI, WebSocketException
    from websockets.sync.client import connect

    server = f"{'s' * (url.scheme in ('signalks', 'wss'))}://{url.netloc}{url.path.rstrip('/').removesuffix(STREAM)}"
    login = {"Authorization": f"Bearer {token}"} if (token := os.environ.get("SIGNALK_TOKEN")) else {}
    if not login and _wants_a_login(server):
        raise ValueError(_NEEDS_TOKEN)
    deltas = Deltas()
    try:
        with connect(f"ws{server}{STREAM}?{_QUERY}", open_timeout=10, additional_headers=login) as connection:
            while True:
                lines, until = [], time.monotonic() + _GATHER_S
                try:
                    while (left_s := until - time.monotonic()) > 0:
                        lines.append(deltas.lines(connection.recv(left_s, decode=False)))
                except TimeoutError:
                    pass
                except WebSocketException:
                    yield Heard(b"".join(lines))
                    raise
                yield Heard(data) if (data := b"".join(lines)) else None
    except ConnectionClosedOK:
        return
    except InvalidURI as error:
        raise ValueError("it needs a host, as in signalk://HOST:3000") from error
    except WebSocketException as error:
        if isinstance(error, InvalidStatus) and error.response.status_code in _REFUSALS:
            raise ValueError(_NEEDS_TOKEN) from error
        raise OSError(str(error)) from error
