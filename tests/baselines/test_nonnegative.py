import numpy as np
import pytest
from sklearn.decomposition._nmf import _initialize_nmf

import pmfviz as pv


def low_rank(seed, rank=4):
    rng = np.random.default_rng(seed)
    return rng.random((30, rank)) ** 3 @ rng.random((rank, 20)) ** 3


@pytest.mark.parametrize(("fill", "init"), [("zeros", "nndsvd"), ("mean", "nndsvda")])
@pytest.mark.parametrize("seed", range(4))
def test_nndsvd_matches_scikit_learn(seed, fill, init):
    left, right = pv.nndsvd(low_rank(seed), 4, fill=fill)
    their_left, their_right = _initialize_nmf(low_rank(seed), 4, init=init, random_state=0)
    np.testing.assert_allclose(left, their_left, atol=1e-6)
    np.testing.assert_allclose(right, their_right.T, atol=1e-6)


@pytest.mark.parametrize(
    "matrix",
    [np.zeros((6, 5)), np.ones((6, 5)), np.zeros((200, 150)), np.ones((200, 150)), low_rank(0, 2)],
)
def test_no_nan_below_full_rank(matrix):
    factors = [*pv.nndsvd(matrix, 4), *pv.nndsvd_tri(matrix, 3, 4), *pv.nmf(matrix, 4)]
    assert all(np.all(factor >= 0) for factor in [*factors, *pv.tri_factorize(matrix, 3, 4)])


def test_tri_starts_are_those_of_the_matrix_and_its_transpose():
    left, right = pv.nndsvd_tri(low_rank(1), 2, 3)
    np.testing.assert_allclose(left, pv.nndsvd(low_rank(1), 2)[0], atol=1e-10)
    np.testing.assert_allclose(right, pv.nndsvd(low_rank(1).T, 3)[0], atol=1e-10)


def test_nonnegative_factorizations_fit():
    matrix = low_rank(2)
    left, right = pv.nmf(matrix, 4)
    first, middle, last = pv.tri_factorize(matrix, 4, 4)
    for product in (left @ right.T, first @ middle @ last.T):
        assert np.linalg.norm(product - matrix) < 0.01 * np.linalg.norm(matrix)


@pytest.mark.parametrize("shape", [(400, 150), (150, 400)])
@pytest.mark.parametrize("scale", [1e-100, 1, 1e100])
def test_the_truncated_svd_gives_what_the_full_one_gives(shape, scale, monkeypatch):
    rng = np.random.default_rng(0)
    matrix = rng.random((shape[0], 5)) ** 3 @ rng.random((5, shape[1])) ** 3
    matrix = scale * (matrix + 0.1 * rng.random(shape))
    sweeps = []
    truncated = pv.nndsvd(matrix, 4, progress=sweeps.append)
    assert len(sweeps) > 1
    monkeypatch.setattr("pmfviz.baselines.nonnegative._FULL_SVD_WIDTHS", 1000)
    for ours, exact in zip(truncated, pv.nndsvd(matrix, 4), strict=True):
        np.testing.assert_allclose(ours, exact, atol=1e-7 * exact.max())


@pytest.mark.parametrize(
    ("call", "ranks"),
    [(pv.nndsvd, [2]), (pv.nndsvd_tri, [2, 3]), (pv.nmf, [2]), (pv.tri_factorize, [2, 3])],
)
def test_progress_rises_and_can_stop_the_call(call, ranks):
    shares = []
    call(low_rank(0), *ranks, progress=shares.append)
    assert shares == sorted(np.clip(shares, 0, 1))
    with pytest.raises(pv.Stopped):
        call(low_rank(0), *ranks, progress=lambda share: share < shares[-1])
