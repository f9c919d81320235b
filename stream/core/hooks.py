"""What follows from the registries for compiled code: a track's whole row, its resets, and one call for each hook."""

from collections.abc import Callable, Sequence
from typing import Any

from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.record_ops import wiper
from wakeline.base.toolkit.records import composed
from wakeline.stream.activities.registry import ACTIVITIES
from wakeline.stream.alerts.kinds import MOTION
from wakeline.stream.behaviours.registry import BEHAVIOURS
from wakeline.stream.core.activity import Activity
from wakeline.stream.core.behaviour import Behaviour, Reset
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Lasting, Track

Call = Callable[[Context, Track, Any], None]

_DECLARED: Sequence[Activity | Behaviour] = (*ACTIVITIES, *BEHAVIOURS)
TrackRow = composed("TrackRow", Track, {each.field: each.state for each in _DECLARED if each.state})


def _with_state(name: str, declared: Activity | Behaviour) -> Call:
    hook, field, signal = getattr(declared, name), declared.field, declared.signal if name == "on_signal" else -1
    is_own = name != "on_word"

    @compiled
    def call_without(context: Context, track: Track, subject: Any) -> None:
        if signal < 0 or context.report.kind == signal:
            hook(context, track, None, subject)

    @compiled
    def call(context: Context, track: Any, subject: Any) -> None:
        if signal < 0 or context.report.kind == signal:
            hook(context, track, (track if is_own else context.vessels[context.run.keeper])[field], subject)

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
    return _in_turn([_with_state(hook, each) for each in _DECLARED if getattr(each, hook, None)])


def _spans(*resets: Reset) -> list[range]:
    return [TrackRow.span(each.field) for each in BEHAVIOURS if each.reset in resets and each.state]


on_word, on_fix, on_minute, on_segment = map(_every, ("on_word", "on_fix", "on_minute", "on_segment"))
on_signal, on_quiet, on_give_up = map(_every, ("on_signal", "on_quiet", "on_give_up"))
reset_after_gap = wiper(_spans(Reset.AFTER_GAP))
reset_contact = wiper(
    [range(Lasting.dtype.itemsize, Track.dtype.itemsize), *_spans(Reset.AFTER_GAP, Reset.WITH_CONTACT)]
)
reset_motion = wiper([TrackRow.span(each.field) for each in BEHAVIOURS if each.kind.story == MOTION and each.state])
