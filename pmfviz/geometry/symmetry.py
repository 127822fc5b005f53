"""Is every linear map of a polytope onto itself a scaled permutation, with room to spare?"""

from dataclasses import dataclass
from math import inf

import numpy as np

from pmfviz.arrays import Array, as_number
from pmfviz.errors import InputError
from pmfviz.geometry.caching import kept_on_first_argument
from pmfviz.geometry.hulls import extreme_points
from pmfviz.geometry.mixing_maps import MixingMaps
from pmfviz.geometry.named import NamedPolytope, Simplex
from pmfviz.geometry.polytope import Polytope, require_polytope
from pmfviz.geometry.stopping import watching
from pmfviz.progress import Progress
from pmfviz.tolerances import SYMMETRY

NEAR = 0.01  # no recovery is promised for a shape this near to a symmetric one
_MENTIONED = 0.05


@dataclass(frozen=True, eq=False)
class Symmetry:
    """What a polytope's shape allows. `symmetry` gives one.

    Attributes
    ----------
    map : ndarray of shape (r, r) or None
        A matrix that takes the polytope onto itself, or nearly, and mixes the sources: s becomes
        map @ s, about the MVIE's centre if there is an offset. None if there is none.
    touching_map : ndarray of shape (r, r) or None
        The same for the facets that touch the MVIE, on which the guarantee rests.
    distance : float
        How far the shape is from one for which that map is exact, as a share of the MVIE's
        radius. Without such a map, the distance for the nearest that was found, or infinity.

    Examples
    --------
    >>> from pmfviz import Polytope
    >>> found = symmetry(Polytope.parse("|x|, |y| <= 1; |x| + |y| <= 1.41"))
    >>> found.identifiable, round(found.distance, 3)
    (False, 0.001)
    """

    map: Array | None
    touching_map: Array | None
    distance: float = inf

    @property
    def identifiable(self) -> bool:
        """Whether no map of the polytope onto itself mixes the sources."""
        return self.map is None

    @property
    def scattering_suffices(self) -> bool:
        """Whether that holds for the touching facets too, so that scattered samples are safe."""
        return self.map is None and self.touching_map is None

    @property
    def message(self) -> str:
        """The finding in plain words."""
        if self.scattering_suffices:
            return with_distance("Identifiable: scattered samples are sure to be recovered.", self)
        share = _percent(self.distance) if self.distance > SYMMETRY else None
        if self.identifiable:
            relation = f"are within {share} of" if share else "have"
            return (
                f"Identifiable, but the facets that touch the ellipsoid {relation} a symmetry that "
                "mixes the sources, so scattering gives no guarantee. The other facets may still "
                "hold the fit."
            )
        if share:
            return (
                f"Not identifiable: this polytope is within {share} of one with a map onto itself "
                "that mixes the sources. Rounding or a little noise bridges that."
            )
        return "Not identifiable: a map of this polytope onto itself mixes the sources."

    def __repr__(self) -> str:
        return f"Symmetry({self.message})"


def with_distance(promise: str, found: Symmetry) -> str:
    """A promise, and how narrowly it holds if that is worth saying."""
    if found.distance > _MENTIONED:
        return promise
    return f"{promise} The shape is only {_percent(found.distance)} from one with no guarantee."


def _percent(share: float) -> str:
    return f"{np.format_float_positional(100 * share, 2, fractional=False, trim='-')}%"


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


def symmetry(
    polytope: Polytope,
    offset: bool = False,
    tol: float | None = None,
    *,
    progress: Progress | None = None,
) -> Symmetry:
    """Test a polytope for identifiability, and measure how near it is to losing it.

    Parameters
    ----------
    polytope : Polytope
        Its vertices must span all its coordinates.
    offset : bool, default False
        Test affine maps, as for data with an unknown mean, instead of linear ones.
    tol : float, default 0.01
        A shape this near to a symmetric one counts as symmetric, as a share of the MVIE's
        radius, up to 0.1. 0 gives the exact answer.
    progress : callable, optional
        Called during long work. If it returns False, `Stopped` is raised.

    Returns
    -------
    Symmetry

    Examples
    --------
    >>> from pmfviz import polytope
    >>> symmetry(polytope("nonnegative-sparse", 3)).identifiable
    True
    >>> symmetry(polytope("nonnegative-sparse", 3), offset=True).identifiable
    False
    """
    require_spanning(require_polytope(polytope), offset)
    tol = NEAR if tol is None else as_number(tol, "tol", 0, 0.1)
    if isinstance(polytope, NamedPolytope):
        return _of_named(polytope, offset)
    with watching(progress):
        ellipsoid = polytope.ellipsoid
        search = MixingMaps(polytope, offset, tol)
        touching, apart = search.nearest(ellipsoid.contact_directions(), whole=False)
        # A map of the whole polytope takes its contacts to contacts, so it would have shown.
        if apart > search.tol:
            return Symmetry(None, None, apart)
        # Rounding can chip a corner off, or split a facet. Neither changes the shape.
        salient = ellipsoid.facets[extreme_points(ellipsoid.facets, search.tol / 2)]
        own, distance = search.nearest(salient, whole=True)
    return (
        Symmetry(own, own, distance) if distance <= search.tol else Symmetry(None, touching, apart)
    )


@kept_on_first_argument
def remembered_symmetry(polytope: Polytope, offset: bool) -> Symmetry:
    """`symmetry`, computed once for each polytope."""
    return symmetry(polytope, offset)


def _of_named(polytope: NamedPolytope, offset: bool) -> Symmetry:
    """All are identifiable, but with an offset 1 - Σs can take the place of a source."""
    if not (offset and isinstance(polytope, Simplex) and polytope.dim > 1):
        return Symmetry(None, None)
    swap = np.eye(polytope.dim)
    swap[0] = -1
    return Symmetry(swap, swap, 0.0)
