"""The cone on a subspace: by its noise where there is some, and exactly where there is none."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from pmfviz.arrays import Array
from pmfviz.factorization.cone.solver import Cone, ConeFit
from pmfviz.factorization.detmax.runs import nndsvd_sources, run_det_max
from pmfviz.factorization.detmax.softness import BLURRED
from pmfviz.factorization.prepare.bounds import OwnBounds
from pmfviz.factorization.prepare.subspace import Subspace
from pmfviz.factorization.run import Run, collapsed
from pmfviz.factorization.settings import Settings
from pmfviz.geometry.polytope import Polytope
from pmfviz.progress import Progress, portion

# Noise, as shares of the weakest direction.
_NEGLIGIBLE = 1e-5
_UNMEASURED = 0.003, 0.25, 0.6  # the least, the first and the most that is tried
_DIM = 0.1  # of the samples


def run_cone(
    subspace: Subspace,
    simplex: Polytope,
    settings: Settings,
    nonnegative: bool,
    rng: np.random.Generator,
    progress: Progress | None,
) -> Run:
    noise, weakest = subspace.noise, float(subspace.spread[-1])
    if noise is not None and noise <= _NEGLIGIBLE * weakest:
        return _exact_cone(subspace, simplex, settings, rng, progress)
    if noise is None:
        bounds = OwnBounds(subspace.prepared)
        if not bounds.stepped:
            run = _exact_cone(subspace, simplex, settings, rng, portion(progress, 0, 0.5))
            if _shows_no_noise(run, bounds):
                return run
        noise, progress = _UNMEASURED[1] * weakest, portion(progress, 0.5, 1)
    guess = None
    if settings.init == "nndsvd":
        scores = subspace.spread[:, None] * subspace.samples()
        weights = subspace.prepared.weights[subspace.rows, None]
        sources = scores.new_tensor(weights * nndsvd_sources(subspace, simplex.dim))
        guess = scores @ torch.linalg.pinv(sources.T)
    found = _cone_fit(subspace, noise, nonnegative, progress).solve(rng, settings.rounds, guess)
    if subspace.noise is None:
        found, noise = _at_own_noise(found, subspace, noise, nonnegative, progress)
    iterates = _amount_maps(found.iterates, subspace)
    return Run(
        subspace, simplex, iterates, found.converged, found.steps, noise, None, found.starts_agree
    )


def _shows_no_noise(run: Run, bounds: OwnBounds) -> bool:
    """Noise would leave an exact fit on a few dim samples, or on the data's own bounds."""
    amounts, rows, lengths = run.unmixed(), run.subspace.rows, run.subspace.prepared.lengths
    touching = rows[amounts.min(axis=1) <= _NEGLIGIBLE * amounts.sum(axis=1)]
    if not len(touching) or (run.exact and not bounds.hold(touching).any()):
        return run.exact
    return np.median(lengths[touching]) >= np.quantile(lengths[rows], _DIM) and run.scattered()


def resume_cone(
    run: Run, subspace: Subspace, volume_weight: float, progress: Progress | None
) -> Run:
    noise = max(run.noise or 0.0, _NEGLIGIBLE * float(subspace.spread[-1]))
    final = subspace.whitened.new_tensor(run.iterates[-1, :, :-1])
    cone = _cone_fit(subspace, noise, run.nonnegative and not run.exact, progress)
    found = cone.resume(subspace.spread[:, None] * torch.linalg.inv(final), volume_weight)
    maps = _amount_maps(found.iterates, subspace)
    return replace(
        run, subspace=subspace, iterates=maps, converged=found.converged, steps=found.steps
    )


def _at_own_noise(
    found: Cone, subspace: Subspace, noise: float, nonnegative: bool, progress: Progress | None
) -> tuple[Cone, float]:
    """With no direction to spare, the noise is the one that the fit leaves sticking out."""
    weakest = float(subspace.spread[-1])
    for _ in range(10):
        ratio = _cone_fit(subspace, noise, nonnegative, None).depth(found.iterates[-1]) / BLURRED
        wanted = float(
            np.clip(noise * ratio**2, _UNMEASURED[0] * weakest, _UNMEASURED[2] * weakest)
        )
        if abs(wanted / noise - 1) < 0.1:
            break
        noise = wanted
        again = _cone_fit(subspace, noise, nonnegative, progress).resume(found.iterates[-1], 1.0)
        iterates, steps = torch.cat([found.iterates, again.iterates]), found.steps + again.steps
        found = Cone(iterates, again.converged, steps, found.starts_agree)
    return found, noise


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
    """Cut the cone where the features sum to 1, and fit the simplex there.

    Samples with negative sums are cut across their mean instead.
    """
    samples, ratios = subspace.samples(), subspace.spread / subspace.spread[0]
    across = ratios * subspace.axes.sum(dim=1)
    if float((across @ samples).min()) < -_NEGLIGIBLE * float(across.norm()):
        across = ratios**2 * samples.mean(dim=1)
    across = across[None] / across.norm()
    heights = (across @ subspace.whitened)[0]
    # The cut magnifies the noise of dim samples.
    blur = (subspace.noise or 0.0) / float(subspace.spread[-1])
    lit = (heights > max(2000 * blur, 1e-9)).cpu().numpy() & (subspace.gains < 100)
    rows = subspace.rows[lit[subspace.rows]]
    points = subspace.whitened / heights.clip(min=1e-9)
    # Samples on one ray are one point of the cut.
    keys = (points.new_tensor(rng.standard_normal(len(points))) @ points).cpu().numpy()
    rows = rows[np.sort(np.unique(keys[rows].round(10), return_index=True)[1])]
    if len(rows) < len(points):
        raise collapsed()
    used = points[:, subspace.prepared.tensor(rows)]
    centre = used.mean(dim=1, keepdim=True)
    axes, spread, _ = torch.linalg.svd(used - centre, full_matrices=False)
    whiten = (axes[:, :-1] / spread[:-1] * len(rows) ** 0.5).T
    cut = replace(
        subspace,
        centred=True,
        axes=subspace.axes[:-1],
        whitened=whiten @ (points - centre),
        noise=0.0,
        rows=rows,
    )
    run = run_det_max(cut, simplex, replace(settings, init="random"), rng, progress)
    lift = torch.cat([whiten - whiten @ centre @ across, across]).cpu().numpy()
    iterates = np.pad(run.iterates @ lift, ((0, 0), (0, 0), (0, 1)))
    return replace(run, subspace=subspace, iterates=iterates, noise=subspace.noise or 0.0)
