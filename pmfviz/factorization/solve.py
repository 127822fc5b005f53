"""Run one method on reduced data."""

from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import torch
from torch import Tensor

from pmfviz.arrays import Array, blocks, is_nonnegative
from pmfviz.baselines import published
from pmfviz.baselines.nonnegative import nndsvd
from pmfviz.errors import SolveError
from pmfviz.factorization.cone.solver import ConeFit
from pmfviz.factorization.detmax.solver import DetMax, Solution
from pmfviz.factorization.prepare.subspace import Subspace
from pmfviz.factorization.settings import Settings
from pmfviz.geometry.polytope import Polytope
from pmfviz.progress import Progress, portion, report

_HISTORY_LENGTH = 200  # iterates kept of a published method
_NEGLIGIBLE = 1e-4  # of the weakest direction: with less noise, a cone is fitted exactly
_PRESUMED = 0.1  # of the weakest direction: a cone's noise, where none can be measured
_DEEPEST_DIP = 8.0  # noise deviations below zero, in data that is nonnegative


@dataclass(frozen=True, eq=False)
class Run:
    """A method's answer, in no particular order of the components.

    Each of the `iterates` (T x r x (d + 1)) maps (whitened sample, 1) to its sources, or in a
    cone to its amounts. `nonnegative` is whether the mixing is to be so, unless the fit is exact.
    """

    subspace: Subspace
    polytope: Polytope
    iterates: Array
    converged: bool
    steps: int
    noise: float | None
    penalty_weight: float | None = None
    starts_agree: bool | None = None
    exact: bool = False
    nonnegative: bool = False

    @property
    def mixing(self) -> Array:
        """M x r, in the data's units."""
        return self._factors()[0]

    @property
    def offset(self) -> Array:
        return self._factors()[1]

    def unmixed(self) -> Array:
        """The sources of `subspace.rows`, before they are held to the polytope."""
        final = self.iterates[-1]
        return self.subspace.samples().cpu().numpy().T @ final[:, :-1].T + final[:, -1]

    def _factors(self) -> tuple[Array, Array]:
        subspace, final = self.subspace, self.iterates[-1]
        scales = subspace.prepared.scales
        loadings = scales[:, None] * (subspace.axes.T * subspace.spread).cpu().numpy()
        mean = scales * subspace.mean.cpu().numpy()
        if len(subspace.axes) < len(final):
            return np.column_stack([loadings, mean]) @ np.linalg.inv(final), np.zeros_like(mean)
        mixing = loadings @ np.linalg.inv(final[:, :-1])
        return mixing, mean - mixing @ final[:, -1]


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
        run = _cone(subspace, polytope, settings, nonnegative, rng, progress)
    else:
        run = _det_max(subspace, polytope, settings, rng, progress)
    return replace(run, nonnegative=nonnegative)


@torch.inference_mode()
def resume(
    run: Run, subspace: Subspace, volume_weight: float = 1.0, progress: Progress | None = None
) -> Run:
    """Go on from a Det-Max run with no new search, on a `subset` of its subspace or on the same,
    with the weight of the volume times `volume_weight`."""
    final = subspace.whitened.new_tensor(run.iterates[-1])
    if subspace.prepared.cone:
        noise = max(run.noise or 0.0, _NEGLIGIBLE * float(subspace.spread[-1]))
        corners = subspace.spread[:, None] * torch.linalg.inv(final[:, :-1])
        cone = _cone_fit(subspace, noise, run.nonnegative and not run.exact, progress)
        found = cone.resume(corners, volume_weight)
        iterates, settled, steps = (
            _amount_maps(found.iterates, subspace),
            found.converged,
            found.steps,
        )
        return replace(run, subspace=subspace, iterates=iterates, converged=settled, steps=steps)
    assert run.penalty_weight is not None
    frame = run.polytope.frame
    if subspace.centred:
        final[:, -1] -= final.new_tensor(frame.origin)
    local = final.new_tensor(frame.dual.T) @ final[:, : len(subspace.axes) + subspace.centred]
    solver = DetMax(subspace, run.polytope, np.random.default_rng(0), progress)
    again = _run_of(
        solver.resume(local, run.penalty_weight / volume_weight), subspace, run.polytope
    )
    return replace(again, noise=run.noise, exact=run.exact, nonnegative=run.nonnegative)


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
    return bool(squares.max() <= noise**2 * len(subspace.rows))


def _det_max(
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
    return _run_of(solution, subspace, polytope)


def _run_of(solution: Solution, subspace: Subspace, polytope: Polytope) -> Run:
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


def _nndsvd_sources(subspace: Subspace, rank: int) -> Array:
    values = subspace.prepared.cells.scaled(subspace.rows)[0]
    return nndsvd(values.relu_(), rank, device=values.device)[0]


def _nndsvd_start(subspace: Subspace, polytope: Polytope) -> Tensor:
    """The map that comes nearest to NNDSVD's sources, scaled into the polytope's bounding box."""
    sources, whitened = _nndsvd_sources(subspace, polytope.dim), subspace.samples().T.cpu().numpy()
    sources *= polytope.bounding_box[1] / sources.max(axis=0).clip(min=1e-300)
    local = sources @ polytope.frame.dual
    if subspace.centred:
        whitened = np.column_stack([whitened, np.ones(len(whitened))])
        local = polytope.frame.to_local(sources)
    return subspace.whitened.new_tensor(np.linalg.lstsq(whitened, local)[0].T)


def _cone(
    subspace: Subspace,
    simplex: Polytope,
    settings: Settings,
    nonnegative: bool,
    rng: np.random.Generator,
    progress: Progress | None,
) -> Run:
    noise, weakest = subspace.noise, float(subspace.spread[-1])
    if noise is None or noise <= _NEGLIGIBLE * weakest:
        run = _exact_cone(subspace, simplex, settings, rng, portion(progress, 0, 0.7))
        if noise is not None or run.exact:
            return run
        noise, progress = _PRESUMED * weakest, portion(progress, 0.7, 1)
    guess = None
    if settings.init == "nndsvd":
        scores = subspace.spread[:, None] * subspace.samples()
        weights = subspace.prepared.weights[subspace.rows, None]
        sources = scores.new_tensor(weights * _nndsvd_sources(subspace, simplex.dim))
        guess = scores @ torch.linalg.pinv(sources.T)
    found = _cone_fit(subspace, noise, nonnegative, progress).solve(rng, settings.rounds, guess)
    iterates = _amount_maps(found.iterates, subspace)
    return Run(
        subspace, simplex, iterates, found.converged, found.steps, noise, None, found.starts_agree
    )


def _cone_fit(
    subspace: Subspace, noise: float, nonnegative: bool, progress: Progress | None
) -> ConeFit:
    gains = subspace.prepared.tensor(subspace.gains[subspace.rows])
    scores = subspace.samples() * (subspace.spread / noise)[:, None] / gains
    return ConeFit(scores, subspace.axes if nonnegative else None, progress)


def _amount_maps(corners: Tensor, subspace: Subspace) -> Array:
    maps = torch.linalg.pinv(corners / subspace.spread[:, None] * subspace.spread[0], rtol=1e-14)
    return torch.nn.functional.pad(maps, (0, 1)).cpu().numpy()


def _exact_cone(
    subspace: Subspace,
    simplex: Polytope,
    settings: Settings,
    rng: np.random.Generator,
    progress: Progress | None,
) -> Run:
    """Cut the cone across its mean, and fit the simplex there."""
    samples = subspace.samples()
    mean = (subspace.spread[:, None] / subspace.spread[0]) ** 2 * samples.mean(dim=1, keepdim=True)
    across = (mean / mean.norm()).T
    heights = (across @ subspace.whitened)[0]
    # The cut magnifies the noise of dim samples.
    blur = (subspace.noise or 0.0) / float(subspace.spread[-1])
    lit = (heights > max(100 * blur, 1e-9)).cpu().numpy() & (subspace.gains < 100)
    rows = subspace.rows[lit[subspace.rows]]
    points = subspace.whitened / heights.clip(min=1e-9)
    used = points[:, subspace.prepared.tensor(rows)]
    centre = used.mean(dim=1, keepdim=True)
    axes, spread, _ = torch.linalg.svd(used - centre, full_matrices=False)
    whiten = (axes[:, :-1] / spread[:-1] * len(rows) ** 0.5).T
    cut = replace(
        subspace,
        centred=True,
        axes=subspace.axes[:-1],
        whitened=whiten @ (points - centre),
        noise=None if subspace.noise is None else 0.0,
        rows=rows,
    )
    run = _run_of(DetMax(cut, simplex, rng, progress).solve(None, settings.rounds), cut, simplex)
    lift = torch.cat([whiten - whiten @ centre @ across, across]).cpu().numpy()
    iterates = np.pad(run.iterates @ lift, ((0, 0), (0, 0), (0, 1)))
    return replace(run, subspace=subspace, iterates=iterates, noise=subspace.noise or 0.0)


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
