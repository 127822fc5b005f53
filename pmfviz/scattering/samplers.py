"""Ways of drawing points from a polytope."""

from typing import Any

import numpy as np
from scipy.special import stdtr

from pmfviz.arrays import Array, as_count, as_generator, as_number, blocks, unit_rows
from pmfviz.errors import InputError
from pmfviz.geometry.hulls import incidence
from pmfviz.geometry.named import Cube, NamedPolytope
from pmfviz.geometry.polytope import Polytope, require_polytope
from pmfviz.geometry.qhull import convex_hull
from pmfviz.geometry.stopping import checkpoint, watching
from pmfviz.progress import Progress

METHODS = ("scattered", "inflated", "uniform", "correlated", "vertices")
MAX_CELLS = 200_000_000
_LARGEST_TRIANGULATED_DIM = 5


def sample(
    polytope: Polytope,
    n: int,
    method: str = "uniform",
    seed: Any = None,
    *,
    inflation: float = 1.5,
    correlation: float = 0.6,
    progress: Progress | None = None,
) -> Array:
    """Draw points of a polytope.

    Parameters
    ----------
    polytope : Polytope
        Where they lie.
    n : int
        How many; at least `samples_needed`.
    method : str, default "uniform"
        - "uniform": evenly spread. Never sufficiently scattered, as no point lies on a facet.
        - "inflated": uniform in the enlarged MVIE, then projected onto the polytope.
        - "scattered": meets both conditions, with no vertex (a segment needs its two).
        - "correlated": a t-copula over the bounding box, then projected.
        - "vertices": every vertex, repeated as often as needed.
    seed : int or Generator, optional
        The same seed gives the same points.
    inflation : float, default 1.5
        The factor by which "inflated" enlarges the MVIE.
    correlation : float, default 0.6
        That of the copula of "correlated".
    progress : callable, optional
        Called during long work. If it returns False, `Stopped` is raised.

    Returns
    -------
    ndarray of shape (n, r)

    Examples
    --------
    >>> from pmfviz import polytope
    >>> sample(polytope("sparse", 3), 50, "scattered", seed=0).shape
    (50, 3)
    """
    n = as_count(n, "The number of samples", highest=MAX_CELLS // require_polytope(polytope).dim)
    rng = as_generator(seed)
    if method not in METHODS:
        raise InputError(f"No sampler is named {method!r}. Choose from: {', '.join(METHODS)}.")
    with watching(progress):
        return _drawn(polytope, n, method, rng, inflation, correlation)


def _drawn(
    polytope: Polytope,
    n: int,
    method: str,
    rng: np.random.Generator,
    inflation: float,
    correlation: float,
) -> Array:
    if n < (needed := samples_needed(polytope, method)):
        raise InputError(
            f"The {method} sampler needs at least {needed:,} samples in this polytope, not {n:,}. "
            "Ask for more, or use the inflated sampler."
        )
    match method:
        case "scattered":
            corners = cut_corners(polytope, rng)
            return rng.permutation(np.vstack([corners, _uniform(polytope, n - len(corners), rng)]))
        case "inflated":
            dim = polytope.affine_dim
            radii = as_number(inflation, "inflation", 0, 1e6) * rng.random((n, 1)) ** (1 / dim)
            ball = radii * unit_rows(rng.standard_normal((n, dim)))
            return polytope.project(polytope.ellipsoid.frame.to_world(ball))
        case "correlated":
            low, high = polytope.bounding_box
            return polytope.project(low + (high - low) * t_copula(n, len(low), correlation, rng))
        case "vertices":
            return np.resize(polytope.vertices, (n, polytope.dim))
    return _uniform(polytope, n, rng)


def samples_needed(polytope: Polytope, method: str = "scattered") -> int:
    """The fewest samples that a sampler accepts. For random ones, see `samples_to_recover`.

    Parameters
    ----------
    polytope : Polytope
        Where they are to lie.
    method : str, default "scattered"
        As in `sample`. So many "scattered" samples, or "vertices", meet both conditions.

    Returns
    -------
    int

    Examples
    --------
    >>> from pmfviz import polytope
    >>> samples_needed(polytope("antisparse", 3))
    24
    """
    is_cube = isinstance(require_polytope(polytope), Cube)
    if method == "vertices":
        return 2**polytope.dim if is_cube else len(polytope.vertices)
    if method == "scattered":
        return polytope.dim * 2**polytope.dim if is_cube else 2 * len(polytope.edges)
    return 1


def t_copula(n: int, dim: int, correlation: float, rng: np.random.Generator) -> Array:
    """Uniform coordinates in [0, 1], tied by a t-copula with 4 degrees of freedom."""
    correlation = as_number(correlation, "correlation", -1 / max(1, dim - 1), 1)
    normal = rng.standard_normal((n, dim))
    common = normal.mean(axis=1, keepdims=True)
    along = np.sqrt(max(0.0, 1 + (dim - 1) * correlation))
    normal = np.sqrt(1 - correlation) * (normal - common) + along * common
    normal /= np.sqrt(rng.chisquare(4, (n, 1)) / 4)
    for block in blocks(n, dim):
        checkpoint()
        normal[block] = stdtr(4, normal[block])
    return normal


def cut_corners(polytope: Polytope, rng: np.random.Generator) -> Array:
    """Two points on each edge. Their hull is P with each vertex cut off well clear of E."""
    if polytope.affine_dim == 1:
        return polytope.vertices
    vertices, ellipsoid = polytope.vertices, polytope.ellipsoid
    corners = ellipsoid.frame.to_local(vertices)
    if isinstance(polytope, NamedPolytope):
        normals = unit_rows(corners)
    else:
        # The mean normal of the facets at a vertex is steeper than each, so its plane misses E.
        on = incidence(polytope.local_facets, polytope.local_vertices, polytope.tol)
        normals = unit_rows(on.T @ unit_rows(ellipsoid.facets))
    start, end = np.vstack([polytope.edges, polytope.edges[:, ::-1]]).T
    descent = np.einsum("ij,ij->i", normals[start], corners[start] - corners[end])
    depth = 0.6 * (np.einsum("ij,ij->i", normals, corners) - 1)
    # No cut passes the middle of an edge, so no two cuts meet.
    np.minimum.at(depth, start, 0.45 * descent)
    share = rng.uniform(0.5, 1, len(start)) * depth[start] / descent
    return vertices[start] + share[:, None] * (vertices[end] - vertices[start])


def _uniform(polytope: Polytope, n: int, rng: np.random.Generator) -> Array:
    if isinstance(polytope, NamedPolytope):
        return polytope.uniform(n, rng)
    if polytope.affine_dim <= _LARGEST_TRIANGULATED_DIM:
        return polytope.frame.to_world(_from_triangulation(polytope.local_vertices, n, rng))
    ellipsoid = polytope.ellipsoid
    return ellipsoid.frame.to_world(hit_and_run(ellipsoid.facets, n, rng))


def _from_triangulation(vertices: Array, n: int, rng: np.random.Generator) -> Array:
    """Exact: a simplex between the origin and the boundary by its volume, then a point in it."""
    dim = vertices.shape[1]
    pieces = convex_hull(vertices, joggled=True).simplices if dim > 1 else np.array([[0], [1]])
    volumes = np.abs(np.linalg.det(vertices[pieces]))
    chosen = pieces[rng.choice(len(pieces), n, p=volumes / volumes.sum())]
    weights = rng.dirichlet(np.ones(dim + 1), n)
    return sum((weights[:, [k]] * vertices[chosen[:, k]] for k in range(dim)), np.zeros((n, dim)))


def hit_and_run(facets: Array, n: int, rng: np.random.Generator) -> Array:
    """Nearly uniform: independent walks from the centre, each step to a point on a chord."""
    dim = facets.shape[1]
    points = np.zeros((n, dim))
    for block in blocks(n, 4 * len(facets)):
        walkers = points[block]
        slack = np.ones((len(facets), len(walkers)))
        for _ in range(12):
            checkpoint()
            for direction in np.linalg.qr(rng.standard_normal((dim, dim)))[0]:
                rates = (facets @ direction)[:, None]
                haste = rates / slack
                step = rng.uniform(1 / haste.min(axis=0), 1 / haste.max(axis=0))
                walkers += step[:, None] * direction
                slack -= rates * step
    return points
