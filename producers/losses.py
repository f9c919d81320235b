"""Whether most of what a feed gives is being lost, and to what."""

import time
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

WINDOW_S = 120
_STEP_S = 5
FEWEST_LOST = 20  # more than a greeting, or than one ship without a fix sends in that time


class Loss(NamedTuple):
    share: float = 0.0
    reason: str = ""  # the commonest


class Losses:
    """Of the last two minutes, at one stage. One thread notes; any may look."""

    def __init__(self) -> None:
        self._steps: dict[int, tuple[int, Counter[str]]] = {}

    def _recent(self, now: int) -> dict[int, tuple[int, Counter[str]]]:
        return {step: counts for step, counts in self._steps.items() if (now - step) * _STEP_S < WINDOW_S}

    def note(self, used: int, lost: Mapping[str, int]) -> None:
        if used or any(lost.values()):
            now = int(time.monotonic() // _STEP_S)
            used_before, lost_before = self._steps.get(now, (0, Counter()))
            self._steps = self._recent(now) | {now: (used_before + used, lost_before + Counter(lost))}

    def loss(self) -> Loss:
        steps = self._recent(int(time.monotonic() // _STEP_S)).values()
        used, lost = sum(used for used, _ in steps), sum((lost for _, lost in steps), Counter[str]())
        if lost.total() < FEWEST_LOST:
            return Loss()
        return Loss(lost.total() / (used + lost.total()), lost.most_common(1)[0][0])
