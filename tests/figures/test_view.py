import numpy as np
import pytest

import pmfviz as pv
from pmfviz.figures.view import view_of


@pytest.mark.parametrize(
    ("drawn", "landed"),
    [
        ([0.5, 0.2], [0.5, 0.2]),
        ([0.98, 0.2], [1, 0.2]),
        ([1.5, 0.2], [1, 0.2]),
        ([0.98, -0.99], [1, -1]),
        ([1.5, 0.98], [1, 1]),
        ([0.98, 0.2, -0.99], [1, 0.2, -1]),
        ([0.98, 0.98, -0.99], [1, 1, -1]),
    ],
)
def test_a_point_lands_on_the_faces_of_a_cube_within_reach(drawn, landed):
    view = view_of(pv.polytope("antisparse", len(drawn)))
    np.testing.assert_allclose(view.landing(np.array(drawn), 0.03), landed, atol=1e-12)


@pytest.mark.parametrize(
    "shape",
    [
        pv.polytope("simplex", 3),
        pv.polytope("simplex", 4),
        pv.polytope("sparse", 3),
        pv.Polytope.from_vertices([[0, 0], [9, 0], [9, 0.3]]),
    ],
)
def test_a_landing_is_inside_and_never_far(shape):
    view, reach = view_of(shape), 0.05
    for point in pv.sample(shape, 200, "uniform", 0):
        landed = view.landing(point @ view.matrix, reach)
        assert shape.contains(landed)
        assert np.linalg.norm(landed - point) <= view.dim * reach
        on_a_facet = shape.gauge(landed[None])[0] > 1 - 1e-9
        assert on_a_facet or np.allclose(landed, point)
