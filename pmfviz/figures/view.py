"""Which two or three coordinates of a polytope's space a picture shows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pmfviz.arrays import Array
from pmfviz.errors import InputError
from pmfviz.figures.outline import Outline, outline
from pmfviz.geometry.caching import kept_on_first_argument, lazy
from pmfviz.geometry.named import NamedPolytope, polytope
from pmfviz.geometry.polytope import Polytope


@dataclass(frozen=True, eq=False)
class View:
    """x is drawn at x @ matrix. In `round` coordinates the MVIE's shadow is the unit ball."""

    polytope: Polytope
    matrix: Array
    labels: tuple[str, ...]
    partial: bool  # some of the polytope's dimensions are hidden

    @property
    def dim(self) -> int:
        return self.matrix.shape[1]

    @lazy
    def centre(self) -> Array:
        return self.polytope.ellipsoid.center @ self.matrix

    @lazy
    def stretch(self) -> Array:
        """The symmetric matrix of the MVIE's shadow."""
        _, radii, axes = np.linalg.svd(self.polytope.ellipsoid.frame.basis @ self.matrix, False)
        return (axes.T * radii) @ axes

    @lazy
    def shrink(self) -> Array:
        return np.linalg.inv(self.stretch)

    def pair(self) -> "View":
        """The first two of its coordinates."""
        return View(
            self.polytope, self.matrix[:, :2], self.labels[:2], self.partial or self.dim > 2
        )

    def round(self, points: Array) -> Array:
        return (points @ self.matrix - self.centre) @ self.shrink

    def lift(self, drawn: Array) -> Array:
        """The point of the polytope's affine hull that is drawn here; not for partial views."""
        return self.polytope.ellipsoid.center + (drawn - self.centre) @ self.matrix.T

    def landing(self, drawn: Array, reach: float) -> Array:
        """Where a point that is drawn here lands: inside, and on any facets within `reach`."""
        place = self.polytope.project(self.lift(drawn[None]))[0]
        frame = self.polytope.frame
        normals = self.polytope.local_facets @ frame.dual.T
        slack = 1 - normals @ (place - frame.origin)
        away = slack / np.linalg.norm(normals, axis=1)
        # Onto the nearest facet, then along it onto the next: an edge, and then a corner.
        nearest, landed = np.argsort(away), place
        for count in range(1, min(self.dim, np.sum(away <= reach)) + 1):
            step = np.linalg.lstsq(normals[nearest[:count]], slack[nearest[:count]])[0]
            if np.linalg.norm(step) > count * reach or not self.polytope.contains(place + step):
                break
            landed = place + step
        return self.polytope.project(landed)

    @lazy
    def round_polytope(self) -> Outline:
        if self.polytope.affine_dim > 3 and isinstance(self.polytope, NamedPolytope):
            # A named polytope's shadow is again one, which spares listing 2ʳ vertices.
            name = self.polytope.name.replace("simplex", "nonnegative-sparse")
            return outline((polytope(name, self.dim).vertices - self.centre) @ self.shrink)
        return outline(self.round(self.polytope.vertices))

    @lazy
    def shadow(self) -> Outline:
        return self.round_polytope.moved(self.centre, self.stretch)


def axis_names(shape: Polytope) -> list[str]:
    """The coordinates to choose from. A flat polytope is drawn inside its own hull."""
    if _in_own_hull(shape):
        return [f"flat axis {index + 1}" for index in range(shape.affine_dim)]
    return [f"s{index + 1}" for index in range(shape.dim)]


@kept_on_first_argument
def view_of(shape: Polytope, axes: Sequence[int] = (0, 1, 2)) -> View:
    """`axes`, a tuple of two or three coordinates, counts only above three dimensions."""
    names, partial = axis_names(shape), shape.affine_dim > 3
    if not partial:
        axes = range(shape.affine_dim)
    elif not 2 <= len(set(axes)) == len(axes) <= 3 or not set(axes) <= set(range(len(names))):
        raise InputError(f"Choose two or three different axes from 0 to {len(names) - 1}.")
    basis = np.linalg.qr(shape.frame.basis.T)[0] if _in_own_hull(shape) else np.eye(shape.dim)
    if _in_own_hull(shape) and isinstance(shape, NamedPolytope):
        basis = -basis * np.sign(basis[0])  # stands the triangle on its base
    return View(shape, basis[:, list(axes)], tuple(names[axis] for axis in axes), partial)


def _in_own_hull(shape: Polytope) -> bool:
    large_simplex = isinstance(shape, NamedPolytope) and shape.affine_dim > 3
    return shape.affine_dim < shape.dim and not large_simplex
