"""ROC curves without scikit-learn, which only the `train` extra brings."""

import numpy as np

from wakeline.base.toolkit.arrays import Table


def roc_curve(labels: Table, scores: Table) -> Table:
    """The shares of false and of true positives, in two rows, as the threshold falls."""
    thresholds = np.append(np.inf, np.unique(scores)[::-1])
    return np.array([(scores[labels == label] >= thresholds[:, None]).mean(axis=1) for label in (0, 1)])


def area_under(curve: Table) -> float:
    return float(np.trapezoid(curve[1], curve[0]))
