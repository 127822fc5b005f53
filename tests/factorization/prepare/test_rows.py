"""Rows and cells that are no measurements."""

from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from truths import blends

import pmfviz as pv
from pmfviz.io.pictures import photographs

SIMPLEX = pv.polytope("simplex", 3)


@pytest.mark.parametrize("normalize", [False, True])
@pytest.mark.parametrize("count", [2, 45, 600])
@pytest.mark.parametrize("fill", [65535, -9999, 0, -1, np.nan, np.linspace(3, 4, 20)], ids=str)
def test_fill_rows_are_named_and_left_out(fill, count, normalize):
    data, mixing, _ = blends()
    data[100 : 100 + count] = fill
    fit = pv.factorize(data, SIMPLEX, normalize=normalize)
    assert fit.blank.tolist() == fit.outliers.tolist() == list(range(100, 100 + count))
    assert pv.spectral_angle(fit.mixing, mixing) < 1
    assert fit.residual < 0.02


def test_a_code_in_single_cells_is_a_gap():
    data, mixing, _ = blends()
    coded = np.where(np.random.default_rng(0).random(data.shape) < 0.04, -9999, data)
    fit = pv.factorize(coded, SIMPLEX)
    assert pv.spectral_angle(fit.mixing, mixing) < 0.5
    np.testing.assert_allclose(fit.reconstruction, data, atol=0.03)
    np.testing.assert_allclose(fit.transform(coded), fit.sources, atol=1e-9)


def test_clipped_cells_are_gaps():
    data, mixing, _ = blends()
    fit = pv.factorize(data.clip(max=0.6), SIMPLEX)
    assert fit.model.codes == (0.6,)
    assert pv.spectral_angle(fit.mixing, mixing) < 0.5


def test_far_rows_in_the_subspace_mark_the_corners():
    rng = np.random.default_rng(0)
    core = 1 / 3 + 0.15 * (pv.sample(SIMPLEX, 2000, "uniform", rng) - 1 / 3)
    mixture = pv.mix(np.vstack([pv.sample(SIMPLEX, 6, "scattered", rng), core]), 8, snr=70, seed=0)
    fit = pv.factorize(mixture.data, SIMPLEX)
    assert not len(fit.outliers)
    assert pv.sir(fit.mixing, mixture.mixing) > 30


@pytest.mark.parametrize(("name", "normalize"), [("simplex", True), ("nonnegative-sparse", False)])
def test_zeros_in_counts_are_no_exact_fit(name, normalize):
    rng = np.random.default_rng(0)
    mixing = 0.3 + 0.7 * np.eye(3)
    counts = rng.poisson(60 * rng.dirichlet([0.4] * 4, 3000)[:, :3] @ mixing.T)
    fit = pv.factorize(counts, pv.polytope(name, 3), normalize=normalize)
    assert not fit.exact
    assert pv.spectral_angle(fit.mixing, mixing) < pv.spectral_angle(np.eye(3), mixing) / 3


@pytest.mark.parametrize(("kind", "least"), [("PNG", 40), ("JPEG", 24)])
def test_saved_pictures_are_separated(kind, least):
    pictures, mixing, saved = photographs(), np.array([[0.7, 0.3], [0.35, 0.65]]), []
    for mixed in (pictures.values @ mixing.T).T:
        stream = BytesIO()
        Image.fromarray(np.uint8((255 * mixed).round()).reshape(pictures.shape)).save(stream, kind)
        saved.append(np.asarray(Image.open(stream)).ravel() / 255)
    fit = pv.factorize(np.column_stack(saved), pv.polytope("nonnegative-antisparse", 2))
    assert not fit.exact
    assert pv.sir(fit.mixing, mixing, pictures.values) > least


@pytest.mark.parametrize("normalize", [False, True])
@pytest.mark.parametrize("count", [1, 6])
@pytest.mark.parametrize("spike", [5, 30, 9e4])
def test_a_spiked_cell_does_not_buy_a_direction(spike, count, normalize):
    data, mixing, _ = blends(count=400, features=8, brightness=0.4 * normalize)
    data[:count, 0] = spike * np.linspace(1, 2, count)
    fit = pv.factorize(data, SIMPLEX, normalize=normalize)
    assert fit.outliers.tolist() == list(range(count))
    assert pv.spectral_angle(fit.mixing, mixing) < 1


@pytest.mark.parametrize("normalize", [False, True])
@pytest.mark.parametrize("fill", [65535, 0, -9999])
def test_fill_rows_are_left_out_of_a_small_table(fill, normalize):
    data = 20_000 * blends(count=24)[0]
    data[:3] = fill
    fit = pv.factorize(data, SIMPLEX, normalize=normalize)
    clean = pv.factorize(data[3:], SIMPLEX, normalize=normalize)
    assert fit.blank.tolist() == [0, 1, 2]
    assert pv.spectral_angle(fit.mixing, clean.mixing) < 1


@pytest.mark.parametrize("gaps", [0, 0.1])
def test_fill_rows_that_the_profiles_could_explain_are_left_out(gaps):
    rng = np.random.default_rng(0)
    mixing = rng.dirichlet([1, 1, 1], 12)  # so the profiles sum to a flat one
    data = 20_000 * blends(brightness=0.2)[2] @ mixing.T + rng.normal(0, 50, (900, 12))
    data[:90] = 65535
    data[rng.random(data.shape) < gaps] = np.nan
    fit = pv.factorize(data, SIMPLEX, normalize=True)
    assert fit.blank.tolist() == list(range(90))
    assert pv.spectral_angle(fit.mixing, mixing) < 1
