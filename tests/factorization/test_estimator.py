from sklearn.utils.estimator_checks import parametrize_with_checks

import pmfviz as pv

SQUARE = pv.polytope("antisparse", 2)


@parametrize_with_checks([pv.PMF()])
def test_scikit_learn_accepts_the_estimator(estimator, check):
    check(estimator)


def test_the_estimator_names_its_features():
    data = pv.mix(pv.sample(SQUARE, 50, "scattered", 0), 4, seed=0).data
    assert pv.PMF().fit(data).get_feature_names_out().tolist() == ["pmf0", "pmf1"]
