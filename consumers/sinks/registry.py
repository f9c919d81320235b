"""The sinks that a user can ask for. Their flags, variables and settings follow from this table."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from wakeline.base.errors import WakelineError
from wakeline.consumers.sinks.alertmanager import Alertmanager
from wakeline.consumers.sinks.cursor_on_target import CursorOnTarget
from wakeline.consumers.sinks.forwarder import Forwarder
from wakeline.consumers.sinks.mqtt import Mqtt
from wakeline.consumers.sinks.notifier import Notifier
from wakeline.consumers.sinks.webhook import Webhook
from wakeline.consumers.store.turns import Turns

if TYPE_CHECKING:  # `--help` imports this file, and must not wait for NumPy
    from wakeline.consumers.store.history import History

FORWARDERS: tuple[type[Forwarder], ...] = (
    Webhook,
    Alertmanager,
    Mqtt,
    CursorOnTarget,
    Notifier,
)
TurnsOf = Callable[[str, threading.Event], Turns]  # by an output's stored name; they end with the event
_DRAIN_S = 10.0


def setting_name(flag: str) -> str:
    return flag.removeprefix("--").replace("-", "_")


@contextmanager
def forwarding(
    settings: Mapping[str, Any], history: History, turns_of: TurnsOf | None = None
) -> Iterator[list[Forwarder]]:
    """Runs a forwarder for each address in `settings`, which are the values of their flags by `setting_name`."""
    stop = threading.Event()
    forwarders = [
        kind(url, history, stop, **{name: settings.get(name) for name in map(setting_name, kind.options)})
        for kind in FORWARDERS
        for url in dict.fromkeys(settings.get(setting_name(kind.flag), ()))
    ]
    if len({forwarder.outbox.name for forwarder in forwarders}) < len(forwarders):
        raise WakelineError("an output's address is given twice; it can have only one severity and one list of kinds")
    for forwarder in forwarders:
        if turns_of:
            forwarder.turns = turns_of(forwarder.outbox.name, stop)
        forwarder.start()
    try:
        yield forwarders
        for forwarder in forwarders:
            forwarder.drain(_DRAIN_S)
    finally:
        stop.set()
        deadline = time.monotonic() + _DRAIN_S
        for forwarder in forwarders:  # an alert that is on its way must be noted, or it would be sent again
            forwarder.join(max(0, deadline - time.monotonic()))
