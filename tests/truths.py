"""Independent answers and inputs that several test modules share."""

from itertools import permutations, product
from pathlib import Path

import numpy as np
from scipy.spatial import ConvexHull

ROOT = Path(__file__).parent.parent
MIXED = "|s1| + |s2| <= 1; |s2| + s3 <= 1; s3 >= 0"


def signed_permutations(rank, t):
    sizes = set(permutations([1.0] + [t] * (rank - 1)))
    return np.array(
        [np.multiply(s, signs) for s in sizes for signs in product((1, -1), repeat=rank)]
    )


def affine_map(rank, rng, condition=10.0, distance=3.0):
    left, right = (np.linalg.qr(rng.standard_normal((rank, rank)))[0] for _ in range(2))
    shift = rng.standard_normal(rank)
    return left * np.geomspace(condition, 1, rank) @ right, distance * shift / np.linalg.norm(shift)


def brute_force(samples, polytope):
    """(margin, SS.i, SS.ii) from every facet of the full hull."""
    frame = polytope.ellipsoid.frame
    planes = ConvexHull(frame.to_local(samples), qhull_options="Qt Q12").equations
    margin = max(0.0, -planes[:, -1].max())
    contacts = frame.to_local(polytope.ellipsoid.contacts)
    tangent = planes[-planes[:, -1] < 1 + 1e-9, :-1]
    first = margin > 1 - 1e-9
    return margin, first, first and bool(np.all((tangent @ contacts.T).max(axis=1) > 1 - 1e-7))


def same_rows(first, second, tol=1e-8):
    distances = np.linalg.norm(np.asarray(first)[:, None] - np.asarray(second), axis=2)
    return len(first) == len(second) and max(distances.min(0).max(), distances.min(1).max()) < tol


def blends(seed=0, count=900, features=20, rank=3, noise=0.003, brightness=0.0):
    """Nonnegative profiles in sparse shares: the data, the mixing and the amounts."""
    rng = np.random.default_rng(seed)
    mixing = rng.random((features, rank)) ** 2
    amounts = rng.dirichlet(np.full(rank, 0.3), count) * rng.lognormal(0, brightness, (count, 1))
    return amounts @ mixing.T + noise * rng.normal(size=(count, features)), mixing, amounts
