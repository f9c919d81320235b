import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from wakeline.models.arrays import blank_row
from wakeline.models.detector import cues
from wakeline.models.detector.fitting import cue_bits, fit_surprise
from wakeline.models.tadfm import scoring as tadfm
from wakeline.models.tadfm.fitting import find_clusters, fit_encoders, fit_tadfm


def features_of(east, north):
    work = blank_row(tadfm.WORK)
    work["east"][: len(east)], work["north"][: len(east)] = east, north
    tadfm.shallow_features(work, len(east))
    return work["features"].copy()


@given(st.integers(4, 61), st.integers(0, 999))
def test_shallow_features_are_seven_statistics_of_four_series(points, seed):
    path = np.random.default_rng(seed).normal(50, 40, (points, 2)).cumsum(axis=0) @ [1, 1j]
    legs = np.diff(path)
    series = np.diff(abs(legs)), abs(legs), abs(np.angle(legs[1:] / legs[:-1], deg=True)), np.diff(abs(legs), 2)
    expected = [[s.mean(), s.min(), s.max(), *np.quantile(s, [0.25, 0.5, 0.75]), s.std()] for s in series]
    assert features_of(path.real, path.imag) == pytest.approx(np.ravel(expected), abs=1e-3)


@pytest.fixture(scope="module")
def segments():
    random = np.random.default_rng(0)
    paths = [random.normal([speed, 0], noise, (30, 2)).cumsum(axis=0) for speed, noise in [(200, 2), (40, 15)] * 150]
    return np.array([features_of(*path.T) for path in paths])


def test_compiled_encoders_equal_torchs(segments):
    model, work = blank_row(tadfm.TADFM), blank_row(tadfm.WORK)
    for features, expected in zip(segments, fit_encoders(model, segments, 0).mixed, strict=True):
        work["features"] = features
        tadfm.encode(model, work)
        assert work["code"] == pytest.approx(expected, abs=1e-5)


def test_the_similarity_index_is_a_row_sum_of_the_clusters_cosine_matrix():
    codes = np.random.default_rng(0).normal(np.repeat(np.eye(3) * 9, 80, axis=0), 1)
    clusters = find_clusters(codes)
    members = clusters.directions[clusters.labels == 1]
    assert clusters.labels.max() == 2
    assert clusters.indices[clusters.labels == 1] == pytest.approx((members @ members.T).sum(axis=1))


def test_a_new_segment_finds_its_cluster_and_a_strange_one_is_anomalous(segments):
    model, work, found = fit_tadfm(segments, 0), blank_row(tadfm.WORK), []
    turns = np.linspace(0, 25, 30)
    for features in (
        *np.median([segments[0::2], segments[1::2]], axis=1),
        features_of(400 * np.sin(turns), 400 * np.cos(turns)),
    ):
        work["features"] = features
        found.append(tadfm.judge(model, work))
    assert sorted(cluster for cluster, _, _ in found[:2]) == [0, 1]
    assert [cluster == tadfm.NOISE or sigmas <= -tadfm.SIGMAS for cluster, sigmas, _ in found] == [False, False, True]


def test_a_cues_bits_are_its_tail_probability_in_its_context():
    torch.set_num_threads(1)
    random = np.random.default_rng(0)
    context, values = np.zeros((40_000, cues.CONTEXT), np.float32), np.zeros((40_000, cues.CUE_COUNT), np.float32)
    context[::2, 0] = 1
    values[:, cues.TURN] = random.exponential(np.where(context[:, 0], 60, 10))
    bits = cue_bits(fit_surprise(values, context, np.ones(40_000), 0), values, context)[:, cues.TURN]
    for half in (bits[0::2], bits[1::2]):
        assert [np.mean(half > level) for level in (2, 5)] == pytest.approx([1 / 4, 1 / 32], rel=0.4)
