import numpy as np

import pmfviz as pv
from pmfviz.figures.view import view_of
from pmfviz.io.scenes import Scene
from pmfviz.ui.explore.conversions import listed, page_parts


def test_the_saved_page_starts_with_the_headline():
    scene = Scene("inequalities", text=pv.GALLERY["Regular hexagon (not identifiable)"])
    report = pv.check_scattering(scene.samples, scene.polytope)
    assert report.ss2 == "holds"
    assert "Recovery is not guaranteed" in page_parts(scene, view_of(scene.polytope), report)[0]


def test_a_table_shows_no_round_off():
    scene = Scene("inequalities", text=pv.GALLERY["Trapezoid"])
    vertices = listed(scene, "vertices")
    assert sorted(vertices.tolist()) == [[0, 0], [0, 1], [1, 1], [2, 0]]
    assert not np.signbit(vertices).any()
