"""The officer's side of `run`, `demo` and `console`: the history, the forwarders that read it, and the console."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from wakeline.consumers.console.state import ConsoleState
from wakeline.consumers.sinks.registry import TurnsOf, forwarding
from wakeline.consumers.store.database import Database
from wakeline.consumers.store.history import History
from wakeline.consumers.store.tracks import KEPT_DAYS
from wakeline.monitoring.metrics import Metrics
from wakeline.services.web import Site, serving

CONSOLE_PORT = 8650


@dataclass(frozen=True)
class WatchSettings:
    listen: str | None = None
    token: str | None = None
    tile_url: str | None = None
    forwarders: Mapping[str, Any] = field(default_factory=dict, repr=False)  # the values of their flags
    history_days: float | None = None
    track_days: float = KEPT_DAYS


def measure(database: Database, metrics: Metrics) -> None:
    metrics["store_unwritable"].labels(database.path.name).set_function(lambda: database.is_unwritable)
    database.on_skip = metrics["store_skipped_writes_total"].labels(database.path.name).inc


@contextmanager
def keeping_watch(
    settings: WatchSettings, folder: Path, metrics: Metrics, turns_of: TurnsOf | None = None
) -> Iterator[ConsoleState]:
    site = Site(settings.listen, CONSOLE_PORT, settings.token, settings.tile_url)
    with ExitStack() as stack:
        history = History(folder)
        stack.enter_context(closing(history.database))
        forwarders = stack.enter_context(forwarding(settings.forwarders, history, turns_of))
        console = ConsoleState(folder, history, forwarders, settings.history_days, settings.track_days)
        for database in (console.activities.database, console.tracks.database):
            stack.enter_context(closing(database))
        for database in console.storage.databases:
            measure(database, metrics)
        metrics["store_damaged_files"].set_function(lambda: len(console.storage.damaged))
        metrics.outputs = console.output_status
        with serving(site, metrics, console):
            yield console
