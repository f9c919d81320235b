"""The summary network's Class variable: a mixture of Gaussians over what a track did, wherever it was."""

from typing import Annotated

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.records import Record
from wakeline.models.summary.variables import MAX_CLASSES, SUMMARY_VARIABLES

_USED = [index for index, variable in enumerate(SUMMARY_VARIABLES) if not (variable.place or variable.labels)]


class Classes(Record):
    centre: Annotated[Table, "<f8", len(_USED)]
    scale: Annotated[Table, "<f8", len(_USED)]
    weight: Annotated[Table, "<f8", MAX_CLASSES]
    mean: Annotated[Table, "<f8", MAX_CLASSES, len(_USED)]
    variance: Annotated[Table, "<f8", MAX_CLASSES, len(_USED)]


def class_features(summaries: Table) -> Table:
    return np.log1p(np.maximum(summaries[:, _USED].astype(float), 0))


def with_class(row: Classes, summaries: Table) -> Table:
    """The summaries, with each one's likeliest class in the last column. Unknown values are left out."""
    classes = Classes.read(row)
    used = classes.weight > 0
    features = (class_features(summaries) - classes.centre) / classes.scale
    mean, variance = classes.mean[used], classes.variance[used]
    misfit = np.nansum((features[:, None] - mean) ** 2 / variance + np.log(variance), axis=2) / 2
    summaries = summaries.copy()
    summaries[:, -1] = np.argmin(misfit - np.log(classes.weight[used]), axis=1)
    return summaries
