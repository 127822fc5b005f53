import numpy as np
import pytest
from sklearn.decomposition._nmf import _initialize_nmf
from sklearn.utils.estimator_checks import parametrize_with_checks
from truths import signed_permutations

import pmfviz as pv
from pmfviz.simulation.by_hand import Puzzle

SQUARE = pv.polytope("antisparse", 2)


@parametrize_with_checks([pv.PMF()])
def test_scikit_learn_accepts_the_estimator(estimator, check):
    check(estimator)


def test_the_estimator_names_its_features():
    data = pv.mix(pv.sample(SQUARE, 50, "scattered", 0), 4, seed=0).data
    assert pv.PMF().fit(data).get_feature_names_out().tolist() == ["pmf0", "pmf1"]


def low_rank(seed, rank=4):
    rng = np.random.default_rng(seed)
    return rng.random((30, rank)) ** 3 @ rng.random((rank, 20)) ** 3


@pytest.mark.parametrize(("fill", "init"), [("zeros", "nndsvd"), ("mean", "nndsvda")])
@pytest.mark.parametrize("seed", range(4))
def test_nndsvd_matches_scikit_learn(seed, fill, init):
    left, right = pv.nndsvd(low_rank(seed), 4, fill=fill)
    their_left, their_right = _initialize_nmf(low_rank(seed), 4, init=init, random_state=0)
    np.testing.assert_allclose(left, their_left, atol=1e-6)
    np.testing.assert_allclose(right, their_right.T, atol=1e-6)


@pytest.mark.parametrize("matrix", [np.zeros((6, 5)), np.ones((6, 5)), low_rank(0, 2)])
def test_no_nan_below_full_rank(matrix):
    factors = [*pv.nndsvd(matrix, 4), *pv.nndsvd_tri(matrix, 3, 4), *pv.nmf(matrix, 4)]
    assert all(np.all(factor >= 0) for factor in [*factors, *pv.tri_factorize(matrix, 3, 4)])


def test_tri_starts_are_those_of_the_matrix_and_its_transpose():
    left, right = pv.nndsvd_tri(low_rank(1), 2, 3)
    np.testing.assert_allclose(left, pv.nndsvd(low_rank(1), 2)[0], atol=1e-10)
    np.testing.assert_allclose(right, pv.nndsvd(low_rank(1).T, 3)[0], atol=1e-10)


def test_nonnegative_factorizations_fit():
    matrix = low_rank(2)
    left, right = pv.nmf(matrix, 4)
    first, middle, last = pv.tri_factorize(matrix, 4, 4)
    for product in (left @ right.T, first @ middle @ last.T):
        assert np.linalg.norm(product - matrix) < 0.01 * np.linalg.norm(matrix)


def test_scores_on_a_known_turn():
    turn = np.radians(10)
    turned = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
    assert pv.sir(turned[:, ::-1] * [3, -2], np.eye(2)) == pytest.approx(
        -20 * np.log10(np.tan(turn))
    )
    assert pv.spectral_angle(turned[:, ::-1], np.eye(2)) == pytest.approx(10)


@pytest.mark.parametrize("nonnegative", [False, True])
def test_mixing_has_the_condition_and_noise_asked_for(nonnegative):
    sources = pv.sample(pv.polytope("sparse", 3), 5000, seed=0)
    mixture = pv.mix(sources, 7, snr=20, condition=50, nonnegative=nonnegative, seed=0)
    clean = sources @ mixture.mixing.T
    assert np.linalg.cond(mixture.mixing) == pytest.approx(50)
    assert np.linalg.norm(mixture.data - clean) / np.linalg.norm(clean) == pytest.approx(
        0.1, rel=0.03
    )


def test_correlation_defeats_ica_and_not_det_max():
    mixture = pv.mix(pv.sample(SQUARE, 3000, "correlated", 0, correlation=0.7), seed=0)
    scores = {each.method: each.sir for each in pv.compare(mixture, SQUARE, iterations=100)}
    assert scores["Det-Max"] > 30 > 15 > scores["FastICA"]
    assert "NMF" not in scores


def test_the_octagon_has_a_rival_only_when_regular():
    rival = pv.find_rival(signed_permutations(2, 2**0.5 - 1), SQUARE)
    np.testing.assert_allclose(np.abs(rival.map), 0.5**0.5, atol=1e-4)
    assert pv.find_rival(signed_permutations(2, 0.6), SQUARE) is None


def test_recovery_is_at_least_as_likely_as_passing():
    found = pv.recovery_map(SQUARE, sizes=[1, 25, 200], inflations=[0.9, 1.8], trials=4)
    assert np.all(found.recovered >= found.passed)
    assert found.passed[:, -1].tolist() == [0, 1]


def test_each_puzzle_can_be_solved():
    puzzle = Puzzle.of(pv.sample(SQUARE, 50, "scattered", 0), SQUARE, seed=4)
    solved = puzzle.attempt(*puzzle.solution)
    assert (solved.outside, solved.determinant) == (0, pytest.approx(1))
    assert puzzle.attempt(0, 0, 3, 3).outside > 0


def test_the_sample_size_for_a_square_follows_the_targets():
    square = pv.polytope("antisparse", 2)
    # N uniform samples leave gaps of about 1/N at the facets, so 20 dB more takes 10 times as many.
    rough, fine = (pv.samples_to_recover(square, sir=sir).samples for sir in (20, 40))
    assert 4 <= fine / rough <= 32
    hopeless = pv.samples_to_recover(square, "inflated", inflation=0.9, most=100)
    assert hopeless.samples is None
    assert max(hopeless.tried) == 100
    with pytest.raises(pv.InputError, match="not identifiable"):
        pv.samples_to_recover(pv.Polytope.parse(pv.GALLERY["Regular hexagon (not identifiable)"]))
