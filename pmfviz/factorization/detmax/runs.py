"""Det-Max on a subspace, from its starts to a `Run`."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from pmfviz.arrays import Array
from pmfviz.baselines.nonnegative import nndsvd
from pmfviz.factorization.detmax.solver import DetMax, Solution
from pmfviz.factorization.prepare.subspace import Subspace
from pmfviz.factorization.run import Run
from pmfviz.factorization.settings import Settings
from pmfviz.geometry.polytope import Polytope
from pmfviz.progress import Progress, portion

_CORE = 0.3  # of the farthest sample's reach
_FEW = 0.1  # of the samples
_SURVEYED = 2000
_INSIDE = 1e-6


def run_det_max(
    subspace: Subspace,
    polytope: Polytope,
    settings: Settings,
    rng: np.random.Generator,
    progress: Progress | None,
) -> Run:
    prepared = subspace.prepared
    if len(subspace.doubtful):
        # Far samples are no outliers if they are the ones that mark out the polytope exactly.
        inliers = subspace.inliers.copy()
        inliers[subspace.doubtful] = True
        rows = np.concatenate([subspace.rows, subspace.doubtful])
        wider = replace(subspace, inliers=inliers, rows=rows)
        run = _from_the_outside(wider, polytope, settings, rng, portion(progress, 0, 0.3))
        if run.exact:
            return run
        progress = portion(progress, 0.3, 1)
    elif subspace.noise_free:
        reach = torch.linalg.vector_norm(subspace.whitened.T, dim=1).cpu().numpy()[subspace.inliers]
        cored = np.mean(reach > _CORE * reach.max()) < _FEW
        if cored or prepared.repeated[subspace.rows].mean() > _FEW:
            return _from_the_outside(subspace, polytope, settings, rng, progress)
    guess = _nndsvd_start(subspace, polytope) if settings.init == "nndsvd" else None
    solution = DetMax(subspace, polytope, rng, progress).solve(guess, settings.rounds)
    return run_of(solution, subspace, polytope)


def _from_the_outside(
    subspace: Subspace,
    polytope: Polytope,
    settings: Settings,
    rng: np.random.Generator,
    progress: Progress | None,
) -> Run:
    """The exact fit, which only the hull decides. A tight core or a heap of copies would lead the
    search astray, so it starts on the outermost samples, and takes in those that it leaves out."""
    prepared, dim = subspace.prepared, len(subspace.axes)
    samples, zero = subspace.samples(), prepared.zero[subspace.rows]
    single = prepared.distinct[subspace.rows] | zero
    offsets = samples - samples[:, :_SURVEYED].median(dim=1, keepdim=True).values
    reach = torch.linalg.vector_norm(offsets.T, dim=1).cpu().numpy() * single
    count = min(int((reach > _CORE * reach.max()).sum()), _SURVEYED) + 2 * dim * (dim + 1)
    chosen = zero.copy()
    chosen[np.argsort(-reach)[:count]] = True
    while True:
        points = samples[:, prepared.tensor(chosen)]
        centre = points.mean(dim=1, keepdim=True) * subspace.centred
        axes, spread, _ = torch.linalg.svd(points - centre, full_matrices=False)
        whiten = (axes / spread.clip(min=1e-9 * spread[0]) * points.shape[1] ** 0.5).T
        whitened = whiten @ (subspace.whitened - centre)
        few = replace(subspace, whitened=whitened, rows=subspace.rows[chosen])
        solution = DetMax(few, polytope, rng, progress).solve(None, settings.rounds, exactly=True)
        lift = np.eye(dim + 1)
        lift[:-1] = torch.cat([whiten, -whiten @ centre], dim=1).cpu().numpy()
        run = run_of(solution, few, polytope)
        run = replace(run, subspace=subspace, iterates=run.iterates @ lift)
        left_out = ~polytope.contains(run.unmixed(), tol=_INSIDE) & single & ~chosen
        if not left_out.any():
            return run
        chosen |= left_out


def run_of(solution: Solution, subspace: Subspace, polytope: Polytope) -> Run:
    iterates = polytope.frame.basis.T @ torch.stack(solution.iterates).cpu().numpy()
    if subspace.centred:
        iterates[:, :, -1] += polytope.frame.origin
    else:
        iterates = np.pad(iterates, ((0, 0), (0, 0), (0, 1)))
    return Run(
        subspace,
        polytope,
        iterates,
        solution.stage.converged,
        solution.steps,
        solution.noise,
        solution.stage.penalty_weight,
        solution.starts_agree,
        solution.contacts > 0,
    )


def nndsvd_sources(subspace: Subspace, rank: int) -> Array:
    values = subspace.prepared.cells.scaled(subspace.rows)[0]
    return nndsvd(values.relu_(), rank, device=values.device)[0]


def _nndsvd_start(subspace: Subspace, polytope: Polytope) -> Tensor:
    """The map that comes nearest to NNDSVD's sources, scaled into the polytope's bounding box."""
    sources, whitened = nndsvd_sources(subspace, polytope.dim), subspace.samples().T.cpu().numpy()
    sources *= polytope.bounding_box[1] / sources.max(axis=0).clip(min=1e-300)
    local: Array = sources @ polytope.frame.dual
    if subspace.centred:
        whitened = np.column_stack([whitened, np.ones(len(whitened))])
        local = polytope.frame.to_local(sources)
    return subspace.whitened.new_tensor(np.linalg.lstsq(whitened, local)[0].T)


def resume_det_max(
    run: Run, subspace: Subspace, volume_weight: float, progress: Progress | None
) -> Run:
    assert run.penalty_weight is not None
    frame, final = run.polytope.frame, subspace.whitened.new_tensor(run.iterates[-1])
    if subspace.centred:
        final[:, -1] -= final.new_tensor(frame.origin)
    local = final.new_tensor(frame.dual.T) @ final[:, : len(subspace.axes) + subspace.centred]
    solver = DetMax(subspace, run.polytope, np.random.default_rng(0), progress)
    again = run_of(solver.resume(local, run.penalty_weight / volume_weight), subspace, run.polytope)
    return replace(again, noise=run.noise, exact=run.exact, nonnegative=run.nonnegative)
