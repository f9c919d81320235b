"""Learns what each type of ship is like, and the classes of track."""

import warnings

import numpy as np
from sklearn.mixture import GaussianMixture

from wakeline.models import ship_types
from wakeline.models.arrays import Row, Table, blank_row
from wakeline.models.classes import CLASSES, class_features
from wakeline.models.ship_types import GROUP_OF, TYPE_MODEL, better_type
from wakeline.models.variables import MAX_CLASSES

# What is generally known, for waters where a type is rare: metres, knots, degrees a minute; then their log spreads.
_COMMON_KNOWLEDGE = {
    ship_types.FISHING: ((24, 7, 5), (0.55, 0.4, 0.8)),
    ship_types.TOWING: ((32, 7, 3), (0.9, 0.4, 0.8)),
    ship_types.TUG: ((29, 7, 5), (0.5, 0.4, 0.8)),
    ship_types.PILOT: ((19, 13, 9), (0.45, 0.5, 0.8)),
    ship_types.PLEASURE: ((17, 8, 5), (0.6, 0.6, 0.8)),
    ship_types.PASSENGER: ((50, 13, 4), (1.1, 0.5, 0.9)),
    ship_types.CARGO: ((150, 12, 1), (0.8, 0.4, 0.7)),
    ship_types.TANKER: ((170, 11, 1), (0.6, 0.4, 0.7)),
}
_KNOWLEDGE_VESSELS = 6
_LEAST_BITS = 6.0
_FALSE_SHARE = 0.01


def _fit_traits(groups: Table, traits: Table) -> Row:
    model = blank_row(TYPE_MODEL)
    for group, ((length, speed, turning), spreads) in _COMMON_KNOWLEDGE.items():
        for trait, (mean, spread) in enumerate(zip(np.log([length, speed, 1 + turning]), spreads, strict=True)):
            seen = traits[groups == group, trait]
            seen = seen[~np.isnan(seen)]
            count = len(seen) + _KNOWLEDGE_VESSELS
            mean = (seen.sum() + _KNOWLEDGE_VESSELS * mean) / count
            model["mean"][group, trait] = mean
            model["spread"][group, trait] = np.sqrt(
                (((seen - mean) ** 2).sum() + _KNOWLEDGE_VESSELS * spread**2) / count
            )
    return model


def fit_types(minutes: Table, folds: Table) -> Row:
    """From each vessel's last minute with traits."""
    rows = np.flatnonzero(~np.isnan(minutes["traits"][:, 1]))[::-1]
    rows = rows[np.unique(minutes["mmsi"][rows], return_index=True)[1]]
    groups, traits, folds = GROUP_OF[minutes["ship_type"][rows]], minutes["traits"][rows], folds[rows]
    others = {fold: _fit_traits(groups[folds != fold], traits[folds != fold]) for fold in np.unique(folds)}
    gains = [better_type(others[fold], *vessel)[1] for fold, *vessel in zip(folds, groups, traits, strict=True)]
    model = _fit_traits(groups, traits)
    model["limit_bits"] = max(_LEAST_BITS, np.quantile([0.0, *gains], 1 - _FALSE_SHARE, method="lower"))
    return model


def fit_classes(summaries: Table, seed: int) -> Row:
    classes, features = blank_row(CLASSES), class_features(summaries[:10_000])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # a feature that is never known, or a size that does not converge
        classes["centre"] = np.nan_to_num(np.nanmean(features, axis=0))
        classes["scale"] = np.nan_to_num(np.nanstd(features, axis=0)) + 0.01
        features = np.nan_to_num((features - classes["centre"]) / classes["scale"])
        mixtures = [
            GaussianMixture(size, covariance_type="diag", reg_covar=0.05, random_state=seed).fit(features)
            for size in range(1, min(MAX_CLASSES, 1 + len(features) // 10) + 1)
        ]
    best = min(mixtures, key=lambda mixture: mixture.bic(features))
    for name, values in (("weight", best.weights_), ("mean", best.means_), ("variance", best.covariances_)):
        classes[name][: best.n_components] = values
    return classes
