"""TAD-FM's scoring side: shallow features, the two encoders, and the test against the learned clusters."""

import math

import numpy as np

from wakeline.models.arrays import Row, Table
from wakeline.models.compiled import compiled, kernel

SERIES = ("change of speed", "distance per step", "change of direction", "change of acceleration")
STATISTICS = ("mean", "least", "greatest", "lower quartile", "median", "upper quartile", "spread")
SHALLOW, DEEP, MIXED = len(SERIES) * len(STATISTICS), 10, 15
MAX_POINTS = 160
MAX_CORES = 2000
MAX_CLUSTERS = 64
NOISE, NOT_SCORED = -1, -2
SIGMAS = 1.645
LENGTH_RATIO_LIMIT = 0.7

TADFM = np.dtype(
    [
        # Features become asinh(x / unit), which tames their tails, and then span 0 to 1.
        *((name, "<f8", (SHALLOW,)) for name in ("unit", "low", "span")),
        ("deep_weights", "<f8", (DEEP, SHALLOW)),
        ("deep_bias", "<f8", (DEEP,)),
        ("mixed_weights", "<f8", (MIXED, SHALLOW + DEEP)),
        ("mixed_bias", "<f8", (MIXED,)),
        ("centre", "<f8", (MIXED,)),  # sigmoid codes are all positive, so only centred ones differ in direction
        ("reach", "<f8"),  # DBSCAN's epsilon, as a cosine distance
        ("core_count", "<i8"),
        ("cores", "<f4", (MIXED, MAX_CORES)),
        ("core_cluster", "<i8", (MAX_CORES,)),
        ("cluster_size", "<i8", (MAX_CLUSTERS,)),
        ("cluster_sum", "<f8", (MAX_CLUSTERS, MIXED)),
        ("index_mean", "<f8", (MAX_CLUSTERS,)),
        ("index_spread", "<f8", (MAX_CLUSTERS,)),
    ]
)
WORK = np.dtype(
    [
        ("east", "<f8", (MAX_POINTS,)),
        ("north", "<f8", (MAX_POINTS,)),
        ("series", "<f8", (len(SERIES), MAX_POINTS)),
        ("features", "<f4", (SHALLOW,)),
        ("joined", "<f8", (SHALLOW + DEEP,)),
        ("code", "<f8", (MIXED,)),
        ("similarity", "<f4", (MAX_CORES,)),
    ]
)


@compiled
def _describe(values: Table, count: int, features: Table, at: int) -> None:
    total = squares = 0.0
    for index in range(count):
        value, place = values[index], index
        total, squares = total + value, squares + value * value
        while place and values[place - 1] > value:
            values[place] = values[place - 1]
            place -= 1
        values[place] = value
    mean = total / count
    features[at], features[at + 1], features[at + 2] = mean, values[0], values[count - 1]
    for quartile in range(1, 4):
        rank = (count - 1) * quartile / 4
        below = int(rank)
        features[at + 2 + quartile] = values[below] + (rank - below) * (
            values[min(below + 1, count - 1)] - values[below]
        )
    features[at + 6] = math.sqrt(max(0.0, squares / count - mean * mean))


@kernel
def shallow_features(work: Row, points: int) -> None:
    """From four or more points at equal intervals in `work.east` and `work.north`, into `work.features`."""
    series = work.series
    last_east = last_north = 0.0
    for leg in range(points - 1):
        east, north = work.east[leg + 1] - work.east[leg], work.north[leg + 1] - work.north[leg]
        series[1, leg] = math.hypot(east, north)
        if leg:
            series[0, leg - 1] = series[1, leg] - series[1, leg - 1]
            cross, dot = last_east * north - last_north * east, last_east * east + last_north * north
            series[2, leg - 1] = abs(math.degrees(math.atan2(cross, dot))) if cross or dot else 0.0
        if leg > 1:
            series[3, leg - 2] = series[0, leg - 1] - series[0, leg - 2]
        last_east, last_north = east, north
    for index, shortfall in enumerate((2, 1, 2, 3)):
        _describe(series[index], points - shortfall, work.features, index * len(STATISTICS))


@compiled
def _sigmoid_unit(weights: Table, bias: float, inputs: Table) -> float:
    for index in range(len(weights)):
        bias += weights[index] * inputs[index]
    return 1 / (1 + math.exp(-bias))


@kernel
def encode(model: Row, work: Row) -> None:
    """From `work.features` to the mixed code, in `work.code`."""
    for index in range(SHALLOW):
        scaled = (math.asinh(work.features[index] / model.unit[index]) - model.low[index]) / model.span[index]
        work.joined[index] = min(1.0, max(0.0, scaled))
    for unit in range(DEEP):
        work.joined[SHALLOW + unit] = _sigmoid_unit(model.deep_weights[unit], model.deep_bias[unit], work.joined)
    for unit in range(MIXED):
        work.code[unit] = _sigmoid_unit(model.mixed_weights[unit], model.mixed_bias[unit], work.joined)


@kernel
def judge(model: Row, work: Row) -> tuple[int, float, float]:
    """The cluster of `work.features`, its similarity index in sigmas, and its distance from any core, in reaches."""
    encode(model, work)
    norm = 1e-18
    for unit in range(MIXED):
        work.code[unit] -= model.centre[unit]
        norm += work.code[unit] ** 2
    similarity, count = work.similarity, model.core_count
    for core in range(count):
        similarity[core] = 0
    for unit in range(MIXED):
        work.code[unit] /= math.sqrt(norm)
        part, cores = np.float32(work.code[unit]), model.cores[unit]
        for core in range(count):
            similarity[core] += part * cores[core]
    nearest, best = 0, similarity[0]
    for core in range(count):
        if similarity[core] > best:
            nearest, best = core, similarity[core]
    distance = (1.0 - best) / model.reach
    if distance > 1:
        return NOISE, np.nan, distance
    cluster, index = model.core_cluster[nearest], 0.0
    for unit in range(MIXED):
        index += work.code[unit] * model.cluster_sum[cluster, unit]
    return cluster, (index - model.index_mean[cluster]) / model.index_spread[cluster], distance
