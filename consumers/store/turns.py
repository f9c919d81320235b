"""What a forwarder asks before it sends an alert, in case another process serves the same output."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # `--help` imports this file, and must not wait for NumPy
    from wakeline.consumers.store.outbox import Waiting

MINE, WAIT, SENT, REFUSED = "mine", "wait", "sent", "refused: "  # the last is followed by the reason


class Turns:
    """Of a process that is alone, as `run` is."""

    def take(self, event: Waiting) -> str:
        """`MINE`, and then `finish` must follow; or `WAIT`; or the outcome that another console has had."""
        return MINE

    def finish(self, event: Waiting, outcome: str | None) -> None:
        """With no outcome, any console may try again."""

    def sent_elsewhere(self, ids: Sequence[str]) -> list[str]:
        return []

    def note_informed(self) -> None:
        """The history has all the alerts that can be had."""

    @property
    def is_informed(self) -> bool:
        """If not, an episode that seems open may have been cleared by another console."""
        return True
