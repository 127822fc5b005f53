"""The nearest point of a polyhedron in any metric, for many points at once.

This is Goldfarb and Idnani's dual method: take in the worst constraint, and let go of any whose
multiplier would turn negative. It is exact after a few steps, however skewed the metric is.
Points are columns, since sums over a few long rows are faster than over many short ones.
"""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from pmfviz.geometry.named import Cube, L1Ball
from pmfviz.geometry.polytope import Polytope

# For points d x n: the normal (d x n) of a constraint that each breaks most, and by how much (n).
Boundary = Callable[[Tensor], tuple[Tensor, Tensor]]

_ROUNDING = 1e-11  # of a point's size: so far outside is inside
_DEPENDENT = 1e-20  # the squared sine below which a normal lies in the span of the active ones


def orthant(points: Tensor) -> tuple[Tensor, Tensor]:
    lowest, axis = points.min(dim=0)
    return torch.zeros_like(points).scatter_(0, axis[None], -1.0), -lowest


def boundary_of(polytope: Polytope, like: Tensor) -> Boundary:
    """In the polytope's local coordinates."""
    if isinstance(polytope, L1Ball):
        radius = polytope.dim**0.5
        return lambda points: (points.sign() / radius, points.abs().sum(dim=0) / radius - 1)
    if isinstance(polytope, Cube):

        def cube(points: Tensor) -> tuple[Tensor, Tensor]:
            reach, axis = points.abs().max(dim=0)
            signs = points.gather(0, axis[None]).sign()
            return torch.zeros_like(points).scatter_(0, axis[None], signs), reach - 1

        return cube
    facets = like.new_tensor(polytope.local_facets.T)

    def halfspaces(points: Tensor) -> tuple[Tensor, Tensor]:
        reach, facet = (points.T @ facets).max(dim=1)
        return facets.index_select(1, facet), reach - 1

    return halfspaces


class _Pending(NamedTuple):
    """The points that are still outside, along the last axis. Each has k slots for constraints."""

    place: Tensor
    slack: Tensor
    points: Tensor
    normal: Tensor  # of the constraint that is being taken in
    excess: Tensor
    pressure: Tensor  # its multiplier so far
    normals: Tensor  # k x d x n
    duals: Tensor  # the pseudo-inverse of `normals`; zero in an empty slot
    multipliers: Tensor


def nearest(
    points: Tensor,
    root: Tensor,
    boundary: Boundary,
    held: Tensor | None = None,
    tolerance: float = 0.0,
) -> Tensor:
    """For each column p, the point p + root @ x within `boundary` that has the shortest x.

    `root` is d x d, or d x d x n with one matrix for each point. `held`, if given, is n x d x d
    and zero. It receives each point's projector onto the directions of x that constraints hold.
    A point counts as inside if it breaks no constraint by more than `tolerance`.
    """
    (dim, count), result = points.shape, points.clone()
    slots, zeros = points.new_zeros(0, dim, count), points.new_zeros(count)
    places = torch.arange(count, device=points.device)
    slack = (_ROUNDING * points.abs().amax(dim=0)).clip(min=tolerance)
    at = _Pending(places, slack, points, points, zeros, zeros, slots, slots, slots[:, 0])
    halfway = None
    for step in range(10 * dim + 20):
        normal, excess = boundary(at.points)
        if halfway is not None:
            excess = torch.where(halfway, at.excess, excess)
            normal = torch.where(halfway, at.normal, normal)
        at = at._replace(normal=normal, excess=excess)
        outside = (excess > at.slack).nonzero()[:, 0]
        if step:
            result[:, at.place] = at.points
            if held is not None:
                done = (excess <= at.slack).nonzero()[:, 0]
                normals, duals = (
                    _columns(x, done).permute(2, 0, 1) for x in (at.normals, at.duals)
                )
                held[at.place[done]] = normals.mT @ duals
        if not len(outside):
            break
        if len(outside) < len(excess):
            at = _Pending(*(_columns(part, outside) for part in at))
            root = _columns(root, outside) if root.ndim == 3 else root
        at, halfway = _advance(at, root)
    return result


def _columns(values: Tensor, which: Tensor) -> Tensor:
    return values.gather(-1, which.expand(*values.shape[:-1], -1))


def _times(matrix: Tensor, columns: Tensor) -> Tensor:
    return matrix @ columns if matrix.ndim == 2 else (matrix * columns).sum(dim=1)


def _advance(at: _Pending, root: Tensor) -> tuple[_Pending, Tensor | None]:
    """Move until the new constraint is met or an old one lets go; the mask marks the latter."""
    normal = _times(root.transpose(0, 1), at.normal)
    normals, duals, multipliers = at.normals, at.duals, at.multipliers
    shares = (duals * normal).sum(dim=1)
    free = normal - (shares[:, None] * normals).sum(dim=0)
    length = free.square().sum(dim=0)
    stride, halfway = at.excess / length, None
    if len(duals):
        stride[length <= _DEPENDENT * normal.square().sum(dim=0)] = torch.inf
        limit, leaving = torch.where(shares > 0, multipliers / shares, torch.inf).min(dim=0)
        halfway = limit <= stride
        # Only rounding can leave a point with no way in; it then stays where it is.
        stride = torch.minimum(limit, stride).nan_to_num_(0, 0, 0)
        multipliers = (multipliers - stride * shares).relu_()
        halfway = halfway if bool(halfway.any()) else None
    points = at.points - _times(root, stride * free)
    pressure, pivot = at.pressure + stride, free / length
    if halfway is not None:
        dropped = duals.gather(0, leaving.expand(1, len(free), -1))[0]
        overlap = (duals * dropped).sum(dim=1) / dropped.square().sum(dim=0)
        pivot, shares = torch.where(halfway, dropped, pivot), torch.where(halfway, overlap, shares)
        shares = shares.nan_to_num_(0, 0, 0)
    duals = duals - shares[:, None] * pivot
    if len(duals) < len(free):
        normals, duals = torch.cat([normals, normal[None]]), torch.cat([duals, pivot[None]])
        multipliers = torch.cat([multipliers, pressure[None]])
        slot = torch.full_like(at.place, len(duals) - 1)
        if halfway is not None:
            duals[-1] *= ~halfway
    else:
        slot = duals.abs().sum(dim=1).min(dim=0).indices
    if halfway is not None:
        slot, pivot = torch.where(halfway, leaving, slot), pivot * ~halfway
    if halfway is not None or len(duals) == len(at.duals):
        normals = normals.scatter(0, slot.expand(1, len(free), -1), normal[None])
        duals.scatter_(0, slot.expand(1, len(free), -1), pivot[None])
        multipliers.scatter_(0, slot[None], pressure[None])
    pressure = torch.zeros_like(pressure) if halfway is None else pressure * halfway
    excess = at.excess - stride * length
    return _Pending(
        *at[:2], points, at.normal, excess, pressure, normals, duals, multipliers
    ), halfway
