"""What the console knows, whether it is fed by `run` or from a cluster."""

import time
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from wakeline.consumers.console.layers import encode_layers
from wakeline.consumers.console.picture import Picture
from wakeline.consumers.sinks.forwarder import Forwarder
from wakeline.consumers.store.activities import Activities
from wakeline.consumers.store.history import History
from wakeline.stream.output import Alert
from wakeline.stream.zones import Zones

STEP_INTERVAL_S = 60.0
_KEEP_TRACKS_S = 10.0
_BEFORE_S, _AFTER_S = 2 * 3600, 1800
_MOST_POINTS = 720
_SETTLE_S = 60.0  # in a cluster, an episode's last steps may come after it has cleared


def _seconds(text: str) -> float:
    return datetime.fromisoformat(text).timestamp()


class ConsoleState:
    def __init__(self, history: History, activities: Activities, forwarders: Sequence[Forwarder] = ()) -> None:
        self.history, self.picture, self._forwarders = history, Picture(), forwarders
        self.activities = activities
        self.layers = encode_layers(None, Zones())
        self.status: dict[str, Any] = {"feeds": [], "model": None, "learning": None, "lag": None, "trouble": None}
        self._watched = {found["episode"]: float("inf") for found in history.open_episodes()}
        self._kept = time.monotonic()

    def keep_tracks(self, alerts: list[Alert]) -> None:
        """Stores the track around each of these alerts' episodes, and now and then around all that are open."""
        now, touched = time.monotonic(), {alert["data"]["episode"] for alert in alerts}
        for alert in alerts:
            self._watched[alert["data"]["episode"]] = (
                now + _SETTLE_S if alert["type"].endswith("cleared") else float("inf")
            )
        if now - self._kept > _KEEP_TRACKS_S:
            self._kept, touched = now, set(self._watched)
            self._watched = {episode: until for episode, until in self._watched.items() if until > now}
        for name in touched:
            if episode := self.history.episode(name):
                self.history.keep_track(name, self.track_of(episode))

    def track_of(self, episode: dict[str, Any]) -> dict[str, Any]:
        """The hours around an episode: what was kept with it, and what the picture still has."""
        raised = _seconds(episode["raised"])
        start, end = raised - _BEFORE_S, _seconds(episode["cleared"]) + _AFTER_S if episode["cleared"] else float("inf")
        live = self.picture.track(episode["mmsi"])
        kept = self.history.track(episode["episode"]) or live
        points = {when: [when, *rest] for when, *rest in (*kept["points"], *live["points"]) if start <= when <= end}
        spans = (*kept["anomalous_segments"], *live["anomalous_segments"])
        return {
            "points": sorted(points.values())[:_MOST_POINTS],
            "anomalous_segments": sorted({(first, last) for first, last in spans if start <= _seconds(last) <= end}),
        }

    def full_status(self) -> dict[str, Any]:
        outputs = [{"name": forwarder.name, "failing": forwarder.failing} for forwarder in self._forwarders]
        return self.status | {
            "clock": self.picture.clock(),
            "outputs": outputs,
            "layers": f"{hash(self.layers):x}",
            "now": time.time(),
        }
