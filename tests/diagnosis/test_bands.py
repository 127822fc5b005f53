import numpy as np
import pytest

from pmfviz.diagnosis.bands.feasible import feasible_bands
from pmfviz.diagnosis.bands.search import feasible_by_search


def blends(rank, seed, lowest=0.02):
    rng = np.random.default_rng(seed)
    mixing = lowest + rng.random((12, rank)) ** 3
    return mixing / mixing.sum(axis=0), rng.dirichlet([2.0] * rank, 60)


def test_two_components_follow_lawton_and_sylvestre():
    mixing = np.array([[0.5, 0.1], [0.3, 0.3], [0.2, 0.6]])
    bands = feasible_bands(mixing, np.array([[0.8, 0.2], [0.5, 0.5], [0.1, 0.9]]))
    np.testing.assert_allclose(bands.regions[0], [[0.8, 0.2], [1.5, -0.5]])
    np.testing.assert_allclose(bands.regions[1], [[0.1, 0.9], [-0.25, 1.25]])
    np.testing.assert_allclose(bands.low[:, 0], [0.42, 0.3, 0], atol=1e-12)
    np.testing.assert_allclose(bands.high[:, 0], [0.7, 0.3, 0.28])


@pytest.mark.parametrize("rank", [2, 3, 4, 6])
def test_pure_samples_and_pure_features_leave_no_freedom(rank):
    mixing, sources = blends(rank, 0)
    bands = feasible_bands(np.vstack([mixing, np.eye(rank)]), np.vstack([sources, np.eye(rank)]))
    assert bands.exact == (rank <= 3)
    assert bands.angles.max() < 0.01
    np.testing.assert_allclose(bands.low, bands.high, atol=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_the_construction_agrees_with_optimisation(seed):
    mixing, sources = blends(3, seed)
    bands = feasible_bands(mixing, sources)
    found = feasible_by_search(sources, mixing / mixing.sum(axis=1, keepdims=True))
    for k, (exact, searched) in enumerate(zip(bands.regions, found, strict=True)):
        np.testing.assert_allclose(searched.min(axis=0), exact.min(axis=0), atol=0.02)
        np.testing.assert_allclose(searched.max(axis=0), exact.max(axis=0), atol=0.02)
        profiles = searched @ mixing.T
        assert (bands.low[:, k] - 2e-4 <= profiles).all()
        assert (profiles <= bands.high[:, k] + 2e-4).all()


@pytest.mark.parametrize("rank", [3, 4])
def test_the_bands_of_another_feasible_answer_hold_the_truth(rank):
    mixing, sources = blends(rank, 1, lowest=0.2)
    turn = 1.1 * np.eye(rank) - 0.1 / rank
    bands = feasible_bands(mixing @ turn, sources @ np.linalg.inv(turn))
    assert ((bands.low - 1e-9 <= mixing) & (mixing <= bands.high + 1e-9)).all()
    assert (mixing @ turn @ bands.outer.T).min(axis=0) == pytest.approx(0, abs=1e-9)


def test_the_scale_of_a_component_changes_nothing():
    mixing, sources = blends(3, 2)
    scale = np.array([1e3, 1, 1e-2])
    plain, scaled = feasible_bands(mixing, sources), feasible_bands(mixing * scale, sources / scale)
    np.testing.assert_allclose(scaled.high / scale, plain.high, atol=1e-6)
