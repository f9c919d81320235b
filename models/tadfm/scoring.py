"""TAD-FM's scoring side: shallow features, the two encoders, and the test against the learned clusters."""

import math
from typing import Annotated

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled, kernel
from wakeline.base.toolkit.records import Record, f8, i8

SERIES = ("change of speed", "distance per step", "change of direction", "change of acceleration")
STATISTICS = ("mean", "least", "greatest", "lower quartile", "median", "upper quartile", "spread")
SHALLOW, DEEP, MIXED = len(SERIES) * len(STATISTICS), 10, 15
JOINED = SHALLOW + DEEP
MAX_POINTS = 160
MAX_CORES = 2000
MAX_CLUSTERS = 64
NOISE, NOT_SCORED = -1, -2
SIGMAS = 1.645
LENGTH_RATIO_LIMIT = 0.7

MEAN_LEG, MEAN_TURN, SPEED_CHANGE_SPREAD = (
    SERIES.index(series) * len(STATISTICS) + STATISTICS.index(statistic)
    for series, statistic in (
        ("distance per step", "mean"),
        ("change of direction", "mean"),
        ("change of speed", "spread"),
    )
)
POINT_S = 30
PROTOTYPES = 512
SIZES = 2  # small vessels, and large ships


class Tadfm(Record):
    # Features become asinh(x / unit), which tames their tails, and then span 0 to 1.
    unit: Annotated[Table, "<f8", SHALLOW] = 1.0  # type: ignore[assignment]
    low: Annotated[Table, "<f8", SHALLOW]
    span: Annotated[Table, "<f8", SHALLOW] = 1.0  # type: ignore[assignment]
    deep_weights: Annotated[Table, "<f8", DEEP, SHALLOW]
    deep_bias: Annotated[Table, "<f8", DEEP]
    mixed_weights: Annotated[Table, "<f8", MIXED, JOINED]
    mixed_bias: Annotated[Table, "<f8", MIXED]
    centre: Annotated[Table, "<f8", MIXED]  # sigmoid codes are all positive, so only centred ones differ in direction
    epsilon: f8  # DBSCAN's, as a cosine distance
    reach: f8  # farther than this from every core, a segment is noise
    core_count: i8
    cores: Annotated[Table, "<f4", MIXED, MAX_CORES]
    core_cluster: Annotated[Table, "<i8", MAX_CORES]
    cluster_size: Annotated[Table, "<i8", MAX_CLUSTERS]
    cluster_sum: Annotated[Table, "<f8", MAX_CLUSTERS, MIXED]
    cluster_features: Annotated[Table, "<f4", MAX_CLUSTERS, SHALLOW]  # medians, to put it into words
    index_mean: Annotated[Table, "<f8", MAX_CLUSTERS]
    index_spread: Annotated[Table, "<f8", MAX_CLUSTERS]
    prototypes: Annotated[Table, "<f4", SIZES, JOINED, PROTOTYPES]  # that stand for each size's segments
    far: Annotated[Table, "<f8", SIZES] = np.inf  # type: ignore[assignment]  # 99 in 100 lie nearer to a prototype


class Work(Record):
    east: Annotated[Table, "<f8", MAX_POINTS]
    north: Annotated[Table, "<f8", MAX_POINTS]
    series: Annotated[Table, "<f8", len(SERIES), MAX_POINTS]
    features: Annotated[Table, "<f4", SHALLOW]
    joined: Annotated[Table, "<f8", JOINED]
    code: Annotated[Table, "<f8", MIXED]  # centred
    sums: Annotated[Table, "<f4", MAX_CORES]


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
def shallow_features(work: Work, points: int) -> None:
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
def encode(model: Tadfm, work: Work) -> None:
    """From `work.features` to the mixed code, in `work.code`."""
    for index in range(SHALLOW):
        scaled = (math.asinh(work.features[index] / model.unit[index]) - model.low[index]) / model.span[index]
        work.joined[index] = min(1.0, max(0.0, scaled))
    for unit in range(DEEP):
        work.joined[SHALLOW + unit] = _sigmoid_unit(model.deep_weights[unit], model.deep_bias[unit], work.joined)
    for unit in range(MIXED):
        code = _sigmoid_unit(model.mixed_weights[unit], model.mixed_bias[unit], work.joined)
        work.code[unit] = code - model.centre[unit]


@kernel
def find_cluster(model: Tadfm, work: Work) -> tuple[int, float]:
    """The cluster of `work.code`, and its similarity index there, in sigmas."""
    norm = 1e-18
    for unit in range(MIXED):
        norm += work.code[unit] ** 2
    similarity, count, norm = work.sums, model.core_count, math.sqrt(norm)
    for core in range(count):
        similarity[core] = 0
    for unit in range(MIXED):
        part, cores = np.float32(work.code[unit] / norm), model.cores[unit]
        for core in range(count):
            similarity[core] += part * cores[core]
    nearest, best = 0, np.float32(-1)
    for core in range(count):
        if similarity[core] > best:
            nearest, best = core, similarity[core]
    if 1.0 - best > model.reach:
        return NOISE, np.nan
    cluster, index = model.core_cluster[nearest], 0.0
    for unit in range(MIXED):
        index += work.code[unit] / norm * model.cluster_sum[cluster, unit]
    return cluster, (index - model.index_mean[cluster]) / model.index_spread[cluster]


@kernel
def remoteness(model: Tadfm, work: Work, large: bool) -> float:
    """How far `work.joined` is from what vessels of this size were seen to do. One segment in a hundred passes 1."""
    squares, size = work.sums, int(large)
    for prototype in range(PROTOTYPES):
        squares[prototype] = 0
    for unit in range(JOINED):
        part, prototypes = np.float32(work.joined[unit]), model.prototypes[size, unit]
        for prototype in range(PROTOTYPES):
            squares[prototype] += (part - prototypes[prototype]) * (part - prototypes[prototype])
    least = squares[0]
    for prototype in range(PROTOTYPES):
        least = min(least, squares[prototype])
    return math.sqrt(least) / model.far[size]
