"""The polytope: a bounded convex set with finitely many vertices, possibly flat."""

from collections.abc import Callable
from typing import Any

import numpy as np

from pmfviz.arrays import Array, Indices, as_array, as_matrix, unit_rows
from pmfviz.errors import InputError
from pmfviz.geometry import hulls
from pmfviz.geometry.caching import lazy
from pmfviz.geometry.conditioning import frame_of_halfspaces, frame_of_points
from pmfviz.geometry.ellipsoid import InscribedEllipsoid
from pmfviz.geometry.frame import Frame, moved_facets
from pmfviz.geometry.inequalities import parse_inequalities
from pmfviz.geometry.john import inscribe
from pmfviz.geometry.projection import HalfspaceProjection
from pmfviz.rounding import rounding_error
from pmfviz.tolerances import EPSILON, FLAT, INCIDENCE, ROUNDING_GROWTH, VERDICT

MAX_CUSTOM_DIM = 30
MAX_HALFSPACES = 20_000


class Polytope:
    """Build one with `from_halfspaces`, `from_vertices`, `parse` or `pmfviz.polytope`.

    Work is done in `frame`, where the polytope is full-dimensional, well rounded and has the
    origin inside. Subclasses give `local_vertices` or `local_facets`; the other follows on
    first use.

    >>> square = Polytope.parse("|s1| <= 1; |s2| <= 1")
    >>> len(square.vertices), bool(square.contains([0.5, 1.0]))
    (4, True)
    """

    name = "custom"
    given_by_vertices = False  # then they are exact, and the facets are computed

    def __init__(self, frame: Frame, noise: float = EPSILON, typed_error: float = 0.0) -> None:
        self.frame = frame
        # Uncertainty in local units: from float64 alone, and if the input's decimals were rounded.
        self.tol = max(INCIDENCE, ROUNDING_GROWTH * noise)
        self.typed_error = typed_error

    @staticmethod
    def from_halfspaces(A: Any, b: Any) -> "Polytope":
        """{x : A x <= b}. Redundant rows are dropped; opposite rows make it flat."""
        normals, bounds = as_matrix(A, "A"), as_array(b, "b").ravel()
        if len(bounds) != len(normals):
            raise InputError(f"A has {len(normals)} rows but b has {len(bounds)} entries.")
        if len(normals) > MAX_HALFSPACES:
            raise InputError(f"{len(normals):,} halfspaces are past the limit, {MAX_HALFSPACES:,}.")
        _require_modest(normals.shape[1])
        return _FromHalfspaces(normals, bounds)

    @staticmethod
    def from_vertices(V: Any) -> "Polytope":
        """The convex hull of the rows of V. Repeated and inner points are dropped."""
        points = as_matrix(V, "V")
        _require_modest(points.shape[1])
        return _FromVertices(points)

    @staticmethod
    def parse(text: str) -> "Polytope":
        """From typed inequalities, such as "|s1| + |s2| <= 1; 0 <= s3 <= 1/2"."""
        return Polytope.from_halfspaces(*parse_inequalities(text, MAX_CUSTOM_DIM, MAX_HALFSPACES))

    @property
    def dim(self) -> int:
        """The number of coordinates."""
        return len(self.frame.origin)

    @property
    def affine_dim(self) -> int:
        """The dimension of the polytope itself; below `dim` if it is flat."""
        return len(self.frame.basis)

    @lazy
    def local_vertices(self) -> Array:
        return hulls.facets_of(self.local_facets, self.tol)

    @lazy
    def local_facets(self) -> Array:
        return hulls.facets_of(self.local_vertices, self.tol)

    @property
    def vertices(self) -> Array:
        """One vertex a row."""
        return self.frame.to_world(self.local_vertices)

    @property
    def facets(self) -> tuple[Array, Array]:
        """(A, b) with one row for each facet. A flat polytope also needs its `equalities`."""
        normals = self.local_facets @ self.frame.dual.T
        scale = np.abs(normals).max(axis=1)
        return normals / scale[:, None], (1 + normals @ self.frame.origin) / scale

    @property
    def equalities(self) -> tuple[Array, Array]:
        """(A, b) with A x = b on the affine hull; no rows unless the polytope is flat."""
        normals = self.frame.normal_space()
        normals /= normals[np.arange(len(normals)), np.abs(normals).argmax(axis=1), None]
        return normals, normals @ self.frame.origin

    @property
    def halfspaces(self) -> tuple[Array, Array]:
        """Irredundant (A, b) with A x <= b: the facets, then each equality in both directions."""
        (normals, bounds), (across, levels) = self.facets, self.equalities
        return np.vstack([normals, across, -across]), np.concatenate([bounds, levels, -levels])

    @lazy
    def edges(self) -> Indices:
        """Pairs of row numbers of `vertices`."""
        return hulls.edges_of(self.local_vertices, self.local_facets, self.tol)

    @property
    def bounding_box(self) -> tuple[Array, Array]:
        return self.vertices.min(axis=0), self.vertices.max(axis=0)

    @property
    def spans_space(self) -> bool:
        """Whether the vertices span all `dim` dimensions, as factorization needs."""
        if self.affine_dim != self.dim - 1:
            return self.affine_dim == self.dim
        size = np.linalg.norm(self.frame.origin) + np.linalg.norm(self.frame.basis)
        return bool(abs(self.equalities[1][0]) > INCIDENCE * size)

    @lazy
    def ellipsoid(self) -> InscribedEllipsoid:
        """The MVIE."""
        shift, stretch = inscribe(self.local_facets)
        facets = moved_facets(self.local_facets, shift, stretch)
        tol = max(VERDICT, self.tol * np.linalg.norm(np.linalg.inv(stretch), 2))
        return InscribedEllipsoid(self.frame.moved(shift, stretch), facets.copy, float(tol))

    def gauge(self, points: Array) -> Array:
        """The factor by which P must grow about `frame.origin` to reach each point's shadow."""
        return hulls.support(self.local_facets, self.frame.to_local(points))[0]

    def contains(self, x: Any, tol: float = VERDICT) -> Any:
        """Whether a point, or each row of x, is inside, to `tol` of the polytope's size."""
        points = as_matrix(x, "x", self.dim)
        tol = max(tol, self.tol)
        inside = self.gauge(points) <= 1 + tol
        if self.affine_dim < self.dim:
            away = (points - self.frame.origin) @ self.frame.normal_space().T
            inside &= np.linalg.norm(away, axis=1) <= tol * np.linalg.norm(self.frame.basis)
        return inside[0] if np.shape(x) == (self.dim,) else inside

    def project(self, x: Any) -> Array:
        """The nearest point of the polytope to a point, or to each row of x."""
        points = as_matrix(x, "x", self.dim)
        nearest = self.project_columns(np.ascontiguousarray(points.T)).T
        return np.ascontiguousarray(nearest).reshape(np.shape(x))

    def project_columns(self, columns: Any) -> Any:
        """`project` without checks, for one point in each column of an array or tensor."""
        return self.projector()(columns)

    def projector(self) -> Callable[[Any], Any]:
        """`project_columns` as a function that gets faster over calls with similar points."""
        flat = self.affine_dim < self.dim
        axes = np.linalg.qr(self.frame.basis.T)[0] if flat else np.eye(self.dim)
        normals = self.local_facets @ self.frame.dual.T @ axes
        onto_facets = HalfspaceProjection(unit_rows(normals), 1 / np.linalg.norm(normals, axis=1))

        def project(columns: Any) -> Any:
            if not isinstance(columns, np.ndarray):
                return columns.new_tensor(project(columns.cpu().numpy()))
            start = (columns.T - self.frame.origin) @ axes
            nearest = onto_facets(start)
            # On very thin polytopes rounding can leave a point just outside.
            nearest /= np.maximum(1, hulls.support(normals, nearest)[0])[:, None]
            untouched = (nearest == start).all(axis=1) & (not flat)
            return np.where(untouched, columns, (self.frame.origin + nearest @ axes.T).T)

        return project

    def polar(self, about: Any = None) -> "Polytope":
        """{u : u·(x - about) <= 1 for all x in P}; by default about the MVIE's centre.

        The polar of a flat polytope is taken within its affine hull.
        """
        centre = self.ellipsoid.center if about is None else as_array(about, "about")
        if centre.shape not in ((), (self.dim,)):
            raise InputError(f"about must be one point with {self.dim} coordinates.")
        centre = np.broadcast_to(centre, (1, self.dim))
        if self.gauge(centre)[0] >= 1 - self.tol or not self.contains(centre)[0]:
            raise InputError(
                "The polar is unbounded, because `about` is not strictly inside the polytope. "
                "Choose an inner point, or leave it out for the MVIE's centre."
            )
        return _Polar(self, self.frame.to_local(centre[0]))

    def __repr__(self) -> str:
        flat = f", affine_dim={self.affine_dim}" if self.affine_dim < self.dim else ""
        return f"Polytope({self.name!r}, dim={self.dim}{flat}{self._size()})"

    def _size(self) -> str:
        """The count of the form that was given; the other may take long to list."""
        return ""


def mvie(polytope: Polytope) -> InscribedEllipsoid:
    """The maximum volume inscribed ellipsoid: a closed form, or CVXPY's answer polished.

    >>> mvie(Polytope.parse("0 <= x <= 2; 0 <= y <= 4")).center.round(9)
    array([1., 2.])
    """
    return require_polytope(polytope).ellipsoid


def require_polytope(polytope: Any) -> Polytope:
    if not isinstance(polytope, Polytope):
        raise InputError(
            f"Expected a polytope, not {type(polytope).__name__}. "
            "Make one with pmfviz.polytope(name, dim) or pmfviz.Polytope.parse(text)."
        )
    return polytope


def _require_modest(dim: int) -> None:
    if dim > MAX_CUSTOM_DIM:
        raise InputError(f"A custom polytope can have {MAX_CUSTOM_DIM} coordinates, not {dim:,}.")


class _FromVertices(Polytope):
    given_by_vertices = True

    def __init__(self, points: Array) -> None:
        # Inner points distort the first frame; the second sees the vertices alone.
        for _ in range(2):
            frame = frame_of_points(points)
            exposure = np.abs(frame.dual)
            super().__init__(
                frame,
                noise=float(EPSILON * (np.abs(points).max(axis=0) @ exposure).max()),
                typed_error=float((rounding_error(points, typed_decimals=1) @ exposure).max()),
            )
            points = points[hulls.extreme_points(frame.to_local(points), self.tol)]
        self._points = points
        self.local_vertices = frame.to_local(points)

    @property
    def vertices(self) -> Array:
        return self._points.copy()

    def _size(self) -> str:
        return f", {len(self._points):,} vertices"


class _FromHalfspaces(Polytope):
    def __init__(self, normals: Array, bounds: Array) -> None:
        sizes = np.hypot.reduce(np.abs(normals), axis=1)
        sizes[sizes == 0] = 1
        if np.any(np.abs(bounds) * 1e-100 > sizes):
            raise hulls.beyond_floating_point("a facet is too far from the origin")
        frame, live = frame_of_halfspaces(normals / sizes[:, None], bounds / sizes)
        pinching = np.delete(np.column_stack([normals, bounds]), live, axis=0)
        # Whole numbers are exact, and these are so long that a gap of 1 passes for rounding.
        long = np.abs(pinching).max(axis=1) * FLAT > 0.01
        if len(frame.basis) < normals.shape[1] and np.any(long & ~(pinching % 1).any(axis=1)):
            raise hulls.beyond_floating_point("it cannot be told from a flat one")
        normals, bounds = normals[live], bounds[live]
        slack = bounds - normals @ frame.origin
        reach = np.abs(frame.origin) + np.abs(frame.basis).sum(axis=0)
        noise = EPSILON * (np.abs(normals) @ reach / slack).max()
        if slack.min() <= 0 or ROUNDING_GROWTH * noise > 0.1:
            raise hulls.beyond_floating_point("it is too thin for its distance from the origin")
        error = rounding_error(np.column_stack([normals, bounds]), typed_decimals=1)
        super().__init__(frame, noise, float(error @ np.append(reach, 1) / slack.min()))
        facets = normals @ frame.basis.T / slack[:, None]
        keep = hulls.extreme_points(facets, self.tol)
        self._rows = normals[keep], bounds[keep]
        self.local_facets = facets[keep]

    @property
    def facets(self) -> tuple[Array, Array]:
        return self._rows[0].copy(), self._rows[1].copy()

    def _size(self) -> str:
        return f", {len(self.local_facets):,} facets"


class _Polar(Polytope):
    def __init__(self, primal: Polytope, about: Array) -> None:
        super().__init__(primal.frame.polar(), primal.tol / ROUNDING_GROWTH, primal.typed_error)
        self._primal, self._about = primal, about

    @lazy
    def local_vertices(self) -> Array:
        return moved_facets(self._primal.local_facets, self._about, np.eye(self.affine_dim))

    @lazy
    def local_facets(self) -> Array:
        return self._primal.local_vertices - self._about
