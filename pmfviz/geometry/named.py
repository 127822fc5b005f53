"""The five named polytopes in closed form. Each one's frame makes its MVIE the unit ball."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.linalg import helmert

from pmfviz.arrays import Array, Indices, as_count
from pmfviz.errors import InputError, LimitError
from pmfviz.geometry.caching import lazy
from pmfviz.geometry.ellipsoid import InscribedEllipsoid
from pmfviz.geometry.frame import Frame
from pmfviz.geometry.polytope import Polytope
from pmfviz.geometry.projection import onto_l1_ball, onto_simplex
from pmfviz.tolerances import VERDICT

NAMES = ("antisparse", "sparse", "nonnegative-antisparse", "nonnegative-sparse", "simplex")
MAX_DIM = 1000
MAX_LISTED_DIM = 20  # 2ʳ vertices or facets are listed up to here


def polytope(name: str, dim: int) -> Polytope:
    """A named polytope, whose MVIE and projection have closed forms.

    Parameters
    ----------
    name : str
        "antisparse" is the cube [-1, 1]ʳ, "sparse" the l1 ball, "nonnegative-antisparse" the cube
        [0, 1]ʳ, "nonnegative-sparse" is x >= 0 with Σx <= 1, and "simplex" is x >= 0 with Σx = 1.
    dim : int
        The number r of coordinates, up to 1,000.

    Returns
    -------
    Polytope

    Examples
    --------
    >>> polytope("sparse", 3).project([2.0, 0.0, 0.0])
    array([1., 0., 0.])
    """
    dim = as_count(dim, "The dimension", highest=MAX_DIM)
    match name:
        case "antisparse":
            return Cube(name, dim, low=-1.0)
        case "nonnegative-antisparse":
            return Cube(name, dim, low=0.0)
        case "sparse":
            return L1Ball(name, dim)
        case "nonnegative-sparse":
            return Simplex(name, dim, solid=True)
        case "simplex":
            if dim == 1:
                raise InputError("The simplex in one dimension is a single point. Use 2 or more.")
            return Simplex(name, dim, solid=False)
    raise InputError(f"No polytope is named {name!r}. Choose from: {', '.join(NAMES)}.")


def _sign_vectors(dim: int, what: str) -> Array:
    if dim > MAX_LISTED_DIM:
        raise LimitError(
            f"This needs all 2^{dim} {what}; they are listed up to dimension {MAX_LISTED_DIM}."
        )
    return (np.arange(2**dim)[:, None] >> np.arange(dim) & 1) * 2.0 - 1


def _signed_axes(dim: int) -> Array:
    return np.vstack([np.eye(dim), 0.0 - np.eye(dim)])


class NamedPolytope(Polytope):
    """Every facet of a named polytope touches its MVIE."""

    def __init__(self, name: str, frame: Frame) -> None:
        super().__init__(frame)
        self.name = name

    def _list_facets(self) -> Array:
        return self.local_facets

    @lazy
    def ellipsoid(self) -> InscribedEllipsoid:
        return InscribedEllipsoid(self.frame, self._list_facets, VERDICT)

    def projector(self) -> Callable[[Any], Any]:
        return self.project_columns

    def uniform(self, count: int, rng: np.random.Generator) -> Array:
        """Exactly uniform points, one a row."""
        raise NotImplementedError


class Cube(NamedPolytope):
    """[low, 1]ʳ."""

    def __init__(self, name: str, dim: int, low: float) -> None:
        centre, radii = np.full(dim, (1 + low) / 2), np.full(dim, (1 - low) / 2)
        super().__init__(name, Frame.from_axes(centre, np.eye(dim), radii))
        self.low = low

    @lazy
    def local_vertices(self) -> Array:
        return _sign_vectors(self.dim, "vertices of the cube")

    @lazy
    def local_facets(self) -> Array:
        return _signed_axes(self.dim)

    @lazy
    def edges(self) -> Indices:
        start, axis = np.nonzero(self.local_vertices < 0)
        return np.column_stack([start, start + (1 << axis)])

    @property
    def bounding_box(self) -> tuple[Array, Array]:
        return np.full(self.dim, self.low), np.ones(self.dim)

    def project_columns(self, columns: Any) -> Any:
        return columns.clip(self.low, 1.0)

    def uniform(self, count: int, rng: np.random.Generator) -> Array:
        return rng.uniform(self.low, 1, (count, self.dim))


class L1Ball(NamedPolytope):
    """Σ|x| <= 1."""

    def __init__(self, name: str, dim: int) -> None:
        super().__init__(name, Frame.from_axes(np.zeros(dim), np.eye(dim), np.full(dim, dim**-0.5)))

    @lazy
    def local_vertices(self) -> Array:
        return self.frame.to_local(self.vertices)

    @lazy
    def local_facets(self) -> Array:
        return _sign_vectors(self.dim, "facets of the l1 ball") / np.sqrt(self.dim)

    @property
    def vertices(self) -> Array:
        return _signed_axes(self.dim)

    @lazy
    def edges(self) -> Indices:
        pairs = np.column_stack(np.triu_indices(2 * self.dim, k=1))
        return pairs if self.dim == 1 else pairs[pairs[:, 1] - pairs[:, 0] != self.dim]

    def gauge(self, points: Array) -> Array:
        return np.abs(points) @ np.ones(self.dim)

    def project_columns(self, columns: Any) -> Any:
        return onto_l1_ball(columns)

    def uniform(self, count: int, rng: np.random.Generator) -> Array:
        sizes = rng.dirichlet(np.ones(self.dim + 1), count)[:, :-1]
        return sizes * rng.choice([-1.0, 1.0], sizes.shape)


class Simplex(NamedPolytope):
    """x >= 0 with Σx = 1, or with Σx <= 1 if `solid`: the former with a coordinate dropped."""

    def __init__(self, name: str, dim: int, solid: bool) -> None:
        corners = dim + solid
        basis = helmert(corners)[:, :dim] / np.sqrt(corners * (corners - 1))
        super().__init__(name, Frame(np.full(dim, 1 / corners), basis, np.linalg.pinv(basis)))
        self.solid = solid

    @lazy
    def local_vertices(self) -> Array:
        return self.frame.to_local(self.vertices)

    @lazy
    def local_facets(self) -> Array:
        return -self.local_vertices / self.affine_dim

    @property
    def vertices(self) -> Array:
        return np.eye(self.dim + self.solid, self.dim)

    @property
    def facets(self) -> tuple[Array, Array]:
        rows = np.vstack([0.0 - np.eye(self.dim, self.dim + 1), np.ones(self.dim + 1)])
        return rows[: self.dim + self.solid, :-1], rows[: self.dim + self.solid, -1]

    @lazy
    def edges(self) -> Indices:
        return np.column_stack(np.triu_indices(self.affine_dim + 1, k=1))

    def project_columns(self, columns: Any) -> Any:
        return onto_simplex(columns, at_most=self.solid)

    def uniform(self, count: int, rng: np.random.Generator) -> Array:
        return rng.dirichlet(np.ones(self.affine_dim + 1), count)[:, : self.dim]
