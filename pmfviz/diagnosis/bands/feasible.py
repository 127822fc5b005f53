"""With S >= 0 and H >= 0, every answer is a simplex between two polytopes.

The inner one is the samples' hull, and the outer one holds the nonnegative profiles. Both are
taken in the fit's own coordinates: the point t stands for the profile H t.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import HalfspaceIntersection

from pmfviz.arrays import Array, unit_rows
from pmfviz.diagnosis.bands.plane import feasible_in_plane
from pmfviz.diagnosis.bands.search import feasible_by_search

_EXACT_RANK = 3
_DRAWN_RANK = 4  # the outer polytope is listed up to here
_FARTHEST = 1e-3  # a point whose coordinates sum to less would be drawn at infinity


@dataclass(frozen=True, eq=False)
class Bands:
    """The range of each profile over all nonnegative factorizations that fit as well.

    Attributes
    ----------
    low, high : M x r
        The band of each profile, scaled to the sum of the fitted one.
    angles : r
        Degrees from each fitted profile to the farthest feasible one.
    exact : bool
        True for r <= 3. Above, the bands are found by optimisation and may be too narrow.
    outer : K x r, or None above r = 4
        The vertices of the polytope of nonnegative profiles; in order around it for r = 3. Rows t
        sum to 1, like the sources of a simplex, and stand for the profiles `mixing @ t`.
    regions : r arrays, each K x r
        Where each corner may lie, in the same coordinates: two ends for r = 2, a closed outline
        for r = 3, and above that the extreme points that were found.
    """

    low: Array
    high: Array
    angles: Array
    exact: bool
    outer: Array | None
    regions: tuple[Array, ...]

    @property
    def label(self) -> str:
        how = "exact" if self.exact else "found by optimisation"
        return f"What nonnegativity alone allows ({how})"


def feasible_bands(mixing: Array, sources: Array, slack: Array | float = 0.0) -> Bands:
    """For nonnegative `mixing` (M x r) and `sources` (N x r), with r >= 2.

    A profile may dip `slack` below zero: noise around a zero baseline must not pin it.

    >>> bands = feasible_bands(np.array([[3.0, 1], [1, 3]]), np.array([[1.0, 0], [0, 1]]))
    >>> bands.low[:, 0].round(6), bands.high[:, 0].round(6)
    (array([3., 0.]), array([4., 1.]))
    """
    rank, limits = mixing.shape[1], mixing.clip(min=0) + slack
    # Profiles that sum to 1 lie in a bounded slice of their cone.
    sums = limits.sum(axis=0)
    limits = _summing_to_one(limits / sums)
    inner = _summing_to_one(sources.clip(min=0) * sums)
    outer = _outer_vertices(limits) if rank <= _DRAWN_RANK else None
    if outer is None or rank > _EXACT_RANK:
        regions = outlines = feasible_by_search(inner, limits)
    elif rank == _EXACT_RANK:
        regions, outlines = feasible_in_plane(inner, outer)
    else:
        regions = outlines = [np.array([inner[inner[:, k].argmax()], outer[k]]) for k in range(2)]
    low, high, angles = np.empty_like(mixing), np.empty_like(mixing), np.empty(rank)
    for k, (region, fitted) in enumerate(zip(regions, mixing.T, strict=True)):
        profiles = np.vstack([fitted, (region / sums) @ mixing.T])
        angles[k] = np.degrees(
            np.arccos((unit_rows(profiles) @ unit_rows(fitted)).clip(max=1))
        ).max()
        profiles = profiles.clip(min=0)
        profiles *= profiles[0].sum() / profiles.sum(axis=1, keepdims=True).clip(min=1e-300)
        low[:, k], high[:, k] = profiles.min(axis=0), profiles.max(axis=0)

    def as_sources(points: Array) -> Array:
        points = points / sums
        least = _FARTHEST * np.abs(points).sum(axis=1, keepdims=True)
        points = points + (least - points.sum(axis=1, keepdims=True)).clip(min=0) / rank
        return _summing_to_one(points)

    drawn = None if outer is None else as_sources(outer)
    return Bands(low, high, angles, rank <= _EXACT_RANK, drawn, tuple(map(as_sources, outlines)))


def _summing_to_one(rows: Array) -> Array:
    """Without the rows of zeros."""
    sums = rows.sum(axis=1)
    return rows[sums > 0] / sums[sums > 0, None]


def _outer_vertices(limits: Array) -> Array:
    """Of {t : limits @ t >= 0, Σt = 1}. For r = 2, vertex k lies beyond corner k."""
    rank = limits.shape[1]
    if rank == 2:
        ratios = limits.min(axis=0) / limits.max(axis=0)[::-1]
        return _summing_to_one(np.array([[1, -ratios[0]], [-ratios[1], 1]]))
    halfspaces = -np.column_stack([limits[:, :-1] - limits[:, -1:], limits[:, -1]])
    points = HalfspaceIntersection(halfspaces, np.full(rank - 1, 1 / rank)).intersections
    points = np.unique(points.round(12), axis=0)
    if rank == _EXACT_RANK:
        points = points[np.argsort(np.arctan2(*(points - 1 / rank).T[::-1]))]
    return np.column_stack([points, 1 - points.sum(axis=1)])
