"""Run one method on checked data."""

from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import torch
from torch import Tensor

from pmfviz.arrays import Array, as_number
from pmfviz.baselines import published
from pmfviz.baselines.nonnegative import nndsvd
from pmfviz.errors import InputError
from pmfviz.factorization.detmax.solver import DetMax
from pmfviz.factorization.prepare.subspace import Subspace, reduce, require_rank, without_outliers
from pmfviz.geometry.polytope import Polytope
from pmfviz.progress import Progress

_HISTORY_LENGTH = 200  # iterates kept of a published method


@dataclass(frozen=True, eq=False)
class Run:
    """A method's answer. Each iterate maps (whitened sample, 1) to a source: T x r x (d + 1)."""

    subspace: Subspace
    iterates: Array
    converged: bool
    steps: int
    noise: float | None
    stiffness: float | None = None
    starts_agree: bool | None = None
    exact: bool = False


def run_det_max(
    data: Tensor,
    polytope: Polytope,
    offset: bool,
    noise: float | None,
    init: str,
    rounds: int,
    rng: np.random.Generator,
    progress: Progress,
) -> Run:
    # A flat polytope is fitted as a solid one with an offset, in one dimension fewer.
    dim, frame = polytope.affine_dim, polytope.frame
    affine = offset or dim < polytope.dim
    whole = reduce(data, dim, affine)
    require_rank(data, whole, polytope.dim)
    subspace = whole if noise == 0 else without_outliers(data, whole, affine)
    if noise is not None:
        subspace = replace(subspace, noise=as_number(noise, "noise", 0, 1e150), noise_given=True)
    guess = _nndsvd_start(data, subspace, polytope, affine) if init == "nndsvd" else None
    solution = DetMax(subspace, polytope, affine, rng, progress).solve(guess, rounds)
    suspects = ~subspace.ordinary & subspace.in_subspace()
    if (subspace.noise is None or subspace.noise_free) and bool(suspects.any()):
        # Far samples are no outliers if they are the ones that mark out the polytope exactly.
        wider = replace(subspace, ordinary=subspace.ordinary | suspects)
        second = DetMax(wider, polytope, affine, rng, lambda _: None).solve(guess, rounds)
        if second.contacts >= max(1, solution.contacts):
            subspace, solution = wider, second
    iterates = frame.basis.T @ torch.stack(solution.iterates).cpu().numpy()
    if affine:
        iterates[:, :, -1] += frame.origin
    else:
        iterates = np.pad(iterates, ((0, 0), (0, 0), (0, 1)))
    stage = solution.stage
    return Run(
        subspace,
        iterates,
        stage.converged,
        solution.steps,
        solution.noise,
        stage.stiffness,
        solution.starts_agree,
        solution.contacts > 0,
    )


def _nndsvd_start(data: Tensor, subspace: Subspace, polytope: Polytope, affine: bool) -> Tensor:
    """The map that comes nearest to NNDSVD's sources, scaled into the polytope's bounding box."""
    sources = nndsvd(data.relu(), polytope.dim, device=data.device)[0]
    sources *= polytope.bounding_box[1] / sources.max(axis=0).clip(min=1e-300)
    whitened = subspace.whitened.T.cpu().numpy()
    if affine:
        whitened = np.column_stack([whitened, np.ones(len(whitened))])
    local = polytope.frame.to_local(sources) if affine else sources @ polytope.frame.dual
    return data.new_tensor(np.linalg.lstsq(whitened, local)[0].T)


def run_published(
    data: Tensor, polytope: Polytope, method: str, iterations: int, progress: Progress
) -> Run:
    subspace, root = reduce(data, polytope.dim, centre=False), len(data) ** 0.5
    require_rank(data, subspace, polytope.dim)
    # Without nonnegative sums, the first projection can make the iterate singular.
    signs = torch.where(subspace.whitened.sum(dim=1) < 0, -1.0, 1.0).to(data.dtype) / root
    basis = signs[:, None] * subspace.whitened
    if method == "alternating":
        sequence = published.alternating(basis, subspace.spread * root, polytope)
    else:
        sequence = published.projected_ascent(basis, polytope)
    kept, every = [], max(1, iterations // _HISTORY_LENGTH)
    for step, unmixing in enumerate(islice(sequence, iterations)):
        if (iterations - 1 - step) % every == 0:
            kept.append(unmixing * signs)
            progress(step / iterations)
    iterates = torch.stack(kept).cpu().numpy()
    if not np.isfinite(iterates).all() or np.linalg.cond(iterates[-1]) > 1e7:
        raise InputError(
            f"The {method} iteration collapsed: its published settings do not suit this data."
        )
    change = np.abs(np.diff(iterates[-2:], axis=0)).max(initial=0) / np.abs(iterates[-1]).max()
    settled = len(iterates) > 1 and change < 1e-5 * every
    iterates = np.pad(iterates, ((0, 0), (0, 0), (0, 1)))
    return Run(subspace, iterates, bool(settled), iterations, subspace.noise)
