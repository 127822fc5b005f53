"""Where Det-Max sets out from: maps of whitened samples that about fill the polytope."""

import numpy as np

from pmfviz.arrays import Array, unit_rows
from pmfviz.geometry.named import NamedPolytope
from pmfviz.geometry.polytope import Polytope
from pmfviz.scattering.samplers import hit_and_run

_SPREAD = 0.5  # variance of typical samples along a local axis of a named polytope


class Starts:
    """For samples with this `mean`. Unless `affine`, they map to local coordinates + `origin`."""

    def __init__(
        self, polytope: Polytope, mean: Array, origin: Array, affine: bool, rng: np.random.Generator
    ) -> None:
        self.affine, self.rng, self.dim = affine, rng, len(origin)
        self.centre, moments = origin, _SPREAD * np.eye(self.dim)
        if not isinstance(polytope, NamedPolytope):
            points = hit_and_run(polytope.local_facets, 100 * self.dim, rng)
            self.centre, moments = origin + points.mean(axis=0), np.atleast_2d(np.cov(points.T))
        if not affine:
            moments = moments + np.outer(self.centre, self.centre)
        values, axes = np.linalg.eigh(moments)
        self.stretch = axes * np.sqrt(values) @ axes.T
        # The samples' mean is turned towards the centre. With the origin well inside the
        # polytope it may point anywhere, so half the starts stay free.
        self.mean, self.towards = unit_rows(mean), np.linalg.solve(self.stretch, self.centre)
        lean = 0.0 if affine else float(np.linalg.norm(self.towards))
        self.aimed = slice(0) if lean < 1e-6 else slice(None, None, 1 if lean > 0.78 else 2)

    def random(self, count: int) -> Array:
        turns, triangles = np.linalg.qr(self.rng.standard_normal((count, self.dim, self.dim)))
        turns *= np.sign(np.diagonal(triangles, axis1=1, axis2=2))[:, None]
        aimed = turns[self.aimed]
        aimed[:] = _mirrors(aimed @ self.mean - unit_rows(self.towards)) @ aimed
        shifts = np.broadcast_to(self.centre[:, None], (count, self.dim, int(self.affine)))
        return np.concatenate([self.stretch @ turns, shifts], axis=2)

    def mirrors(self, count: int) -> Array:
        """Random reflections of the samples, which keep an aimed mean where it is."""
        normals = self.rng.standard_normal((count, self.dim))
        aimed = normals[self.aimed]
        aimed -= np.outer(aimed @ self.mean, self.mean)
        return _mirrors(np.pad(normals, ((0, 0), (0, int(self.affine)))))


def _mirrors(normals: Array) -> Array:
    normals = unit_rows(normals)
    return np.eye(normals.shape[1]) - 2 * normals[:, :, None] * normals[:, None]
