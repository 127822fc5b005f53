import inspect

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import pmfviz as pv

CUBE = pv.polytope("antisparse", 3)
MIXTURE = pv.mix(pv.sample(CUBE, 300, "scattered", 0), 12, seed=0)
SPOILT = np.random.default_rng(0).random(MIXTURE.data.shape) < 0.05
DIRTY = MIXTURE.data + SPOILT * np.random.default_rng(1).normal(0, 1, SPOILT.shape)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@parametrize_with_checks([pv.PMF()])
def test_scikit_learn_accepts_the_estimator(estimator, check):
    check(estimator)


def test_it_takes_each_option_of_factorize_with_its_default():
    theirs = {p.name: p.default for p in inspect.signature(pv.factorize).parameters.values()}
    theirs["random_state"] = theirs.pop("seed")
    del theirs["data"], theirs["polytope"], theirs["names"]
    assert theirs.items() <= pv.PMF().get_params().items()


def test_the_options_reach_the_fit():
    options = {"offset": True, "noise": 0.01, "rounds": 2, "nonnegative": False}
    fit = pv.PMF(3, random_state=5, history=True, **options).fit(MIXTURE.data).factorization_
    assert fit.model.settings == pv.Settings(seed=5, **options)
    assert fit.history is not None


@pytest.mark.parametrize("decimals", [4, 6, 16])
def test_the_default_rank_sees_through_rounding(decimals):
    names = pv.PMF().fit(MIXTURE.data.round(decimals)).get_feature_names_out()
    assert names.tolist() == ["pmf0", "pmf1", "pmf2"]


@pytest.mark.parametrize(
    ("data", "sigma"),
    [
        (np.ma.array(DIRTY, mask=SPOILT), None),
        (np.where(SPOILT, np.nan, DIRTY), None),
        (pd.DataFrame(DIRTY, dtype="Float64").mask(SPOILT), None),
        (DIRTY, np.where(SPOILT, 1, 1e-3)),
    ],
    ids=["mask", "nan", "pandas", "sigma"],
)
def test_cells_that_are_marked_bad_do_no_harm(data, sigma):
    estimator = pv.PMF(3)
    sources = make_pipeline(estimator).fit_transform(data, pmf__sigma=sigma)
    assert pv.sir(estimator.components_.T, MIXTURE.mixing) > 40
    np.testing.assert_allclose(estimator.inverse_transform(sources), MIXTURE.data, atol=0.05)
    np.testing.assert_allclose(estimator.transform(data, sigma=sigma), sources, atol=1e-6)


def test_a_frame_s_names_reach_the_model():
    frame = pd.DataFrame(MIXTURE.data).add_prefix("band")
    assert pv.PMF(3).fit(frame).factorization_.model.features == tuple(frame)


def test_a_fit_that_explains_little_warns():
    with pytest.warns(ConvergenceWarning):
        pv.PMF(2).fit(np.random.default_rng(0).standard_normal((200, 30)))
