"""Puts TAD-FM's clusters into words."""

from typing import NamedTuple

from wakeline.base.geometry import KNOT
from wakeline.base.toolkit.arrays import Table
from wakeline.models.tadfm.scoring import MEAN_LEG, MEAN_TURN, POINT_S, SPEED_CHANGE_SPREAD, Tadfm


class Manner(NamedTuple):
    """How a segment was sailed, on average."""

    knots: float
    turning: float  # degrees a minute
    unsteadiness: float  # the spread of the changes of speed, as a share of the speed

    @classmethod
    def of(cls, features: Table) -> "Manner":
        leg_m, turn, spread = features[[MEAN_LEG, MEAN_TURN, SPEED_CHANGE_SPREAD]].tolist()
        return cls(leg_m / POINT_S / KNOT, turn * 60 / POINT_S, spread / max(leg_m, 1e-6))

    @property
    def name(self) -> str:
        if self.turning >= 8:
            return "working" if self.knots < 4 else "manoeuvring"
        pace = "slow " if self.knots < 6 else "fast " if self.knots >= 17 else ""
        return (
            f"{'winding' if self.turning >= 2 else 'uneven' if self.unsteadiness >= 0.04 else 'steady'} {pace}transit"
        )


def cluster_manners(row: Tadfm) -> list[tuple[int, Manner]]:
    """Each cluster's size and typical manner."""
    model = Tadfm.read(row)
    pairs = zip(model.cluster_size.tolist(), model.cluster_features, strict=True)
    return [(size, Manner.of(features)) for size, features in pairs if size]
