"""Families of nonnegative sources. Each gives count x rank amounts, which need not sum to 1."""

from itertools import combinations_with_replacement

import numpy as np
from scipy.linalg import expm
from scipy.special import softmax

from pmfviz.arrays import Array
from pmfviz.simulation.field.draws import Rng, happens, log_uniform, smooth_curves


def sparse(rng: Rng, count: int, rank: int) -> Array:
    return rng.dirichlet(np.full(rank, log_uniform(rng, 0.08, 0.8)), count)


def absent(rng: Rng, count: int, rank: int) -> Array:
    """Each source is missing from some of the samples."""
    present = rng.random((count, rank)) > rng.uniform(0.05, 0.6)
    present[np.arange(count), rng.integers(rank, size=count)] = True
    return present * rng.dirichlet(np.full(rank, log_uniform(rng, 0.7, 4)), count)


def even(rng: Rng, count: int, rank: int) -> Array:
    return rng.dirichlet(np.ones(rank), count)


def well_mixed(rng: Rng, count: int, rank: int) -> Array:
    return rng.dirichlet(np.full(rank, log_uniform(rng, 1.3, 20)), count)


def skewed(rng: Rng, count: int, rank: int) -> Array:
    """Some sources are rare, and others never absent."""
    return rng.dirichlet(log_uniform(rng, 0.1, 6, rank), count)


def capped(rng: Rng, count: int, rank: int) -> Array:
    """No share is above a cap: the same for every source, or for some only."""
    shares = rng.dirichlet(np.full(rank, rng.choice([0.4, 1, 1])), 40 * count)
    caps = np.full(rank, rng.uniform(max(0.45, 1.35 / rank, 0.55 * (rank == 3)), 0.95))
    if happens(rng, 0.3):
        caps[rng.integers(1, rank) :] = 1
    return shares[(shares <= caps).all(axis=1)][:count]


def correlated(rng: Rng, count: int, rank: int) -> Array:
    """Log-normal, with some shared causes."""
    blend = np.eye(rank) + rng.uniform(0, 0.7) * rng.standard_normal((rank, rank))
    return softmax(log_uniform(rng, 0.4, 3) * rng.standard_normal((count, rank)) @ blend, axis=1)


def groups(rng: Rng, count: int, rank: int) -> Array:
    """A few blends, each measured again and again."""
    centres = rng.dirichlet(np.full(rank, log_uniform(rng, 0.7, 3)), rng.integers(rank, 4 * rank))
    scatter = log_uniform(rng, 0.002, 0.15) * rng.standard_normal((count, rank))
    return np.resize(centres, (count, rank)) * np.exp(scatter)


def reaction(rng: Rng, count: int, rank: int) -> Array:
    """A chain of first-order steps."""
    rates = np.append(log_uniform(rng, 1, 8, rank - 1), 0)
    step = expm((np.diag(rates[:-1], 1) - np.diag(rates)) * log_uniform(rng, 0.5, 4) / count)
    course = [np.eye(rank)[0]]
    for _ in range(count - 1):
        course.append(course[-1] @ step)
    return np.array(course)


def elution(rng: Rng, count: int, rank: int) -> Array:
    """Peaks that overlap, in one run or a few."""
    width = log_uniform(rng, 0.25, 1.5) * rng.uniform(0.7, 1.3, rank)
    time = rng.uniform(-2 * width[0], rank - 1 + 2 * width[-1], (count, 1))
    heights = log_uniform(rng, 0.3, 1, (rng.choice([1, 1, 3, 6]), rank))
    peaks = np.exp(-(((time - np.arange(rank) - rng.normal(0, 0.15, rank)) / width) ** 2) / 2)
    return peaks * np.resize(heights, (count, rank))


def few_pure(rng: Rng, count: int, rank: int) -> Array:
    """Well-mixed blends, and a few samples that are pure or nearly so."""
    pure = np.tile(np.eye(rank), (int(rng.integers(1, 2 + count // (10 * rank))), 1))
    pure += rng.choice([0, 0, 0.02, 0.1]) * rng.random(pure.shape)
    return np.vstack([pure, well_mixed(rng, count, rank)])[:count]


def markers(rng: Rng, count: int, rank: int) -> Array:
    """Genes as rows: most are alike in every tissue, and some belong to one."""
    levels = np.exp(rng.uniform(0.2, 1) * rng.standard_t(4, (count, rank)).clip(-6, 6))
    marking = np.flatnonzero(rng.random(count) < log_uniform(rng, 0.03, 0.4))
    boost = log_uniform(rng, 2, log_uniform(rng, 8, 3000), len(marking))
    levels[marking, rng.integers(rank, size=len(marking))] *= boost
    return levels / levels.sum(axis=1, keepdims=True)


def independent(rng: Rng, count: int, rank: int) -> Array:
    """Each source varies by itself, as emissions do."""
    if happens(rng, 0.5):
        return rng.gamma(log_uniform(rng, 0.2, 4), size=(count, rank))
    return rng.lognormal(0, rng.uniform(0.3, 1.5), (count, rank))


def design(rng: Rng, count: int, rank: int) -> Array:
    """Blends on a lattice, as in a planned experiment; at times without the pure ones."""
    steps = int(rng.integers(3, 7))
    recipes = combinations_with_replacement(range(rank), steps)
    lattice = np.array([np.bincount(recipe, minlength=rank) for recipe in recipes]) / steps
    if happens(rng, 0.3):
        lattice = lattice[lattice.max(axis=1) < 1]
    weighing = 1 + rng.choice([0, 0.01, 0.03]) * rng.standard_normal((count, rank))
    return np.resize(rng.permutation(lattice), (count, rank)) * weighing


def scene(rng: Rng, count: int, rank: int) -> Array:
    """Patches of one material, blurred by the sensor."""
    patches = np.eye(rank)[smooth_curves(rng, rank, 16 * count, 0.5 / count).argmax(axis=0)]
    blur = np.hanning(int(log_uniform(rng, 10, 300)))
    return np.column_stack([np.convolve(row, blur, "same") for row in patches.T])[::16] / blur.sum()


def pairs(rng: Rng, count: int, rank: int) -> Array:
    """Each sample blends two or three sources, and none is pure."""
    places = rng.random((count, rank)).argsort(axis=1)
    return (places < rng.integers(2, 4, (count, 1))) * rng.uniform(
        rng.uniform(0, 0.4), 1, places.shape
    )


def sticks(rng: Rng, count: int, rank: int) -> Array:
    """Each source takes a random part of what the ones before it left."""
    taken = rng.beta(log_uniform(rng, 0.3, 3), log_uniform(rng, 0.7, 3), (count, rank))
    taken[:, -1] = 1
    return taken * np.column_stack([np.ones(count), (1 - taken[:, :-1]).cumprod(axis=1)])


def rectified(rng: Rng, count: int, rank: int) -> Array:
    """Normal amounts, cut off at zero."""
    common = rng.uniform(0, 1) * rng.standard_normal((count, 1))
    return (rng.uniform(0, 3) + common + rng.standard_normal((count, rank))).clip(min=0)


def titration(rng: Rng, count: int, rank: int) -> Array:
    """The forms of an acid along a range of pH."""
    constants = rng.uniform(0.5, 3.5, rank - 1).cumsum()
    ph = rng.uniform(constants[0] - rng.uniform(0.5, 3), constants[-1] + rng.uniform(0.5, 3), count)
    steps = np.column_stack([np.zeros(count), ph[:, None] - constants]).cumsum(axis=1)
    return softmax(np.log(10) * steps, axis=1)
