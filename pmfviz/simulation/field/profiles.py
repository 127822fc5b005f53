"""Mixing matrices, features x rank."""

import numpy as np

from pmfviz.arrays import Array, unit_rows
from pmfviz.simulation.field.draws import Rng, log_uniform, smooth_curves
from pmfviz.simulation.mixing import mix


def signed(rng: Rng, features: int, rank: int) -> Array:
    condition = log_uniform(rng, 1, 15) if rng.random() < 0.5 else None
    return mix(np.eye(rank), features, condition=condition, seed=rng).mixing


def positive(rng: Rng, features: int, rank: int) -> Array:
    return rng.gamma(log_uniform(rng, 0.3, 3), size=(features, rank))


def peaks(rng: Rng, features: int, rank: int) -> Array:
    """Bands of a spectrum, on a baseline or not."""
    bands, axis = int(rng.integers(2, 9)), np.linspace(0, 1, features)[:, None, None]
    widths = max(log_uniform(rng, 0.01, 0.15), 1 / features) * rng.uniform(0.6, 1.6, (rank, bands))
    shapes = np.exp(-(((axis - rng.random((rank, bands))) / widths) ** 2) / 2)
    return (shapes * rng.uniform(0.2, 1, (rank, bands))).sum(axis=2) + rng.choice([0, 0.02, 0.2])


def similar(rng: Rng, features: int, rank: int) -> Array:
    """Smooth and much alike, as reflectances are."""
    common, *own = smooth_curves(rng, rank + 1, features, log_uniform(rng, 0.02, 0.15))
    return np.exp(0.5 * common + log_uniform(rng, 0.15, 0.8) * np.array(own)).T


def expression(rng: Rng, features: int, rank: int) -> Array:
    """Features whose levels differ by orders of magnitude."""
    levels = rng.uniform(0.5, 1.5) * rng.standard_normal((features, 1))
    return np.exp(levels + rng.uniform(0.5, 1.3) * rng.standard_normal((features, rank)))


def proportions(rng: Rng, features: int, rank: int) -> Array:
    """Each feature is a blend, as when genes are the rows."""
    return rng.dirichlet(np.full(rank, log_uniform(rng, 0.4, 3)), features)


def with_strengths(rng: Rng, mixing: Array) -> Array:
    """Columns of unequal length."""
    return unit_rows(mixing.T).T * log_uniform(rng, 1, rng.choice([1.01, 2, 6]), mixing.shape[1])
