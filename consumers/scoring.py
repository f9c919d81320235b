"""The loop of `run` and `worker`: score, write to the sinks and wait for them, then checkpoint.

In that order a crash loses nothing and applies nothing twice, though a sink may see some output again.
"""

import time
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple, Protocol

import numpy as np

from wakeline.base.ahead import made_ahead
from wakeline.base.toolkit.arrays import Table
from wakeline.consumers.sinks.sink import Sink
from wakeline.models.model import Model
from wakeline.stream.engine import Engine
from wakeline.stream.log.records import REPORT
from wakeline.stream.output import Alert, Output
from wakeline.stream.policy import Policy

CHECKPOINT_S = 1.0
_BEHIND_CHECKPOINT_S = 5.0  # with a backlog, all tracks change many times a second, and writing them holds it up
_STORING_A_TURN_S = 0.005  # after this, other stores wait for the next turn, so that live reports do not wait for all
_IDLE_CHECKPOINT_S = 5.0  # with nothing to write, it still shows whether the store has been lost


class Store(Protocol):
    """The tracks of some vessels, and how far their log has been read: a state folder, or a partition in Redis."""

    def load_tracks(self) -> list[bytes]: ...

    def commit(self, changes: Mapping[int, bytes | None]) -> bool:
        """Writes the tracks and the place in the log together. False if this process may no longer write here."""


class ModelSource(Protocol):
    @property
    def model(self) -> Model | None: ...

    def refresh(self) -> bool:
        """True if `model` is now another."""


class Meter(Protocol):
    """Prometheus metrics, by name."""

    def __getitem__(self, name: str) -> Any: ...


class Delivery(NamedTuple):
    """The next rows of a store's log."""

    store: Store
    reports: Table
    logged: Sequence[float] = ()  # when each batch among them was logged, by the wall clock
    replayed: bool = False  # their alerts have been told before, by a process whose tracks were lost


@dataclass
class _Running:
    engine: Engine
    saved_at: float
    unsaved: bool = False
    alerted: bool = False
    withheld: dict[str, list[Alert]] = field(default_factory=dict)  # the open episodes of replayed rows

    def is_due(self, now: float, behind: bool) -> bool:
        """At once after an alert, so that a crash seldom repeats one."""
        if behind:
            return now - self.saved_at >= _BEHIND_CHECKPOINT_S
        return self.alerted or now - self.saved_at >= (CHECKPOINT_S if self.unsaved else _IDLE_CHECKPOINT_S)

    def news(self, alerts: list[Alert], replayed: bool) -> list[Alert]:
        """Of a replay, only what is still going on at its end. Under another model the rest would seem to be new."""
        if not replayed:
            withheld, self.withheld = self.withheld, {}
            return [alert for events in withheld.values() for alert in events] + alerts
        for alert in alerts:
            self.withheld.setdefault(alert["data"]["episode"], []).append(alert)
            if alert["type"].endswith("cleared"):
                del self.withheld[alert["data"]["episode"]]
        return []


def _reports_of(deliveries: Iterable[Delivery], taken: deque[Delivery]) -> Iterator[Table]:
    for delivery in deliveries:
        taken.append(delivery)
        yield delivery.reports


class ScoringLoop:
    """One engine for each store that it holds. Its owner calls `turn` several times a second, with or without rows.

    All methods are for that one thread. The sinks are written on it too, in their order and in the order of the log.
    """

    def __init__(
        self,
        models: ModelSource,
        policy: Policy,
        step_interval_s: float,
        sinks: Sequence[Sink],
        meter: Meter,
        cores: int = 1,
    ) -> None:
        self._models, self.policy, self._step_interval_s = models, policy, step_interval_s
        self._sinks, self._meter, self._cores = sinks, meter, cores
        self._running: dict[Store, _Running] = {}
        self._refreshed_at = time.monotonic()
        self._policy_reader = ThreadPoolExecutor(1, "policy")  # a large file takes seconds to read
        self._next_policy: Future[Policy | None] | None = None
        self._use_model()
        for sink in sinks:
            sink.use_policy(policy)

    @property
    def model(self) -> Model | None:
        return self._models.model

    @property
    def active_tracks(self) -> int:
        return sum(running.engine.active_tracks for running in self._running.values())

    def holds(self, store: Store) -> bool:
        return store in self._running

    def hold(self, store: Store) -> int:
        """Carries on from the store's checkpoint. Gives the number of its tracks."""
        engine = Engine(self.model, self.policy, self._step_interval_s, cores=self._cores)
        engine.restore(store.load_tracks())
        self._running[store] = _Running(engine, time.monotonic())
        return engine.active_tracks

    def open_episodes(self, store: Store) -> set[str]:
        return self._running[store].engine.open_episodes()

    def release(self, store: Store) -> None:
        """Forgets whatever was scored since the store's checkpoint."""
        self._running.pop(store, None)

    def _scored(self, deliveries: Iterable[Delivery]) -> Iterator[tuple[Delivery, Output]]:
        for store, alike in groupby(deliveries, lambda delivery: delivery.store):
            waiting: deque[Delivery] = deque()  # the engine takes them ahead of its output
            for output in self._running[store].engine.process_all(_reports_of(alike, waiting)):
                yield waiting.popleft(), output

    def turn(self, deliveries: Iterable[Delivery], behind: bool = False) -> None:
        """It is `behind` if many more rows are waiting. Then another thread takes the deliveries, and scores them."""
        logged: list[float] = []
        scored = self._scored(deliveries)
        for delivery, output in made_ahead(scored) if behind else scored:
            running = self._running[delivery.store]
            output.alerts = running.news(output.alerts, delivery.replayed)
            running.unsaved, running.alerted = True, running.alerted or bool(output.alerts)
            for sink in self._sinks:
                sink.write(delivery.reports, output)
            logged += delivery.logged
        for sink in self._sinks:
            sink.flush()
        for moment in logged:
            self._meter["latency_seconds"].observe(time.time() - moment)
        now = time.monotonic()
        due = [store for store, running in self._running.items() if running.is_due(now, behind)]
        for store in sorted(due, key=lambda store: self._running[store].saved_at):
            if behind or self._running[store].alerted or time.monotonic() - now < _STORING_A_TURN_S:
                self._checkpoint(store)
        if now - self._refreshed_at >= CHECKPOINT_S:
            self._refreshed_at = now
            self._meter["active_tracks"].set(self.active_tracks)
            if self._models.refresh():
                self._use_model()
            self._next_policy = self._next_policy or self._policy_reader.submit(self.policy.changed)
        if self._next_policy and self._next_policy.done():
            policy, self._next_policy = self._next_policy.result(), None
            if policy:
                self._use_policy(policy)

    def publish(self, store: Store, alerts: list[Alert]) -> None:
        """Gives the sinks alerts that no engine has made."""
        if alerts:
            output = self._running[store].engine.process(nothing := np.empty(0, REPORT))
            output.alerts = alerts
            for sink in self._sinks:
                sink.write(nothing, output)

    def checkpoint(self) -> None:
        """Of every store. One that refuses is released."""
        for store in list(self._running):
            self._checkpoint(store)
        self._meter["active_tracks"].set(self.active_tracks)

    def _checkpoint(self, store: Store) -> None:
        if self._running[store].withheld:  # a crash after this would lose them
            return
        engine, began = self._running[store].engine, time.monotonic()
        if store.commit(engine.take_changes()):
            self._running[store] = _Running(engine, time.monotonic())
        else:
            self.release(store)
        self._meter["checkpoint_duration_seconds"].observe(time.monotonic() - began)

    def _use_model(self) -> None:
        for running in self._running.values():
            running.engine.use_model(self.model)
        for sink in self._sinks:
            sink.use_model(self.model)

    def _use_policy(self, policy: Policy) -> None:
        self.policy = policy
        for running in self._running.values():
            running.engine.use_policy(policy)
        for sink in self._sinks:
            sink.use_policy(policy)
