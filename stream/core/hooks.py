"""What follows from the registry of behaviours for compiled code: a track's whole row, and one call for each hook."""

from collections.abc import Callable, Sequence
from typing import Any

from wakeline.models.record_ops import wiper
from wakeline.models.records import composed
from wakeline.stream.behaviours.registry import BEHAVIOURS
from wakeline.stream.compiled import compiled
from wakeline.stream.core.behaviour import Behaviour, Hook, Reset
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track

Call = Callable[[Context, Track, Any], None]

TrackRow = composed(
    "TrackRow", Track, {behaviour.field: behaviour.state for behaviour in BEHAVIOURS if behaviour.state}
)


def _with_state(hook: Hook, behaviour: Behaviour) -> Call:
    field = behaviour.field

    @compiled
    def call_without(context: Context, track: Track, subject: Any) -> None:
        hook(context, track, None, subject)

    @compiled
    def call(context: Context, track: Any, subject: Any) -> None:
        hook(context, track, track[field], subject)

    return call if behaviour.state else call_without


def _in_turn(calls: Sequence[Call]) -> Call:
    """Halved at each level, because Numba compiles all that a function calls once more with it."""
    if len(calls) == 1:
        return calls[0]
    first, second = _in_turn(calls[: len(calls) // 2]), _in_turn(calls[len(calls) // 2 :])

    @compiled
    def both(context: Context, track: Track, subject: Any) -> None:
        first(context, track, subject)
        second(context, track, subject)

    return both


def _every(hook: str) -> Call:
    return _in_turn([_with_state(getattr(each, hook), each) for each in BEHAVIOURS if getattr(each, hook)])


def _wiper(reset: Reset) -> Callable[[Any], None]:
    spans = [TrackRow.span(each.field) for each in BEHAVIOURS if each.reset is reset and each.state]
    return wiper(spans)


on_fix, on_minute, on_segment = _every("on_fix"), _every("on_minute"), _every("on_segment")
on_silence, on_beacon, on_split = _every("on_silence"), _every("on_beacon"), _every("on_split")
on_interference = _every("on_interference")
reset_after_gap = _wiper(Reset.AFTER_GAP)
