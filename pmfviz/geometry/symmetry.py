"""Is every linear map of a polytope onto itself a scaled permutation?

Where the MVIE is the unit ball, those maps are orthogonal. They are then the permutations of the
vertices, or of the facets, that keep all inner products: the automorphisms of a coloured graph.
"""

from dataclasses import dataclass

import numpy as np

from pmfviz.arrays import Array, Indices, as_number
from pmfviz.errors import InputError
from pmfviz.geometry.caching import kept_on_first_argument
from pmfviz.geometry.named import L1Ball, NamedPolytope, Simplex
from pmfviz.geometry.polytope import Polytope, require_polytope
from pmfviz.tolerances import SYMMETRY

MAX_POINTS = 1100
_COARSEST = 0.02


@dataclass(frozen=True, eq=False)
class Symmetry:
    """What a polytope's shape allows.

    `identifiable`: no map of the polytope onto itself mixes the sources. If one does, `map` is
    such a matrix (s becomes map @ s, about the MVIE's centre if there is an offset).
    `scattering_suffices`: the same holds for the polytope cut out by the facets that touch the
    MVIE, so that scattered samples are recovered. If not, `touching_map` shows why.
    `misfit`: how far that map is from an exact symmetry, as a share of the polytope's size.
    """

    map: Array | None
    touching_map: Array | None
    misfit: float = 0.0

    @property
    def identifiable(self) -> bool:
        return self.map is None

    @property
    def scattering_suffices(self) -> bool:
        return self.map is None and self.touching_map is None

    @property
    def message(self) -> str:
        """The finding in plain words."""
        if self.scattering_suffices:
            return "Identifiable: scattered samples are sure to be recovered."
        finding = (
            "Identifiable, but the facets that touch the ellipsoid have a symmetry that mixes the "
            "sources, so scattering gives no guarantee. The other facets may still hold the fit."
            if self.identifiable
            else "Not identifiable: a map of this polytope onto itself mixes the sources."
        )
        if self.misfit <= SYMMETRY:
            return finding
        return f"{finding} The symmetry is off by {self.misfit:.0e}, which was taken for rounding."

    def __repr__(self) -> str:
        return f"Symmetry({self.message})"


def require_spanning(polytope: Polytope, offset: bool) -> None:
    """Refuse the polytopes in which no matrix can be factorized."""
    if not polytope.spans_space:
        raise InputError(
            f"The vertices of this flat polytope do not span all {polytope.dim} dimensions, so "
            "the mixing cannot be found. Describe it with fewer coordinates."
        )
    if offset and polytope.affine_dim < polytope.dim:
        raise InputError(
            "A flat polytope such as the simplex already absorbs an offset into its mixing, so "
            "the two cannot be told apart. Leave the offset out."
        )


def symmetry(polytope: Polytope, offset: bool = False, tol: float | None = None) -> Symmetry:
    """Test a polytope for identifiability; with `offset`, under affine maps.

    A shape within `tol` of a symmetric one counts as symmetric. By default that is the rounding
    of its decimals; pass 0 if they are exact.

    >>> from pmfviz import polytope
    >>> symmetry(polytope("nonnegative-sparse", 3)).identifiable
    True
    >>> symmetry(polytope("nonnegative-sparse", 3), offset=True).identifiable
    False
    """
    require_spanning(require_polytope(polytope), offset)
    ellipsoid = polytope.ellipsoid
    # A shape that is symmetric up to the rounding of its numbers was meant to be symmetric.
    tol = min(_COARSEST, 3 * polytope.typed_error) if tol is None else as_number(tol, "tol", 0, 0.1)
    tol = max(SYMMETRY, ellipsoid.tol, tol)
    points = polytope.local_vertices if isinstance(polytope, L1Ball) else ellipsoid.facets
    if len(points) > MAX_POINTS:
        points = ellipsoid.frame.to_local(polytope.vertices)
    own, misfit = _mixing_map(polytope, points, offset, tol)
    if isinstance(polytope, NamedPolytope):
        return Symmetry(own, own)
    touching = own
    # A facet that all but touches may or may not count, so both readings must pass.
    readings = {len(each): each for each in map(ellipsoid.contact_directions, (0.0, tol))}
    for contacts in readings.values():
        if touching is None and len(contacts) < len(ellipsoid.facets):
            touching, misfit = _mixing_map(polytope, contacts, offset, tol)
    return Symmetry(own, touching, misfit)


@kept_on_first_argument
def remembered_symmetry(polytope: Polytope, offset: bool) -> Symmetry:
    """`symmetry`, cached, and without a test where the answer is known in every dimension."""
    solid_with_offset = offset and isinstance(polytope, Simplex)
    if isinstance(polytope, NamedPolytope) and not solid_with_offset:
        return Symmetry(None, None)
    return symmetry(polytope, offset)


def _mixing_map(
    polytope: Polytope, points: Array, offset: bool, tol: float
) -> tuple[Array | None, float]:
    """A symmetry of `points` that is no scaled permutation of the coordinates, and its misfit."""
    if len(points) > MAX_POINTS:
        raise InputError(
            f"The symmetry test takes up to {MAX_POINTS:,} facets or vertices, not {len(points):,}."
        )
    frame = polytope.ellipsoid.frame
    flat = polytope.affine_dim < polytope.dim
    # A linear map keeps the origin. A flat polytope's hull misses it, so any affine map lifts.
    pinned = np.zeros(polytope.affine_dim) if offset or flat else frame.origin @ frame.dual
    pinned = pinned / max(1.0, float(np.linalg.norm(pinned)))
    points = points / np.linalg.norm(points, axis=1).max()
    basis = np.vstack([frame.basis, frame.origin]) if flat else frame.basis
    widths = np.linalg.norm(basis, axis=0)
    while True:
        spurious = False
        for order in _automorphisms(points, pinned, tol):
            left, _, right = np.linalg.svd(points.T @ points[order])
            turn = left @ right
            kept = np.vstack([points @ turn - points[order], pinned @ turn - pinned])
            misfit = float(np.abs(kept).max())
            if misfit > 2 * tol:
                spurious = True
                continue
            lifted = np.eye(polytope.dim)
            lifted[: len(turn), : len(turn)] = turn
            matrix = np.linalg.solve(basis, lifted @ basis).T
            shares = np.abs(matrix) * widths / widths[:, None]
            # An exact symmetry mixes if it mixes at all; a rough one, if beyond its roughness.
            least = 4 * max(SYMMETRY, polytope.ellipsoid.tol, misfit)
            if np.any((shares > least * shares.max(axis=1, keepdims=True)).sum(axis=1) > 1):
                return np.where(shares > 1e-12, matrix, 0.0), misfit
        if not spurious:
            return None, 0.0
        # Close values chained into one colour and let in maps that are no symmetries.
        tol /= 4


def _colours(values: Array, tol: float) -> Indices:
    """Equal numbers for values joined by steps of at most `tol`."""
    order = np.argsort(values)
    colours = np.empty(len(values), dtype=np.intp)
    colours[order] = np.cumsum(np.diff(values[order], prepend=values[order[0]]) > tol)
    return colours


def _automorphisms(points: Array, pinned: Array, tol: float) -> list[list[int]]:
    """Generators of the permutations that keep inner products, those with `pinned` included."""
    import igraph

    count = len(points)
    gram = points @ points.T
    traits = np.column_stack([_colours(np.diag(gram), tol), _colours(points @ pinned, tol)])
    nodes = np.unique(traits, axis=0, return_inverse=True)[1].ravel()
    if nodes.max() == count - 1:
        return []
    pairs = np.column_stack(np.triu_indices(count, k=1))
    colours = _colours(gram[pairs[:, 0], pairs[:, 1]], tol)
    # The commonest colour becomes 0, which needs no edge.
    colours = np.argsort(np.argsort(-np.bincount(colours), kind="stable"))[colours]
    # igraph colours nodes only, so each bit of an edge's colour gets a copy of the nodes.
    layers = max(1, int(colours.max()).bit_length())
    edges = [pairs[colours >> bit & 1 == 1] + bit * count for bit in range(layers)]
    below = np.arange((layers - 1) * count)
    edges.append(np.column_stack([below, below + count]))
    graph = igraph.Graph(n=layers * count, edges=np.vstack(edges).tolist())
    palette = (nodes + count * np.arange(layers)[:, None]).ravel().tolist()
    return [order[:count] for order in graph.automorphism_group(color=palette)]
