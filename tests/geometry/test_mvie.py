import numpy as np
import pytest
from truths import MIXED, affine_map

import pmfviz as pv
from pmfviz.geometry.barrier import solve_with_barrier
from pmfviz.geometry.john import john_certificate, solve_with_cvxpy
from pmfviz.geometry.named import NAMES


def closed_form(name, r):
    """The centre and C²."""
    eye, ones = np.eye(r), np.ones((r, r))
    return {
        "antisparse": (0, eye),
        "sparse": (0, eye / r),
        "nonnegative-antisparse": (1 / 2, eye / 4),
        "nonnegative-sparse": (1 / (r + 1), (eye - ones / (r + 1)) / (r * (r + 1))),
        "simplex": (1 / r, (eye - ones / r) / (r * (r - 1))),
    }[name]


@pytest.mark.parametrize("rank", [2, 3, 5])
@pytest.mark.parametrize("name", NAMES)
def test_cvxpy_agrees_with_each_closed_form(name, rank):
    named = pv.polytope(name, rank)
    centre, square = closed_form(name, rank)
    for polytope in (named, pv.Polytope.from_halfspaces(*named.halfspaces)):
        ellipsoid = pv.mvie(polytope)
        np.testing.assert_allclose(ellipsoid.center, centre, atol=1e-11)
        np.testing.assert_allclose(ellipsoid.shape @ ellipsoid.shape, square, atol=1e-11)
        assert ellipsoid.certificate.weights.sum() == pytest.approx(named.affine_dim)
    shift, stretch = solve_with_cvxpy(named.local_facets)
    np.testing.assert_allclose(stretch, np.eye(named.affine_dim), atol=1e-3)
    np.testing.assert_allclose(shift, 0, atol=1e-3)


@pytest.mark.parametrize(
    ("text", "centre", "radii", "facets", "contacts"),
    [
        (MIXED, [0, 0, 3 / 8], [3**0.5 / 2, 1 / 2, 3 / 8], 7, 7),
        ("|s1|, |s2| <= 1; s1 + s2 <= 1.8", [0, 0], [1, 1], 5, 4),
        (f"|s1|, |s2| <= 1; s1 + s2 <= {2**0.5}", [0, 0], [1, 1], 5, 5),
        ("|s1|, |s2| <= 1; s1 + s2 <= 1.41422", [0, 0], [1, 1], 5, 4),
        ("5000 <= x <= 5008; 0 <= y <= 4; x <= 5002", [5001, 2], [1, 2], 4, 4),
        ("|x|, |y| <= 1e-6", [0, 0], [1e-6, 1e-6], 4, 4),
        ("|x| <= 1; |y| <= 1e6", [0, 0], [1, 1e6], 4, 4),
    ],
)
def test_known_ellipsoids(text, centre, radii, facets, contacts):
    polytope = pv.Polytope.parse(text)
    ellipsoid = pv.mvie(polytope)
    np.testing.assert_allclose((ellipsoid.center - centre) / radii, 0, atol=1e-9)
    np.testing.assert_allclose(ellipsoid.shape / radii, np.eye(len(radii)), atol=1e-9)
    assert (len(polytope.halfspaces[0]), len(ellipsoid.contacts)) == (facets, contacts)


@pytest.mark.parametrize("rank", [3, 10])
@pytest.mark.parametrize("name", NAMES)
def test_affine_images_far_away_and_ill_conditioned(name, rank):
    named = pv.polytope(name, rank)
    matrix, shift = affine_map(rank, np.random.default_rng(rank), 1e6, 1e6)
    inverse, frame = np.linalg.inv(matrix), named.ellipsoid.frame
    normals, bounds = named.halfspaces
    for image in (
        pv.Polytope.from_halfspaces(normals @ inverse, bounds + normals @ inverse @ shift),
        pv.Polytope.from_vertices(named.vertices @ matrix.T + shift),
    ):
        found = pv.mvie(image)
        radii = np.linalg.svd(found.frame.basis @ inverse.T @ frame.dual)[1]
        np.testing.assert_allclose(radii, 1, atol=1e-8)
        np.testing.assert_allclose(frame.to_local(inverse @ (found.center - shift)), 0, atol=1e-8)
        assert len(found.contacts) == len(named.local_facets)


@pytest.mark.parametrize("seed", range(30))
def test_random_ellipsoids_meet_johns_conditions(seed):
    rng = np.random.default_rng(seed)
    polytope = pv.Polytope.from_vertices(rng.standard_normal((8 + 3 * seed, 2 + seed % 3)) ** 3)
    ellipsoid, (normals, bounds) = pv.mvie(polytope), polytope.halfspaces
    reach = np.linalg.norm(normals @ ellipsoid.shape, axis=1) + normals @ ellipsoid.center
    assert (reach - bounds).max() == pytest.approx(0, abs=1e-9)
    units = np.linalg.solve(ellipsoid.shape, (ellipsoid.contacts - ellipsoid.center).T)
    weights = ellipsoid.certificate.weights
    assert weights.min() >= 0
    np.testing.assert_allclose(units @ weights, 0, atol=1e-8)
    np.testing.assert_allclose(units * weights @ units.T, np.eye(polytope.dim), atol=1e-8)


def test_the_certificate_rejects_a_ball_that_can_grow():
    assert john_certificate(np.array([[1.0, 0], [-1, 0], [0, 1]])).residual > 0.1


@pytest.mark.parametrize("seed", range(6))
def test_both_solvers_find_one_ellipsoid(seed):
    points = np.random.default_rng(seed).standard_normal((15, 2 + seed % 4)) ** 3
    facets = pv.Polytope.from_vertices(points).local_facets
    for ours, theirs in zip(solve_with_barrier(facets), solve_with_cvxpy(facets), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-3)


def test_a_large_polytope_has_its_closed_form():
    ball = pv.Polytope.from_halfspaces(*pv.polytope("sparse", 10).halfspaces)
    np.testing.assert_allclose(pv.mvie(ball).shape, np.eye(10) / 10**0.5, atol=1e-10)
