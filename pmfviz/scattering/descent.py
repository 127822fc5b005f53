"""Look for directions that the samples leave uncovered. This finds witnesses and proves nothing."""

import numpy as np
from scipy.optimize import nnls

from pmfviz.arrays import Array, unit_rows
from pmfviz.geometry.hulls import support
from pmfviz.geometry.stopping import checkpoint
from pmfviz.scattering.search import Search


def descend_from_many(search: Search, pool: Array, starts: int) -> None:
    """Descend a softened h, as the samples of `pool` give it, and finish the best few exactly."""
    rng = np.random.default_rng(0)
    _descend(search, pool, rng.standard_normal((starts, search.dim)), softest=0.1)
    if search.fails:
        # Dips of symmetric samples lie between a few axes, where random directions rarely are.
        support_sizes = np.arange(starts)[:, None] % search.dim
        chosen = rng.random((starts, search.dim)).argsort(axis=1) <= support_sizes
        _descend(search, pool, chosen * rng.choice([-1.0, 1.0], chosen.shape), softest=0.015)
    # A soft start favours wide dips, and a narrower one nearby may be deeper.
    for _ in range(3):
        if not search.fails or (best := search.upper) <= 0:
            return
        nearby = search.weakest + 0.6 * unit_rows(rng.standard_normal((starts, search.dim)))
        _descend(search, pool, nearby, softest=0.015)
        if search.upper > best - 1e-9:
            return


def _descend(search: Search, pool: Array, starts: Array, softest: float) -> None:
    directions: Array = unit_rows(starts).astype(np.float32)
    rough = pool.astype(np.float32)
    size = float(np.linalg.norm(pool, axis=1).max()) or 1.0
    for softness in np.geomspace(softest, softest / 20, 30).tolist():
        checkpoint()
        weights = directions @ rough.T
        weights -= weights.max(axis=1, keepdims=True)
        weights *= 1 / (softness * size)
        np.exp(np.maximum(weights, -30, out=weights), out=weights)
        slope = weights @ rough
        slope -= directions * np.einsum("ij,ij->i", slope, directions)[:, None]
        directions = unit_rows(directions - (softness * 0.3 / softest) * unit_rows(slope))
    found = unit_rows(directions.astype(np.float64))
    found = found[np.argsort(support(pool, found)[0])]
    for _ in range(8):
        if len(found):
            slide_to_facet(search, found[0])
            found = found[found @ found[0] < 0.98]


def slide_to_facet(search: Search, direction: Array) -> None:
    """From a direction to a facet of the hull that is no farther, and locally nearest.

    Each step takes the facet where the ray leaves the hull. That facet faces the nearest point
    of the polar to a point far along the ray, so a least-squares solve finds it.
    """
    points = search.points
    rows = np.argsort(points @ direction)[-40 * search.dim :]
    target = np.zeros(search.dim + 1)
    target[-1] = -1
    for _ in range(50):
        if search.upper <= 0:
            return
        checkpoint()
        far = 1e4 * direction
        gaps = 1 - points[rows] @ far
        system = np.vstack([points[rows].T, gaps / 1e4])
        active = rows[nnls(system, target, maxiter=100 * len(target))[0] > 0]
        vertex = far + np.linalg.lstsq(points[active], 1 - points[active] @ far)[0]
        if len(active) == search.dim:
            vertex = np.linalg.lstsq(points[active], np.ones(search.dim))[0]
        reach = points @ vertex
        if len(missed := np.setdiff1d(np.flatnonzero(reach > 1 + 1e-9), rows)):
            rows = np.append(rows, missed[np.argsort(reach[missed])[-4 * search.dim :]])
            continue
        normal = unit_rows(vertex)
        search.probe(normal[None])
        if np.linalg.norm(normal - direction) < 1e-9:
            search.probe_facets(normal[None])
            return
        direction = normal
