import numpy as np
import pandas as pd
import pytest
import torch
from truths import MIXED, signed_permutations

import pmfviz as pv
from pmfviz.arrays import unit_rows
from pmfviz.factorization.prepare.principal import principal_axes
from pmfviz.geometry.named import NAMES
from pmfviz.scattering.samplers import samples_needed

CUBE = pv.polytope("antisparse", 3)


def scattered(polytope, seed=0, channels=6, extra=200, **options):
    count = samples_needed(polytope, "scattered") + extra
    return pv.mix(pv.sample(polytope, count, "scattered", seed), channels, seed=seed, **options)


def score(fit, mixture):
    return pv.sir(fit.mixing, mixture.mixing, mixture.sources)


@pytest.mark.parametrize(
    "polytope",
    [pv.polytope(name, rank) for name in NAMES for rank in (2, 3, 5, 7)]
    + [pv.Polytope.parse(MIXED)],
    ids=repr,
)
def test_scattered_sources_come_back(polytope):
    for seed, (condition, scale) in enumerate([(1, 1), (30, 1e-12), (1e4, 1e12), (3, 1e-100)]):
        mixture = scattered(polytope, seed, polytope.dim + seed, condition=condition)
        fit = pv.factorize(scale * mixture.data, polytope, seed=seed)
        assert score(fit, mixture) >= 60
        assert fit.converged
        assert polytope.contains(fit.sources).all()
        np.testing.assert_allclose(fit.sources @ fit.mixing.T / scale, mixture.data, atol=1e-5)


@pytest.mark.parametrize("name", ["antisparse", "sparse", "simplex"])
def test_order_and_sign_do_not_depend_on_the_seed(name):
    polytope = pv.polytope(name, 4)
    data = scattered(polytope).data
    first, second = (pv.factorize(data, polytope, seed=seed) for seed in (1, 2))
    np.testing.assert_allclose(first.sources, second.sources, atol=1e-6)
    np.testing.assert_array_equal(first.mixing, pv.factorize(data, polytope, seed=1).mixing)


@pytest.mark.parametrize("seed", range(10))
def test_a_close_rival_does_not_win(seed):
    corners = signed_permutations(2, 0.43)
    inner = np.random.default_rng(seed).dirichlet(np.full(8, 0.3), 200) @ corners
    mixture = pv.mix(np.vstack([corners, inner]), seed=seed)
    assert score(pv.factorize(mixture.data, pv.polytope("antisparse", 2)), mixture) >= 60


@pytest.mark.parametrize("seed", range(6))
def test_polytopes_with_many_wrong_optima(seed):
    rng = np.random.default_rng(seed)
    if seed % 2:
        corners = rng.integers(-2, 3, (6, 4))
        polytope = pv.Polytope.from_vertices(np.vstack([corners, -corners]))
    else:
        polytope = pv.Polytope.from_halfspaces(unit_rows(rng.normal(size=(30, 4))), np.ones(30))
    mixture = scattered(polytope, seed, extra=20)
    fit = pv.factorize(mixture.data, polytope)
    # Scattered samples have the largest determinant, whether or not the polytope is identifiable.
    assert abs(np.linalg.det(fit.unmixing @ mixture.mixing)) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("name", ["antisparse", "nonnegative-sparse", "simplex"])
def test_lone_vertices_are_not_taken_for_outliers(name):
    polytope = pv.polytope(name, 3)
    huddle = 0.8 * polytope.ellipsoid.center + 0.2 * pv.sample(polytope, 1000, "uniform", 0)
    mixture = pv.mix(np.vstack([polytope.vertices, huddle]), seed=0)
    assert score(pv.factorize(mixture.data, polytope), mixture) >= 60


@pytest.mark.parametrize("channels", [4, 10])
def test_softness_beats_the_exact_fit_under_noise(channels):
    polytope = pv.polytope("nonnegative-sparse", 4)
    sources = pv.sample(polytope, 4000, "inflated", 0, inflation=2.5)
    mixture = pv.mix(sources, channels, snr=25, condition=2, seed=0)
    fit = pv.factorize(mixture.data, polytope)
    assert score(fit, mixture) > max(
        22, 5 + score(pv.factorize(mixture.data, polytope, noise=0), mixture)
    )
    true_noise = (mixture.data - sources @ mixture.mixing.T).std()
    assert fit.noise == pytest.approx(true_noise, rel=0.05 if channels > 4 else 0.6)


@pytest.mark.parametrize("channels", [3, 8])
def test_outliers_are_left_out(channels):
    mixture = scattered(CUBE, channels=channels, extra=3000, snr=30, condition=2)
    data = mixture.data.copy()
    data[:15] = 10 * data.std() * np.random.default_rng(0).standard_normal((15, channels))
    fit = pv.factorize(data, CUBE)
    assert score(fit, mixture) > 25
    assert 12 <= len(fit.outliers) <= 15
    assert fit.outliers.max() < 15


def test_rare_activity_among_zeros_is_kept():
    ball = pv.polytope("sparse", 3)
    mixture = pv.mix(np.vstack([np.zeros((500, 3)), ball.vertices]), 4, seed=0)
    assert score(pv.factorize(mixture.data, ball), mixture) >= 60


def test_offset():
    polytope = pv.polytope("nonnegative-antisparse", 3)
    mixture = scattered(polytope)
    data = mixture.data + np.arange(6)
    fit = pv.factorize(data, polytope, offset=True)
    assert score(fit, mixture) >= 60
    np.testing.assert_allclose(fit.sources @ fit.mixing.T + fit.offset, data, atol=1e-6)
    np.testing.assert_allclose(data @ fit.unmixing.T + fit.intercept, fit.unmixed, atol=1e-9)


@pytest.mark.parametrize("init", ["random", "nndsvd"])
def test_normalize_undoes_brightness(init):
    simplex, rng = pv.polytope("simplex", 3), np.random.default_rng(0)
    mixture = scattered(simplex, nonnegative=True)
    data = mixture.data * rng.uniform(0.2, 5, (len(mixture.data), 1))
    fit = pv.factorize(data, simplex, normalize=True, init=init)
    assert pv.spectral_angle(fit.mixing, mixture.mixing) < 1e-3


def test_bound_and_history():
    data = scattered(CUBE).data
    fit = pv.factorize(data, CUBE, bound=True, history=True)
    assert fit.bound == pytest.approx(1, abs=1e-4)
    assert fit.history.violation[0] > 1e-3 > fit.history.violation[-1]
    np.testing.assert_array_equal(fit.history.unmixing[-1], fit.unmixing)
    assert pv.factorize(scattered(CUBE, snr=20).data, CUBE, bound=True).bound == np.inf


def test_a_fit_in_a_hexagon_says_that_it_is_not_unique():
    hexagon = pv.Polytope.parse(pv.GALLERY["Regular hexagon (not identifiable)"])
    assert "not identifiable" in pv.factorize(scattered(hexagon).data, hexagon).message


def test_many_samples():
    mixture = pv.mix(pv.sample(CUBE, 60_000, "uniform", 0), 6, snr=30, condition=2, seed=0)
    assert score(pv.factorize(mixture.data, CUBE), mixture) > 45


def test_projected_ascent_follows_its_recipe():
    data = scattered(CUBE).data
    basis = np.linalg.svd(data.T, full_matrices=False)[2][:3]
    basis *= np.sign(basis.sum(axis=1, keepdims=True))
    unmixing = np.eye(3)
    for step in range(30):
        unmixing = unmixing + 100 / np.sqrt(step + 1) * np.linalg.inv(unmixing).T
        unmixing = np.clip(unmixing @ basis, -1, 1) @ basis.T
    fit = pv.factorize(data, CUBE, method="projected-ascent", iterations=30)
    assert pv.sir(fit.mixing, data.T @ basis.T @ np.linalg.inv(unmixing)) > 150


@pytest.mark.parametrize(("name", "scale"), [("antisparse", 1e-3), ("simplex", 1e3)])
def test_alternating_separates_at_any_scale(name, scale):
    polytope = pv.polytope(name, 3)
    mixture = scattered(polytope)
    fit = pv.factorize(scale * mixture.data, polytope, method="alternating")
    assert score(fit, mixture) > 25


@pytest.mark.parametrize("channels", [3, 6])
def test_a_polytope_that_cannot_hold_the_data_is_no_success(channels):
    data = scattered(CUBE, channels=channels, snr=30).data
    positive = pv.polytope("nonnegative-antisparse", 3)
    fit = pv.factorize(data, positive)
    assert not fit.converged
    assert "do not fit" in fit.message
    assert pv.factorize(data, positive, offset=True).converged


def test_a_constant_source_counts_as_recovered():
    lifted = pv.Polytope.parse("|x| <= 1; |y| <= 1; z = 1")
    mixture = scattered(lifted)
    assert score(pv.factorize(mixture.data, lifted), mixture) >= 60


@pytest.mark.parametrize("shape", [(250, 400), (600, 220)])
@pytest.mark.parametrize(("rank", "noise"), [(3, 0), (30, 0), (3, 1e-3), (3, 1e-9)])
def test_large_tables_have_the_singular_values_of_a_full_svd(shape, rank, noise):
    rng = np.random.default_rng(0)
    data = rng.normal(size=(shape[0], rank)) @ rng.normal(size=(rank, shape[1]))
    data += noise * rng.normal(size=shape)
    _, expected, directions = np.linalg.svd(data)
    values, axes = principal_axes(lambda: iter([torch.tensor(data)]), shape, 3)
    np.testing.assert_allclose(values[:3], expected[:3], rtol=1e-9 if rank == 3 else 0.02)
    assert (values > 1e-13 * values[0]).sum() == (expected > 1e-13 * expected[0]).sum()
    if rank == 3:
        np.testing.assert_allclose(values[3:].norm(), np.linalg.norm(expected[3:]), 1e-3, 1e-11)
        np.testing.assert_allclose(np.abs(axes.numpy() @ directions[:3].T), np.eye(3), atol=1e-7)


def test_frames_tensors_and_views_go_in_untouched():
    data = scattered(CUBE).data
    original, expected = data.copy(), pv.factorize(data, CUBE).mixing
    for given in (pd.DataFrame(data), torch.tensor(data, requires_grad=True), data[::-1]):
        np.testing.assert_allclose(pv.factorize(given, CUBE).mixing, expected, atol=1e-6)
    np.testing.assert_array_equal(data, original)


FLAT = scattered(pv.polytope("antisparse", 2)).data


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (np.array([[1, 2, 3], [4, np.inf, 6.0]]), {}, r"data\[1, 1\] is infinite"),
        (np.ones((2, 5)), {}, "Too few samples"),
        (np.ones((9, 2)), {}, "above the data's 2 features"),
        (FLAT, {}, "rank 2"),
        (FLAT.astype(np.float32), {}, "rank 2"),
        (FLAT.round(4), {}, "rank 2"),
        (np.zeros((9, 4)), {}, "rank 0"),
        (np.eye(3), {"normalize": True}, "simplex"),
        (np.eye(3), {"device": "nowhere"}, "device"),
        (np.eye(3), {"method": "magic"}, "det-max"),
    ],
)
def test_errors_name_the_cause(data, options, message):
    with pytest.raises(pv.InputError, match=message):
        pv.factorize(data, CUBE, **options)
