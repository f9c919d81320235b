"""What the console knows, whether it is fed by `run` or from a cluster."""

import time
from datetime import datetime
from pathlib import Path
from typing import Any

from wakeline.consumers import fields
from wakeline.consumers.console.layers import encode_layers
from wakeline.consumers.console.picture import Picture
from wakeline.consumers.store.history import History, Search
from wakeline.stream.output import Alert, Output
from wakeline.stream.zones import Zones

STEP_INTERVAL_S = 60.0
_KEEP_TRACKS_S = 10.0
_BEFORE_S, _AFTER_S = 2 * 3600, 1800
_MOST_POINTS = 720
_SETTLE_S = 60.0  # in a cluster, an episode's last steps may come after it has cleared


def _seconds(text: str) -> float:
    return datetime.fromisoformat(text).timestamp()


class Desk:
    def __init__(self, folder: Path) -> None:
        self.history, self.picture = History(folder), Picture()
        self.layers = encode_layers(None, Zones())
        self.status: dict[str, Any] = {"feeds": [], "model": None, "learning": None, "lag": None, "trouble": None}
        self.outputs: list[Any] = []
        self._watched = {found["episode"]: float("inf") for found in self.history.search(Search(state="active"))}
        self._kept = time.monotonic()

    def observe(self, output: Output) -> None:
        self.picture.observe(output.steps)
        odd = output.segments[output.segments["anomalous"]]
        for segment in fields.records(fields.segment_columns(odd)) if len(odd) else ():
            self.picture.mark_segment(segment["mmsi"], segment["start"], segment["end"])
        self.add_alerts(output.alerts)

    def add_alerts(self, alerts: list[Alert]) -> None:
        self.history.add(alerts)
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
        points = {point[0]: point for point in (*kept["points"], *live["points"]) if start <= point[0] <= end}
        spans = {tuple(span) for span in (*kept["anomalous_segments"], *live["anomalous_segments"])}
        return {
            "points": sorted(points.values())[:_MOST_POINTS],
            "anomalous_segments": sorted(span for span in spans if start <= _seconds(span[1]) <= end),
        }

    def full_status(self) -> dict[str, Any]:
        outputs = [{"name": output.name, "failing": output.failing} for output in self.outputs]
        return self.status | {
            "clock": self.picture.clock(),
            "outputs": outputs,
            "layers": f"{hash(self.layers):x}",
            "now": time.time(),
        }
