"""Shows each warning in TAK until it clears. A marker soon goes stale, so the open episodes are sent again and again.

TAK acknowledges nothing, and a server may tell a client that joins nothing of what went before, or what has since
been deleted. The repeats make up for all three.
"""

from __future__ import annotations

import threading
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, ClassVar
from urllib.parse import urlsplit

from wakeline.base.clients.tls import client_context
from wakeline.base.errors import WakelineError
from wakeline.consumers.sinks.cot_events import SHOWN_S, Data, deleting, ending, is_emergency, showing
from wakeline.consumers.sinks.forwarder import Forwarder
from wakeline.consumers.sinks.tak_link import TakLink

if TYPE_CHECKING:
    from wakeline.consumers.store.history import History
    from wakeline.stream.output import Alert

_REPEAT_S, _REPEAT_EMERGENCY_S = 20.0, 3.0  # the second is TAK Server's own pace
_IN_DOUBT_S = 1200.0  # TCP can take a quarter of an hour to give a link up
_USUAL_NAME, _USUAL_PASSWORD = "takserver", "atakatak"  # as TAK Server's guide and scripts have them


class CursorOnTarget(Forwarder):
    label, flag, help = "TAK server", "--cot", "Send each warning here as Cursor-on-Target: tcp://, tls:// or udp://."
    schemes = ("tcp", "tls", "udp")
    least_severity = "warning"
    options: ClassVar[Mapping[str, str]] = {
        "--cot-ca": "A PEM or .p12 file of the certificates to trust for tls://.",
        "--cot-cert": "A PEM or .p12 file with this client's certificate and key, for tls://.",
        "--cot-key": "Its key, if that is in another file.",
        "--cot-password": f"Of those files. Best given as WAKELINE_COT_PASSWORD.  [default: {_USUAL_PASSWORD}]",
        "--cot-server-name": f"The name in the server's certificate.  [default: its host, or {_USUAL_NAME}]",
    }

    def __init__(
        self,
        url: str,
        history: History,
        stop: threading.Event,
        cot_ca: str | None = None,
        cot_cert: str | None = None,
        cot_key: str | None = None,
        cot_password: str | None = None,
        cot_server_name: str | None = None,
    ) -> None:
        super().__init__(url, history, stop)
        address, tls = urlsplit(self.url), None
        try:
            if address.port is None:
                raise ValueError("it needs a port, as in tcp://HOST:8087")
            if address.scheme == "tls":
                tls = client_context(cot_ca, cot_cert, cot_key, cot_password or _USUAL_PASSWORD)
        except ValueError as error:
            raise WakelineError(f"--cot cannot be used: {error}") from error
        names = [address.hostname or "", *([_USUAL_NAME] if cot_ca else ())]  # only of the user's own authority
        self._link = TakLink(address, tls, [cot_server_name] if cot_server_name else names)
        self._shown: dict[str, Data] = {}
        self._ended: dict[str, tuple[float, Data]] = {}
        self._repeated_at = self._emergencies_repeated_at = float("-inf")

    def _send(self, events: list[bytes]) -> None:
        """A new link begins with the deletes that the last may have lost. The next repeat gives it the rest."""
        try:
            if not self._link.is_open():
                self._link.connect()
                self._repeated_at = float("-inf")
                events = [*self._deletes(_IN_DOUBT_S), *events]
            self._link.send(events)
        except OSError as error:
            raise WakelineError(str(error)) from error

    def _deletes(self, within_s: float) -> list[bytes]:
        recent = (data for at, data in self._ended.values() if time.monotonic() - at < within_s)
        return [event for data in recent for event in deleting(data, time.time())]

    def _show(self, data: Data, found: str) -> bytes:
        self._shown[data["episode"]] = {**data, "found": found}
        self._ended.pop(data["episode"], None)
        return showing(data, found, time.time())

    def _end(self, data: Data, found: str) -> list[bytes]:
        self._shown.pop(data["episode"], None)
        self._ended[data["episode"]] = time.monotonic(), data
        return ending(data, found, time.time())

    def _repeat(self, only_emergencies: bool) -> None:
        """What was shown may also have been silenced, found false, or cleared by another console."""
        standing = self.standing_episodes("distress" if only_emergencies else None)
        placed = {data["episode"]: data for data in standing if data["position"]["lat"] is not None}
        shown = [data for data in self._shown.values() if is_emergency(data) or not only_emergencies]
        events = [] if only_emergencies else self._deletes(SHOWN_S)
        events += [each for data in shown if data["episode"] not in placed for each in self._end(data, data["found"])]
        events += [self._show(data, data["found"]) for data in placed.values()]
        if events:
            self._send(events)

    def on_caught_up(self) -> None:
        now = time.monotonic()
        if self._link.is_open():
            self._ended = {key: end for key, end in self._ended.items() if now - end[0] < _IN_DOUBT_S}
        elif (self._shown or self._ended) and (self.failing or now - self._repeated_at > _REPEAT_EMERGENCY_S):
            self._send([])
        if now - self._repeated_at > _REPEAT_S:
            self._repeat(only_emergencies=False)
            self._repeated_at = self._emergencies_repeated_at = now
        elif now - self._emergencies_repeated_at > _REPEAT_EMERGENCY_S:
            self._repeat(only_emergencies=True)
            self._emergencies_repeated_at = now

    def deliver(self, alert: Alert) -> None:
        data = alert["data"]
        if alert["type"].endswith("cleared"):
            self._send(self._end(data, alert["time"]))
        elif data["position"]["lat"] is not None and not self._is_false(data):
            self._send([self._show(data, alert["time"])])

    def _is_false(self, data: Data) -> bool:
        found = self.history.where("episode = :episode", {"episode": data["episode"]}, 1)
        return any(episode["verdict"] == "false" for episode in found)
