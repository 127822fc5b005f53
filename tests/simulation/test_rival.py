import numpy as np
import pytest
from truths import signed_permutations

import pmfviz as pv
from pmfviz.geometry.named import NAMES

SQUARE = pv.polytope("antisparse", 2)


@pytest.mark.parametrize("seed", [0, 2, 7])
@pytest.mark.parametrize("name", NAMES)
def test_few_uniform_samples_have_a_rival_in_every_polytope(name, seed):
    polytope = pv.polytope(name, 3)
    samples = pv.sample(polytope, 15, seed=seed)
    rival = pv.find_rival(samples, polytope)
    normals, bounds = polytope.halfspaces
    assert (samples @ rival.map.T @ normals.T - bounds).max() < 1e-5
    assert abs(np.linalg.det(rival.map)) > 1
    assert np.count_nonzero(rival.map.round(3)) > 3


def test_scattered_samples_have_none():
    simplex = pv.polytope("simplex", 3)
    assert pv.find_rival(pv.sample(simplex, 20, "scattered", 0), simplex) is None


def test_the_octagon_has_a_rival_only_when_regular():
    rival = pv.find_rival(signed_permutations(2, 2**0.5 - 1), SQUARE)
    np.testing.assert_allclose(np.abs(rival.map), 0.5**0.5, atol=1e-4)
    assert pv.find_rival(signed_permutations(2, 0.6), SQUARE) is None
