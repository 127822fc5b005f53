import numpy as np
import pytest

import pmfviz as pv


def well_mixed(seed, noise):
    """Profiles with zeros, and no sample near a corner."""
    rng = np.random.default_rng(seed)
    mixing = rng.random((15, 3)) * (rng.random((15, 3)) < 0.6) + 0.5 * np.eye(15, 3)
    data = rng.dirichlet([0.8, 0.8, 3], 600) @ mixing.T
    return data * (1 + noise * rng.normal(size=data.shape))


@pytest.mark.parametrize("name", ["simplex", "nonnegative-sparse", "nonnegative-antisparse"])
def test_nonnegative_data_gets_a_nonnegative_mixing_that_fits_as_well(name):
    polytope, lowest = pv.polytope(name, 3), []
    for seed in range(4):
        data = well_mixed(seed, 0.03)
        fit, free = pv.factorize(data, polytope), pv.factorize(data, polytope, nonnegative=False)
        lowest.append(free.mixing.min())
        assert fit.mixing.min() >= 0
        assert fit.residual < 1.2 * free.residual
    assert min(lowest) < 0


def test_an_exact_fit_proves_a_negative_entry():
    simplex = pv.polytope("simplex", 3)
    sources = np.array([[0.7, 0.3, 0], [0.3, 0.7, 0]])
    sources = np.vstack([np.roll(sources, shift, axis=1) for shift in range(3)])
    mixing = np.vstack([np.eye(3) + 0.2, [-0.2, 1, 1]])
    assert (sources @ mixing.T).min() > 0
    assert pv.sir(pv.factorize(sources @ mixing.T, simplex).mixing, mixing) > 60
    assert pv.factorize(sources @ mixing.T, simplex, nonnegative=True).mixing.min() >= 0
