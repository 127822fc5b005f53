"""Express a run in the data's own terms."""

from dataclasses import replace

import numpy as np
import torch

from pmfviz.arrays import Array
from pmfviz.errors import InputError
from pmfviz.factorization.canonical import canonical_map
from pmfviz.factorization.model import Model, Unmixed
from pmfviz.factorization.refine import nonnegative_mixing
from pmfviz.factorization.result import Factorization, History, Status
from pmfviz.factorization.run import Run, collapsed
from pmfviz.factorization.settings import Settings
from pmfviz.factorization.sources import unmix
from pmfviz.geometry.polytope import Polytope
from pmfviz.geometry.symmetry import remembered_symmetry
from pmfviz.progress import Progress, portion
from pmfviz.scattering.check import check_scattering

_EXACT = 1e-6  # of the polytope's size, or of a column of the mixing
_ROUNDED = 1e-3  # of such a column, in an exact fit to data that was rounded
_TRACED = 1000
_JUDGED = 2000
# Shares of the data's norm.
_MOVED = 0.05, 0.25  # by holding the sources to the polytope: with known noise, and with none
_MISSED = 0.25, 0.5**0.5  # with more structure left over, and in any case
# Shares of the rows that must keep enough values: always, and if few do for each component.
_WELL_SEEN = 0.25, 0.8
_ROWS_EACH = 20


@torch.inference_mode()
def assemble(
    run: Run, settings: Settings, history: bool = False, progress: Progress | None = None
) -> Factorization:
    """Order the components, keep the mixing nonnegative if it is to be, and unmix every row."""
    subspace, prepared, polytope = run.subspace, run.subspace.prepared, run.polytope
    run = _canonical(run, settings.offset)
    mixing, offset = run.mixing, run.offset * settings.offset
    if not np.isfinite(mixing).all():
        raise collapsed()
    lowest = mixing / prepared.scales[:, None]
    lowest = (lowest.min(axis=0) / np.abs(lowest).max(axis=0)).min()
    if run.nonnegative and lowest >= -(
        _EXACT if subspace.noise_free or not run.exact else _ROUNDED
    ):
        mixing = mixing.clip(min=0)
    elif run.nonnegative and (settings.nonnegative or not _proven(run)):
        mixing = nonnegative_mixing(run, mixing, offset, portion(progress, 0, 0.5))
        run = replace(run, exact=False)
    if prepared.cone:
        mixing = mixing / _sums(mixing)
    features, codes = prepared.observations.names, prepared.cells.codes
    model = Model(polytope, mixing, offset, prepared.scales, settings, features, codes)
    found, free = unmix(model, prepared.cells, subspace.inliers, portion(progress, 0.5, 1))
    unmixing, intercept = _left_inverse(model)
    enclosed, identifiable = _enclosed(run, found, free), _identifiable(polytope, settings.offset)
    status = _status(run, found, enclosed)
    converged = status in (Status.CONVERGED, Status.STARTS_DISAGREE)
    outliers = ~subspace.inliers
    outliers[found.blank] = True
    blank = outliers & (prepared.blank | prepared.repeated)
    blank[found.blank] = True
    return Factorization(
        **vars(replace(found, blank=np.flatnonzero(blank))),
        unmixing=unmixing,
        intercept=intercept,
        status=Status.NOT_IDENTIFIABLE if identifiable is False else status,
        converged=converged,
        enclosed=enclosed,
        exact=run.exact,
        iterations=run.steps,
        noise=run.noise or 0.0,
        starts_agree=run.starts_agree,
        identifiable=identifiable,
        outliers=np.flatnonzero(outliers),
        bound=None,
        history=_history(run, unmixing, intercept) if history else None,
    )


def _canonical(run: Run, offset: bool) -> Run:
    iterates, mixing = run.iterates, run.mixing
    if run.subspace.prepared.cone:
        sums = _sums(mixing)
        iterates, mixing = iterates * sums[:, None], mixing / sums
    turn, shift = canonical_map(mixing, run.polytope, offset)
    iterates = turn.T @ iterates
    iterates[:, :, -1] += shift
    return replace(run, iterates=iterates)


def _sums(mixing: Array) -> Array:
    """What gives each profile the sum 1, unless it nearly cancels itself out."""
    return np.maximum(mixing.sum(axis=0), 0.1 * np.abs(mixing).sum(axis=0))


def _proven(run: Run) -> bool:
    """Whether the fit is exact beyond chance, or free of noise with scattered sources."""
    return run.exact or (run.subspace.noise_free and run.scattered())


def _left_inverse(model: Model) -> tuple[Array, Array]:
    """The affine map from a whole row to its least-squares sources, in the polytope's flat."""
    mixing, frame = model.mixing / model.scales[:, None], model.polytope.frame
    if model.is_cone:
        return _inverse(mixing) / model.scales, np.zeros(mixing.shape[1])
    unmixing = frame.basis.T @ _inverse(mixing @ frame.basis.T) / model.scales
    return unmixing, frame.origin - unmixing @ (model.offset + model.mixing @ frame.origin)


def _inverse(columns: Array) -> Array:
    lengths = np.abs(columns).max(axis=0).clip(min=1e-300)
    return np.linalg.pinv(columns / lengths) / lengths[:, None]


def _enclosed(run: Run, found: Unmixed, free: Array) -> bool:
    """Holding the sources to the polytope should move them about as far as noise did."""
    subspace, prepared, model = run.subspace, run.subspace.prepared, found.model
    rows, unit = subspace.rows[:_JUDGED], float(subspace.spread[0])
    basis, weights = model.mixing / model.scales[:, None] / unit, prepared.weights[rows, None]
    precision = None if prepared.cells.even else prepared.cells.scaled(rows)[1]
    if precision is None:
        basis = np.linalg.qr(basis).R
    else:
        weights = weights * precision.sqrt().cpu().numpy()
    held = found.sources[rows] * (1 if found.sums is None else found.sums[rows, None])
    moved, size = (
        np.linalg.norm(weights * (part @ basis.T)) / len(rows) ** 0.5
        for part in (free[rows] - held, free[rows])
    )
    if subspace.noise is None or prepared.noise is not None:
        return bool(moved <= _MOVED[1] * size)
    allowed = 4 * subspace.noise / unit * model.polytope.dim**0.5
    return bool(moved <= max(_MOVED[0] * size, allowed))


def _status(run: Run, found: Unmixed, enclosed: bool) -> Status:
    subspace = run.subspace
    if not enclosed:
        return Status.NOT_ENCLOSED
    missed = found.residual
    if subspace.prepared.cells.sigma is not None:
        # Uncertain cells may be missed by far.
        missed = float(subspace.spectrum[len(subspace.axes) :].norm() / subspace.spectrum.norm())
    if missed > _MISSED[1] or (missed > _MISSED[0] and subspace.gap() < 2):
        return Status.UNEXPLAINED
    seen = subspace.well_seen
    if seen < _WELL_SEEN[0] or (
        seen < _WELL_SEEN[1] and seen * len(subspace.rows) < _ROWS_EACH * run.polytope.dim
    ):
        return Status.TOO_MANY_GAPS
    if not run.converged:
        return Status.NOT_SETTLED
    return Status.STARTS_DISAGREE if run.starts_agree is False else Status.CONVERGED


def _identifiable(polytope: Polytope, offset: bool) -> bool | None:
    try:
        return remembered_symmetry(polytope, offset).identifiable
    except InputError:
        return None


def _history(run: Run, last: Array, last_intercept: Array) -> History:
    subspace, iterates = run.subspace, run.iterates
    mean, axes, spread = (t.cpu().numpy() for t in (subspace.mean, subspace.axes, subspace.spread))
    unmixing = iterates[:, :, :-1] / spread @ axes
    intercept = iterates[:, :, -1] - unmixing @ mean
    unmixing /= subspace.prepared.scales
    unmixing[-1], intercept[-1] = last, last_intercept
    linear = iterates[:, :, :-1]
    some = linear @ subspace.samples()[:, :_TRACED].cpu().numpy() + iterates[:, :, -1:]
    if subspace.prepared.cone:
        some /= np.abs(some.sum(axis=1, keepdims=True)).clip(min=1e-300)
    volumes = np.log(np.linalg.svd(linear, compute_uv=False).clip(min=1e-300)).sum(axis=1)
    columns = np.hstack(list(some))
    squares = ((columns - run.polytope.project_columns(columns)) ** 2).sum(axis=0)
    violation = np.sqrt(squares.reshape(len(iterates), -1).mean(axis=1))
    return History(unmixing, intercept, volumes - volumes[-1], violation)


def optimality_bound(fit: Factorization, progress: Progress | None) -> float:
    """γ⁻ᵈ, from the proven margin of the unprojected sources, provided that they lie in P."""
    unmixed, polytope = np.delete(fit.unmixed, fit.outliers, axis=0), fit.polytope
    if not polytope.contains(unmixed, tol=_EXACT).all():
        return np.inf
    margin = check_scattering(unmixed, polytope, tol=_EXACT, progress=progress).margin_bounds[0]
    return margin**-polytope.affine_dim if margin > _EXACT else np.inf
