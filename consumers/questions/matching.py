"""Pairs detections with vessels, one to one."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import min_weight_full_bipartite_matching
from scipy.spatial import KDTree

from wakeline.base.geometry import METRES_PER_DEGREE
from wakeline.base.toolkit.arrays import Table, take
from wakeline.consumers.questions.whereabouts import moments, whereabouts
from wakeline.consumers.store.legs import apart_m, during

LOOK_S = 600.0  # a vessel is detected once in a look, which is an image or a scan
USUAL_ACCURACY_M = 100.0
_MOST_SPREADS, _TAIL = 6.0, 5.0  # errors follow Student's t, with these degrees of freedom
# A vessel must be likelier to be at a detection than that an unknown one is. More of those lie where others do.
_DARK_PER_M2, _DARK_SHARES = 2e-9, {300.0: 0.02, 3000.0: 0.04}  # of the other detections within so many metres
_LENGTH_RATIO, _MISFIT = 2.5, 4.0  # lengths that differ by more count against a match, by this logarithm of odds
_EARTH_M = np.degrees(METRES_PER_DEGREE)
PAIR = np.dtype([("detection", "i8"), ("leg", "i8"), ("mmsi", "u4"), ("off_m", "f8"), ("gain", "f8")])


class Look(NamedTuple):
    rows: Table  # of its detections
    pairs: Table


def in_space(lats: Table, lons: Table) -> Table:
    """Metres from the Earth's centre, so that distances hold across 180 degrees and at the poles."""
    north, east = np.radians(lats.astype(float)), np.radians(lons.astype(float))
    return _EARTH_M * np.stack([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)], axis=-1)


def accuracies(detections: Table) -> Table:
    return np.nan_to_num(detections["accuracy_m"], nan=USUAL_ACCURACY_M)


def _dark_per_m2(tree: KDTree) -> Table:
    crowds = (
        share * (tree.query_ball_point(tree.data, metres, return_length=True) - 1) / (np.pi * metres**2)
        for metres, share in _DARK_SHARES.items()
    )
    return sum(crowds, np.full(tree.n, _DARK_PER_M2))


def _candidates(detections: Table, legs: Table, lengths: Table) -> Table:
    """Each vessel that could be each detection, with the logarithm of the odds that she is."""
    times, tree = detections["time"], KDTree(in_space(detections["lat"], detections["lon"]))
    way = whereabouts(legs, moments(legs, times.min(), times.max(), 3))
    ends, errors_m = in_space(way.lat, way.lon), np.maximum(way.along_m, way.across_m).max(axis=1)
    errors_m = np.sqrt(errors_m**2 + accuracies(detections).max() ** 2 + (lengths / 4) ** 2)
    reach_m = np.linalg.norm(ends - ends[:, 1:2], axis=2).max(axis=1) + _MOST_SPREADS * errors_m
    near = tree.query_ball_point(ends[:, 1], reach_m)
    leg, row = np.repeat(np.arange(len(legs)), list(map(len, near))), np.concatenate([[], *near]).astype(int)
    spans = (legs["before"]["time"][leg] <= times[row]) & (times[row] <= legs["after"]["time"][leg])
    leg, row = leg[spans], row[spans]
    lat, lon, _, along_m, across_m, course = (each[:, 0] for each in whereabouts(take(legs, leg), times[row, None]))
    east, north = apart_m(np.rec.fromarrays([lat, lon], dtype=[("lat", "f8"), ("lon", "f8")]), take(detections, row))
    off, pairs = (east + 1j * north) / course, np.empty(len(leg), PAIR)
    pairs["detection"], pairs["leg"], pairs["mmsi"], pairs["off_m"] = row, leg, legs["mmsi"][leg], np.abs(off)
    blur_m = np.hypot(accuracies(detections)[row], lengths[leg] / 4)  # the aerial is not amidships
    along_m, across_m = np.hypot(along_m, blur_m), np.hypot(across_m, blur_m)
    squares = (off.real / along_m) ** 2 + (off.imag / across_m) ** 2
    ratio = detections["length"][row] / np.where(lengths[leg] > 0, lengths[leg], np.nan)
    pairs["gain"] = -np.log(2 * np.pi * along_m * across_m * _dark_per_m2(tree)[row])
    pairs["gain"] -= (_TAIL + 2) / 2 * np.log1p(squares / _TAIL)
    pairs["gain"] -= _MISFIT * (np.maximum(ratio, 1 / ratio) > _LENGTH_RATIO)
    pairs = take(pairs, (squares <= _MOST_SPREADS**2) & (pairs["gain"] > 0))
    pairs = take(pairs, np.argsort(-pairs["gain"], kind="stable"))
    return take(pairs, np.unique(pairs["detection"] << 32 | pairs["mmsi"], return_index=True)[1])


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
    """Most vessels that are matched would also fit a spare detection of another moment."""
    matched_at = dict(zip(best["mmsi"].tolist(), times[best["detection"]].tolist(), strict=True))
    spare = take(pairs, ~np.isin(pairs["detection"], best["detection"]))
    again = {
        mmsi
        for mmsi, time in zip(spare["mmsi"].tolist(), times[spare["detection"]].tolist(), strict=True)
        if abs(matched_at.get(mmsi, time) - time) >= 1
    }
    return len(again) > len(best) / 2


def looks(detections: Table, rows: Table, legs: Table, lengths: Table) -> Iterator[Look]:
    """Of those rows, which lie within LOOK_S. `lengths` has that of each leg's vessel, or 0."""
    own = take(detections, rows)
    times = own["time"]
    spanning = np.flatnonzero((legs["after"]["time"] >= times.min()) & (legs["before"]["time"] <= times.max()))
    pairs = _candidates(own, during(legs, times.min(), times.max()), lengths[spanning])
    best = _best(pairs, len(own))
    if _is_several_scans(times, pairs, best):
        distinct = np.unique(times)
        steps = np.diff(distinct) * np.hanning(len(distinct) + 1)[1:-1]  # the longest pause near the middle
        earlier = times <= distinct[steps.argmax()]
        yield from looks(detections, rows[earlier], legs, lengths)
        yield from looks(detections, rows[~earlier], legs, lengths)
    else:
        best["detection"], best["leg"] = rows[best["detection"]], spanning[best["leg"]]
        yield Look(rows, best)
