import numpy as np
import pytest
from truths import blends

import pmfviz as pv

CUBE, SIMPLEX = pv.polytope("antisparse", 3), pv.polytope("simplex", 3)


def test_noise_is_not_explained():
    fit = pv.factorize(np.random.default_rng(0).normal(size=(500, 40)), CUBE)
    assert (fit.status, fit.converged) == (pv.Status.UNEXPLAINED, False)


def test_half_the_true_rank_is_not_explained():
    mixture = pv.mix(pv.sample(pv.polytope("antisparse", 6), 900, "uniform", 0), 12, seed=0)
    assert pv.factorize(mixture.data, CUBE).status == pv.Status.UNEXPLAINED


def test_wild_cells_with_wild_uncertainties_are_explained():
    rng = np.random.default_rng(0)
    mixture = pv.mix(pv.sample(CUBE, 300, "scattered", 0), 12, seed=0)
    sigma = np.where(rng.random((300, 12)) < 0.05, 50, 1e-3)
    fit = pv.factorize(mixture.data + sigma * rng.normal(size=sigma.shape), CUBE, sigma=sigma)
    assert fit.status == pv.Status.CONVERGED
    assert pv.sir(fit.mixing, mixture.mixing) > 50
    assert fit.q == pytest.approx(0.75, abs=0.15)  # 3 of 12 degrees of freedom go to the sources


def test_few_narrow_rows_with_many_gaps_say_so():
    data = blends(count=40, features=6, noise=0.02)[0]
    data[np.random.default_rng(0).random(data.shape) < 0.3] = np.nan
    assert pv.factorize(data, SIMPLEX, normalize=True).status == pv.Status.TOO_MANY_GAPS


def test_a_limit_is_an_input_error_of_its_own_kind():
    with pytest.raises(pv.LimitError):
        pv.factorize(np.eye(50), pv.polytope("antisparse", 41))
    assert issubclass(pv.LimitError, pv.InputError)
    assert issubclass(pv.SolveError, pv.InputError)


@pytest.mark.parametrize(
    ("method", "option"),
    [("det-max", {"iterations": 5})]
    + [
        ("alternating", option)
        for option in (
            {"rounds": 2},
            {"init": "nndsvd"},
            {"noise": 0.1},
            {"offset": True},
            {"nonnegative": True},
            {"sigma": np.ones(20)},
        )
    ],
    ids=str,
)
def test_an_option_that_the_method_does_not_use_is_refused(method, option):
    with pytest.raises(pv.InputError, match=f"no use for {next(iter(option))}"):
        pv.factorize(blends()[0], CUBE, method=method, **option)
