"""One order and sign for the components, among those that leave the polytope as it is."""

from itertools import combinations

import numpy as np
from scipy.spatial import KDTree

from pmfviz.arrays import Array, unit_rows
from pmfviz.geometry.named import Cube, L1Ball, NamedPolytope
from pmfviz.geometry.polytope import Polytope
from pmfviz.tolerances import SYMMETRY


def canonical_map(mixing: Array, polytope: Polytope, offset: bool) -> tuple[Array, Array]:
    """(T, t) for sources s @ T + t: longest column of `mixing` first, largest entry positive."""
    flippable, groups = _freedom(polytope, offset)
    peaks = mixing[np.abs(mixing).argmax(axis=0), np.arange(polytope.dim)]
    signs = np.where(flippable & (peaks < 0), -1.0, 1.0)
    lengths = np.hypot.reduce(np.abs(mixing), axis=0)
    order = np.arange(polytope.dim)
    for group in np.unique(groups):
        members = np.flatnonzero(groups == group)
        order[members] = members[np.argsort(-lengths[members], kind="stable")]
    turn = np.diag(signs)[:, order]
    centre = polytope.frame.origin if isinstance(polytope, Cube) else np.zeros(polytope.dim)
    return turn, centre - centre @ turn


def _freedom(polytope: Polytope, offset: bool) -> tuple[Array, Array]:
    """Which coordinates may change sign, and a label shared by those that may change places."""
    dim = polytope.dim
    if isinstance(polytope, NamedPolytope):
        signed = isinstance(polytope, Cube) and (offset or polytope.low < 0)
        return np.full(dim, signed or isinstance(polytope, L1Ball)), np.zeros(dim)
    frame = polytope.frame
    normals = polytope.local_facets @ frame.dual.T
    size = np.linalg.norm(frame.origin) + np.linalg.norm(frame.basis)
    facets = np.column_stack([normals, (1 + normals @ frame.origin) / size])
    across, levels = polytope.equalities
    flats = np.column_stack([across, levels / size])
    rows = unit_rows(np.vstack([facets, flats, -flats]))
    tree = KDTree(rows)

    def keeps(moved: Array) -> bool:
        return bool(tree.query(moved, distance_upper_bound=SYMMETRY / 100)[0].max() < np.inf)

    flippable = np.array([keeps(rows * flip) for flip in 1 - 2 * np.eye(dim, dim + 1)])
    groups = np.arange(dim, dtype=float)
    for first, second in combinations(range(dim), 2):
        swap = np.arange(dim + 1)
        swap[[first, second]] = second, first
        if groups[first] != groups[second] and keeps(rows[:, swap]):
            groups[second] = groups[first]
    return flippable, groups
