import numpy as np
import pandas as pd
import pytest
from truths import blends

import pmfviz as pv
from pmfviz.factorization.fit import numerical_rank
from pmfviz.factorization.observations import Observations

SIMPLEX = pv.polytope("simplex", 3)


@pytest.mark.parametrize("normalize", [False, True])
@pytest.mark.parametrize("odd", [None, 2])
@pytest.mark.parametrize(("count", "features"), [(900, 8), (300, 60), (150, 2000)])
def test_units_do_not_matter_at_any_width(count, features, odd, normalize):
    data, mixing, _ = blends(count=count, features=features, noise=0.01)
    units = 10 ** np.random.default_rng(1).uniform(-4, 4, features)
    if odd:
        units = np.where(np.arange(features) < odd, 1e4, 1)
    plain = pv.factorize(data, SIMPLEX, normalize=normalize)
    fit = pv.factorize(data * units, SIMPLEX, normalize=normalize)
    angle = pv.spectral_angle(fit.mixing / units[:, None], mixing)
    assert angle < 0.5 + 1.5 * pv.spectral_angle(plain.mixing, mixing)
    assert not np.ptp(plain.scales)


@pytest.mark.parametrize("name", ["antisparse", "sparse", "simplex"])
def test_gaps_in_exact_data_are_filled_exactly(name):
    polytope = pv.polytope(name, 3)
    mixture = pv.mix(pv.sample(polytope, 400, "scattered", 0), 12, seed=0)
    hidden = np.random.default_rng(0).random(mixture.data.shape) < 0.15
    fit = pv.factorize(np.ma.masked_where(hidden, mixture.data), polytope)
    assert pv.sir(fit.mixing, mixture.mixing) > 60
    np.testing.assert_allclose(fit.reconstruction, mixture.data, atol=1e-4)


@pytest.mark.parametrize("normalize", [False, True])
def test_uncertainties_beat_ignoring_them(normalize):
    rng = np.random.default_rng(0)
    clean, mixing, _ = blends(noise=0)
    sigma = 0.005 * rng.lognormal(0, 1.8, clean.shape)
    data = clean + sigma * rng.normal(size=clean.shape)
    fit = pv.factorize(data, SIMPLEX, normalize=normalize, sigma=sigma)
    blind = pv.factorize(data, SIMPLEX, normalize=normalize)
    assert pv.spectral_angle(fit.mixing, mixing) < pv.spectral_angle(blind.mixing, mixing) / 3
    assert fit.q == pytest.approx((((data - fit.reconstruction) / sigma) ** 2).mean(), rel=0.01)
    assert 0.8 < fit.q < 1.05


def test_one_stated_uncertainty_leaves_the_other_cells_as_they_were():
    data = blends()[0]
    sigma = np.full(data.shape, np.nan)
    sigma[5, 2] = 0.04
    fit, plain = pv.factorize(data, SIMPLEX, sigma=sigma), pv.factorize(data, SIMPLEX)
    assert pv.spectral_angle(fit.mixing, plain.mixing) < 0.02


def test_uncertainties_are_matched_by_name():
    frame = pd.DataFrame(blends(features=6)[0], columns=list("abcdef"))
    sigma = pd.Series([6.0, 5, 4, 3, 2, 1], index=list("fedcba"))
    assert pv.factorize(frame, SIMPLEX, sigma=sigma).scales.tolist() == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sigma": np.ones(3)}, "shape"),
        ({"sigma": np.arange(20)}, "feature 1 is 0"),
        ({"sigma": 1, "noise": 1}, "either noise or sigma"),
    ],
)
def test_bad_uncertainties_are_named(options, message):
    with pytest.raises(pv.InputError, match=message):
        pv.factorize(blends()[0], SIMPLEX, **options)


@pytest.mark.parametrize("saved", [np.float64, np.float32, lambda values: values.round(6)])
def test_rounding_adds_no_rank(saved):
    data = saved(blends(noise=0, brightness=0.5)[0])
    assert numerical_rank(Observations.of(data), centre=False) == 3
