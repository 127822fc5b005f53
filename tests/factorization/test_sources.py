import cvxpy as cp
import numpy as np
import pytest
import torch
from scipy.optimize import nnls
from truths import MIXED

import pmfviz as pv
from pmfviz.factorization.sources import sources_of
from pmfviz.geometry.named import NAMES


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    "polytope", [*(pv.polytope(name, 5) for name in NAMES), pv.Polytope.parse(MIXED)], ids=repr
)
def test_sources_are_the_constrained_least_squares(polytope, weighted):
    rng = np.random.default_rng(0)
    mixing = pv.mix(np.eye(polytope.dim), 8, condition=30, seed=0).mixing
    rows = rng.normal(size=(25, polytope.dim)) @ mixing.T + 0.1 * rng.normal(size=(25, 8))
    precision = rng.lognormal(0, 1.5, rows.shape) if weighted else np.ones_like(rows)
    given = torch.tensor(precision) if weighted else None
    found = sources_of(torch.tensor(rows), given, torch.tensor(mixing), polytope)[1].T.numpy()
    best, (A, b) = cp.Variable(found.shape), polytope.halfspaces
    cost = cp.sum_squares(cp.multiply(np.sqrt(precision), rows - best @ mixing.T))
    least = cp.Problem(cp.Minimize(cost), [best @ A.T <= np.tile(b, (25, 1))]).solve(cp.CLARABEL)
    assert polytope.contains(found).all()
    assert (precision * (rows - found @ mixing.T) ** 2).sum() == pytest.approx(least, rel=1e-6)


@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
def test_amounts_are_those_of_lawson_and_hanson(scale):
    rng = np.random.default_rng(1)
    mixing, rows = rng.random((15, 9)), rng.normal(0.3, 1, (300, 15))
    found = sources_of(torch.tensor(scale * rows), None, torch.tensor(mixing), None)[1].T.numpy()
    np.testing.assert_allclose(found / scale, [nnls(mixing, row)[0] for row in rows], atol=1e-8)
