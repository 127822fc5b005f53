"""Make a fit's mixing nonnegative, with the least change to what it explains."""

import numpy as np
import torch
from torch import Tensor

from pmfviz.arrays import Array, Indices
from pmfviz.factorization.nearest import orthant
from pmfviz.factorization.run import Run
from pmfviz.factorization.sources import least_squares, sources_of
from pmfviz.geometry.polytope import Polytope
from pmfviz.progress import Progress, report

_ROWS = 2000
_MOST_STEPS = 300
_SETTLED = 3e-4  # the gain of one step: of the error, or of a sample's noise
_MOMENTUM = 0.8


def nonnegative_mixing(run: Run, mixing: Array, offset: Array, progress: Progress | None) -> Array:
    """Alternating least squares from `mixing`, on the data drawn into its polytope.

    The samples that noise has pushed outside would otherwise undo the smallest volume.
    """
    subspace, prepared = run.subspace, run.subspace.prepared
    rows, inside = _telling(run), None if prepared.cone else run.polytope
    weights = prepared.tensor(prepared.weights[rows, None] / float(subspace.spread[0]))
    values, precision = prepared.cells.scaled(rows)
    values = values.sub_(prepared.tensor(offset / prepared.scales)).mul_(weights)
    basis = prepared.tensor(mixing / prepared.scales[:, None] / float(subspace.spread[0]))
    free, held = (part.T for part in sources_of(values, precision, basis, inside))
    if prepared.cells.sigma is None or prepared.cells.even:
        target, precision = held @ basis.T, None
    else:
        assert precision is not None
        spare = max(1, int((precision > 0).sum()) - free.numel())
        variance = (precision * (values - free @ basis.T).square()).sum() / spare
        pulls = (held - free) @ basis.T
        # What sticks out by more than its noise is the start's error, and has to be mended.
        sizes = (precision * pulls.square()).sum(dim=1, keepdim=True).clip(min=1e-300)
        target = values + pulls * (variance / sizes).sqrt().clip(max=1)
    noise = len(rows) * ((run.noise or 0.0) / float(subspace.spread[0])) ** 2
    # A cone's solver has weighed the signs already, if all cells count alike.
    steps = 1 if prepared.cone and precision is None and run.penalty_weight is None else _MOST_STEPS
    best, ahead, error = basis, basis, np.inf
    for step in range(steps):
        report(progress, step / steps)
        found, missed = _alternate(target, precision, ahead, inside)
        if missed > error and ahead is not best:
            ahead = best
            continue
        ahead = (found + _MOMENTUM * (found - best)).relu() if step else found
        best, error, gain = found, missed, error - missed
        if gain <= _SETTLED * (error + noise) + 1e-14 * len(rows):
            break
    return best.cpu().numpy() * prepared.scales[:, None] * float(subspace.spread[0])


def _telling(run: Run) -> Indices:
    """Some of the fitted rows, the outermost among them."""
    rows = run.subspace.rows
    if len(rows) <= _ROWS:
        return rows
    reach = run.subspace.samples()[:, _ROWS:].square().sum(dim=0)
    outer = reach.topk(min(len(reach), _ROWS // 20)).indices.cpu().numpy()
    return np.concatenate([rows[:_ROWS], rows[_ROWS + outer]])


def _alternate(
    target: Tensor, precision: Tensor | None, mixing: Tensor, inside: Polytope | None
) -> tuple[Tensor, float]:
    """The best sources for `mixing`, then the best mixing for those, and its squared error."""
    sources = sources_of(target, precision, mixing, inside)[1].T
    across = None if precision is None else precision.T
    found = least_squares(target.T, across, sources, orthant)[1].T.relu_()
    # A component that no sample uses would vanish.
    found = torch.where(found.sum(dim=0) > 0, found, mixing.abs())
    misses = torch.addmm(target, sources, found.T, alpha=-1).square_()
    return found, float((misses if precision is None else misses.mul_(precision)).sum())
