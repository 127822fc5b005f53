import numpy as np
import pytest
from scipy import stats
from truths import MIXED, brute_force

import pmfviz as pv
from pmfviz.geometry.named import NAMES
from pmfviz.scattering.samplers import METHODS, samples_needed

POLYTOPES = [pv.polytope(name, 3) for name in NAMES] + [
    pv.Polytope.parse(MIXED),
    pv.Polytope.parse("|s1|, |s2| <= 1; s1 + s2 <= 1.8"),
    pv.Polytope.from_vertices(np.random.default_rng(0).standard_normal((12, 4)) ** 3),
]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("polytope", POLYTOPES, ids=repr)
def test_samples_are_inside_and_repeatable(polytope, method):
    samples = pv.sample(polytope, 150, method, seed=3)
    normals, bounds = polytope.halfspaces
    assert samples.shape == (150, polytope.dim)
    assert (samples @ normals.T - bounds).max() < 1e-9
    np.testing.assert_array_equal(samples, pv.sample(polytope, 150, method, seed=3))


@pytest.mark.parametrize("polytope", POLYTOPES, ids=repr)
def test_the_fewest_scattered_samples_pass_without_a_vertex(polytope):
    needed = samples_needed(polytope, "scattered")
    for seed in range(5):
        samples = pv.sample(polytope, needed, "scattered", seed)
        assert brute_force(samples, polytope)[2]
        assert np.linalg.norm(samples[:, None] - polytope.vertices, axis=2).min() > 1e-6
    with pytest.raises(pv.InputError, match=f"at least {needed}"):
        pv.sample(polytope, needed - 1, "scattered")


@pytest.mark.parametrize("rank", [3, 7])
def test_uniform_samples_have_the_known_marginal(rank):
    named = pv.polytope("nonnegative-sparse", rank)
    for polytope in (named, pv.Polytope.from_vertices(named.vertices)):
        samples = pv.sample(polytope, 4000, "uniform", 0)
        assert stats.kstest(samples[:, 0], stats.beta(1, rank).cdf).pvalue > 0.001


def test_the_copula_has_kendalls_tau():
    samples = pv.sample(pv.polytope("antisparse", 3), 5000, "correlated", 0, correlation=0.6)
    tau = stats.kendalltau(samples[:, 0], samples[:, 2]).statistic
    assert tau == pytest.approx(2 / np.pi * np.arcsin(0.6), abs=0.03)
