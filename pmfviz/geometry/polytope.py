"""The polytope: a bounded convex set with finitely many vertices, possibly flat."""

from collections.abc import Callable
from typing import Any

import numpy as np

from pmfviz.arrays import Array, Indices, as_array, as_matrix
from pmfviz.errors import InputError, LimitError
from pmfviz.geometry import hulls
from pmfviz.geometry.caching import lazy
from pmfviz.geometry.ellipsoid import InscribedEllipsoid
from pmfviz.geometry.frame import Frame, moved_facets
from pmfviz.geometry.given import Given, given_halfspaces, given_vertices
from pmfviz.geometry.inequalities import parse_inequalities
from pmfviz.geometry.john import inscribe
from pmfviz.geometry.projection import facet_projector
from pmfviz.geometry.stopping import watching
from pmfviz.progress import Progress
from pmfviz.rounding import typed_errors
from pmfviz.tolerances import INCIDENCE, VERDICT

MAX_CUSTOM_DIM = 30
MAX_HALFSPACES = 20_000


class Polytope:
    """A bounded convex set with finitely many vertices, possibly flat.

    Build one with `from_halfspaces`, `from_vertices`, `parse` or `pmfviz.polytope`. The form that
    was not given, and the MVIE, are computed on first use.

    Attributes
    ----------
    name : str
        That of a named polytope, or "custom".
    rounding : float
        How far its numbers were moved to join vertices or facets that rounding had split, as a
        share of its size. 0 if they stand as given.

    Examples
    --------
    >>> square = Polytope.parse("|s1| <= 1; |s2| <= 1")
    >>> len(square.vertices), bool(square.contains([0.5, 1.0]))
    (4, True)
    """

    name = "custom"
    given_by_vertices = False  # then they are exact, and the facets are computed

    def __init__(self, frame: Frame, tol: float = INCIDENCE, rounding: float = 0.0) -> None:
        # Work is done in the frame, where the polytope is full-dimensional, well rounded and has
        # the origin inside. Subclasses give `local_vertices` or `local_facets`, to within `tol`.
        self.frame, self.tol, self.rounding = frame, tol, rounding

    @staticmethod
    def from_halfspaces(A: Any, b: Any, *, exact: bool = False) -> "Polytope":
        """The set {x : A x <= b}. Redundant rows are dropped; opposite rows make it flat.

        Parameters
        ----------
        A : array-like of shape (m, r)
            One normal a row.
        b : array-like of shape (m,)
            The bounds.
        exact : bool, default False
            Take the numbers as they stand. Otherwise, vertices or facets that differ only by
            the rounding of the numbers are joined.

        Returns
        -------
        Polytope
        """
        normals, bounds = as_matrix(A, "A"), as_array(b, "b").ravel()
        if len(bounds) != len(normals):
            raise InputError(f"A has {len(normals)} rows but b has {len(bounds)} entries.")
        if len(normals) > MAX_HALFSPACES:
            raise LimitError(f"{len(normals):,} halfspaces are past the limit, {MAX_HALFSPACES:,}.")
        _require_modest(normals.shape[1])
        rows = np.column_stack([normals, bounds])
        return _FromHalfspaces(given_halfspaces(rows, _errors(rows, exact)))

    @staticmethod
    def from_vertices(V: Any, *, exact: bool = False) -> "Polytope":
        """The convex hull of some points. Repeated and inner points are dropped.

        Parameters
        ----------
        V : array-like of shape (n, r)
            One point a row.
        exact : bool, default False
            As in `from_halfspaces`.

        Returns
        -------
        Polytope
        """
        points = as_matrix(V, "V")
        _require_modest(points.shape[1])
        return _FromVertices(given_vertices(points, _errors(points, exact)))

    @staticmethod
    def parse(text: str, *, exact: bool = False) -> "Polytope":
        """The set that typed inequalities describe.

        Parameters
        ----------
        text : str
            Such as "|s1| + |s2| <= sqrt(2); 0 <= s3 <= 1/2". docs/geometry.md has the grammar.
        exact : bool, default False
            As in `from_halfspaces`.

        Returns
        -------
        Polytope
        """
        rows, errors = parse_inequalities(text, MAX_CUSTOM_DIM, MAX_HALFSPACES)
        return _FromHalfspaces(given_halfspaces(rows, np.zeros_like(rows) if exact else errors))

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
        """The vertices in the coordinates z of `frame`."""
        return hulls.facets_of(self.local_facets, self.tol)

    @lazy
    def local_facets(self) -> Array:
        """The facets, as rows f with f·z <= 1."""
        return hulls.facets_of(self.local_vertices, self.tol)

    @property
    def vertices(self) -> Array:
        """One vertex a row."""
        return self.frame.with_true_zeros(self.frame.to_world(self.local_vertices))

    @property
    def facets(self) -> tuple[Array, Array]:
        """(A, b) with one row for each facet. A flat polytope also needs its `equalities`."""
        normals = self.local_facets @ self.frame.dual.T
        if self.affine_dim < self.dim and self.spans_space:
            # Of all the planes through a facet, the one through 0 is plainest: s1 >= 0.
            across, levels = self.equalities
            normals -= np.outer(1 + normals @ self.frame.origin, across[0] / levels[0])
        scale = np.abs(normals).max(axis=1)
        return self.frame.tidy_planes(normals / scale[:, None], 1 / scale)

    @property
    def equalities(self) -> tuple[Array, Array]:
        """(A, b) with A x = b on the affine hull; no rows unless the polytope is flat."""
        normals = self.frame.normal_space()
        normals /= normals[np.arange(len(normals)), np.abs(normals).argmax(axis=1), None]
        return self.frame.tidy_planes(normals, np.zeros(len(normals)))

    @property
    def halfspaces(self) -> tuple[Array, Array]:
        """Irredundant (A, b) with A x <= b: the facets, then each equality in both directions."""
        (normals, bounds), (across, levels) = self.facets, self.equalities
        return np.vstack([normals, across, 0 - across]), np.hstack([bounds, levels, 0 - levels])

    @lazy
    def edges(self) -> Indices:
        """Pairs of row numbers of `vertices`."""
        return hulls.edges_of(self.local_vertices, self.local_facets, self.tol)

    @property
    def bounding_box(self) -> tuple[Array, Array]:
        """The least and the largest value of each coordinate."""
        return self.vertices.min(axis=0), self.vertices.max(axis=0)

    @property
    def spans_space(self) -> bool:
        """Whether the vertices span all `dim` dimensions, as factorization needs."""
        if self.affine_dim != self.dim - 1:
            return self.affine_dim == self.dim
        size = np.linalg.norm(self.frame.origin) + np.linalg.norm(self.frame.basis)
        return bool(abs(self.equalities[1][0]) > max(INCIDENCE, 4 * self.rounding) * size)

    @lazy
    def ellipsoid(self) -> InscribedEllipsoid:
        """The MVIE."""
        shift, stretch = inscribe(self.local_facets)
        facets = moved_facets(self.local_facets, shift, stretch)
        tol = max(VERDICT, self.tol * np.linalg.norm(np.linalg.inv(stretch), 2))
        return InscribedEllipsoid(self.frame.moved(shift, stretch), facets.copy, float(tol))

    def gauge(self, points: Array) -> Array:
        """The factor by which P must grow about `frame.origin` to reach each point's shadow.

        Parameters
        ----------
        points : ndarray of shape (N, r)
            They are not checked.

        Returns
        -------
        ndarray of shape (N,)
        """
        return hulls.support(self.local_facets, self.frame.to_local(points))[0]

    def contains(self, x: Any, tol: float = VERDICT) -> Any:
        """Whether points are inside.

        Parameters
        ----------
        x : array-like of shape (r,) or (N, r)
            A point, or one a row.
        tol : float, default 1e-9
            A share of the polytope's size. Its own `rounding` is allowed for in any case.

        Returns
        -------
        bool or ndarray of shape (N,)
        """
        points = as_matrix(x, "x", self.dim)
        tol = max(tol, self.tol, 2 * self.rounding)
        inside = self.gauge(points) <= 1 + tol
        if self.affine_dim < self.dim:
            away = (points - self.frame.origin) @ self.frame.normal_space().T
            inside &= np.linalg.norm(away, axis=1) <= tol * np.linalg.norm(self.frame.basis)
        return inside[0] if np.shape(x) == (self.dim,) else inside

    def project(self, x: Any, *, progress: Progress | None = None) -> Array:
        """The nearest points of the polytope.

        Parameters
        ----------
        x : array-like of shape (r,) or (N, r)
            A point, or one a row.
        progress : callable, optional
            Called during long work. If it returns False, `Stopped` is raised.

        Returns
        -------
        ndarray of the shape of x
        """
        points = as_matrix(x, "x", self.dim)
        with watching(progress):
            nearest = self.project_columns(np.ascontiguousarray(points.T)).T
        return np.ascontiguousarray(nearest).reshape(np.shape(x))

    def project_columns(self, columns: Any) -> Any:
        """`project` without checks.

        Parameters
        ----------
        columns : ndarray or tensor of shape (r, N)
            One point a column.

        Returns
        -------
        ndarray or tensor of shape (r, N)
        """
        return self.projector()(columns)

    def projector(self) -> Callable[[Any], Any]:
        """`project_columns` as a function that gets faster over calls with similar points.

        Returns
        -------
        callable
        """
        return facet_projector(self.frame, self.local_facets)

    def polar(self, about: Any = None) -> "Polytope":
        """The set {u : u·(x - about) <= 1 for all x in P}, within the affine hull of a flat P.

        Parameters
        ----------
        about : array-like of shape (r,), optional
            A point strictly inside. The default is the MVIE's centre.

        Returns
        -------
        Polytope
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


def mvie(polytope: Polytope, *, progress: Progress | None = None) -> InscribedEllipsoid:
    """The maximum volume inscribed ellipsoid: a closed form, or a solver's answer, certified.

    Parameters
    ----------
    polytope : Polytope
        Any polytope. A flat one has a flat ellipsoid.
    progress : callable, optional
        Called during long work. If it returns False, `Stopped` is raised.

    Returns
    -------
    Ellipsoid
        It also has `contacts`, one a row, and John's `certificate`.

    Examples
    --------
    >>> mvie(Polytope.parse("0 <= x <= 2; 0 <= y <= 4")).center.round(9)
    array([1., 2.])
    """
    with watching(progress):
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
        raise LimitError(f"A custom polytope can have {MAX_CUSTOM_DIM} coordinates, not {dim:,}.")


def _errors(values: Array, exact: bool) -> Array:
    return np.zeros_like(values) if exact else typed_errors(values)


class _FromVertices(Polytope):
    given_by_vertices = True

    def __init__(self, given: Given) -> None:
        super().__init__(given.frame, given.tol, given.rounding)
        self._points, self.local_vertices = given.rows, given.local

    @property
    def vertices(self) -> Array:
        return self._points.copy()

    def _size(self) -> str:
        return f", {len(self._points):,} vertices"


class _FromHalfspaces(Polytope):
    def __init__(self, given: Given) -> None:
        super().__init__(given.frame, given.tol, given.rounding)
        self._rows, self.local_facets = given.rows, given.local

    @property
    def facets(self) -> tuple[Array, Array]:
        return self._rows[:, :-1].copy(), self._rows[:, -1].copy()

    def _size(self) -> str:
        return f", {len(self.local_facets):,} facets"


class _Polar(Polytope):
    def __init__(self, primal: Polytope, about: Array) -> None:
        super().__init__(primal.frame.polar(), primal.tol, primal.rounding)
        self._primal, self._about = primal, about

    @lazy
    def local_vertices(self) -> Array:
        return moved_facets(self._primal.local_facets, self._about, np.eye(self.affine_dim))

    @lazy
    def local_facets(self) -> Array:
        return self._primal.local_vertices - self._about
