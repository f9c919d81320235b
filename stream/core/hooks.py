"""What follows from the registries for compiled code: a track's whole row, its resets, and one call for each hook."""

from collections.abc import Callable, Sequence
from typing import Any

from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.record_ops import wiper
from wakeline.base.toolkit.records import composed
from wakeline.stream.activities.registry import ACTIVITIES
from wakeline.stream.behaviours.registry import BEHAVIOURS
from wakeline.stream.core.activity import Activity
from wakeline.stream.core.behaviour import Behaviour, Hook, Reset
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Lasting, Track

Call = Callable[[Context, Track, Any], None]

_DECLARED: Sequence[Activity | Behaviour] = (*ACTIVITIES, *BEHAVIOURS)
TrackRow = composed("TrackRow", Track, {each.field: each.state for each in _DECLARED if each.state})


def _with_state(hook: Hook, declared: Activity | Behaviour) -> Call:
    field = declared.field

    @compiled
    def call_without(context: Context, track: Track, subject: Any) -> None:
        hook(context, track, None, subject)

    @compiled
    def call(context: Context, track: Any, subject: Any) -> None:
        hook(context, track, track[field], subject)

    return call if declared.state else call_without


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
    return _in_turn([_with_state(getattr(each, hook), each) for each in _DECLARED if getattr(each, hook, None)])


def _spans(*resets: Reset) -> list[range]:
    return [TrackRow.span(each.field) for each in BEHAVIOURS if each.reset in resets and each.state]


on_fix, on_minute, on_segment = _every("on_fix"), _every("on_minute"), _every("on_segment")
on_silence, on_beacon, on_split = _every("on_silence"), _every("on_beacon"), _every("on_split")
on_interference, on_quiet, on_give_up = _every("on_interference"), _every("on_quiet"), _every("on_give_up")
reset_after_gap = wiper(_spans(Reset.AFTER_GAP))
reset_watch = wiper([range(Lasting.dtype.itemsize, Track.dtype.itemsize), *_spans(Reset.AFTER_GAP, Reset.WITH_WATCH)])
