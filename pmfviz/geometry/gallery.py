"""Polytopes worth looking at, and a builder for mixed features."""

from collections.abc import Iterable, Sequence

from pmfviz.arrays import as_count
from pmfviz.errors import InputError
from pmfviz.geometry.polytope import MAX_CUSTOM_DIM, Polytope

# Inequalities for `Polytope.parse`, by title.
GALLERY = {
    "Mixed features": "|s1| + |s2| <= 1\n|s2| + s3 <= 1\ns3 >= 0",
    "Rectangle": "|s1| <= 1\n|s2| <= 2",
    "Square with a cut corner": "|s1| <= 1\n|s2| <= 1\ns1 + s2 <= 1.8",
    "Trapezoid": "0 <= s2 <= 1\ns1 >= 0\ns1 + s2 <= 2",
    "Triangular prism": "s1, s2 >= 0\ns1 + s2 <= 1\n|s3| <= 1",
    "Cuboctahedron": "|s1|, |s2|, |s3| <= 1\n|s1| + |s2| + |s3| <= 2",
    "Regular hexagon (not identifiable)": "|s2| <= sqrt(3)/2\n|s1| + |s2|/sqrt(3) <= 1",
    "Regular octagon (not identifiable)": "|s1|, |s2| <= 1\n|s1| + |s2| <= sqrt(2)",
    "Square turned by 30° (not identifiable)": (
        "|cos(30°) s1 + sin(30°) s2| <= 1\n|sin(30°) s1 - cos(30°) s2| <= 1"
    ),
    "Dodecahedron (not identifiable)": (
        "|s1| + (sqrt(5) - 1)/2 * |s3| <= 1\n"
        "|s2| + (sqrt(5) - 1)/2 * |s1| <= 1\n"
        "|s3| + (sqrt(5) - 1)/2 * |s2| <= 1"
    ),
}


def feature_inequalities(
    dim: int, nonnegative: Iterable[int] = (), sparse_groups: Iterable[Sequence[int]] = ()
) -> str:
    """The inequalities of `feature_polytope`, as text."""
    dim = as_count(dim, "The dimension", highest=MAX_CUSTOM_DIM)
    unsigned = set(nonnegative)
    groups = [sorted(set(group)) for group in sparse_groups if len(group)]
    if strays := unsigned.union(*groups) - set(range(dim)):
        raise InputError(f"Coordinates are numbered 0 to {dim - 1}; {strays.pop()!r} is not one.")
    sizes = [f"s{i + 1}" if i in unsigned else f"|s{i + 1}|" for i in range(dim)]
    lines = [f"0 <= {sizes[i]} <= 1" if i in unsigned else f"{sizes[i]} <= 1" for i in range(dim)]
    return "\n".join(lines + [" + ".join(sizes[i] for i in group) + " <= 1" for group in groups])


def feature_polytope(
    dim: int, nonnegative: Iterable[int] = (), sparse_groups: Iterable[Sequence[int]] = ()
) -> Polytope:
    """The polytope of sources with mixed features: signed or nonnegative, and sparse in groups.

    Parameters
    ----------
    dim : int
        The number r of coordinates. They are numbered from 0.
    nonnegative : iterable of int, default ()
        These lie in [0, 1], and the others in [-1, 1].
    sparse_groups : iterable of sequences of int, default ()
        Each group has l1 norm at most 1.

    Returns
    -------
    Polytope

    Examples
    --------
    >>> len(feature_polytope(3, nonnegative=[2], sparse_groups=[(0, 1), (1, 2)]).vertices)
    6
    """
    return Polytope.parse(feature_inequalities(dim, nonnegative, sparse_groups))
