"""When each feed was last heard, and what is wrong with it, for the console and the metrics."""

import time
from dataclasses import dataclass, field
from typing import Any

from wakeline.producers.messages import Chunk

_MISPLACING_S = 600.0


@dataclass
class _Feed:
    opened: float = field(default_factory=time.time)
    heard: float | None = None
    ended: bool = False
    clock_error_s: float = 0.0  # the largest that is being corrected, among its receivers
    misplaced: float = 0.0

    @property
    def misplacing(self) -> bool:
        return time.time() - self.misplaced < _MISPLACING_S


class FeedStatus:
    """One thread hears; any may look. Times are by the wall clock."""

    def __init__(self) -> None:
        self._feeds: dict[str, _Feed] = {}

    def _feed(self, name: str) -> _Feed:
        return self._feeds.setdefault(name, _Feed())

    def hear(self, chunk: Chunk) -> None:
        feed = self._feed(chunk.feed)
        feed.heard, feed.ended = time.time() if len(chunk.messages) else feed.heard, chunk.ended

    def note_clock_error(self, name: str, error_s: float) -> None:
        self._feed(name).clock_error_s = error_s

    def note_misplacing(self, name: str) -> bool:
        """True if that is news."""
        feed = self._feed(name)
        news, feed.misplaced = not feed.misplacing, time.time()
        return news

    def _open(self) -> dict[str, _Feed]:
        """A file that is over is not a silent feed, so it is left out."""
        return {name: feed for name, feed in self._feeds.copy().items() if not feed.ended}

    def silent_since(self) -> dict[str, float]:
        return {name: feed.heard or feed.opened for name, feed in self._open().items()}

    def clock_errors_s(self) -> dict[str, float]:
        return {name: feed.clock_error_s for name, feed in self._open().items()}

    def misplacing(self) -> dict[str, float]:
        return {name: feed.misplacing for name, feed in self._open().items()}

    def as_json(self) -> list[dict[str, Any]]:
        def described(name: str, feed: _Feed) -> dict[str, Any]:
            notes = {"ended": feed.ended, "clock_error_s": round(feed.clock_error_s), "misplacing": feed.misplacing}
            return {"name": name, "heard": feed.heard} | {key: note for key, note in notes.items() if note}

        return [described(name, feed) for name, feed in self._feeds.copy().items()]
