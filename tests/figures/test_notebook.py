import numpy as np

import pmfviz as pv


def test_a_cube_with_gaps_and_fill_is_drawn_as_its_whole_rows_are():
    square = pv.polytope("antisparse", 2)
    data = pv.mix(pv.sample(square, 100, "scattered", 0), 6, seed=0).data
    spoilt = np.vstack([data, np.full((10, 6), -9999.0)])
    spoilt[::7, 2] = np.nan
    cube = spoilt.reshape(11, 10, 6)
    figures = pv.plot_factorization(cube, pv.factorize(cube, square))
    drawn = np.column_stack([figures[0].data[-1].x, figures[0].data[-1].y])
    # The data is a plane, so its principal components keep every distance.
    ours, true = (np.linalg.norm(rows - rows.mean(axis=0), axis=1) for rows in (drawn, data))
    np.testing.assert_allclose(np.sort(ours), np.sort(true), atol=1e-3)
    assert len(figures[1].data[-1].x) == len(data)
