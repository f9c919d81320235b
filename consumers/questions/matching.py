"""Pairs detections with vessels, one to one."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import min_weight_full_bipartite_matching
from scipy.spatial import KDTree

from wakeline.base.toolkit.arrays import Table, joined, take
from wakeline.consumers.questions.guess_weights import fitted, spread
from wakeline.consumers.questions.guesses import guesses
from wakeline.consumers.questions.whereabouts import moments, origins
from wakeline.consumers.store.legs import in_space, moved, offsets

LOOK_S = 600.0  # a vessel is detected once in a look, which is an image or a scan
USUAL_ACCURACY_M = 100.0
# A vessel must be likelier to be at a detection than that an unknown one is. More of those lie where others do.
_DARK_PER_M2, _DARK_SHARES = 2e-9, {300.0: 0.02, 3000.0: 0.04}  # of the other detections within so many metres
_LEAST_ODDS = 0.1  # of a pair that is worth weighing
_LENGTH_RATIO, _MISFIT = 2.5, 4.0  # lengths that differ by more count against a match, by this logarithm of odds
_AGAIN_SHARE = 1 / 3  # in one image of a crowded port, dark neighbours make it a fifth
_PAIRS_AT_ONCE, _ROUNDS = 10_000, 40
PAIR = np.dtype([("detection", "i8"), ("leg", "i8"), ("mmsi", "u4"), ("off_m", "f8"), ("gain", "f8"), ("chance", "f8")])


class Look(NamedTuple):
    rows: Table  # of its detections
    pairs: Table
    dark_chances: Table  # for each of those rows


def accuracies(detections: Table) -> Table:
    return np.nan_to_num(detections["accuracy_m"], nan=USUAL_ACCURACY_M)


def _dark_per_m2(tree: KDTree) -> Table:
    crowds = (
        share * (tree.query_ball_point(tree.data, metres, return_length=True) - 1) / (np.pi * metres**2)
        for metres, share in _DARK_SHARES.items()
    )
    return sum(crowds, np.full(tree.n, _DARK_PER_M2))


def _blur_m(accuracy_m: Table, lengths: Table) -> Table:
    return np.hypot(accuracy_m, lengths / 4, dtype="f4")  # the aerial is not amidships


def _within_reach(detections: Table, tree: KDTree, voyages: Table, lengths: Table) -> tuple[Table, Table]:
    """The rows of voyages, and of the detections that lie near enough to one of their guesses."""
    legs, times = voyages["leg"], detections["time"]
    guessed = [guesses(voyages, each) for each in moments(legs, times.min(), times.max(), 3).T]
    middles, reach_m = guessed[1].places[:, -1], np.zeros(len(legs))
    for places, _, signs in guessed:
        for accuracy_m in np.unique(np.quantile(accuracies(detections), [0, 0.5, 1])):
            around_m = spread(fitted(), signs, _blur_m(accuracy_m, lengths)).reach_m(_LEAST_ODDS * _DARK_PER_M2)
            reach_m = np.fmax(reach_m, np.fmax.reduce(np.abs(places - middles[:, None]) + around_m, axis=1))
    near = tree.query_ball_point(in_space(moved(origins(legs), middles)), reach_m)
    leg, row = np.repeat(np.arange(len(legs)), list(map(len, near))), np.concatenate([[], *near]).astype(int)
    spans = (legs["before"]["time"][leg] <= times[row]) & (times[row] <= legs["after"]["time"][leg])
    return leg[spans], row[spans]


def _weighed(detections: Table, voyages: Table, lengths: Table) -> tuple[Table, Table]:
    """Row for row: the logarithm of her density at the detection, and its distance from the guess that fits it best."""
    places, courses, signs = guesses(voyages, detections["time"])
    off = ((offsets(origins(voyages["leg"]), detections)[:, None] - places) / courses).astype("c8")
    densities = spread(fitted(), signs, _blur_m(accuracies(detections), lengths)).log_densities(off)
    ratio = detections["length"] / np.where(lengths > 0, lengths, np.nan)
    misfit = _MISFIT * (np.maximum(ratio, 1 / ratio) > _LENGTH_RATIO)
    return np.logaddexp.reduce(densities, axis=1) - misfit, np.abs(off[np.arange(len(off)), densities.argmax(axis=1)])


def _candidates(detections: Table, voyages: Table, lengths: Table) -> Table:
    """Each vessel that could be each detection, with the logarithm of the odds that she is."""
    tree = KDTree(in_space(detections))
    (legs, rows), dark, parts = _within_reach(detections, tree, voyages, lengths), np.log(_dark_per_m2(tree)), []
    for start in range(0, len(rows), _PAIRS_AT_ONCE):
        leg, row = legs[start : start + _PAIRS_AT_ONCE], rows[start : start + _PAIRS_AT_ONCE]
        pairs = np.zeros(len(row), PAIR)
        pairs["detection"], pairs["leg"], pairs["mmsi"] = row, leg, voyages["leg"]["mmsi"][leg]
        pairs["gain"], pairs["off_m"] = _weighed(take(detections, row), take(voyages, leg), lengths[leg])
        pairs["gain"] -= dark[row]
        parts.append(take(pairs, pairs["gain"] > np.log(_LEAST_ODDS)))
    pairs = joined(parts, PAIR)
    pairs = take(pairs, np.argsort(-pairs["gain"], kind="stable"))
    return take(pairs, np.unique(pairs["detection"] << 32 | pairs["mmsi"], return_index=True)[1])


def _chances(pairs: Table, count: int) -> tuple[Table, Table]:
    """Of each pair, and that each detection is dark, over all one-to-one matches.

    This is belief propagation, after Williams and Lau (2014).
    """
    rows, vessels = pairs["detection"], np.unique(pairs["mmsi"], return_inverse=True)[1]
    odds, free = np.exp(pairs["gain"]), np.ones(len(pairs))
    for _ in range(_ROUNDS):
        claims = odds / (1 + np.bincount(vessels, odds * free)[vessels] - odds * free)
        totals = 1 + np.bincount(rows, claims, count)
        free = 1 / (totals[rows] - claims)
    return claims / totals[rows], 1 / totals


def _best(pairs: Table, count: int) -> Table:
    """The pairs that are likeliest together. Each detection also has a column of its own, in which it is dark."""
    mmsis, columns = np.unique(pairs["mmsi"], return_inverse=True)
    top, own = 1 + pairs["gain"].max(initial=0), np.arange(count)
    places = np.append(pairs["detection"], own).astype(np.int32), np.append(columns, len(mmsis) + own).astype(np.int32)
    # The solver can go round for ever on costs that differ only by rounding.
    costs = np.round(1000 * np.append(top - pairs["gain"], np.full(count, top)))
    rows, chosen = min_weight_full_bipartite_matching(coo_array((costs, places), (count, len(mmsis) + count)).tocsr())
    return take(pairs, chosen[np.argsort(rows)][pairs["detection"]] == columns)


def _is_several_scans(times: Table, pairs: Table, best: Table) -> bool:
    """Many vessels that are matched could be matched again, each with a spare detection of another moment."""
    spare = take(pairs, ~np.isin(pairs["detection"], best["detection"]) & np.isin(pairs["mmsi"], best["mmsi"]))
    by_vessel = take(best, np.argsort(best["mmsi"]))
    first = by_vessel["detection"][np.searchsorted(by_vessel["mmsi"], spare["mmsi"])]
    again = _best(take(spare, np.abs(times[spare["detection"]] - times[first]) >= 1), len(times))
    return len(again) > _AGAIN_SHARE * len(best)


def looks(detections: Table, rows: Table, voyages: Table, lengths: Table) -> Iterator[Look]:
    """Of those rows, which lie within LOOK_S. `lengths` has that of each voyage's vessel, or 0."""
    own, legs = take(detections, rows), voyages["leg"]
    times = own["time"]
    spanning = np.flatnonzero((legs["after"]["time"] >= times.min()) & (legs["before"]["time"] <= times.max()))
    pairs = _candidates(own, take(voyages, spanning), lengths[spanning])
    pairs["chance"], dark_chances = _chances(pairs, len(own))
    pairs = take(pairs, pairs["gain"] > 0)
    best = _best(pairs, len(own))
    if _is_several_scans(times, pairs, best):
        distinct = np.unique(times)
        steps = np.diff(distinct) * np.hanning(len(distinct) + 1)[1:-1]  # the longest pause near the middle
        earlier = times <= distinct[steps.argmax()]
        yield from looks(detections, rows[earlier], voyages, lengths)
        yield from looks(detections, rows[~earlier], voyages, lengths)
    else:
        best["detection"], best["leg"] = rows[best["detection"]], spanning[best["leg"]]
        yield Look(rows, best, dark_chances)
