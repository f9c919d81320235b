"""A track that begins where no other of its vessel could have reached."""

from wakeline.base.toolkit.compiled import compiled
from wakeline.stream.core.state import Track

CONFIRM_WITHIN_S = 1800.0


@compiled
def has_just_leapt(track: Track, now: float) -> bool:
    """So lately that the evidence against it may be yet to come."""
    return bool(track.left.fixes and now - track.first_time <= CONFIRM_WITHIN_S)
