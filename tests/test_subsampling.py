import numpy as np

from pmfviz.subsampling import subsample


def test_the_draw_does_not_depend_on_the_order_of_rows_or_columns():
    rng = np.random.default_rng(0)
    table = rng.poisson(300, (500, 6)).astype(float)
    shuffled, columns = rng.permutation(table), rng.permutation(6)
    drawn = shuffled[subsample(shuffled[:, columns], 40)]
    np.testing.assert_array_equal(drawn, table[subsample(table, 40)])


def test_periodic_rows_and_copies_are_drawn_in_proportion():
    table = np.random.default_rng(0).random((9000, 3))
    table[::3] = 0
    drawn = subsample(table, 3000)
    assert len(set(drawn)) == 3000
    np.testing.assert_allclose(np.bincount(drawn % 3), 1000, atol=80)


def test_seeds_give_other_draws():
    table = np.arange(2000.0)[:, None]
    assert len(np.intersect1d(subsample(table, 200, seed=1), subsample(table, 200, seed=2))) < 40
