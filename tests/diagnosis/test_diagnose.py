import json

import numpy as np
import pytest
from truths import MIXED

import pmfviz as pv
from pmfviz.factorization.scores import aligned
from pmfviz.geometry.named import NAMES
from pmfviz.simulation.examples import EXAMPLES, example


def observed(polytope, snr=35, seed=0):
    return pv.mix(pv.sample(polytope, 800, "scattered", seed), 9, snr=snr, condition=3, seed=seed)


def said(found):
    return " ".join(map(str, found.findings))


@pytest.mark.parametrize("snr", [None, 35])
@pytest.mark.parametrize("name", NAMES)
def test_good_data_is_ready_and_recovered(name, snr):
    mixture = observed(pv.polytope(name, 3), snr)
    found = pv.diagnose(mixture.data)
    assert (found.verdict, found.rank, found.polytope, found.offset) == ("ready", 3, name, False)
    assert pv.sir(pv.factorize(mixture.data, **found.settings).mixing, mixture.mixing) > 30
    assert json.loads(json.dumps(found.record(), allow_nan=False))["verdict"] == "ready"


def test_offset_outliers_and_useless_columns_are_found():
    data = observed(pv.polytope("sparse", 3)).data + 2
    data[:3] += 20 * np.random.default_rng(0).standard_normal((3, 9))
    found = pv.diagnose(np.column_stack([data, data[:, 0], np.ones(800)]))
    assert (found.verdict, found.polytope, found.offset) == ("ready", "sparse", True)
    for words in (
        "3 outlying",
        "column 10 (same as column 1)",
        "Constant columns add nothing: column 11",
    ):
        assert words in said(found)


@pytest.mark.parametrize("name", ["antisparse", "simplex"])
def test_the_units_of_the_features_do_not_matter(name):
    mixture, units = observed(pv.polytope(name, 3)), 10.0 ** np.array([3, 0, 0, -3, 0, 4, 0, 1, 0])
    found = pv.diagnose(mixture.data * units)
    assert (found.verdict, found.rank, found.polytope, found.normalize) == ("ready", 3, name, False)
    fit = pv.factorize(mixture.data * units, **found.settings)
    assert pv.sir(fit.mixing / units[:, None], mixture.mixing) > 30
    np.testing.assert_allclose(fit.sources @ fit.mixing.T / units, mixture.data, atol=0.05)
    np.testing.assert_allclose(mixture.data * units @ fit.unmixing.T + fit.intercept, fit.unmixed)


def test_a_stray_column_and_a_code_for_missing_are_named():
    data, rng = observed(pv.polytope("antisparse", 3)).data, np.random.default_rng(0)
    found = pv.diagnose(np.column_stack([data, rng.uniform(-1, 1, 800)]))
    assert found.verdict == "risky"
    assert "shows in column 10 alone" in said(found)
    data[::20, 2] = -999
    assert "column 3 holds -999 in 40 of" in pv.diagnose(data).findings[0].text


def test_a_column_of_codes_is_pointed_out():
    codes = np.random.default_rng(0).permutation(800) + 240_000
    found = pv.diagnose(np.column_stack([observed(pv.polytope("sparse", 3)).data, codes]))
    assert found.verdict != "ready"
    assert "whole numbers: column 10" in found.findings[0].text


@pytest.mark.parametrize("rank", [2, 4])
@pytest.mark.parametrize("ball", [False, True])
def test_round_clouds_are_unsuitable(ball, rank):
    rng = np.random.default_rng(rank)
    cloud = rng.standard_normal((1500, rank))
    if ball:
        cloud *= rng.random((1500, 1)) ** (1 / rank) / np.linalg.norm(cloud, axis=1, keepdims=True)
    assert pv.diagnose(pv.mix(cloud, 10, snr=40, seed=0).data).verdict == "unsuitable"


def test_well_mixed_proportions_are_not_ready_though_their_least_triangle_passes():
    sources = np.random.default_rng(18).dirichlet([30] * 3, 100)
    found = pv.diagnose(pv.mix(sources, 6, seed=18).data)
    assert (
        pv.check_scattering(found.model.fit.sources, found.model.polytope, tol=1e-5).ss2 == "holds"
    )
    assert found.verdict != "ready"


def test_one_pure_sample_of_each_source_is_enough_without_noise():
    sources = np.vstack([np.eye(3), np.random.default_rng(0).dirichlet([30] * 3, 40)])
    mixture = pv.mix(sources, 6, seed=0)
    found = pv.diagnose(mixture.data)
    assert (found.verdict, found.model.fit.exact) == ("ready", True)
    assert pv.sir(found.model.fit.mixing, mixture.mixing) > 60


@pytest.mark.parametrize("snr", [None, 35])
def test_a_reaction_whose_intermediate_is_never_pure_is_not_ready(snr):
    time = np.linspace(0, 1, 1000)
    first = np.exp(-5 * time)
    middle = 5 / 3 * (np.exp(-2 * time) - first)
    sources = np.column_stack([first, middle, 1 - first - middle])
    mixture = pv.mix(sources, 9, snr=snr, condition=3, seed=0)
    found = pv.diagnose(mixture.data)
    assert pv.sir(found.model.fit.mixing, mixture.mixing) < 20
    assert found.verdict == "risky"
    assert "follow one path" in said(found)


def test_an_unnamed_polytope_does_not_pass_for_a_cube_with_empty_corners():
    sources = pv.sample(pv.Polytope.parse(MIXED), 5000, "uniform", 0)
    found = pv.diagnose(pv.mix(sources, 9, snr=35, condition=3, seed=0).data)
    assert (found.verdict, found.polytope) == ("risky", "antisparse")


def test_the_square_and_the_diamond_need_the_users_word():
    mixture = observed(pv.polytope("sparse", 2))
    found = pv.diagnose(mixture.data)
    assert (found.verdict, found.rank) == ("risky", 2)
    assert "cannot be told apart" in said(found)
    assert pv.diagnose(mixture.data, polytope="sparse").verdict == "ready"


@pytest.mark.parametrize("given", [None, "simplex"])
def test_two_sources_that_never_occur_pure_are_not_ready(given):
    share = np.random.default_rng(0).uniform(0.3, 0.8, 2000)
    mixture = pv.mix(np.column_stack([share, 1 - share]), 6, snr=50, seed=0)
    found = pv.diagnose(mixture.data, polytope=given)
    assert pv.sir(found.model.fit.mixing, mixture.mixing) < 20
    assert (found.verdict, found.rank, found.polytope) == ("risky", 2, "simplex")
    assert "nothing shows that they are pure" in said(found)


def test_two_sources_that_often_occur_pure_are_ready():
    share = np.random.default_rng(0).uniform(-0.2, 1.2, 2000).clip(0, 1)
    mixture = pv.mix(np.column_stack([share, 1 - share]), 6, snr=30, seed=0)
    found = pv.diagnose(mixture.data)
    assert (found.verdict, found.rank, found.polytope) == ("ready", 2, "simplex")
    assert pv.sir(found.model.fit.mixing, mixture.mixing) > 30


def test_the_users_own_polytope():
    mixed, hexagon = map(
        pv.Polytope.parse, (MIXED, pv.GALLERY["Regular hexagon (not identifiable)"])
    )
    assert pv.diagnose(observed(mixed).data, polytope=mixed).verdict == "ready"
    assert pv.diagnose(observed(hexagon).data, polytope=hexagon).verdict == "risky"


@pytest.mark.parametrize(("given", "rank"), [("antisparse", None), ("simplex", None), (None, 2)])
def test_a_wrong_polytope_or_rank_is_not_ready(given, rank):
    data = observed(pv.polytope("sparse", 3)).data
    assert pv.diagnose(data, rank=rank, polytope=given).verdict != "ready"


def test_intervals_cover_the_truth_and_are_narrow():
    covered = []
    for seed in range(3):
        mixture = observed(pv.polytope("antisparse", 3), snr=30, seed=seed)
        model = pv.diagnose(mixture.data, 3, "antisparse").model
        truth = mixture.mixing @ aligned(model.fit.mixing, mixture.mixing, mixture.sources).T
        # The scale of a source cannot be known.
        truth *= np.linalg.norm(model.fit.mixing, axis=0) / np.linalg.norm(truth, axis=0)
        low, high = model.intervals
        covered.append(np.mean((low <= truth) & (truth <= high)))
        assert (high - low).max() < 0.1 * np.abs(truth).max()
    assert np.mean(covered) > 0.85


@pytest.mark.parametrize("title", EXAMPLES)
def test_examples_are_what_their_titles_say(title):
    expected = {"good)": "ready", "doubtful)": "risky", "bad)": "unsuitable"}[title.split("(")[1]]
    assert pv.diagnose(example(title)).verdict == expected


@pytest.mark.parametrize("shape", [(4, 3), (5, 40), (9, 40)])
def test_a_handful_of_samples_is_never_ready(shape):
    for seed in range(3):
        assert pv.diagnose(np.random.default_rng(seed).random(shape)).verdict != "ready"


def test_a_nearly_silent_recording_gets_a_verdict():
    data = np.vstack([np.zeros((500, 4)), np.random.default_rng(0).random((5, 4))])
    assert pv.diagnose(data).verdict != "ready"


def test_noise_alone_and_odd_shapes():
    rng = np.random.default_rng(0)
    assert pv.diagnose(rng.standard_normal((500, 40))).verdict == "unsuitable"
    assert "transpose" in said(pv.diagnose(observed(pv.polytope("sparse", 3)).data.T))
    for data, message in ((np.ones((9, 3)), "the same"), (np.eye(2), "Too few")):
        with pytest.raises(pv.InputError, match=message):
            pv.diagnose(data)
