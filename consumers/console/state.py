"""What the console knows, whether it is fed by `run` or from a cluster."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from wakeline.base.text import iso_seconds
from wakeline.base.toolkit.arrays import Table
from wakeline.consumers.console.layers import encode_layers
from wakeline.consumers.console.picture import Picture
from wakeline.consumers.sinks.forwarder import Forwarder
from wakeline.consumers.sinks.printer import Printer
from wakeline.consumers.store.accounts import Accounts
from wakeline.consumers.store.activities import Activities
from wakeline.consumers.store.changes import Changes
from wakeline.consumers.store.history import History
from wakeline.consumers.store.notices import Notices
from wakeline.consumers.store.orders import Orders, ShelfOf
from wakeline.consumers.store.outages import SILENT_S, Outages
from wakeline.consumers.store.silences import Silences
from wakeline.consumers.store.storage import Storage
from wakeline.consumers.store.tracks import KEPT_DAYS, Tracks
from wakeline.consumers.store.verdicts import Verdicts
from wakeline.models.routes.points import no_routes
from wakeline.stream.output import Alert
from wakeline.stream.policy import Policy

STEP_INTERVAL_S = 60.0
_KEEP_TRACKS_S, _SHARE_OF_TIME, _LONGEST_TURN_S = 10.0, 0.05, 0.05
_BEFORE_S, _AFTER_S = 2 * 3600, 1800
_MOST_POINTS = 720
_SETTLE_S = 60.0  # in a cluster, an episode's last steps may come after it has cleared


class ConsoleState:
    def __init__(
        self,
        folder: Path,
        history: History,
        forwarders: Sequence[Forwarder] = (),
        history_days: float | None = None,
        track_days: float = KEPT_DAYS,
        shelf_of: ShelfOf | None = None,
    ) -> None:
        self.history, self.verdicts, self.outages = history, Verdicts(history), Outages(history)
        self.activities, self.tracks, self.picture = Activities(folder), Tracks(folder, track_days), Picture()
        self.notices = Notices(self.tracks.database, track_days)
        self.storage = Storage(folder, history.database, self.activities.database, self.tracks.database)
        self.orders, self.accounts = Orders.kept_in(folder, shelf_of), Accounts(folder, shelf_of)
        self.changes, self.silences = Changes(history), Silences(history)
        self.forwarders = forwarders
        self.outputs: list[Forwarder | Printer] = list(forwarders)
        self.layers, self.routes = encode_layers(None, Policy()), no_routes()
        self.status: dict[str, Any] = {"feeds": [], "model": None, "learning": None, "lag": None, "trouble": None}
        self.policy = Policy()  # of a cluster's, only what is muted and exempt
        self.raise_alerts: Callable[[list[Alert]], None] = history.add  # its own, which go where the engine's do
        self._history_days = history_days
        self._tracked = dict.fromkeys(history.open_episode_ids(), float("inf"))
        self._round: list[str] = []
        self._round_at = self._kept_at = time.monotonic()

    def hear(self, reports: Table) -> None:
        """`tracks.store` must follow."""
        self.tracks.gather(reports)
        self.notices.hear(reports)
        self.picture.observe_beacons(reports)

    def set_status(self, **status: Any) -> None:
        self.status = self.status | status
        self.outages.observe(self.status["feeds"], self.status["trouble"], time.time())
        self.storage.review()

    def exchange(self) -> None:
        """The lists that a cluster's consoles share."""
        for each in (self.accounts, *self.orders):
            each.exchange()

    @property
    def trouble(self) -> str | None:
        troubles = [self.status["trouble"], *self.status.get("faults", ()), *self.storage.troubles()]
        return ". ".join(filter(None, troubles)) or None

    def _keep_track(self, name: str) -> None:
        if episode := self.history.episode(name):
            self.history.keep_track(name, self.track_of(episode))

    def _begin_round(self, now: float) -> None:
        self._round, self._round_at = list(self._tracked), now
        self._tracked = {episode: until for episode, until in self._tracked.items() if until > now}
        if self._history_days:
            moment = min(self.picture.now, time.time()) - self._history_days * 86400
            self.history.forget_before(moment)
            self.activities.forget_before(moment)

    def keep_tracks(self, alerts: list[Alert]) -> None:
        """Stores the track around each of these alerts' episodes, and in turn around all that are open."""
        now = time.monotonic()
        for alert in alerts:
            cleared = alert["type"].endswith("cleared")
            self._tracked[alert["data"]["episode"]] = now + _SETTLE_S if cleared else float("inf")
        for name in {alert["data"]["episode"] for alert in alerts}:
            self._keep_track(name)
        if not self._round and now - self._round_at > _KEEP_TRACKS_S:
            self._begin_round(now)
        # However many are open, a round takes only a small share of the time.
        deadline = time.monotonic() + min(_LONGEST_TURN_S, (now - self._kept_at) * _SHARE_OF_TIME)
        while self._round and time.monotonic() < deadline:
            self._keep_track(self._round.pop())
            self._kept_at = time.monotonic()

    def track_of(self, episode: dict[str, Any]) -> dict[str, Any]:
        """The hours around an episode: what was kept with it, and what the picture still has."""
        raised, found = iso_seconds(episode["raised"]), iso_seconds(episode["found"])
        start, end = (
            raised - _BEFORE_S,
            iso_seconds(episode["cleared"]) + _AFTER_S if episode["cleared"] else float("inf"),
        )
        live = self.picture.track(episode["mmsi"])
        kept = self.history.track(episode["episode"]) or live
        points = {when: [when, *rest] for when, *rest in (*kept["points"], *live["points"]) if start <= when <= end}
        spans = (*kept["anomalous_segments"], *live["anomalous_segments"])
        return {
            "points": [points[when] for when in sorted(sorted(points, key=lambda at: abs(at - found))[:_MOST_POINTS])],
            "anomalous_segments": sorted({(first, last) for first, last in spans if start <= iso_seconds(last) <= end}),
        }

    def output_status(self) -> list[dict[str, Any]]:
        return [
            {name: getattr(output, name) for name in ("name", "failing", "waiting", "refused")}
            | {"can_resend": output in self.forwarders}
            for output in self.outputs
        ]

    def full_status(self) -> dict[str, Any]:
        return self.status | {
            "trouble": self.trouble,
            "clock": self.picture.clock(),
            "outputs": self.output_status(),
            "layers": f"{hash(self.layers):x}",
            "now": time.time(),
            "revision": self.history.revision,
            "silent_after_s": SILENT_S,
        }
