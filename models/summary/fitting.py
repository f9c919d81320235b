"""Learns what each type of ship is like, the classes of track, and the summary network."""

import warnings

import numpy as np
from sklearn.mixture import GaussianMixture

from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.records import fields
from wakeline.base.vessel_classes import GROUP_OF
from wakeline.models.network.fitting import fit_network, with_tables
from wakeline.models.network.tables import Network
from wakeline.models.ship_types import KNOWN_MEAN, KNOWN_SPREAD, Trait, TypeModel, better_type
from wakeline.models.summary.classes import Classes, class_features, with_class
from wakeline.models.summary.variables import MAX_CLASSES, SUMMARY_VARIABLES

_MOST_TRACKS = 100_000
_KNOWLEDGE_VESSELS = 6
_NARROWEST = np.array([0.6, 0.8, 0.8])  # of the known spread; speed and turning differ from voyage to voyage
_LEAST_BITS = 7.0
_FALSE_SHARE = 0.01


def _fit_traits(groups: Table, traits: Table) -> TypeModel:
    model = fields(TypeModel.blank())
    for group, (known_mean, known_spread) in enumerate(zip(KNOWN_MEAN, KNOWN_SPREAD, strict=True)):
        seen = traits[groups == group]
        count = (~np.isnan(seen)).sum(axis=0) + _KNOWLEDGE_VESSELS
        model["mean"][group] = mean = (np.nansum(seen, axis=0) + _KNOWLEDGE_VESSELS * known_mean) / count
        variance = (np.nansum((seen - mean) ** 2, axis=0) + _KNOWLEDGE_VESSELS * known_spread**2) / count
        model["spread"][group] = np.maximum(np.sqrt(variance), _NARROWEST * known_spread)
    return model


def fit_types(minutes: Table, folds: Table) -> TypeModel:
    """From each vessel's last minute with traits."""
    rows = np.flatnonzero(~np.isnan(minutes["traits"][:, Trait.SPEED]))[::-1]
    rows = rows[np.unique(minutes["mmsi"][rows], return_index=True)[1]]
    groups, traits, folds = GROUP_OF[minutes["ship_type"][rows]], minutes["traits"][rows], folds[rows]
    others = {fold: _fit_traits(groups[folds != fold], traits[folds != fold]) for fold in np.unique(folds)}
    gains = [better_type(others[fold], *vessel)[1] for fold, *vessel in zip(folds, groups, traits, strict=True)]
    model = _fit_traits(groups, traits)
    fields(model)["limit_bits"] = max(_LEAST_BITS, np.quantile([0.0, *gains], 1 - _FALSE_SHARE, method="lower"))
    return model


def fit_classes(summaries: Table, seed: int) -> Classes:
    classes, features = fields(Classes.blank()), class_features(summaries[:10_000])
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


def fit_summary(summaries: Table, folds: Table, with_places: bool, seed: int) -> tuple[Classes, Network, Table]:
    """The classes and the network; and each track's bits under tables that its vessel had no part in."""
    random = np.random.default_rng(seed)
    order = random.permutation(len(summaries))[:_MOST_TRACKS]
    classes, folds = fit_classes(summaries[order], seed), folds[order]
    values = with_class(classes, summaries[order])
    values[:, [variable.place and not with_places for variable in SUMMARY_VARIABLES]] = np.nan
    network = fit_network(SUMMARY_VARIABLES, values, random)
    arcs = network.arcs()
    bits = [with_tables(network, arcs, values[folds != fold]).bits(values[folds == fold]) for fold in np.unique(folds)]
    return classes, network, np.concatenate(bits)
