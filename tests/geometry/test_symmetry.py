import numpy as np
import pytest
from truths import same_rows

import pmfviz as pv
from pmfviz.geometry.named import NAMES


def polygon(sides, turn=0.0):
    angles = turn + 2 * np.pi * np.arange(sides) / sides
    return np.column_stack([np.cos(angles), np.sin(angles)])


@pytest.mark.parametrize("rank", [2, 4, 20])
@pytest.mark.parametrize("name", NAMES)
def test_named_polytopes_are_identifiable(name, rank):
    assert pv.symmetry(pv.polytope(name, rank)).identifiable


@pytest.mark.parametrize("title", pv.GALLERY)
def test_the_gallery_says_the_truth_and_maps_are_real(title):
    polytope = pv.Polytope.parse(pv.GALLERY[title])
    found = pv.symmetry(polytope)
    assert found.identifiable == ("not identifiable" not in title)
    if not found.identifiable:
        assert same_rows(polytope.vertices @ found.map.T, polytope.vertices)
        assert np.count_nonzero(found.map) > polytope.dim


@pytest.mark.parametrize("decimals", [3, 6, 15])
def test_a_rounded_hexagon_is_still_a_hexagon(decimals):
    hexagon = pv.Polytope.from_vertices(polygon(6, 0.3).round(decimals))
    report = pv.check_scattering(hexagon.vertices, hexagon)
    assert (report.ss2, pv.guarantee(report, hexagon).verdict) == ("holds", "fails")


def test_moving_a_hexagon_off_the_origin_breaks_its_linear_symmetry():
    hexagon = pv.Polytope.from_vertices(polygon(6) + np.array([0.3, 0.1]))
    assert pv.symmetry(hexagon).identifiable
    assert not pv.symmetry(hexagon, offset=True).identifiable


def test_only_touching_facets_count_for_the_guarantee():
    normals = np.vstack([polygon(6), [np.cos(0.4), np.sin(0.4)]])
    chipped = pv.Polytope.from_halfspaces(normals, [1] * 6 + [1.03])
    found = pv.symmetry(chipped)
    assert (found.identifiable, found.scattering_suffices) == (True, False)


@pytest.mark.parametrize("shear", [0.01, 0.001])
def test_a_slight_shear_typed_in_few_decimals_still_mixes(shear):
    assert not pv.symmetry(pv.Polytope.parse(f"|s1| <= 1; |s2 + {shear} s1| <= 1")).identifiable


def test_offsets_and_flat_polytopes():
    assert pv.symmetry(pv.polytope("nonnegative-antisparse", 3), offset=True).identifiable
    with pytest.raises(pv.InputError, match="offset"):
        pv.symmetry(pv.polytope("simplex", 3), offset=True)
    with pytest.raises(pv.InputError, match="span"):
        pv.symmetry(pv.Polytope.from_vertices([[1, 1], [-1, -1]]))


def test_a_rough_symmetry_says_so_and_yields_to_tol():
    almost = pv.Polytope.parse("|x|, |y| <= 1; |x| + |y| <= 1.41")
    assert pv.symmetry(almost).distance == pytest.approx((1 - 1.41 / 2**0.5) / 2, rel=0.01)
    assert "0.15%" in pv.symmetry(almost).message
    assert pv.symmetry(almost, tol=0).identifiable
    exact = pv.Polytope.parse(pv.GALLERY["Regular octagon (not identifiable)"])
    assert not pv.symmetry(exact, tol=0).identifiable
    assert pv.symmetry(exact).distance < 1e-9
