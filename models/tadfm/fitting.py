"""Learns TAD-FM: two tied-weight auto-encoders, then DBSCAN on the cosine of their codes."""

from typing import NamedTuple

import numpy as np
import torch
from sklearn.cluster import DBSCAN, MiniBatchKMeans
from sklearn.neighbors import NearestNeighbors

from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import kernel
from wakeline.base.toolkit.records import fields
from wakeline.models.tadfm.scoring import (
    DEEP,
    MAX_CORES,
    MIXED,
    NOISE,
    PROTOTYPES,
    SIZES,
    Tadfm,
    Work,
    encode,
    remoteness,
)

MIN_POINTS = 20
_CORE_SHARES = np.linspace(0.9, 0.1, 17)  # each gives an epsilon to try, read off the k-distance curve
_LEAST_CLUSTER_SHARE = 0.02
_NOISE_SHARE = 0.03
_FEWEST_OF_A_SIZE = 25
_ROUNDS = 1200
_BATCH = 256


class AutoEncoder(torch.nn.Module):
    def __init__(self, inputs: int, units: int) -> None:
        super().__init__()
        self.weights = torch.nn.Parameter(torch.randn(units, inputs) / inputs**0.5)
        self.bias = torch.nn.Parameter(torch.zeros(units))
        self.decoder_bias = torch.nn.Parameter(torch.zeros(inputs))

    def encode(self, inputs: torch.Tensor) -> torch.Tensor:
        return torch.sigmoid(inputs @ self.weights.T + self.bias)

    def learn(self, inputs: torch.Tensor) -> "AutoEncoder":
        optimiser = torch.optim.Adam(self.parameters(), 0.02)
        for _ in range(_ROUNDS):
            batch = inputs[torch.randint(len(inputs), (_BATCH,))]
            decoded = self.encode(batch) @ self.weights + self.decoder_bias
            optimiser.zero_grad()
            torch.nn.functional.binary_cross_entropy_with_logits(decoded, batch).backward()
            optimiser.step()
        return self.requires_grad_(False)


class Codes(NamedTuple):
    shallow: Table
    deep: Table
    mixed: Table


def fit_encoders(row: Tadfm, features: Table, seed: int) -> Codes:
    model = fields(row)
    torch.manual_seed(seed)
    sizes = np.abs(features.astype(float))
    model["unit"] = np.maximum(np.median(sizes, axis=0), np.maximum(sizes.mean(axis=0) / 20, 1e-6))
    tamed = np.arcsinh(features / model["unit"])
    model["low"], model["span"] = tamed.min(axis=0), np.maximum(np.ptp(tamed, axis=0), 1e-6)
    shallow = torch.tensor((tamed - model["low"]) / model["span"], dtype=torch.float32).clamp(0, 1)
    first = AutoEncoder(shallow.shape[1], DEEP).learn(shallow)
    both = torch.cat([shallow, first.encode(shallow)], dim=1)
    second = AutoEncoder(both.shape[1], MIXED).learn(both)
    model["deep_weights"], model["deep_bias"] = first.weights.numpy(), first.bias.numpy()
    model["mixed_weights"], model["mixed_bias"] = second.weights.numpy(), second.bias.numpy()
    return Codes(shallow.numpy(), first.encode(shallow).numpy(), second.encode(both).numpy())


class Clusters(NamedTuple):
    directions: Table  # unit vectors
    labels: Table
    cores: Table
    epsilon: float
    reach: float
    indices: Table  # each segment's similarity index within its cluster


def _dense_parts(distances: Table, epsilon: float, least: int) -> tuple[Table, Table]:
    """The cores of the clusters that are large enough to count, and their clusters, numbered from the largest."""
    found = DBSCAN(epsilon, min_samples=least, metric="precomputed").fit(distances)
    sizes = np.bincount(found.labels_[found.labels_ != NOISE])
    ranks, cores = np.argsort(np.argsort(-sizes, kind="stable")), found.core_sample_indices_
    cores = cores[sizes[found.labels_[cores]] >= min(sizes.max(), _LEAST_CLUSTER_SHARE * len(distances))]
    return cores, ranks[found.labels_[cores]]


def find_clusters(codes: Table) -> Clusters:
    """Kinds of motion shade into one another, so an epsilon wide enough to leave little noise joins them all.

    Epsilon is therefore the widest that parts the most dense clusters, and thinner segments join the nearest core.
    """
    centred = codes.astype(float) - codes.mean(axis=0)
    directions = centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-9)
    least, distances = max(2, min(MIN_POINTS, len(codes) // 10)), np.maximum(1 - directions @ directions.T, 0)
    epsilons = np.maximum(np.quantile(np.sort(distances)[:, least - 1], _CORE_SHARES), 1e-4)
    tried = [(float(epsilon), *_dense_parts(distances, epsilon, least)) for epsilon in epsilons]
    epsilon, cores, core_labels = max(tried, key=lambda attempt: attempt[2].max())
    to_core = distances[:, cores]
    reach = max(epsilon, float(np.quantile(to_core.min(axis=1), 1 - _NOISE_SHARE)))
    labels = np.where(to_core.min(axis=1) <= reach, core_labels[to_core.argmin(axis=1)], NOISE)
    indices = np.full(len(codes), np.nan)
    for cluster in range(labels.max() + 1):
        members = labels == cluster
        indices[members] = directions[members] @ directions[members].sum(axis=0)
    return Clusters(directions, labels, cores, epsilon, reach, indices)


def _prototypes(codes: Table, seed: int) -> Table:
    """Means of several segments each, repeated if need be to fill their table."""
    count = max(1, min(PROTOTYPES, len(codes) // 3))
    centres = MiniBatchKMeans(count, random_state=seed, init="random", n_init=1).fit(codes).cluster_centers_
    return np.resize(centres, (PROTOTYPES, codes.shape[1]))


def fit_remoteness(row: Tadfm, codes: Table, large: Table, held: Table, seed: int) -> None:
    """From shallow and deep features, which vary less with the seed than mixed codes do.

    The `held` ones are of other vessels, and say what is far.
    """
    model = fields(row)
    for size in range(SIZES):
        alike = large == size
        if min(np.sum(alike & held), np.sum(alike & ~held)) < _FEWEST_OF_A_SIZE:
            alike = np.ones_like(alike)
        prototypes = _prototypes(codes[alike & ~held], seed)
        distances, _ = NearestNeighbors(n_neighbors=1).fit(prototypes).kneighbors(codes[alike & held])
        model["prototypes"][size], model["far"][size] = prototypes.T, max(np.quantile(distances, 0.99), 1e-3)


def fit_tadfm(features: Table, large: Table, held: Table, seed: int) -> Tadfm:
    row = Tadfm.blank()
    order = np.random.default_rng(seed).permutation(len(features))[: 15 * MAX_CORES]
    model, features = fields(row), features[order]
    shallow, deep, codes = fit_encoders(row, features, seed)
    clusters = find_clusters(codes[:MAX_CORES])
    count = len(clusters.cores)
    model["centre"], model["core_count"] = codes[:MAX_CORES].mean(axis=0), count
    model["epsilon"], model["reach"] = clusters.epsilon, clusters.reach
    model["cores"][:, :count] = clusters.directions[clusters.cores].T
    model["core_cluster"][:count] = clusters.labels[clusters.cores]
    for cluster in range(clusters.labels.max() + 1):
        members = clusters.labels == cluster
        model["cluster_size"][cluster] = members.sum()
        model["cluster_sum"][cluster] = clusters.directions[members].sum(axis=0)
        model["cluster_features"][cluster] = np.median(features[:MAX_CORES][members], axis=0)
        model["index_mean"][cluster] = clusters.indices[members].mean()
        model["index_spread"][cluster] = max(clusters.indices[members].std(), 1e-6)
    fit_remoteness(row, np.hstack([shallow, deep]), large[order], held[order], seed)
    return row


@kernel
def _measure(model: Tadfm, work: Work, segments: Table, found: Table) -> None:
    for row in range(len(segments)):
        for index in range(len(work.features)):
            work.features[index] = segments[row].features[index]
        encode(model, work)
        found[row] = remoteness(model, work, segments[row].large)


def remoteness_of(model: Tadfm, segments: Table) -> Table:
    found = np.empty(len(segments))
    _measure(model, Work.blank(), segments, found)
    return found
