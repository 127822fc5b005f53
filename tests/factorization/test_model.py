import numpy as np
import pandas as pd
import pytest
from truths import blends

import pmfviz as pv

SIMPLEX = pv.polytope("simplex", 3)
NAMES = [f"band {index}" for index in range(20)]


@pytest.fixture(scope="module")
def halves():
    data, mixing, amounts = blends(brightness=0.7)
    frame = pd.DataFrame(data, columns=NAMES)
    return pv.factorize(frame[:450], SIMPLEX, normalize=True), frame, amounts * mixing.sum(axis=0)


def test_new_rows_get_their_own_amounts_and_sums(halves):
    fit, frame, amounts = halves
    new = fit.model.unmix(frame[450:])
    order = np.corrcoef(amounts[450:].T, new.amounts.T)[:3, 3:].argmax(axis=1)
    np.testing.assert_allclose(new.amounts[:, order], amounts[450:], rtol=0.03, atol=0.2)
    np.testing.assert_allclose(new.reconstruction, frame[450:], atol=0.03)
    np.testing.assert_allclose(fit.normalized(frame[450:]).sum(axis=1), 1)
    np.testing.assert_allclose(fit.transform(frame[:450]), fit.sources, atol=1e-12)


def test_the_residual_is_that_of_the_factors(halves):
    fit, frame, _ = halves
    data = frame[:450].to_numpy()
    missed = data - fit.sums[:, None] * fit.sources @ fit.mixing.T
    assert fit.residual == pytest.approx(np.linalg.norm(missed) / np.linalg.norm(data))
    np.testing.assert_allclose(fit.misfit, np.hypot.reduce(missed, 1) / np.hypot.reduce(data, 1))


def test_columns_are_matched_by_name(halves):
    fit, frame, _ = halves
    np.testing.assert_allclose(fit.transform(frame[NAMES[::-1]]), fit.transform(frame), atol=1e-12)
    with pytest.raises(pv.InputError, match=r"lacks 'band 3'.*also has 'depth'"):
        fit.transform(frame.rename(columns={"band 3": "depth"}))
    with pytest.raises(pv.InputError, match="19 features"):
        fit.transform(frame.to_numpy()[:, 1:])


def test_gaps_and_uncertain_cells_of_new_rows_have_no_say(halves):
    fit, frame, _ = halves
    data = frame.to_numpy()
    hidden = np.arange(data.size).reshape(data.shape) % 7 == 0
    expected = fit.transform(np.where(hidden, np.nan, data))
    np.testing.assert_allclose(fit.transform(np.ma.masked_where(hidden, data)), expected)
    doubted = fit.transform(data + 5 * hidden, sigma=np.where(hidden, 1e5, 1) * fit.scales)
    np.testing.assert_allclose(doubted, expected, atol=1e-6)
    assert np.abs(expected - fit.transform(data)).mean() < 0.005


def test_proportions_undo_the_scale_of_each_tissue():
    rng = np.random.default_rng(0)
    proportions = rng.dirichlet([1, 1, 1], 12)
    expression = rng.dirichlet([0.2] * 3, 2000) * rng.lognormal(3, 1, (2000, 1)) * [1, 5, 0.3]
    found = pv.factorize(expression @ proportions.T, SIMPLEX, normalize=True).proportions
    order = np.corrcoef(proportions.T, found.T)[:3, 3:].argmax(axis=1)
    np.testing.assert_allclose(found[:, order], proportions, atol=1e-4)


def test_a_cube_is_a_table_of_its_pixels():
    data = blends()[0]
    cube = pv.factorize(data.reshape(30, 30, 20), SIMPLEX)
    np.testing.assert_array_equal(cube.sources, pv.factorize(data, SIMPLEX).sources)


def test_wavelengths_are_matched_by_their_values():
    cube = pv.polytope("antisparse", 2)
    data = pv.mix(pv.sample(cube, 100, "scattered", seed=0), 3, seed=0).data
    fit = pv.factorize(data, cube, names=["400.0", "410.50", "4200.0"])
    found = fit.model.transform(data[:, ::-1], names=["4200", "410,5", "400"])
    np.testing.assert_allclose(found, fit.sources, atol=1e-9)
    with pytest.raises(pv.InputError, match="it also has '420'"):
        fit.model.transform(data, names=["400", "410.5", "420"])
