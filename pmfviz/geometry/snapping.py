"""Undo the rounding that splits one vertex or facet into several.

Five facets of an icosahedron meet in a vertex only if their numbers are exact. So the given
numbers are moved, within their rounding, until what nearly meets does meet.

Vertices and halfspaces are treated alike, as rows. `rows @ lift` are their homogeneous
coordinates in the polytope's frame, and the rows of one face have a lower rank there.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import lsqr

from pmfviz.arrays import Array, Indices, blocks
from pmfviz.geometry.hulls import CHEAP_HULL, facets_of
from pmfviz.geometry.qhull import most_facets
from pmfviz.geometry.stopping import checkpoint
from pmfviz.tolerances import COARSEST_VERDICT, EPSILON

MAX_ROWS = 1000
_COARSEST = 2 * COARSEST_VERDICT  # digits that blur more of the polytope are taken as exact
_NEAR = 20  # roundings: a row farther than this from a face's plane is not tried in it
_MOST_STEPS = 40

Face = tuple[Indices, int]  # its rows, and the rank that they are to have


def snap(rows: Array, errors: Array, lift: Array, dim: int, tol: float) -> tuple[Array, float]:
    """The irredundant `rows` after snapping, and how far they moved, as a share of the polytope.

    The first `dim` columns of `lift` give the frame's coordinates, and the last one gives 1.
    Any between lead off a flat polytope.
    """
    count = len(rows)
    if not errors.any() or dim == 1 or count > MAX_ROWS or most_facets(count, dim) > CHEAP_HULL:
        return rows, 0.0
    points = rows @ lift[:, :dim]
    pieces = facets_of(points, tol)
    planes = pieces @ lift[:, :dim].T - lift[:, -1]
    blur = (np.abs(planes) @ errors.max(axis=0)).max()
    if not tol / dim < blur or (errors @ np.abs(lift[:, :dim])).max() > _COARSEST:
        return rows, 0.0
    faces = _wide_faces(points, pieces, errors, lift, tol)
    if not faces:
        return rows, 0.0
    flat = [(np.arange(count), dim + 1)] if lift.shape[1] > dim + 1 else []
    moved = lower_ranks(rows, errors, lift, [*((face, dim) for face in faces), *flat])
    if moved is None:
        return rows, 0.0
    shift = max(
        np.abs((moved - rows) @ planes[part].T).max() for part in blocks(len(planes), count)
    )
    return (moved, float(shift)) if shift <= COARSEST_VERDICT else (rows, 0.0)


def lower_ranks(rows: Array, errors: Array, lift: Array, faces: list[Face]) -> Array | None:
    """The nearest rows that give each face its rank; None if they lie beyond the `errors`.

    Gauss-Newton steps, in units of the errors, on the trailing singular values.
    """
    places = np.arange(rows.size).reshape(rows.shape)
    moves, best = np.zeros(rows.shape), np.inf
    floor = 8 * EPSILON * (np.abs(rows) @ np.abs(lift)).max()
    for _ in range(_MOST_STEPS):
        checkpoint()
        lifted = (rows + errors * moves) @ lift
        misfits, slopes, columns = [], [], []
        for members, rank in faces:
            left, _, right = np.linalg.svd(lifted[members])
            misfits.append((left[:, rank:].T @ lifted[members] @ right[rank:].T).ravel())
            across = lift @ right[rank:].T
            slope = np.einsum("ja,jk,kb->abjk", left[:, rank:], errors[members], across)
            slopes += list(slope.reshape(len(misfits[-1]), -1))
            columns += [places[members].ravel()] * len(misfits[-1])
        misfit = np.concatenate(misfits)
        if np.abs(misfit).max() <= floor * max(len(members) for members, _ in faces) ** 0.5:
            return rows + errors * moves if _is_rounding(moves, np.ones(rows.shape)) else None
        if np.linalg.norm(misfit) > 2 * best:
            return None
        best = min(best, float(np.linalg.norm(misfit)))
        starts = np.cumsum([0, *map(len, columns)])
        system = sparse.csr_array(
            (np.concatenate(slopes), np.concatenate(columns), starts), (len(misfit), rows.size)
        )
        moves -= lsqr(system, misfit, atol=1e-6, btol=1e-6, iter_lim=300)[0].reshape(rows.shape)
    return None


def _is_rounding(misfit: Array, leeway: Array) -> bool:
    """By duality, a least-squares misfit that fails this cannot be brought within the leeway."""
    return bool((misfit**2).sum() <= (np.abs(misfit) * leeway).sum())


def _wide_faces(
    points: Array, pieces: Array, errors: Array, lift: Array, tol: float
) -> list[Indices]:
    """The faces with more points than a simplex has, if rounding split any; otherwise none."""
    dim = points.shape[1]

    def leeway(planes: Array) -> Array:
        return np.abs(planes @ lift[:, :dim].T - lift[:, -1]) @ errors.T + tol

    seeds = []
    for block in blocks(len(pieces), len(points)):
        gaps, blur = np.abs(1 - pieces[block] @ points.T), leeway(pieces[block]).max(axis=1)
        crowded = (gaps <= _NEAR * blur[:, None]).sum(axis=1) > dim
        seeds += [np.flatnonzero(gap <= max(tol, np.sort(gap)[dim - 1])) for gap in gaps[crowded]]
    # Slivers go last: they fix no plane, and lie in faces that larger pieces find.
    seeds.sort(key=lambda seed: -np.linalg.svd(points[seed], compute_uv=False).prod())
    faces, split = np.zeros((0, len(points)), dtype=bool), False
    for seed in seeds:
        checkpoint()
        if faces[:, seed].all(axis=1).any():
            continue
        members, plane = seed, np.linalg.lstsq(points[seed], np.ones(len(seed)))[0]
        while len(members) < len(points):
            gaps = np.abs(1 - points @ plane)
            gaps[members] = np.inf
            wider = np.append(members, gaps.argmin())
            plane = np.linalg.lstsq(points[wider], np.ones(len(wider)))[0]
            if not _is_rounding(1 - points[wider] @ plane, leeway(plane)[wider]):
                break
            members, split = wider, True
        if len(members) > dim:
            faces = np.vstack([faces, np.isin(np.arange(len(points)), members)])
    return [np.flatnonzero(face) for face in faces] if split else []
