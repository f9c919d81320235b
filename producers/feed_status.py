"""When each feed was last heard, for the console and the metrics."""

import time
from dataclasses import dataclass, replace
from typing import Any

from wakeline.producers.messages import Chunk


@dataclass(frozen=True)
class _Feed:
    opened: float
    heard: float | None = None
    ended: bool = False


class FeedStatus:
    """One thread hears; any may look. Times are by the wall clock."""

    def __init__(self) -> None:
        self._feeds: dict[str, _Feed] = {}

    def hear(self, chunk: Chunk) -> None:
        feed = self._feeds.get(chunk.feed) or _Feed(time.time())
        heard = time.time() if len(chunk.messages) else feed.heard
        self._feeds[chunk.feed] = replace(feed, heard=heard, ended=chunk.ended)

    def silent_since(self) -> dict[str, float]:
        """A file that is over is not a silent feed, so it is left out."""
        return {name: feed.heard or feed.opened for name, feed in self._feeds.copy().items() if not feed.ended}

    def as_json(self) -> list[dict[str, Any]]:
        return [
            {"name": name, "heard": feed.heard, **({"ended": True} if feed.ended else {})}
            for name, feed in self._feeds.copy().items()
        ]
