import numpy as np
import pytest

import pmfviz as pv


@pytest.mark.parametrize("nonnegative", [False, True])
def test_mixing_has_the_condition_and_noise_asked_for(nonnegative):
    sources = pv.sample(pv.polytope("sparse", 3), 5000, seed=0)
    mixture = pv.mix(sources, 7, snr=20, condition=50, nonnegative=nonnegative, seed=0)
    clean = sources @ mixture.mixing.T
    assert np.linalg.cond(mixture.mixing) == pytest.approx(50)
    assert np.linalg.norm(mixture.data - clean) / np.linalg.norm(clean) == pytest.approx(
        0.1, rel=0.03
    )


@pytest.mark.parametrize("condition", [None, 1, 50])
def test_a_nonnegative_mixing_has_no_negative_entry(condition):
    mixing = pv.mix(np.eye(3), 7, condition=condition, nonnegative=True, seed=0).mixing
    assert mixing.min() >= 0
    assert np.linalg.matrix_rank(mixing) == 3
