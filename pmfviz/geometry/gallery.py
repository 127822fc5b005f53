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
    "Regular hexagon (not identifiable)": (
        "|s2| <= 0.8660254037844386\n|s1| + 0.5773502691896258 |s2| <= 1"
    ),
    "Regular octagon (not identifiable)": "|s1|, |s2| <= 1\n|s1| + |s2| <= 1.4142135623730951",
    "Square turned by 30° (not identifiable)": (
        "|0.8660254037844386 s1 + 0.5 s2| <= 1\n|0.5 s1 - 0.8660254037844386 s2| <= 1"
    ),
    "Dodecahedron (not identifiable)": (
        "|s1| + 0.6180339887498949 |s3| <= 1\n"
        "|s2| + 0.6180339887498949 |s1| <= 1\n"
        "|s3| + 0.6180339887498949 |s2| <= 1"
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
    """Coordinates in [-1, 1], or [0, 1] if `nonnegative`; each group has l1 norm at most 1.

    Coordinates are numbered from 0.

    >>> len(feature_polytope(3, nonnegative=[2], sparse_groups=[(0, 1), (1, 2)]).vertices)
    6
    """
    return Polytope.parse(feature_inequalities(dim, nonnegative, sparse_groups))
