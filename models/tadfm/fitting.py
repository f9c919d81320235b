"""Learns TAD-FM: two tied-weight auto-encoders, then DBSCAN on the cosine of their codes."""

from typing import NamedTuple

import numpy as np
import torch
from sklearn.cluster import DBSCAN
from sklearn.neighbors import NearestNeighbors

from wakeline.models.arrays import Row, Table, blank_row
from wakeline.models.tadfm.scoring import DEEP, MAX_CLUSTERS, MAX_CORES, MIXED, NOISE, TADFM

MIN_POINTS = 20
_CORE_SHARE = 0.9  # epsilon is read off the k-distance curve where this share of the segments are cores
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


def fit_encoders(model: Row, features: Table, seed: int) -> Codes:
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
    reach: float
    indices: Table  # each segment's similarity index within its cluster


def find_clusters(codes: Table) -> Clusters:
    centred = codes.astype(float) - codes.mean(axis=0)
    directions = centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-9)
    least = max(2, min(MIN_POINTS, len(codes) // 10))
    distances, _ = NearestNeighbors(n_neighbors=least, metric="cosine").fit(directions).kneighbors(directions)
    reach = max(float(np.quantile(distances[:, -1], _CORE_SHARE)), 1e-4)
    found = DBSCAN(reach, min_samples=least, metric="cosine").fit(directions)
    labels = np.where(found.labels_ < MAX_CLUSTERS, found.labels_, NOISE)
    indices = np.full(len(codes), np.nan)
    for cluster in range(labels.max() + 1):
        members = labels == cluster
        indices[members] = directions[members] @ directions[members].sum(axis=0)
    cores = found.core_sample_indices_
    return Clusters(directions, labels, cores[labels[cores] != NOISE], reach, indices)


def fit_tadfm(features: Table, seed: int) -> Row:
    model = blank_row(TADFM)
    features = np.random.default_rng(seed).permutation(features)[: 10 * MAX_CORES]
    codes = fit_encoders(model, features, seed).mixed[:MAX_CORES]
    clusters = find_clusters(codes)
    count = len(clusters.cores)
    model["centre"], model["reach"], model["core_count"] = codes.mean(axis=0), clusters.reach, count
    model["cores"][:, :count] = clusters.directions[clusters.cores].T
    model["core_cluster"][:count] = clusters.labels[clusters.cores]
    for cluster in range(clusters.labels.max() + 1):
        members = clusters.labels == cluster
        model["cluster_size"][cluster] = members.sum()
        model["cluster_sum"][cluster] = clusters.directions[members].sum(axis=0)
        model["index_mean"][cluster] = clusters.indices[members].mean()
        model["index_spread"][cluster] = max(clusters.indices[members].std(), 1e-6)
    return model
