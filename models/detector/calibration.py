"""Sets each threshold so that vessels left out of the fit raise no more alerts than the budget allows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wakeline.base.seamanship import UNDER_WAY_KN
from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import kernel
from wakeline.models.detector.classifier import Classifier, Layers, log_odds
from wakeline.models.detector.examples import Examples
from wakeline.models.detector.verdict import (
    CONSEQUENCES,
    EPISODE_HOLD_S,
    Oddness,
    add_minute,
    alert_level,
    calm,
    is_still_odd,
)
from wakeline.models.scorer import BUDGETS

# Of the budget, for the hours of minor and of major consequence. Episodes count here even if they would be excused, or
# a rule would name their trouble; and ships left out meet thinner places than a whole local model has.
STARTER_SHARES, PRIOR_SHARES, LOCAL_SHARES = (0.25, 1.5), (0.25, 0.8), (0.07, 1.15)
NOTE_SHARE = 0.2  # for the notes on segments, and for those on tracks
_CANDIDATES = np.arange(16, 2, -0.05)
_ENOUGH_EPISODES = 10
_LEVEL_PER_E = 0.9  # log odds being what they are, episodes become e times rarer with about each unit of level
_PRIOR_HOURS = 500  # the starter's thresholds count as so many hours of local traffic
_MOST_EASING = 1.5  # so that a quiet training period cannot make every wobble an alert


class Levels(NamedTuple):
    """Of the active minutes of vessels that the classifier was not fitted to."""

    minutes: Table
    consequences: Table
    levels: Table


@kernel
def _follow(model: Classifier, layers: Layers, oddness: Oddness, minutes: Table, inputs: Table, levels: Table) -> None:
    for row in range(len(minutes)):
        before, minute = minutes[row - 1], minutes[row]
        if minute.mmsi != before.mmsi or minute.time - before.time != 60:
            calm(oddness)
        add_minute(oddness, log_odds(model, layers, inputs[row]))
        levels[row] = alert_level(oddness)


def levels_of(classifier: Classifier, examples: Examples) -> Levels:
    levels = np.empty(len(examples.minutes))
    _follow(classifier, Layers.blank(), Oddness.blank(), examples.minutes, examples.real.astype(np.float32), levels)
    return Levels(examples.minutes, examples.consequences, levels)


@kernel
def _count_episodes(mmsis: Table, times: Table, levels: Table, counted: Table, threshold: float) -> int:
    count, until = 0, 0.0
    for row in range(len(levels)):
        if row and mmsis[row] != mmsis[row - 1]:
            until = 0.0
        ongoing = times[row] <= until
        if is_still_odd(levels[row], threshold) if ongoing else counted[row] and levels[row] >= threshold:
            count += not ongoing
            until = times[row] + EPISODE_HOLD_S
    return count


def calibrate_motion(held_out: Sequence[Levels], shares: Sequence[float], prior: Table | None) -> Table:
    """The level for a warning, for each consequence and budget.

    Ships and small craft are calibrated apart, so that the budget holds for any mix of them.
    """
    minutes, *others = zip(*held_out, strict=True)
    consequences, levels = map(np.concatenate, others)
    mmsis, times, speeds = (np.concatenate([part[name] for part in minutes]) for name in ("mmsi", "time", "sog"))
    thresholds = np.empty((CONSEQUENCES, len(BUDGETS)))
    for consequence, share in enumerate(shares):
        counted = consequences == consequence
        hours = max(1, np.count_nonzero(counted & (speeds > UNDER_WAY_KN)) / 60)
        counts = np.maximum.accumulate([_count_episodes(mmsis, times, levels, counted, at) for at in _CANDIDATES])
        allowed = BUDGETS * share * hours / 100
        # Where there would be too few episodes to count, the tail is carried on from where there are enough.
        countable = np.maximum(allowed, np.clip(counts[-1], 1, _ENOUGH_EPISODES))
        own = _CANDIDATES[np.maximum(np.searchsorted(counts, countable, "right") - 1, 0)]
        own += _LEVEL_PER_E * np.log(countable / allowed)
        if prior is not None:
            leaning = (own * hours + prior[consequence] * _PRIOR_HOURS) / (hours + _PRIOR_HOURS)
            own = np.maximum(leaning, prior[consequence] - _MOST_EASING)
        thresholds[consequence] = own
    return thresholds


def calibrate_counts(scores: Table, hours: float) -> Table:
    """For each budget, the score that held-out segments or tracks pass no more often than their share allows."""
    allowed = (BUDGETS * NOTE_SHARE * hours / 100).astype(int)
    return np.sort(scores)[::-1][np.minimum(allowed, len(scores) // 10)]
