import numpy as np
import pytest

from pmfviz.simulation.field.cases import CALIBRATED, HELD_OUT, field_case


def test_no_family_is_both_learnt_from_and_judged_on():
    assert not set(CALIBRATED) & set(HELD_OUT)


@pytest.mark.parametrize("family", CALIBRATED + HELD_OUT)
def test_the_stated_truth_explains_the_data(family):
    cases = (field_case(family, seed) for seed in range(99))
    case = next(c for c in cases if c.traits["damage"] == "none" and c.traits["snr"] > 30)
    misses = case.data - case.sources @ case.mixing.T
    misses -= case.offset * misses.mean(axis=0)
    assert np.linalg.norm(misses) < 0.15 * np.linalg.norm(case.data)
    if case.polytope.name == "simplex":
        assert case.sources.min() > -1e-9 or family == "rounded"
    else:
        assert case.polytope.contains(case.sources, 1e-6).all() or family in ("rounded", "single")
