"""When a learned alert opens, and when it goes on. The engine raises by it, and calibration counts by it."""

from wakeline.models.compiled import compiled


@compiled
def is_odd(score: float, threshold: float) -> bool:
    return bool(score >= threshold)


@compiled
def is_still_odd(score: float, threshold: float) -> bool:
    """Enough to keep an open episode from lapsing."""
    return bool(score >= threshold / 2)
