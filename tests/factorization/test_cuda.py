"""Each path through the solvers gives on a GPU what it gives on the processor."""

import numpy as np
import pytest
import torch
from truths import MIXED

import pmfviz as pv
from pmfviz.geometry.named import NAMES

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")

CUBE, SIMPLEX = pv.polytope("antisparse", 3), pv.polytope("simplex", 3)
RANDOM = np.random.default_rng(0)
PROFILES = RANDOM.lognormal(0, 1, (3, 12))
BLENDS = pv.sample(SIMPLEX, 400, "scattered", 0) @ PROFILES
NOISY = BLENDS * RANDOM.lognormal(0, 0.3, (400, 1)) + RANDOM.normal(0, 0.01, BLENDS.shape)
GAPPY = np.where(RANDOM.random(NOISY.shape) < 0.1, np.nan, NOISY)


def mixed(polytope, noise=0.0):
    data = pv.mix(pv.sample(polytope, 400, "scattered", 0), 6, seed=0).data
    return data + np.random.default_rng(1).normal(0, noise, data.shape)


CASES = {
    **{name: (mixed(pv.polytope(name, 3)), pv.polytope(name, 3), {}) for name in NAMES},
    "typed": (mixed(pv.Polytope.parse(MIXED)), pv.Polytope.parse(MIXED), {}),
    "noise and an offset": (mixed(CUBE, 0.01) + 3, CUBE, {"offset": True}),
    "bound and history": (mixed(CUBE), CUBE, {"bound": True, "history": True}),
    "nndsvd": (BLENDS, SIMPLEX, {"init": "nndsvd"}),
    "cone": (NOISY, SIMPLEX, {"normalize": True}),
    "gaps": (GAPPY, SIMPLEX, {"normalize": True}),
    "sigma": (GAPPY, SIMPLEX, {"normalize": True, "sigma": 0.01 + 0.01 * np.abs(NOISY)}),
    "counts": (RANDOM.poisson(200 * BLENDS), SIMPLEX, {"normalize": True}),
    "projected-ascent": (mixed(CUBE), CUBE, {"method": "projected-ascent", "iterations": 200}),
    "alternating": (mixed(CUBE), CUBE, {"method": "alternating", "iterations": 200}),
}


@pytest.mark.parametrize("case", CASES)
def test_a_fit_is_that_of_the_processor(case):
    data, polytope, options = CASES[case]
    here, there = (pv.factorize(data, polytope, device=d, **options) for d in ("cpu", "cuda"))
    assert there.status == here.status
    np.testing.assert_allclose(there.mixing, here.mixing, atol=1e-3 * np.abs(here.mixing).max())
    np.testing.assert_allclose(there.sources, here.sources, atol=1e-3)
    np.testing.assert_allclose(there.transform(data[:9]), here.transform(data[:9]), atol=1e-3)


@pytest.mark.parametrize(
    ("method", "ranks"),
    [("nndsvd", [3]), ("nndsvd_tri", [3, 2]), ("nmf", [3]), ("tri_factorize", [3, 2])],
)
def test_a_nonnegative_baseline_is_that_of_the_processor(method, ranks):
    here, there = (getattr(pv, method)(BLENDS, *ranks, device=d) for d in ("cpu", "cuda"))
    for expected, found in zip(here, there, strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-6)
