import numpy as np
import pytest
from scipy.spatial import ConvexHull

import pmfviz as pv
from pmfviz.factorization.corners import Remix, component_tips, is_movable
from pmfviz.geometry.named import NAMES

BOX = pv.Polytope.parse("-1 <= x <= 3; -5 <= y <= 2; 0 <= z <= 1")
SHAPES = [*(pv.polytope(name, 3) for name in NAMES), BOX]


def moved_twice(shape, rng):
    steps = 0.2 * rng.standard_normal((2, 3))
    if shape.name == "simplex":
        steps -= steps.mean(axis=1, keepdims=True)
    return Remix.none(3).shifted(shape, 0, steps[0]).shifted(shape, 1, steps[1]), steps


@pytest.mark.parametrize("shape", SHAPES, ids=lambda shape: shape.name)
def test_a_move_takes_its_tip_along_and_rebuilds_the_same_data(shape):
    rng = np.random.default_rng(0)
    remix, steps = moved_twice(shape, rng)
    tips = component_tips(shape)
    np.testing.assert_allclose(remix.points(tips) - tips, [*steps, np.zeros(3)], atol=1e-12)
    sources, mixing = pv.sample(shape, 30, seed=0), rng.random((7, 3))
    np.testing.assert_allclose(remix.sources(sources) @ remix.mixing(mixing).T, sources @ mixing.T)
    np.testing.assert_allclose(remix.sources(remix.points(sources)), sources, atol=1e-12)


@pytest.mark.parametrize("shape", SHAPES, ids=lambda shape: shape.name)
def test_the_volume_is_that_of_the_moved_vertices(shape):
    remix, _ = moved_twice(shape, np.random.default_rng(1))
    before, after = (
        ConvexHull(shape.frame.to_local(vertices)).volume
        for vertices in (shape.vertices, remix.points(shape.vertices))
    )
    assert remix.volume == pytest.approx(after / before)


def test_a_corner_cannot_be_put_on_the_opposite_facet():
    still = Remix.none(3)
    assert not still.shifted(pv.polytope("simplex", 3), 0, np.array([-1, 0.5, 0.5])).is_moved


def test_up_to_four_components_can_be_moved():
    assert [is_movable(pv.polytope("simplex", rank)) for rank in (2, 4, 5)] == [True, True, False]
    assert not is_movable(pv.Polytope.from_vertices([[2, 0, 1], [0, 1, 1], [1, 1, 1]]))
