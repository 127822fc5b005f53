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


def run_det_max(
    subspace: Subspace,
    polytope: Polytope,
    settings: Settings,
    rng: np.random.Generator,
    progress: Progress | None,
) -> Run:
    guess = _nndsvd_start(subspace, polytope) if settings.init == "nndsvd" else None
    share = 0.5 if len(subspace.doubtful) else 1.0
    solver = DetMax(subspace, polytope, rng, portion(progress, 0, share))
    solution = solver.solve(guess, settings.rounds)
    if len(subspace.doubtful):
        # Far samples are no outliers if they are the ones that mark out the polytope exactly.
        inliers = subspace.inliers.copy()
        inliers[subspace.doubtful] = True
        rows = np.concatenate([subspace.rows, subspace.doubtful])
        wider = replace(subspace, inliers=inliers, rows=rows)
        solver = DetMax(wider, polytope, rng, portion(progress, share, 1))
        second = solver.solve(guess, settings.rounds)
        if second.contacts:
            subspace, solution = wider, second
    return run_of(solution, subspace, polytope)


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
