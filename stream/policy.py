from collections.abc import Callable
from dataclasses import dataclass, field

from wakeline.models.scorer import DEFAULT_BUDGET
from wakeline.stream.watch_list import WatchList
from wakeline.stream.zones import Zones


@dataclass(frozen=True)
class Policy:
    """The user's say in what is worth an alert."""

    budget: float = DEFAULT_BUDGET  # learned alerts in 100 hours under way of normal traffic
    muted: frozenset[str] = frozenset()
    exempt: frozenset[int] = frozenset()
    zones: Zones = field(default_factory=Zones)
    watch_list: WatchList = field(default_factory=WatchList)
    # For whoever drives the engine: gives the watch list anew if it has changed.
    changed_watch_list: Callable[[], WatchList | None] = field(default=lambda: None, compare=False)
