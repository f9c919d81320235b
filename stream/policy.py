from dataclasses import dataclass, field

from wakeline.stream.zones import Zones


@dataclass(frozen=True)
class Policy:
    """The user's say in what is worth an alert."""

    budget: float = 1.0  # learned alerts in 100 vessel-hours of normal traffic
    muted: frozenset[str] = frozenset()
    exempt: frozenset[int] = frozenset()
    zones: Zones = field(default_factory=Zones)
