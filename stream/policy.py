from dataclasses import dataclass, field

from wakeline.models.scorer import DEFAULT_BUDGET
from wakeline.stream.zones import Zones


@dataclass(frozen=True)
class Policy:
    """The user's say in what is worth an alert."""

    budget: float = DEFAULT_BUDGET  # learned alerts in 100 hours under way of normal traffic
    muted: frozenset[str] = frozenset()
    exempt: frozenset[int] = frozenset()
    zones: Zones = field(default_factory=Zones)
