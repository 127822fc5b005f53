"""Ellipsoids, and the inscribed one that knows where it touches its polytope."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from pmfviz.arrays import Array, unit_rows
from pmfviz.geometry.caching import lazy
from pmfviz.geometry.frame import Frame
from pmfviz.geometry.john import JohnCertificate, john_certificate


@dataclass(frozen=True, eq=False, repr=False)
class Ellipsoid:
    """The set {center + shape @ u : |u| <= 1}, possibly flat. `mvie` gives one.

    Attributes
    ----------
    frame : Frame
        The affine coordinates in which it is the unit ball.

    Examples
    --------
    >>> from pmfviz import mvie, polytope
    >>> mvie(polytope("nonnegative-antisparse", 2)).shape.diagonal()
    array([0.5, 0.5])
    """

    frame: Frame

    @property
    def center(self) -> Array:
        """The centre g."""
        return self.frame.origin.copy()

    @property
    def shape(self) -> Array:
        """The symmetric matrix C, singular for a flat ellipsoid."""
        _, radii, axes = np.linalg.svd(self.frame.basis, full_matrices=False)
        shape = (axes.T * radii) @ axes
        return (shape + shape.T) / 2

    def polar(self) -> "Ellipsoid":
        """The polar about the centre, {u : |C u| <= 1}, within the span of a flat ellipsoid.

        Returns
        -------
        Ellipsoid
        """
        return Ellipsoid(self.frame.polar())

    def __repr__(self) -> str:
        return f"Ellipsoid(center={self.center!r}, shape={self.shape!r})"


@dataclass(frozen=True, eq=False, repr=False)
class InscribedEllipsoid(Ellipsoid):
    """A polytope's MVIE. Contacts are listed on first use: the l1 ball has 2ʳ."""

    list_facets: Callable[[], Array] = field()
    tol: float

    @lazy
    def facets(self) -> Array:
        """The polytope as facets @ u <= 1, where the ellipsoid is the unit ball."""
        return self.list_facets()

    def contact_directions(self, tol: float = 0.0) -> Array:
        """Unit normals of the facets that touch the unit ball."""
        reach = np.linalg.norm(self.facets, axis=1)
        return unit_rows(self.facets[reach >= 1 - max(tol, self.tol)])

    @property
    def contacts(self) -> Array:
        """The points where the ellipsoid touches the polytope's boundary, one a row."""
        return self.frame.to_world(self.contact_directions())

    @lazy
    def certificate(self) -> JohnCertificate:
        """John's weights, one for each row of `contacts`."""
        return john_certificate(self.contact_directions())
