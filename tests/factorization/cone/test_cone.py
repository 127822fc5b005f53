import numpy as np
import pytest
import torch
from truths import blends

import pmfviz as pv
from pmfviz.factorization.cone.objective import Objective


def fit_cone(data, rank=3, **options):
    return pv.factorize(data, pv.polytope("simplex", rank), normalize=True, **options)


def test_the_derivatives_are_those_of_the_value():
    rng = np.random.default_rng(0)
    scores, axes, corners, step = (
        torch.tensor(rng.normal(size=shape)) for shape in ((4, 200), (4, 9), (2, 4, 4), (2, 4, 4))
    )
    objective = Objective(scores, 0.7, 0.1, axes, torch.ones(2, 4, dtype=torch.float64))
    here, there = objective(corners), objective(corners + 1e-7 * step)
    slopes = (here.gradient * step).sum(dim=(1, 2))
    np.testing.assert_allclose((there.value - here.value) / 1e-7, slopes, rtol=1e-4)
    bends = torch.einsum("zakbl,zbl->zak", here.hessian, step)
    np.testing.assert_allclose((there.gradient - here.gradient) / 1e-7, bends, atol=1e-3)


@pytest.mark.parametrize("rank", [2, 3, 6])
@pytest.mark.parametrize(("noise", "angle"), [(0, 0.01), (1e-5, 0.02), (1e-3, 0.3), (0.03, 2)])
def test_dark_rows_do_not_spoil_the_profiles(rank, noise, angle):
    data, mixing, _ = blends(count=3000, rank=rank, noise=noise, brightness=2)
    fit = fit_cone(data, rank)
    assert pv.spectral_angle(fit.mixing, mixing) < angle
    assert fit.status == pv.Status.CONVERGED
    assert fit.mixing.min() >= 0
    np.testing.assert_allclose(fit.mixing.sum(axis=0), 1)


def test_heavy_tailed_counts_keep_their_bright_rows():
    _, mixing, amounts = blends(count=8000, features=7, rank=2, brightness=2.5)
    counts = np.random.default_rng(0).poisson(20 * amounts @ mixing.T)
    for fit in (fit_cone(counts, 2), pv.factorize(counts, pv.polytope("nonnegative-sparse", 2))):
        assert (counts[fit.outliers] ** 2).sum() < 0.01 * (counts**2).sum()
        assert pv.spectral_angle(fit.mixing, mixing) < 2


def test_signed_samples_are_no_cone():
    with pytest.raises(pv.InputError, match="nonnegative"):
        fit_cone(np.random.default_rng(0).normal(size=(200, 3)) @ blends()[1].T)
