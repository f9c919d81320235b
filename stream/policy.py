from collections.abc import Callable
from dataclasses import dataclass, field

from wakeline.models.scorer import DEFAULT_BUDGET
from wakeline.stream.routines.reading import Routines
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
    routines: Routines = field(default_factory=Routines)
    # These two are for whoever drives the engine.
    faults: tuple[str, ...] = ()  # why a change could not be taken up
    changed: Callable[[], "Policy | None"] = field(default=lambda: None, compare=False)  # gives it anew if it has
