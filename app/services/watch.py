"""The officer's side of `run`, `demo` and `console`: the history, the forwarders that read it, and the console."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from wakeline.consumers.console.state import ConsoleState
from wakeline.consumers.sinks.registry import TurnsOf, forwarding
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


@contextmanager
def keeping_watch(
    settings: WatchSettings, folder: Path, metrics: Metrics, turns_of: TurnsOf | None = None
) -> Iterator[ConsoleState]:
    history, site = History(folder), Site(settings.listen, CONSOLE_PORT, settings.token, settings.tile_url)
    with forwarding(settings.forwarders, history, turns_of) as forwarders:
        console = ConsoleState(folder, history, forwarders, settings.history_days, settings.track_days)
        metrics.outputs = console.output_status
        with serving(site, metrics, console):
            yield console
