"""The TAD-FM paper's experiments, with Wakeline's features, encoders and clustering."""

from itertools import pairwise

import numpy as np
import pandas as pd
import torch

from benchmarks.bench import Bench
from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.records import fields
from wakeline.models.tadfm import scoring as tadfm
from wakeline.models.tadfm.fitting import Codes, find_clusters, fit_encoders
from wakeline.stream.tracks.segments import OPEN_ANGLE

_SETS = 20


def _generated(random: np.random.Generator) -> list[Table]:
    """250 trajectories around five smooth random curves, and 10 on curves of their own. Points are complex numbers."""

    def curve() -> Table:
        headings = random.uniform(0, 2 * np.pi) + np.cumsum(
            random.normal(0, 0.15) + np.cumsum(random.normal(0, 0.06, 16))
        )
        return np.cumsum(random.uniform(0.05, 0.15) * np.exp(1j * headings + np.cumsum(random.normal(0, 0.05, 16))))

    curves = [*np.repeat([curve() for _ in range(5)], 50, axis=0), *(curve() for _ in range(10))]
    return [points * random.normal(1, 0.03) + random.normal(0, 0.002, (16, 2)) @ [1, 1j] for points in curves]


def _pieces(points: Table) -> list[Table]:
    legs = np.diff(points)
    angles = 180 - np.abs(np.angle(legs[1:] * legs[:-1].conj(), deg=True))
    cuts = [0, *(1 + np.flatnonzero(angles < OPEN_ANGLE)), len(points) - 1]
    return [points[start : end + 1] for start, end in pairwise(cuts) if end - start >= 3]


def _anomalous(trajectories: list[Table], seed: int) -> dict[str, Table]:
    work, features, owners, lengths = fields(tadfm.Work.blank()), [], [], []
    for owner, points in enumerate(trajectories):
        for piece in _pieces(points):
            work["east"][: len(piece)], work["north"][: len(piece)] = piece.real, piece.imag
            tadfm.shallow_features(work, len(piece))
            features.append(work["features"].copy())
            owners.append(owner)
            lengths.append(np.abs(np.diff(piece)).sum())
    found, whole = {}, np.bincount(owners, lengths, len(trajectories))
    for variant, codes in zip(Codes._fields, fit_encoders(tadfm.Tadfm.blank(), np.array(features), seed), strict=True):
        clusters = find_clusters(codes)
        indices = pd.Series(clusters.indices).groupby(clusters.labels)
        odd = (clusters.labels == tadfm.NOISE) | (
            clusters.indices <= indices.transform("mean") - tadfm.SIGMAS * indices.transform("std")
        )
        found[variant] = np.bincount(owners, odd * lengths, len(trajectories)) > tadfm.LENGTH_RATIO_LIMIT * whole
    return found


def measure(bench: Bench) -> None:
    torch.set_num_threads(1)
    results = [_anomalous(_generated(np.random.default_rng(seed)), seed) for seed in range(_SETS)]
    for variant in Codes._fields:
        flagged = np.array([result[variant] for result in results])
        right = flagged[:, 250:].sum()
        accuracy = (right + (~flagged[:, :250]).sum()) / flagged.size
        of_normal = (~flagged[:, :250]).sum() / (~flagged).sum()
        weighted = (10 * right / flagged.sum() + 250 * of_normal) / 260
        print(
            f"  {variant}: precision {right / flagged.sum():.1%}, over both classes "
            f"{(right / flagged.sum() + of_normal) / 2:.1%} or, weighted by their sizes, {weighted:.1%}; "
            f"recall {right / (10 * _SETS):.1%}, accuracy {accuracy:.1%}"
        )
    storms = pd.read_csv(bench.data / "hurricanes" / "atlantic_storms.csv.gz")
    storms = storms[storms["date"].str[:4].astype(int).between(1950, 2006)]
    tracks = [(storm["longitude"] + 1j * storm["latitude"]).to_numpy() for _, storm in storms.groupby("id")]
    counts = [int(_anomalous(tracks, seed)["mixed"].sum()) for seed in range(5)]
    print(f"  anomalous hurricane tracks of {len(tracks)}, with five seeds: {counts}")
