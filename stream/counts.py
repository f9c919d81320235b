"""All that was left out or kept quiet, by name."""

from collections import Counter
from dataclasses import dataclass, field, fields


def _listed(counts: Counter[str]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in sorted((+counts).items()))


@dataclass(kw_only=True)
class Counts:
    dropped: Counter[str] = field(default_factory=Counter)  # lines and reports, by reason
    doubted: Counter[str] = field(default_factory=Counter)  # fixes that went on rival tracks, by reason
    cut: Counter[str] = field(default_factory=Counter)  # the times that each limit left something out
    excused: Counter[tuple[str, str]] = field(default_factory=Counter)  # findings and activities, by kind and excuse
    excused_alone: Counter[tuple[str, str]] = field(default_factory=Counter)  # those for which no other held

    def add_counts(self, other: "Counts") -> None:
        for each in fields(Counts):
            getattr(self, each.name).update(getattr(other, each.name))

    def losses(self) -> str:
        words = f"dropped {self.dropped.total():,}" + f" ({_listed(self.dropped)})" * any(self.dropped.values())
        words += f"; on rival tracks: {_listed(self.doubted)}" * any(self.doubted.values())
        return words + f"; past a limit: {_listed(self.cut)}" * any(self.cut.values())
