import numpy as np
import pytest
from truths import same_rows

import pmfviz as pv
from pmfviz.figures.outline import outline, polar_vertices


def test_a_cube_has_its_true_edges_and_the_octahedron_for_its_polar():
    cube = outline(pv.polytope("antisparse", 3).vertices)
    assert len(cube.edges) == 12
    assert same_rows(polar_vertices(cube), np.vstack([np.eye(3), -np.eye(3)]))


@pytest.mark.parametrize("dim", [2, 3])
def test_points_on_a_line_give_its_two_ends(dim):
    points = np.outer([0.2, -1, 0.5, 1], np.ones(dim))
    assert same_rows(outline(points).vertices, points[[1, 3]])
