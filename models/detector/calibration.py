"""Sets each threshold so that vessels left out of the fit raise no more alerts than the budget allows."""

import numpy as np

from wakeline.models.arrays import Table
from wakeline.models.compiled import kernel
from wakeline.models.detector.hysteresis import is_odd, is_still_odd
from wakeline.models.detector.surprise import FAMILIES, SPANS, STEPS, add_evidence, fuse
from wakeline.models.model import BUDGETS, EPISODE_HOLD_S

# Shares of the budget. Segments and tracks mostly give notes, which leaves room for the named behaviours.
MOTION_SHARE, SEGMENT_SHARE, TRACK_SHARE = 0.8, 0.1, 0.1
_RARE_HOUR = 0.997
_LEAST_UNIT = np.array([[8.0], [2.5]])  # so that a quiet training period cannot make every wobble an alert
_STEPS_DISCOUNT = 1.5  # ten-second steps are mostly interpolation, so they are trusted less than the cues
_LEAST_THRESHOLD = 0.5
_CANDIDATES = np.geomspace(8, 0.1, 300)


def hour_keys(minutes: Table) -> Table:
    return minutes["mmsi"].astype(np.int64) << 24 | (minutes["time"] // 3600).astype(np.int64)


@kernel
def _accumulate(minutes: Table, bits: Table, step_bits: Table, outside: Table, evidence: Table) -> None:
    for row in range(len(minutes)):
        before = minutes[row - 1]
        if row and before.track == minutes[row].track and before.mmsi == minutes[row].mmsi and not minutes[row].fresh:
            for span in range(SPANS):
                for family in range(len(FAMILIES)):
                    evidence[row, span, family] = evidence[row - 1, span, family]
        add_evidence(bits[row], step_bits[row], outside[row], evidence[row])


@kernel
def _fuse_all(evidence: Table, unit: Table, scores: Table) -> None:
    for row in range(len(scores)):
        scores[row] = fuse(evidence[row], unit)[0]


@kernel
def _count_episodes(mmsis: Table, times: Table, scores: Table, threshold: float) -> int:
    count, until = 0, 0.0
    for row in range(len(scores)):
        if row and mmsis[row] != mmsis[row - 1]:
            until = 0.0
        ongoing = times[row] <= until
        if is_still_odd(scores[row], threshold) if ongoing else is_odd(scores[row], threshold):
            count += not ongoing
            until = times[row] + EPISODE_HOLD_S
    return count


def calibrate_motion(minutes: Table, bits: Table, step_bits: Table, outside: Table, hours: int) -> tuple[Table, Table]:
    """From held-out bits of the active minutes: the unit of each family's evidence, and each budget's threshold."""
    evidence = np.zeros((len(minutes), SPANS, len(FAMILIES)), np.float32)
    _accumulate(minutes, bits, step_bits, outside, evidence)
    peaks = np.maximum.reduceat(evidence, np.flatnonzero(np.diff(hour_keys(minutes), prepend=-1)))
    unit = np.quantile(peaks, max(0.5, 1 - (1 - _RARE_HOUR) * hours / len(peaks)), axis=0).astype(float)
    unit = np.maximum(unit + 0.3 * np.median(unit, axis=1, keepdims=True), _LEAST_UNIT)
    unit[:, STEPS] *= _STEPS_DISCOUNT
    scores = np.empty(len(minutes))
    _fuse_all(evidence, unit, scores)
    mmsis, times = np.ascontiguousarray(minutes["mmsi"]), np.ascontiguousarray(minutes["time"])
    counts = np.maximum.accumulate([_count_episodes(mmsis, times, scores, level) for level in _CANDIDATES])
    allowed = BUDGETS * MOTION_SHARE * hours / 100
    thresholds = _CANDIDATES[np.maximum(np.searchsorted(counts, allowed, "right") - 1, 0)]
    # Past the rarest episode seen there is nothing to count, so the threshold rises slowly with the rarity asked for.
    thresholds *= 1 + 0.1 * np.maximum(0, -np.log2(allowed))
    thresholds = np.maximum(thresholds, _LEAST_THRESHOLD * BUDGETS**-0.2)
    default = thresholds[BUDGETS == 1][0]
    return unit * default, thresholds / default


def calibrate_counts(scores: Table, hours: float, share: float) -> Table:
    """For each budget, the score that held-out segments or tracks pass no more often than its share allows."""
    allowed = (BUDGETS * share * hours / 100).astype(int)
    return np.sort(scores)[::-1][np.minimum(allowed, len(scores) // 10)]
