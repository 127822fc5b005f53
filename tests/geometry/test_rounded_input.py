"""What is said of a polytope depends on its shape, never on its digits or its form."""

from itertools import permutations, product

import numpy as np
import pytest
from scipy.spatial import ConvexHull
from scipy.stats import ortho_group
from truths import MIXED, brute_force

import pmfviz as pv
from pmfviz.io.files import File
from pmfviz.io.polytopes.files import FORMATS, as_inequalities, format_polytope

GOLDEN = (1 + 5**0.5) / 2


def polygon(sides, turn=0.0):
    angles = turn + 2 * np.pi * np.arange(sides) / sides
    return np.column_stack([np.cos(angles), np.sin(angles)])


def with_signs(rows):
    signs = product((1, -1), repeat=len(rows[0]))
    return np.unique([np.multiply(row, each) + 0.0 for each in signs for row in rows], axis=0)


def cyclic(row):
    return [np.roll(row, shift) for shift in range(len(row))]


def turned(vertices, seed=0):
    return vertices @ ortho_group.rvs(vertices.shape[1], random_state=seed)


def stretched(vertices):
    return vertices * np.sqrt([2, 0.7, 1.3, 3])[: vertices.shape[1]]


CUBE = with_signs([[1, 1, 1]])
RHOMBIC = with_signs([[0.5, 0.5, 0.5], *np.eye(3)])
ICOSAHEDRON = with_signs(cyclic([0, 1, GOLDEN])) / 1.9
DODECAHEDRON = with_signs([[1, 1, 1], *cyclic([0, 1 / GOLDEN, GOLDEN])]) / 3**0.5
PRISM = np.array([[*corner, height] for corner in polygon(5) for height in (-0.6, 0.6)])
# Each with its facets, and whether it is identifiable and whether scattering then suffices.
SHAPES = {
    "hexagon": (polygon(6), 6, False, False),
    "turned octagon": (polygon(8, 0.2), 8, False, False),
    "turned square": (polygon(4, 0.3), 4, False, False),
    "17-gon": (stretched(polygon(17)), 17, False, False),
    "hexagon off centre": (polygon(6) + np.sqrt([0.3, 0.02]), 6, True, True),
    "diamond": (stretched(polygon(4)), 4, True, True),
    "cut rectangle": (stretched(with_signs([[1, 0.8], [0.8, 1]])), 8, True, True),
    "rhombic dodecahedron": (stretched(RHOMBIC), 12, True, True),
    "turned rhombic dodecahedron": (turned(RHOMBIC), 12, False, False),
    "icosahedron": (ICOSAHEDRON, 20, False, False),
    "dodecahedron": (DODECAHEDRON, 12, False, False),
    "turned cube": (turned(CUBE), 6, False, False),
    "turned cube off centre": (turned(CUBE) + turned(np.sqrt([[0.02, 0.1, 0.3]])), 6, True, True),
    "pentagonal prism": (PRISM, 7, False, False),
    "mixed features": (stretched(pv.Polytope.parse(MIXED).vertices), 7, True, True),
    "4-D l1 ball": (stretched(with_signs(np.eye(4))), 16, True, True),
    "turned 4-cube": (turned(with_signs([[0.6] * 4])), 8, False, False),
    "24-cell": (stretched(with_signs([[0.5] * 4, *np.eye(4)])), 24, False, False),
    "flat hexagon": (np.column_stack([polygon(6), np.full(6, 2.0)]) @ turned(np.eye(3)), 6, 0, 0),
    "flat triangle": (stretched(np.eye(3)), 3, True, True),
    "flat cut triangle": (stretched(np.array([*permutations((0.8, 0.2, 0))])), 6, True, True),
}


def ways_of_giving(vertices, digits, rng):
    def saved(values):
        values = np.where(np.abs(values) > 1e-12, values, 0)
        if rng.random() < 0.5:
            return rng.permutation(values.round(digits))
        return rng.permutation(np.vectorize(lambda x: float(f"{x:.{digits + 1}g}"))(values))

    normals, bounds = pv.Polytope.from_vertices(vertices).halfspaces
    rows = saved(np.column_stack([normals, bounds]) / np.linalg.norm(normals, axis=1)[:, None])
    typed = pv.Polytope.parse(as_inequalities(rows))
    by_vertices = pv.Polytope.from_vertices(saved(vertices))
    yield from (typed, by_vertices, pv.Polytope.from_halfspaces(rows[:, :-1], rows[:, -1]))
    yield pv.Polytope.from_vertices(typed.vertices)
    suffix = rng.choice(FORMATS)
    for polytope in (typed, by_vertices):
        yield pv.read_polytope(File(f"p{suffix}", format_polytope(polytope, suffix).encode()))


@pytest.mark.parametrize("title", SHAPES)
def test_every_way_of_giving_a_polytope_agrees(title):
    vertices, facets, identifiable, suffices = SHAPES[title]
    rng = np.random.default_rng([*title.encode()])
    for digits in (3, *rng.choice(range(4, 12), 2, replace=False), 12):
        for polytope in ways_of_giving(vertices, digits, rng):
            assert (len(polytope.vertices), len(polytope.facets[0])) == (len(vertices), facets)
            samples = pv.sample(polytope, pv.samples_needed(polytope), "scattered", rng)
            promise = pv.guarantee(pv.check_scattering(samples, polytope), polytope)
            assert promise.symmetry.identifiable == identifiable
            assert promise.verdict == ("holds" if suffices else "fails")


@pytest.mark.parametrize(
    "text",
    [
        "|y| <= 0.866025; |x| + |y|/1.732051 <= 1",
        "|y| <= 0.866; |x| + |y|/1.7321 <= 1",
        "|y| <= 1; |x| + |y|/1.732 <= 1.155",
        "|y| <= 0.866; |x| + 0.577|y| <= 1",
        "|y| <= 0.87; |x| + 0.58|y| <= 1",
    ],
)
def test_typed_hexagons_are_promised_nothing_in_any_form(text, tmp_path):
    typed = pv.Polytope.parse(text)
    pv.write_polytope(typed, tmp_path / "p.ext")
    for hexagon in (
        typed,
        pv.Polytope.from_vertices(typed.vertices),
        pv.read_polytope(tmp_path / "p.ext"),
    ):
        promise = pv.guarantee(pv.check_scattering(hexagon.vertices, hexagon), hexagon)
        assert promise.verdict == "fails"
        assert promise.symmetry.distance < 0.003


def test_an_octagon_by_rounded_vertices_is_promised_nothing():
    octagon = pv.Polytope.from_vertices(with_signs([[1, 0], [0, 1], [0.70711, 0.70711]]))
    assert not pv.symmetry(octagon).identifiable
    assert pv.symmetry(octagon, tol=0).identifiable


@pytest.mark.parametrize("sides", [3, 5, 6, 7, 9, 12, 25, 60, 200])
def test_rounded_regular_polygons_are_not_identifiable(sides):
    for turn, digits in product((0, 0.37), (2, 3, 5, 8)):
        rounded = pv.Polytope.from_vertices(polygon(sides, turn).round(digits))
        assert not pv.symmetry(rounded).identifiable


def test_a_quotient_of_rounded_numbers_splits_no_vertex():
    text = "|x| + |y| + |z| <= 2.618; |y|/1.618 + 1.618|z| <= 2.618"
    text += "; |z|/1.618 + 1.618|x| <= 2.618; |x|/1.618 + 1.618|y| <= 2.618"
    icosahedron = pv.Polytope.parse(text)
    assert (len(icosahedron.vertices), len(icosahedron.edges)) == (12, 30)
    assert 0 < icosahedron.rounding < 1e-4
    assert len(pv.Polytope.parse(text, exact=True).vertices) > 12


def test_the_typed_vertices_pass_in_the_polytope_that_joins_their_facets():
    typed = turned(DODECAHEDRON).round(3)
    polytope = pv.Polytope.from_vertices(typed)
    assert np.abs(polytope.vertices - typed).max() < 1e-3
    assert pv.check_scattering(typed + 1e-15 * np.pi, polytope).ss2 == "holds"
    assert pv.check_scattering(0.99 * typed, polytope).ss1 == "fails"
    assert brute_force(pv.sample(polytope, 60, "scattered", 0), polytope)[2]


def test_rounded_points_on_edges_and_repeated_ones_are_no_vertices():
    corners = polygon(5, 0.1)
    points = np.vstack([corners, (corners + np.roll(corners, 1, axis=0)) / 2, corners * 1.00004])
    assert len(pv.Polytope.from_vertices(points.round(4)).vertices) == 5


@pytest.mark.parametrize("cut", [1.99, 1.999, 1.999999, 2 - 1e-4 / 3])
def test_a_small_cut_that_the_digits_show_stays(cut):
    assert len(pv.Polytope.parse(f"|x|, |y| <= 1; x + y <= {cut}").vertices) == 5


def test_a_thin_box_stays_solid():
    box = pv.Polytope.from_vertices([*product((0, 1.234), (0, 0.001))])
    assert (box.affine_dim, box.rounding) == (2, 0)


@pytest.mark.parametrize("seed", range(10))
def test_unrounded_numbers_are_never_moved(seed):
    points = np.random.default_rng(seed).standard_normal((60, 3 + seed % 2))
    polytope = pv.Polytope.from_vertices(points)
    assert (polytope.rounding, len(polytope.facets[0])) == (0, len(ConvexHull(points).equations))
