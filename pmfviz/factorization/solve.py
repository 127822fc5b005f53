"""Run one method on reduced data."""

from dataclasses import replace
from itertools import islice

import numpy as np
import torch

from pmfviz.arrays import blocks, is_nonnegative
from pmfviz.baselines import published
from pmfviz.errors import SolveError
from pmfviz.factorization.cone.runs import resume_cone, run_cone
from pmfviz.factorization.detmax.runs import resume_det_max, run_det_max
from pmfviz.factorization.prepare.subspace import Subspace
from pmfviz.factorization.run import Run
from pmfviz.factorization.settings import Settings
from pmfviz.geometry.polytope import Polytope
from pmfviz.progress import Progress, report

_HISTORY_LENGTH = 200  # iterates kept of a published method
_DEEPEST_DIP = 8.0  # noise deviations below zero, in data that is nonnegative


@torch.inference_mode()
def solve(
    subspace: Subspace,
    polytope: Polytope,
    settings: Settings,
    rng: np.random.Generator,
    progress: Progress | None = None,
) -> Run:
    """Fit `subspace.rows`. The subspace must suit the polytope, as `reduce_for` makes it."""
    if settings.method != "det-max":
        return _published(subspace, polytope, settings, progress)
    nonnegative = settings.nonnegative
    if nonnegative is None:
        nonnegative = _nonnegative_by_nature(subspace, polytope, settings)
    if subspace.prepared.cone:
        run = run_cone(subspace, polytope, settings, nonnegative, rng, progress)
    else:
        run = run_det_max(subspace, polytope, settings, rng, progress)
    return replace(run, nonnegative=nonnegative)


@torch.inference_mode()
def resume(
    run: Run, subspace: Subspace, volume_weight: float = 1.0, progress: Progress | None = None
) -> Run:
    """Go on from a Det-Max run with no new search, on a `subset` of its subspace or on the same,
    with the weight of the volume times `volume_weight`."""
    go_on = resume_cone if subspace.prepared.cone else resume_det_max
    return go_on(run, subspace, volume_weight, progress)


def _nonnegative_by_nature(subspace: Subspace, polytope: Polytope, settings: Settings) -> bool:
    """Whether the sources are nonnegative, and the data too but for its noise."""
    if settings.offset or not is_nonnegative(polytope.bounding_box[0]):
        return False
    prepared, noise = subspace.prepared, max(subspace.noise or 0.0, subspace.floor)
    if np.fmin.reduce(prepared.cells.values, None) >= 0:
        return True
    squares = torch.zeros_like(subspace.mean)
    for block in blocks(*prepared.cells.values.shape):
        weights = prepared.tensor((prepared.weights * subspace.inliers)[block, None])
        values, precision = prepared.cells.scaled(block)
        dips = values.clip_(max=0).mul_(
            weights if precision is None else weights * precision.sqrt()
        )
        if dips.min() < -_DEEPEST_DIP * noise:
            return False
        squares += dips.square_().sum(dim=0)
    return bool(squares.max() <= 2 * noise**2 * len(subspace.rows))


def _published(
    subspace: Subspace, polytope: Polytope, settings: Settings, progress: Progress | None
) -> Run:
    samples, iterations = subspace.samples(), settings.iterations
    # The iterations are written for the samples' exact singular vectors.
    left, values, basis = torch.linalg.svd(subspace.spread[:, None] * samples, full_matrices=False)
    # Without nonnegative sums, the first projection can make the iterate singular.
    signs = torch.where(basis.sum(dim=1) < 0, -1.0, 1.0).to(basis)
    to_basis = (signs / values)[:, None] * left.T * subspace.spread
    if settings.method == "alternating":
        sequence = published.alternating(signs[:, None] * basis, values, polytope)
    else:
        sequence = published.projected_ascent(signs[:, None] * basis, polytope)
    kept, every = [], max(1, iterations // _HISTORY_LENGTH)
    for step, unmixing in enumerate(islice(sequence, iterations)):
        report(progress, step / iterations)
        if (iterations - 1 - step) % every == 0:
            kept.append(unmixing)
    iterates = torch.stack(kept).cpu().numpy()
    if not np.isfinite(iterates).all() or np.linalg.cond(iterates[-1]) > 1e7:
        raise SolveError(
            f"The {settings.method} iteration collapsed: its published settings do not suit this "
            "data."
        )
    change = np.abs(np.diff(iterates[-2:], axis=0)).max(initial=0) / np.abs(iterates[-1]).max()
    settled = len(iterates) > 1 and change < 1e-5 * every
    iterates = np.pad(iterates @ to_basis.cpu().numpy(), ((0, 0), (0, 0), (0, 1)))
    return Run(subspace, polytope, iterates, bool(settled), iterations, subspace.noise)
