import json
import pickle

import numpy as np
import pandas as pd
import pytest
from truths import MIXED

import pmfviz as pv
from pmfviz.arrays import unit_rows
from pmfviz.diagnosis import study
from pmfviz.diagnosis.findings import Audience, Code
from pmfviz.diagnosis.study import Study
from pmfviz.factorization.observations import Observations
from pmfviz.geometry.named import NAMES
from pmfviz.simulation.examples import EXAMPLES, example


def observed(polytope, snr=35, seed=0, method="scattered", **mixing):
    if isinstance(polytope, str):
        polytope = pv.polytope(polytope, 3)
    return pv.mix(
        pv.sample(polytope, 800, method, seed), 9, snr=snr, condition=3, seed=seed, **mixing
    )


def spectra(rng, rank=3, count=900, spread=0.0, noise=0.002):
    mixing = rng.gamma(0.7, size=(20, rank))
    sources = rng.dirichlet([0.4] * rank, count) * rng.lognormal(0, spread, (count, 1))
    return pv.Mixture(
        sources @ mixing.T + noise * rng.standard_normal((count, 20)), mixing, sources
    )


def finding(found, code):
    (only,) = [each for each in found.findings if each.code == code]
    return only


def true_errors(found, mixture):
    cosines = np.abs(unit_rows(found.model.fit.mixing.T) @ unit_rows(mixture.mixing.T).T)
    return np.degrees(np.arccos(cosines.max(axis=1).clip(max=1)))


@pytest.mark.parametrize(("method", "snr"), [("scattered", None), ("inflated", 40)])
@pytest.mark.parametrize("name", NAMES)
def test_well_scattered_data_is_ready_in_its_own_polytope(name, method, snr):
    mixture = observed(name, snr, method=method, nonnegative=name not in NAMES[:2] and bool(snr))
    found = pv.diagnose(mixture.data)
    assert (found.verdict, found.rank, found.polytope) == ("ready", 3, name)
    assert (found.offset, found.normalize) == (False, False)
    assert pv.sir(found.model.fit.mixing, mixture.mixing) > 30
    assert found.confidence >= 0.95
    assert found.error.max() < 5


def test_the_fit_is_that_of_the_suggested_settings():
    data = spectra(np.random.default_rng(0), spread=0.8).data
    found = pv.diagnose(data, nonnegative=True)
    assert (found.verdict, found.rank, found.normalize) == ("ready", 3, True)
    fit = pv.factorize(data, **found.settings)
    np.testing.assert_array_equal(fit.mixing, found.model.fit.mixing)
    assert 0.9 < found.model.margin <= 1
    record = json.loads(json.dumps(pickle.loads(pickle.dumps(found)).record(), allow_nan=False))
    assert record["error"] == found.error.tolist()


def test_bounds_and_intervals_hold_and_are_not_idle():
    held, ratios, covered = [], [], []
    for seed in range(6):
        mixture = spectra(np.random.default_rng(seed), count=300, spread=0.3, noise=0.02)
        found = pv.diagnose(mixture.data, 3, "simplex")
        errors, (low, high) = true_errors(found, mixture), found.model.intervals
        held += list(errors <= found.error)
        ratios += list(found.error / errors)
        fitted, truth = found.model.fit.mixing, unit_rows(mixture.mixing.T).T
        truth = truth[:, (truth.T @ fitted).argmax(axis=0)] * np.linalg.norm(fitted, axis=0)
        covered.append(np.mean((low <= truth) & (truth <= high)))
    assert np.mean(held) > 0.8
    assert np.median(ratios) < 5
    assert np.mean(covered) > 0.85


@pytest.mark.parametrize("seed", range(4))
def test_the_order_of_rows_and_columns_changes_nothing(seed):
    rng = np.random.default_rng(seed)
    data = [
        spectra(rng, count=400, spread=0.8, noise=0.02).data,
        spectra(rng, count=400, noise=0.05).data,
        observed("antisparse", 25).data + 1,
        np.where(rng.random((400, 20)) < 0.1, np.nan, spectra(rng, count=400, noise=0.02).data),
    ][seed]
    rows, columns = map(rng.permutation, data.shape)
    first, second = pv.diagnose(data), pv.diagnose(data[rows][:, columns])
    assert (first.verdict, first.rank, first.polytope) == (
        second.verdict,
        second.rank,
        second.polytope,
    )
    np.testing.assert_allclose(np.sort(first.error), np.sort(second.error), rtol=1e-3)
    assert first.confidence == pytest.approx(second.confidence, abs=1e-4)


def round_cloud(kind, rng):
    cloud = rng.standard_normal((1500, 3))
    if kind == "ball":
        return unit_rows(cloud) * rng.random((1500, 1)) ** (1 / 3)
    if kind == "cylinder":
        return np.column_stack([unit_rows(cloud[:, :2]), rng.uniform(-1, 1, 1500)])
    return unit_rows(cloud) if kind == "sphere" else cloud


@pytest.mark.parametrize("snr", [None, 40])
@pytest.mark.parametrize("kind", ["gaussian", "ball", "sphere", "cylinder"])
def test_round_clouds_are_not_ready(kind, snr):
    cloud = round_cloud(kind, np.random.default_rng(0))
    assert pv.diagnose(pv.mix(cloud, 10, snr=snr, seed=0).data).verdict != "ready"


def misleading_blends(kind, rng):
    if kind == "well mixed":
        return rng.dirichlet([8] * 3, 2000)
    if kind == "capped":
        shares = rng.dirichlet([1] * 3, 4000)
        return shares[shares.max(axis=1) <= 0.6]
    if kind == "groups":
        return np.tile(rng.dirichlet([2] * 3, 5), (60, 1)) + 0.005 * rng.standard_normal((300, 3))
    if kind == "never pure":
        return rng.uniform(0.3, 0.8, (2000, 1)) * [1, -1] + [0, 1]
    time = rng.random(1000)
    first = np.exp(-5 * time)
    middle = 5 / 3 * (np.exp(-2 * time) - first)
    return np.column_stack([first, middle, 1 - first - middle])


@pytest.mark.parametrize(("snr", "nonnegative"), [(None, False), (40, True)])
@pytest.mark.parametrize("kind", ["well mixed", "capped", "groups", "never pure", "reaction"])
def test_blends_that_mislead_the_fit_are_not_ready(kind, snr, nonnegative):
    mixture = pv.mix(
        misleading_blends(kind, np.random.default_rng(1)),
        20,
        snr=snr,
        nonnegative=nonnegative,
        seed=1,
    )
    found = pv.diagnose(mixture.data)
    assert found.verdict != "ready"
    assert found.limits[0].level == found.verdict


def test_a_missing_corner_is_marked():
    shares = np.random.default_rng(0).dirichlet([1] * 3, 3000)
    mixture = pv.mix(shares[shares[:, 0] < 0.3], 9, snr=40, condition=2, seed=0)
    found = pv.diagnose(mixture.data, polytope="simplex")
    (corner,) = finding(found, Code.EMPTY_CORNER).marks.corners
    assert corner == (unit_rows(found.model.fit.mixing.T) @ mixture.mixing[:, 0]).argmax()


def test_two_sources_that_often_occur_pure_are_ready():
    share = np.random.default_rng(0).uniform(-0.2, 1.2, 2000).clip(0, 1)
    mixture = pv.mix(np.column_stack([share, 1 - share]), 6, snr=30, seed=0)
    found = pv.diagnose(mixture.data)
    assert (found.verdict, found.rank, found.polytope) == ("ready", 2, "simplex")


def test_the_square_and_the_diamond_need_the_users_word():
    data = observed(pv.polytope("sparse", 2)).data
    found = pv.diagnose(data)
    assert (found.verdict, found.rank, found.limits[0].code) == ("risky", 2, Code.RIVAL_MODEL)
    assert pv.diagnose(data, polytope="sparse").verdict == "ready"


def test_the_users_own_polytope():
    mixed = pv.Polytope.parse(MIXED)
    assert pv.diagnose(observed(mixed).data, polytope=mixed).verdict == "ready"
    hexagon = pv.Polytope.parse(pv.GALLERY["Regular hexagon (not identifiable)"])
    found = pv.diagnose(observed(hexagon).data, polytope=hexagon)
    assert finding(found, Code.NOT_IDENTIFIABLE).level != "ready"


@pytest.mark.parametrize(
    ("given", "rank"), [("antisparse", None), ("simplex", None), (None, 2), (None, 4)]
)
def test_a_wrong_polytope_or_rank_is_not_ready(given, rank):
    assert pv.diagnose(observed("sparse").data, rank=rank, polytope=given).verdict != "ready"


def test_a_shifted_simplex_is_never_given_settings_that_are_not_identifiable():
    data = pv.mix(pv.sample(pv.polytope("nonnegative-sparse", 3), 800, seed=0), seed=0).data + 3
    for given in None, "nonnegative-sparse":
        found = pv.diagnose(data, polytope=given)
        assert pv.factorize(data, **found.settings).identifiable


def test_each_compared_rank_has_its_own_fit():
    found = pv.diagnose(spectra(np.random.default_rng(0)).data)
    lower, higher = found.ranks
    assert found.model in found.ranks
    assert lower.misfit**2 == pytest.approx(higher.misfit**2 + higher.gain**2)
    for each in found.ranks:
        assert found.at_rank(each.rank).model.fit.mixing.shape == (20, each.rank)
        assert (each.verdict == "ready") == (each.rank == 3)
        assert each.confidence <= each.plausibility
    assert found.bands.exact
    assert pv.diagnose(observed("sparse").data).bands is None


@pytest.mark.parametrize("code", [65535, -0.9999, 0, np.nan])
def test_fill_rows_are_named(code):
    mixture = spectra(np.random.default_rng(0))
    mixture.data[::20] = code
    found = pv.diagnose(mixture.data)
    assert (found.verdict, found.rank) == ("ready", 3)
    assert finding(found, Code.FILL_ROWS).marks.rows == tuple(range(0, 900, 20))


def test_clipping_is_named():
    data = spectra(np.random.default_rng(0)).data
    top = round(np.quantile(data, 0.98), 2)
    found = pv.diagnose(data.clip(max=top))
    assert found.rank == 3
    assert finding(found, Code.CLIPPED).marks.rows == tuple(np.flatnonzero(data.max(axis=1) >= top))


@pytest.mark.parametrize("undo", [np.log2, np.log10])
def test_logarithms_are_named(undo):
    rng = np.random.default_rng(0)
    data = spectra(rng, spread=1.5, noise=0).data * rng.lognormal(0, 0.03, (900, 20))
    found = pv.diagnose(undo(1000 * data))
    assert (found.limits[0].code, found.confidence < 0.2) == (Code.LOGARITHMS, True)
    assert Code.LOGARITHMS not in [
        each.code for each in pv.diagnose(10 * data / data.max()).findings
    ]


def test_outliers_and_idle_columns_are_named():
    data = observed("sparse").data + 2
    data[:3] += 20 * np.random.default_rng(0).standard_normal((3, 9))
    found = pv.diagnose(np.column_stack([data, data[:, 0], np.ones(800)]))
    assert (found.verdict, found.polytope, found.offset) == ("ready", "sparse", True)
    assert finding(found, Code.OUTLIERS).marks.rows == (0, 1, 2)
    assert set(finding(found, Code.IDLE_COLUMNS).marks.columns) == {9, 10}


def test_a_stray_column_is_named_as_its_frame_names_it():
    frame = pd.DataFrame(observed("antisparse").data).add_prefix("band ")
    frame["{age}"] = np.random.default_rng(0).uniform(-1, 1, 800)
    for found in pv.diagnose(frame), pv.diagnose(frame.to_numpy(), names=frame.columns):
        stray = finding(found, Code.STRAY_COLUMN)
        assert (found.verdict, stray.marks.columns) == ("risky", (9,))
        assert "{age}" in str(stray)


def test_the_units_of_the_features_do_not_matter():
    units = 10.0 ** np.array([3, 0, 0, -3, 0, 4, 0, 1, 0])
    found = pv.diagnose(observed("antisparse").data * units)
    assert (found.verdict, found.rank, found.polytope) == ("ready", 3, "antisparse")


@pytest.mark.parametrize("form", ["gaps", "mask", "sigma", "cube"])
def test_gaps_masks_uncertainties_and_cubes(form):
    rng = np.random.default_rng(0)
    mixture = spectra(rng, spread=0.5)
    data, bad, sigma = mixture.data.copy(), rng.random((900, 20)) < 0.1, None
    if form == "cube":
        data = data.reshape(30, 30, 20)
    elif form == "sigma":
        sigma = np.where(bad, 1.0, 0.002)
        data += bad * rng.standard_normal(data.shape)
    else:
        data = np.where(bad, np.nan, data) if form == "gaps" else np.ma.array(data + bad, mask=bad)
    found = pv.diagnose(data, sigma=sigma)
    assert (found.verdict, found.rank) == ("ready", 3)
    assert true_errors(found, mixture).max() < 1


def laboratory_table(seed, count=300):
    """Proportions of three materials, in elements of any size, each with an error of 1%."""
    rng = np.random.default_rng(seed)
    profiles = rng.uniform(0.05, 1, (3, 8)) ** 2 * [50, 200, 1, 30, 0.6, 40, 900, 300]
    clean = rng.dirichlet([0.4] * 3, count) @ profiles
    return clean * rng.normal(1, 0.01, clean.shape), clean / 100, profiles


@pytest.mark.parametrize("seed", [1, 4, 5])
@pytest.mark.parametrize("stated", [None, 1, 3])
def test_errors_that_grow_with_the_values(seed, stated):
    data, sigma, profiles = laboratory_table(seed)
    found = pv.diagnose(data, sigma=stated and stated * sigma)
    assert (found.rank, found.polytope) == (3, "simplex")
    sizes = data.mean(axis=0)[:, None]
    assert pv.sir(found.model.fit.mixing / sizes, profiles.T / sizes) > 20


def test_uncertainties_settle_a_rank_that_no_gap_does():
    rng = np.random.default_rng(0)
    amounts, profiles = rng.lognormal(0, 0.7, (300, 4)), rng.lognormal(0, 1, (4, 24))
    sigma = (amounts @ profiles) * np.geomspace(0.01, 0.6, 24)
    data = amounts @ profiles + sigma * rng.standard_normal(sigma.shape) * np.geomspace(1, 0.01, 24)
    study = Study(Observations.of(data, sigma, None), None, 0, None)
    assert [study.fits_within_sigma(dim) for dim in (2, 3, 4, 5)] == [False, False, True, True]
    assert pv.diagnose(data, sigma=sigma).rank == 4


@pytest.mark.parametrize("stop_at", [0, 0.1, 0.4, 0.9])
def test_progress_rises_and_can_stop(stop_at):
    seen = []
    with pytest.raises(pv.Stopped):
        pv.diagnose(
            observed("sparse").data, progress=lambda done: seen.append(done) or done < stop_at
        )
    assert seen == sorted(seen)
    assert sum(done >= stop_at for done in seen) == 1


def test_a_failed_solve_or_a_limit_is_no_verdict_on_the_data(monkeypatch):
    wide = pv.mix(pv.sample(pv.polytope("antisparse", 20), 500, seed=0), 40, snr=40, seed=0)
    found = pv.diagnose(wide.data)
    assert (found.verdict, found.limits[0].code) == ("risky", Code.RANK_PAST_LIMIT)
    with pytest.raises(pv.LimitError):
        pv.diagnose(wide.data, rank=20)

    def broken(*_):
        raise pv.SolveError("It broke down.")

    monkeypatch.setattr(study, "solve", broken)
    found = pv.diagnose(observed("sparse").data)
    assert (found.verdict, found.limits[0].code, found.settings) == ("risky", Code.NOT_FITTED, {})


def test_advice_names_the_controls_of_its_audience():
    rival = pv.diagnose(observed(pv.polytope("sparse", 2)).data).limits[0]
    library, command, page = map(rival.worded, Audience)
    assert ("polytope=" in library, "--polytope" in command) == (True, True)
    assert not {"=", "--"} & {page[k : k + n] for k in range(len(page)) for n in (1, 2)}


@pytest.mark.parametrize("title", EXAMPLES)
def test_examples_are_what_their_titles_say(title):
    expected = {"good)": "ready", "doubtful)": "risky", "bad)": "unsuitable"}[title.split("(")[1]]
    assert pv.diagnose(example(title)).verdict == expected


@pytest.mark.parametrize("shape", [(4, 3), (5, 40), (9, 40), (500, 40), (30, 1)])
def test_random_numbers_are_never_ready(shape):
    for seed in range(2):
        rng = np.random.default_rng(seed)
        assert pv.diagnose(rng.standard_normal(shape) + 5 * seed).verdict != "ready"


def test_unrelated_columns_are_no_mixture():
    found = pv.diagnose(np.random.default_rng(0).random((200, 4)) < 0.3)
    assert found.verdict != "ready"


def test_a_nearly_silent_recording_is_not_ready():
    data = np.vstack([np.zeros((500, 4)), np.random.default_rng(0).random((5, 4))])
    assert pv.diagnose(data).verdict != "ready"


@pytest.mark.parametrize(
    ("data", "rank"),
    [(np.ones((9, 3)), None), (np.eye(2), None), (np.eye(9, 2) @ np.ones((2, 5)), 3)],
)
def test_bad_input_is_refused(data, rank):
    with pytest.raises(pv.InputError):
        pv.diagnose(data, rank)
