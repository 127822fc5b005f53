"""The sources that fit given rows best, by least squares within the polytope."""

import numpy as np
import torch
from torch import Tensor

from pmfviz.arrays import Array, Mask, blocks
from pmfviz.devices import to_tensor
from pmfviz.factorization.model import Model, Unmixed
from pmfviz.factorization.nearest import Boundary, boundary_of, nearest, orthant
from pmfviz.factorization.prepare.cells import Cells
from pmfviz.factorization.prepare.gaps import weighted_grams
from pmfviz.geometry.named import NamedPolytope
from pmfviz.geometry.polytope import Polytope
from pmfviz.progress import Progress, report

_RIDGE = 1e-11  # settles what a row's cells leave open
_TOUCHING = 1e-7  # of the polytope's size: a point this near is simply drawn in


def least_squares(
    values: Tensor,
    precision: Tensor | None,
    basis: Tensor,
    boundary: Boundary | None,
    tolerance: float = 0.0,
) -> tuple[Tensor, Tensor]:
    """For each row y of `values`, the x that minimise Σ precision (y - basis @ x)², as columns:
    the free ones, and those within `boundary`."""
    dim = basis.shape[1]
    eye = torch.eye(dim, dtype=basis.dtype, device=basis.device)
    lengths = torch.linalg.vector_norm(basis / basis.abs().max(), dim=0) * basis.abs().max()
    lengths = lengths.clip(min=1e-300)
    axes, triangle = torch.linalg.qr(torch.cat([basis / lengths, 1e-14 * eye]))
    axes, root = axes[:-dim], torch.linalg.solve_triangular(triangle, eye, upper=True)
    root = root / lengths[:, None]
    if precision is None:
        free = (root @ axes.T) @ values.T
    else:
        precision = precision / precision.amax(dim=1, keepdim=True).clip(min=1e-300)
        lower = torch.linalg.cholesky_ex(weighted_grams(precision, axes) + _RIDGE * eye).L
        whiten = torch.linalg.solve_triangular(lower, eye, upper=False).permute(1, 2, 0)
        scores = (whiten * (axes.T @ (precision * values).T)).sum(dim=1)
        root = (root @ whiten.transpose(0, 1).flatten(1)).view(dim, dim, -1)
        free = (root * scores).sum(dim=1)
    if boundary is None:
        return free, free
    return free, nearest(free, root / root.abs().max(), boundary, tolerance=tolerance)


def sources_of(
    values: Tensor, precision: Tensor | None, mixing: Tensor, polytope: Polytope | None
) -> tuple[Tensor, Tensor]:
    """`least_squares` for sources in `polytope`, or for nonnegative ones if that is None."""
    if polytope is None:
        free, held = least_squares(values, precision, mixing, orthant)
        return free, held.relu_()
    origin, basis = map(values.new_tensor, (polytope.frame.origin, polytope.frame.basis.T))
    boundary = boundary_of(polytope, values)
    free, held = least_squares(
        values - mixing @ origin, precision, mixing @ basis, boundary, _TOUCHING
    )
    held = torch.addmm(origin[:, None], basis, held / (1 + boundary(held)[1].relu_()))
    if isinstance(polytope, NamedPolytope):
        held = held.clip_(*(float(side[0]) for side in polytope.bounding_box))
    return torch.addmm(origin[:, None], basis, free), held


@torch.inference_mode()
def unmix(
    model: Model, cells: Cells, counted: Mask | None, progress: Progress | None
) -> tuple[Unmixed, Array]:
    """`sources_of` all rows and how well they fit, of which only `counted` rows enter the totals;
    and the free amounts."""
    (count, width), rank = cells.values.shape, model.polytope.dim
    inside = None if model.is_cone else model.polytope
    basis = to_tensor(model.mixing / cells.scales[:, None], cells.device)
    shift = to_tensor(model.offset / cells.scales, cells.device)
    # Without uncertainties, norms are in the data's units. The divisor keeps squares in range.
    units = (
        basis.new_ones(width) if cells.sigma is not None else to_tensor(cells.scales, cells.device)
    )
    units = (units / (units[:, None] * basis).abs().max()).square()
    free, held = torch.empty(2, count, rank, dtype=torch.float64)
    sizes, missed = torch.empty(2, count, dtype=torch.float64)
    unknowns = rank if model.is_cone else model.polytope.affine_dim
    blank, stated_cells, q = np.zeros(count, dtype=bool), 0, 0.0
    counted = np.ones(count, dtype=bool) if counted is None else counted
    for block in blocks(count, max(width, rank**2 // 2)):
        report(progress, block.start / count)
        values, precision = cells.scaled(block)
        found = sources_of(values.sub_(shift), precision, basis, inside)
        free[block], held[block] = found[0].T, found[1].T
        misses = torch.addmm(values, found[1].T, basis.T, alpha=-1).square_()
        values.square_()
        if cells.sigma is not None:
            stated = to_tensor(cells.stated_precision(block) * counted[block, None], cells.device)
            stated_cells, q = (
                stated_cells + int((stated > 0).sum()),
                q + float((misses * stated).sum()),
            )
        if precision is not None:
            blank[block] = ((precision > 0).sum(dim=1) < unknowns).cpu().numpy()
            values, misses = values.mul_(precision), misses.mul_(precision)
        sizes[block], missed[block] = values @ units, misses @ units
    size, miss = (float(part.numpy().sum(where=counted)) for part in (sizes, missed))
    unmixed, sources, sums = free.numpy(), held.numpy(), None
    if model.is_cone:
        sums, blank = sources.sum(axis=1), blank | (sizes.numpy() == 0)
        sources = _shares(sources, np.full_like(sources, 1 / rank))
        unmixed = _shares(unmixed, sources.copy())
    misfit = missed.div_(torch.maximum(sizes, missed).clip_(min=1e-300)).sqrt_().numpy()
    result = Unmixed(
        model,
        sources,
        unmixed,
        sums,
        misfit,
        residual=float(np.sqrt(miss / max(size, 1e-300))),
        q=float(q / stated_cells) if stated_cells else None,
        blank=np.flatnonzero(blank),
    )
    return result, free.numpy()


def _shares(amounts: Array, otherwise: Array) -> Array:
    sums = amounts.sum(axis=1, keepdims=True)
    return np.divide(amounts, sums, out=otherwise, where=sums > 0)
