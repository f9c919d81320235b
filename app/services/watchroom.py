"""The console with its outputs, as `run`, `demo` and `console` all serve it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from wakeline.consumers.console.desk import Desk
from wakeline.consumers.sinks.outputs import Alertmanager, Webhook
from wakeline.monitoring.metrics import Metrics
from wakeline.services.web import Site, serving

CONSOLE_PORT = 8650
_DRAIN_S = 10.0


@dataclass(frozen=True)
class WatchRoom:
    listen: str | None = None
    token: str | None = None
    tile_url: str | None = None
    webhook: tuple[str, ...] = ()
    webhook_token: str | None = None
    alertmanager: tuple[str, ...] = ()

    @contextmanager
    def open(self, folder: Path, metrics: Metrics) -> Iterator[Desk]:
        desk, closed = Desk(folder), threading.Event()
        desk.outputs = [Webhook(url, desk.history, closed, self.webhook_token) for url in self.webhook]
        desk.outputs += [Alertmanager(url, desk.history, closed) for url in self.alertmanager]
        with serving(Site(self.listen, CONSOLE_PORT, self.token, self.tile_url), metrics, desk):
            for output in desk.outputs:
                output.start()
            try:
                yield desk
                for output in desk.outputs:
                    output.drain(_DRAIN_S)
            finally:
                closed.set()
