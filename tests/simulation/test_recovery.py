import numpy as np
import pytest
from joblib import parallel_config

import pmfviz as pv
from pmfviz.simulation.recovery import recovered_sir

SQUARE = pv.polytope("antisparse", 2)


def test_recovery_is_at_least_as_likely_as_passing():
    found = pv.recovery_map(SQUARE, sizes=[1, 25, 200], inflations=[0.9, 1.8], trials=4)
    assert np.all(found.recovered >= found.passed)
    assert found.passed[:, -1].tolist() == [0, 1]


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_stopped_map_holds_the_trials_so_far(n_jobs):
    with parallel_config(backend="threading"):
        found = pv.recovery_map(
            SQUARE, [20, 30], [2], 50, n_jobs=n_jobs, progress=lambda m: bool(m.trials.sum() < 3)
        )
    assert found.trials.tolist() == [[2, 1]]


def test_a_limit_is_not_counted_as_a_failed_recovery():
    with pytest.raises(pv.LimitError):
        recovered_sir(np.eye(50), pv.polytope("simplex", 50), np.random.default_rng(0))


def test_the_search_for_a_sample_size_can_be_stopped():
    with pytest.raises(pv.Stopped):
        pv.samples_to_recover(SQUARE, progress=lambda share: False)


def test_the_sample_size_for_a_square_follows_the_targets():
    square = pv.polytope("antisparse", 2)
    # N uniform samples leave gaps of about 1/N at the facets, so 20 dB more takes 10 times as many.
    rough, fine = (pv.samples_to_recover(square, sir=sir).samples for sir in (20, 40))
    assert 4 <= fine / rough <= 32
    hopeless = pv.samples_to_recover(square, "inflated", inflation=0.9, most=100)
    assert hopeless.samples is None
    assert max(hopeless.tried) == 100
    with pytest.raises(pv.InputError, match="not identifiable"):
        pv.samples_to_recover(pv.Polytope.parse(pv.GALLERY["Regular hexagon (not identifiable)"]))
