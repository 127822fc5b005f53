"""Seeded properties of the default fit."""

import numpy as np
import pytest
from truths import MIXED, blends

import pmfviz as pv
from pmfviz.geometry.named import NAMES


def guaranteed_case(rng):
    """A few scattered samples about a core of any size, with copies, in any kind of mixing."""
    rank, kind = int(rng.integers(2, 6)), rng.integers(7)
    if kind < 5:
        polytope = pv.polytope(NAMES[kind], rank)
    elif kind == 5:
        polytope = pv.Polytope.parse(MIXED)
    else:
        polytope = pv.Polytope.from_vertices(rng.normal(size=(6, min(rank, 3))))
    few = pv.samples_needed(polytope)
    outer = [polytope.vertices, pv.sample(polytope, few, "scattered", rng)][rng.integers(2)]
    middle = pv.sample(polytope, 1, "uniform", rng)
    inner = pv.sample(
        polytope, max(few, rng.choice([30, 2000])), rng.choice(["uniform", "scattered"]), rng
    )
    sources = np.vstack([outer, middle + rng.choice([0.02, 0.15, 0.5]) * (inner - middle)])
    copies = np.repeat(rng.choice(sources, 3), rng.choice([0, 3, 500]), axis=0)
    shape = polytope.dim + rng.choice([0, 1, 20]), polytope.dim
    units = 10 ** rng.uniform(-3, 3, (shape[0], 1))
    mixings = [rng.normal(size=shape) * units, rng.random(shape) - 0.15, np.eye(*shape)]
    return polytope, rng.permutation(np.vstack([sources, copies])), mixings[rng.integers(3)]


@pytest.mark.parametrize("seed", range(12))
def test_what_is_guaranteed_is_recovered(seed):
    rng, tried = np.random.default_rng(seed), 0
    while tried < 8:
        polytope, sources, mixing = guaranteed_case(rng)
        if pv.guarantee(pv.check_scattering(sources, polytope), polytope).verdict == "holds":
            fit, tried = pv.factorize(sources @ mixing.T, polytope), tried + 1
            assert pv.sir(fit.mixing, mixing, sources) >= 60
            assert fit.converged


@pytest.mark.parametrize("gaps", [0, 0.1])
@pytest.mark.parametrize(
    ("name", "normalize"), [("simplex", True), ("simplex", False), ("nonnegative-sparse", False)]
)
def test_no_result_depends_on_the_order_of_rows_or_columns(name, normalize, gaps):
    rng, polytope = np.random.default_rng(1), pv.polytope(name, 3)
    data = blends(count=5000, noise=0.01, brightness=0.5 * (name != "simplex" or normalize))[0]
    data[:20] = rng.random((20, 20))
    data *= 10 ** rng.uniform(-2, 2, 20)
    data[rng.random(data.shape) < gaps] = np.nan
    rows, columns = rng.permutation(5000), rng.permutation(20)
    fit = pv.factorize(data, polytope, normalize=normalize)
    other = pv.factorize(data[rows][:, columns], polytope, normalize=normalize)
    np.testing.assert_allclose(other.sources, fit.sources[rows], atol=1e-6)
    np.testing.assert_allclose(other.scales, fit.scales[columns], rtol=1e-6)
    np.testing.assert_array_equal(np.sort(rows[other.outliers]), fit.outliers)


def test_rows_that_alternate_dim_and_bright_are_all_kept():
    cube = pv.polytope("antisparse", 3)
    sources = pv.sample(cube, 6000, "inflated", 0)
    sources[::2] *= 0.05
    mixture = pv.mix(sources, 8, snr=50, seed=0)
    fit = pv.factorize(mixture.data, cube)
    assert not len(fit.outliers)
    assert pv.sir(fit.mixing, mixture.mixing, sources) > 50


@pytest.mark.parametrize(
    "options", [{}, {"normalize": True}, {"method": "projected-ascent", "iterations": 50}], ids=str
)
def test_progress_rises_to_one_and_can_stop_the_fit(options):
    data, simplex, shares = blends()[0], pv.polytope("simplex", 3), []
    pv.factorize(data, simplex, progress=shares.append, **options)
    assert shares == sorted(shares)
    assert len(shares) > 10
    assert shares[-1] == 1
    calls = iter(range(len(shares)))
    with pytest.raises(pv.Stopped):
        pv.factorize(data, simplex, progress=lambda _: next(calls) != 7, **options)
    assert next(calls) == 8
