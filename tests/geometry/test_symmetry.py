import numpy as np
import pytest
from truths import same_rows

import pmfviz as pv
from pmfviz.geometry.named import NAMES


def polygon(sides, turn=0.0):
    angles = turn + 2 * np.pi * np.arange(sides) / sides
    return np.column_stack([np.cos(angles), np.sin(angles)])


@pytest.mark.parametrize("rank", [2, 4, 7])
@pytest.mark.parametrize("name", NAMES)
def test_the_search_agrees_with_what_is_known_of_named_polytopes(name, rank):
    named = pv.polytope(name, rank)
    custom = pv.Polytope.from_halfspaces(*named.halfspaces)
    assert pv.symmetry(named).identifiable
    assert pv.symmetry(custom).scattering_suffices
    if name != "simplex":
        found = pv.symmetry(named, offset=True)
        assert found.identifiable == pv.symmetry(custom, offset=True).identifiable
        centred = named.vertices - pv.mvie(named).center
        assert found.identifiable or same_rows(centred @ found.map.T, centred)


@pytest.mark.parametrize("seed", range(24))
def test_a_planted_symmetry_is_found_until_noise_hides_it(seed):
    rng, dim = np.random.default_rng(seed), 2 + seed % 6
    turn = np.linalg.qr(rng.standard_normal((dim, dim)))[0]
    mirror = turn * np.where(np.arange(dim) < 1 + seed % (dim - 1), -1, 1) @ turn.T
    half = rng.standard_normal((4 * dim, dim))
    half /= np.linalg.norm(half, axis=1, keepdims=True)
    normals = np.vstack([half, -half[: 2 * dim]])
    normals = np.vstack([normals, normals @ mirror])
    normals = np.vstack([normals, 0.5 * turn.T, -0.5 * turn.T])
    exact = pv.Polytope.from_halfspaces(normals, np.ones(len(normals)))
    found = pv.symmetry(exact, tol=0)
    assert same_rows(exact.facets[0] @ found.map, exact.facets[0], 1e-6)
    normals += 1e-3 * rng.standard_normal(normals.shape)
    rough = pv.Polytope.from_halfspaces(normals, np.ones(len(normals)))
    assert 1e-5 < pv.symmetry(rough).distance <= 0.01
    assert not pv.symmetry(rough).identifiable
    assert pv.symmetry(rough, tol=0).identifiable


def test_a_nearly_round_polygon_is_near_to_every_rotation():
    angles = np.random.default_rng(0).uniform(0, 2 * np.pi, 100)
    irregular = pv.Polytope.from_vertices(np.column_stack([np.cos(angles), np.sin(angles)]))
    assert not pv.symmetry(irregular).identifiable


@pytest.mark.parametrize(("bound", "identifiable"), [(1.43, False), (1.48, True), (1.8, True)])
def test_the_distance_grows_with_the_flaw(bound, identifiable):
    found = pv.symmetry(pv.Polytope.parse(f"|x|, |y| <= 1; |x| + |y| <= {bound}"))
    assert found.scattering_suffices == identifiable
    assert found.distance >= (1 - 2**0.5 / bound) / 2 * 0.99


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


def test_segments():
    assert pv.symmetry(pv.Polytope.parse("-1 <= x <= 1")).identifiable
    assert pv.symmetry(pv.Polytope.from_vertices([[2, 0], [0, 1]])).identifiable
    assert not pv.symmetry(pv.Polytope.from_vertices([[1, 0.2], [0.3, 1]])).identifiable


def test_a_narrow_guarantee_says_how_narrow():
    polytope = pv.Polytope.parse("|x|, |y| <= 1; |x| + |y| <= 1.48")
    promise = pv.guarantee(pv.check_scattering(polytope.vertices, polytope), polytope)
    assert promise.verdict == "holds"
    assert "2.2%" in promise.reason
