"""The officer's side of `run`, `demo` and `console`: the history, the forwarders that read it, and the console."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from wakeline.base.errors import WakelineError
from wakeline.consumers.console.access import Access
from wakeline.consumers.console.site import add_console
from wakeline.consumers.console.state import ConsoleState
from wakeline.consumers.sinks.registry import TurnsOf, forwarding
from wakeline.consumers.store.accounts import LEAST_PASSWORD
from wakeline.consumers.store.database import Database
from wakeline.consumers.store.history import History
from wakeline.consumers.store.orders import ShelfOf
from wakeline.consumers.store.tracks import KEPT_DAYS
from wakeline.monitoring.metrics import Metrics
from wakeline.producers.detections import read_detections
from wakeline.services.web import Site, serving

CONSOLE_PORT = 8650


@dataclass(frozen=True)
class ConsoleSettings:
    listen: str | None = None
    token: str | None = field(default=None, repr=False)
    tile_url: str | None = None
    forwarders: Mapping[str, Any] = field(default_factory=dict, repr=False)  # the values of their flags
    history_days: float | None = None
    track_days: float = KEPT_DAYS
    tls_cert: str | None = None
    tls_key: str | None = None
    trusted_proxy: Sequence[str] = ()
    user_header: str = "X-Forwarded-User"


def measure(database: Database, metrics: Metrics) -> None:
    metrics["store_unwritable"].labels(database.path.name).set_function(lambda: database.is_unwritable)
    database.on_skip = metrics["store_skipped_writes_total"].labels(database.path.name).inc


@contextmanager
def serving_console(
    settings: ConsoleSettings,
    folder: Path,
    metrics: Metrics,
    turns_of: TurnsOf | None = None,
    shelf_of: ShelfOf | None = None,
) -> Iterator[ConsoleState]:
    if settings.token and len(settings.token) < LEAST_PASSWORD:
        raise WakelineError(f"the token must have at least {LEAST_PASSWORD} characters")
    site = Site(settings.listen, CONSOLE_PORT, settings.tls_cert, settings.tls_key)
    with ExitStack() as stack:
        history = History(folder)
        stack.enter_context(closing(history.database))
        forwarders = stack.enter_context(forwarding(settings.forwarders, history, turns_of))
        console = ConsoleState(folder, history, forwarders, settings.history_days, settings.track_days, shelf_of)
        for database in (console.activities.database, console.tracks.database):
            stack.enter_context(closing(database))
        for database in console.storage.databases:
            measure(database, metrics)
        metrics["store_damaged_files"].set_function(lambda: len(console.storage.damaged))
        metrics.outputs = console.output_status
        console.exchange()  # who may come in must be known before the door opens
        access = Access(console.accounts, settings.token, settings.trusted_proxy, settings.user_header)
        with serving(site, metrics, partial(add_console, console, access, settings.tile_url, read_detections)):
            yield console
        console.outages.save()
