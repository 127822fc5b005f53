"""Where Det-Max sets out from."""

import numpy as np

from pmfviz.arrays import Array, unit_rows

_SPREAD = 0.5  # variance of typical samples along a local axis, where P's inradius is about 1


def random_starts(
    count: int, mean: Array, origin: Array, affine: bool, rng: np.random.Generator
) -> Array:
    """Random turns of whitened samples with this `mean`, scaled to fill the polytope.

    The polytope's centre is at `origin`. If that is far from 0, the mean is turned towards it.
    """
    dim = len(origin)
    turns, triangles = np.linalg.qr(rng.standard_normal((count, dim, dim)))
    turns *= np.sign(np.diagonal(triangles, axis1=1, axis2=2))[:, None]
    if affine:
        return np.sqrt(_SPREAD) * np.concatenate([turns, np.zeros((count, dim, 1))], axis=2)
    distance, towards = float(np.linalg.norm(origin)), unit_rows(origin)
    if distance > 1e-6:
        # With the origin well inside, the mean may point anywhere: leave half the starts free.
        aimed = turns[:: 1 if distance > 0.9 else 2]
        mirrors = unit_rows(aimed @ unit_rows(mean) - towards)
        aimed -= 2 * mirrors[:, :, None] * (mirrors[:, None] @ aimed)
    along = np.sqrt(_SPREAD + distance**2) - np.sqrt(_SPREAD)
    return (np.sqrt(_SPREAD) * np.eye(dim) + along * np.outer(towards, towards)) @ turns
