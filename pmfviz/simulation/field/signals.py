"""Families of sources for any polytope, and clouds that fill none."""

import numpy as np

from pmfviz.arrays import Array, unit_rows
from pmfviz.geometry.polytope import Polytope
from pmfviz.scattering.samplers import sample, samples_needed
from pmfviz.simulation.field.draws import Rng, happens, log_uniform


def scattered(rng: Rng, count: int, polytope: Polytope) -> Array:
    return sample(polytope, max(count, samples_needed(polytope)), "scattered", rng)


def inflated(rng: Rng, count: int, polytope: Polytope) -> Array:
    return sample(polytope, count, "inflated", rng, inflation=rng.uniform(1.05, 2.5))


def uniform(rng: Rng, count: int, polytope: Polytope) -> Array:
    return sample(polytope, count, "uniform", rng)


def dependent(rng: Rng, count: int, polytope: Polytope) -> Array:
    return sample(polytope, count, "correlated", rng, correlation=rng.uniform(0.1, 0.85))


def missing_corner(rng: Rng, count: int, polytope: Polytope) -> Array:
    sources = (inflated if happens(rng, 0.5) else uniform)(rng, 3 * count, polytope)
    frame = polytope.ellipsoid.frame
    corner = unit_rows(frame.to_local(rng.choice(polytope.vertices)))
    return sources[frame.to_local(sources) @ corner < rng.uniform(0.2, 1.1)][:count]


def central(rng: Rng, count: int, polytope: Polytope) -> Array:
    """Thinning out towards the facets."""
    local = [polytope.frame.to_local(uniform(rng, count, polytope)) for _ in range(2)]
    if happens(rng, 0.5):
        return polytope.frame.to_world(local[0] * rng.random((count, 1)) ** rng.uniform(0.1, 1))
    share = rng.uniform(0.05, 0.5)
    return polytope.frame.to_world(share * local[0] + (1 - share) * local[1])


def symbols(rng: Rng, count: int, polytope: Polytope) -> Array:
    """Vertices, or the midpoints between them too, as digital signals take."""
    chosen = rng.choice(polytope.vertices, (rng.integers(1, 4), count))
    return chosen.mean(axis=0)


def waves(rng: Rng, count: int, polytope: Polytope) -> Array:
    """Sines and sawteeth of unrelated periods, squeezed into the polytope."""
    phases = np.arange(count)[:, None] * rng.uniform(0.01, 0.3, polytope.dim) % 1
    forms = np.where(rng.random(polytope.dim) < 0.5, (1 + np.sin(2 * np.pi * phases)) / 2, phases)
    low, high = polytope.bounding_box
    return polytope.project(low + (high - low) * forms)


def saturated(rng: Rng, count: int, polytope: Polytope) -> Array:
    """Heavy-tailed signals through a limiter."""
    local = log_uniform(rng, 0.15, 1.5) * rng.laplace(size=(count, polytope.affine_dim))
    return polytope.project(polytope.frame.to_world(local))


def rounded(rng: Rng, count: int, polytope: Polytope) -> Array:
    """Gaussian, a ball, a sphere, a cylinder or heavy-tailed: no polytope holds the answer."""
    dim = polytope.affine_dim
    cloud: Array = rng.standard_normal((count, dim))
    match rng.integers(5):
        case 0:
            cloud = unit_rows(cloud) * rng.random((count, 1)) ** (1 / dim)
        case 1:
            cloud = unit_rows(cloud)
        case 2:
            disc = unit_rows(cloud[:, :2]) * rng.random((count, 1)) ** rng.choice([0, 0.5])
            cloud = np.column_stack([disc, rng.uniform(-1, 1, cloud[:, 2:].shape)])
        case 3:
            cloud /= np.sqrt(rng.chisquare(3, (count, 1)) / 3)
    return polytope.frame.to_world(cloud / np.abs(cloud).max())


def clusters(rng: Rng, count: int, polytope: Polytope) -> Array:
    """Blobs that lie anywhere in the polytope."""
    centres = uniform(rng, int(rng.integers(polytope.dim + 1, 5 * polytope.dim)), polytope)
    scatter = log_uniform(rng, 0.003, 0.2) * rng.standard_normal((count, polytope.affine_dim))
    return polytope.project(rng.choice(centres, count) + scatter @ polytope.frame.basis)
