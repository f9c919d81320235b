import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wakeline.models.tadfm import scoring as tadfm
from wakeline.models.tadfm.fitting import find_clusters, fit_encoders, fit_tadfm
from wakeline.models.tadfm.manners import cluster_manners


def features_of(east, north):
    work = tadfm.Work.blank()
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
    model, work = tadfm.Tadfm.blank(), tadfm.Work.blank()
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


@pytest.fixture(scope="module")
def learned(segments):
    rows = np.arange(len(segments))
    return fit_tadfm(segments, large=rows % 2 == 0, held=rows % 8 < 2, seed=0)


def encoded(model, features):
    work = tadfm.Work.blank()
    work["features"] = features
    tadfm.encode(model, work)
    return work


def test_a_new_segment_finds_its_cluster_and_a_strange_one_is_anomalous(segments, learned):
    turns = np.linspace(0, 25, 30)
    tried = *np.median([segments[0::2], segments[1::2]], axis=1), features_of(400 * np.sin(turns), 400 * np.cos(turns))
    found = [tadfm.find_cluster(learned, encoded(learned, features)) for features in tried]
    assert found[0][0] != found[1][0]
    assert [cluster == tadfm.NOISE or sigmas <= -tadfm.SIGMAS for cluster, sigmas in found] == [False, False, True]


def test_what_small_vessels_do_is_remote_for_a_ship(segments, learned):
    pottering = encoded(learned, np.median(segments[1::2], axis=0))
    assert tadfm.remoteness(learned, pottering, False) < 1 < tadfm.remoteness(learned, pottering, True)


def test_clusters_are_named_for_their_manner(learned):
    assert {manner.name for _, manner in cluster_manners(learned)} == {"steady transit", "working"}


def test_clusters_that_shade_into_one_another_are_parted():
    random = np.random.default_rng(0)
    angles = np.concatenate([random.normal(np.repeat([0, 2, 4], 300), 0.1), random.uniform(0, 2 * np.pi, 600)])
    labels = find_clusters(np.column_stack([np.cos(angles), np.sin(angles)])).labels
    assert len({np.bincount(part[part >= 0]).argmax() for part in labels[:900].reshape(3, -1)}) == 3
    assert np.mean(labels == tadfm.NOISE) < 0.05
