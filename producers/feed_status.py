"""When each feed was last heard, and what is wrong with it, for the console and the metrics."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from wakeline.producers.losses import Loss, Losses
from wakeline.producers.messages import Chunk

_MISPLACING_S = 600.0
_MOST = 0.5


@dataclass
class _Feed:
    opened: float = field(default_factory=time.time)
    heard: float | None = None
    ended: bool = False
    clock_error_s: float = 0.0  # the largest that is being corrected, among its receivers
    misplaced: float = 0.0
    credit: str | None = None
    # Judged apart, or repeats from other stations, which are read well, would hide the loss of every new fix.
    lines: Losses = field(default_factory=Losses)
    fixes: Losses = field(default_factory=Losses)

    @property
    def loss(self) -> Loss:
        return max(self.lines.loss(), self.fixes.loss())

    @property
    def misplacing(self) -> bool:
        return time.time() - self.misplaced < _MISPLACING_S


class FeedStatus:
    """One thread hears; any may look. Times are by the wall clock."""

    def __init__(self) -> None:
        self._feeds: dict[str, _Feed] = {}

    def _feed(self, name: str) -> _Feed:
        return self._feeds.get(name) or self._feeds.setdefault(name, _Feed())

    def forget(self) -> None:
        """Another process tells of these feeds now."""
        self._feeds = {}

    def hear(self, chunk: Chunk) -> None:
        feed = self._feed(chunk.feed)
        feed.heard, feed.ended = time.time() if len(chunk.messages) else feed.heard, chunk.ended

    def note_lines(self, name: str, used: int, lost: Mapping[str, int]) -> None:
        """Lines that were read as AIS of any kind, and those that could not be, by reason."""
        self._feed(name).lines.note(used, lost)

    def note_fixes(self, name: str, used: int, lost: Mapping[str, int]) -> None:
        """Fixes that moved their vessel on, and those that did not, by reason. Repeats are neither."""
        self._feed(name).fixes.note(used, lost)

    def note_credit(self, name: str, credit: str) -> None:
        self._feed(name).credit = credit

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

    def lost_shares(self) -> dict[str, float]:
        return {name: feed.loss.share for name, feed in self._open().items()}

    def as_json(self) -> list[dict[str, Any]]:
        def described(name: str, feed: _Feed) -> dict[str, Any]:
            notes: dict[str, Any] = {"ended": feed.ended, "misplacing": feed.misplacing, "credit": feed.credit}
            notes["clock_error_s"] = round(feed.clock_error_s)
            if (loss := feed.loss).share > _MOST:
                notes["losing"] = {"share": round(loss.share, 2), "reason": loss.reason}
            return {"name": name, "heard": feed.heard} | {key: note for key, note in notes.items() if note}

        return [described(name, feed) for name, feed in self._feeds.copy().items()]
