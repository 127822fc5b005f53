"""`factorize`: check the input, run a method, and express its answer in the data's terms."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
import torch
from torch import Tensor

from pmfviz.arrays import Array, as_count, as_generator, as_matrix, as_number, blocks
from pmfviz.errors import InputError
from pmfviz.factorization import published
from pmfviz.factorization.canonical import canonical_map
from pmfviz.factorization.detmax import DetMax
from pmfviz.factorization.devices import to_tensor
from pmfviz.factorization.nonnegative import nndsvd
from pmfviz.factorization.result import Factorization, History
from pmfviz.factorization.subspace import Subspace, reduce, require_rank, without_outliers
from pmfviz.geometry.polytope import Polytope, require_polytope
from pmfviz.geometry.symmetry import require_spanning
from pmfviz.scattering.check import check_scattering

METHODS = ("det-max", "projected-ascent", "alternating")
MAX_RANK = 40
_HISTORY_LENGTH = 200  # iterates kept of a published method

Progress = Callable[[float], object]


@dataclass(frozen=True, eq=False)
class _Run:
    """A method's answer. Each iterate maps (whitened sample, 1) to a source: T x r x (d + 1)."""

    subspace: Subspace
    iterates: Array
    converged: bool
    steps: int
    noise: float | None
    stiffness: float | None = None
    starts_agree: bool | None = None


def factorize(
    data: Any,
    polytope: Polytope,
    *,
    seed: Any = 0,
    offset: bool = False,
    normalize: bool = False,
    noise: float | None = None,
    method: str = "det-max",
    init: str = "random",
    iterations: int = published.ITERATIONS,
    device: Any = "cpu",
    bound: bool = False,
    history: bool = False,
    progress: Progress | None = None,
) -> Factorization:
    """Find data (N x M) ≈ sources (N x r) @ mixing.T, with every source row in the polytope.

    - `offset`: the data has an unknown constant added to each feature.
    - `normalize`: scale nonnegative samples to sum 1 first; for the simplex.
    - `noise`: its standard deviation, if you know it. 0 asks for exact Det-Max on every sample.
    - `method`: "det-max", or a published iteration, which runs for `iterations` steps.
    - `init`: "nndsvd" adds that start to Det-Max's random ones, for nonnegative data.
    - `bound`, `history`: fill those fields of the result.
    - `progress` is called with the share of the work that is done.

    >>> import pmfviz as pv
    >>> cube = pv.polytope("antisparse", 3)
    >>> mixture = pv.mix(pv.sample(cube, 200, "scattered", seed=0), channels=5, seed=0)
    >>> pv.sir(factorize(mixture.data, cube).mixing, mixture.mixing) > 60
    True
    """
    require_spanning(require_polytope(polytope), offset)
    data = as_matrix(data, "data")
    _require_solvable(data.shape, polytope, offset, normalize, method, init)
    if normalize:
        data = normalized(data)
    tensor, report = to_tensor(data, device), progress or (lambda _: None)
    with torch.inference_mode():
        if method == "det-max":
            run = _det_max(tensor, polytope, offset, noise, init, as_generator(seed), report)
        else:
            run = _published(tensor, polytope, method, as_count(iterations, "iterations"), report)
    fit = _express(run, data, polytope, offset, history)
    if bound:
        fit = replace(fit, bound=_optimality_bound(fit, polytope))
    report(1.0)
    return fit


def normalized(data: Array) -> Array:
    """Each sample over its sum."""
    sums = data.sum(axis=1)
    # Noise may dip below zero; a sample that cancels itself out has no direction to keep.
    if len(bad := np.flatnonzero(sums <= 0.1 * np.abs(data).sum(axis=1))):
        raise InputError(
            f"normalize needs nonnegative samples that are not zero, but data[{bad[0]}] sums to "
            f"{sums[bad[0]]:.3g} ({len(bad):,} such rows). Remove them, or leave normalize off."
        )
    return data / sums[:, None]


def _require_solvable(
    shape: tuple[int, ...],
    polytope: Polytope,
    offset: bool,
    normalize: bool,
    method: str,
    init: str,
) -> None:
    (samples, features), rank = shape, polytope.dim
    if method not in METHODS:
        raise InputError(f"No method is named {method!r}. Choose from: {', '.join(METHODS)}.")
    if init not in ("random", "nndsvd"):
        raise InputError(f'init must be "random" or "nndsvd", not {init!r}.')
    if rank > MAX_RANK:
        raise InputError(f"The rank is {rank}, above the limit of {MAX_RANK}.")
    if samples < rank + offset:
        raise InputError(
            f"Too few samples: rank {rank} needs at least {rank + offset}, and the data has "
            f"{samples}. Rows are samples; transpose the data if yours are columns."
        )
    if features < rank:
        raise InputError(
            f"The rank {rank} is above the data's {features} features. "
            "Choose a polytope of lower dimension."
        )
    if normalize and polytope.affine_dim == rank:
        raise InputError("normalize makes the data flat, so it needs the simplex as its polytope.")
    if offset and method != "det-max":
        raise InputError(f'The {method} method has no offset. Use method="det-max".')


def _det_max(
    data: Tensor,
    polytope: Polytope,
    offset: bool,
    noise: float | None,
    init: str,
    rng: np.random.Generator,
    progress: Progress,
) -> _Run:
    # A flat polytope is fitted as a solid one with an offset, in one dimension fewer.
    dim, frame = polytope.affine_dim, polytope.frame
    affine = offset or dim < polytope.dim
    whole = reduce(data, dim, affine)
    require_rank(data, whole, polytope.dim)
    subspace = whole if noise == 0 else without_outliers(data, whole, affine)
    if noise is not None:
        subspace = replace(subspace, noise=as_number(noise, "noise", 0, 1e150), noise_given=True)
    guess = _nndsvd_start(data, subspace, polytope, affine) if init == "nndsvd" else None
    solution = DetMax(subspace, polytope, affine, rng, progress).solve(guess)
    suspects = ~subspace.ordinary & subspace.in_subspace()
    if (subspace.noise is None or subspace.noise_free) and bool(suspects.any()):
        # Far samples are no outliers if they are the ones that mark out the polytope exactly.
        wider = replace(subspace, ordinary=subspace.ordinary | suspects)
        second = DetMax(wider, polytope, affine, rng, lambda _: None).solve(guess)
        if second.contacts >= max(1, solution.contacts):
            subspace, solution = wider, second
    iterates = frame.basis.T @ torch.stack(solution.iterates).cpu().numpy()
    if affine:
        iterates[:, :, -1] += frame.origin
    else:
        iterates = np.pad(iterates, ((0, 0), (0, 0), (0, 1)))
    stage = solution.stage
    return _Run(
        subspace,
        iterates,
        stage.converged,
        solution.steps,
        solution.noise,
        stage.stiffness,
        solution.starts_agree,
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


def _published(
    data: Tensor, polytope: Polytope, method: str, iterations: int, progress: Progress
) -> _Run:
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
    if not np.isfinite(iterates).all() or np.linalg.cond(iterates[-1]) > 1e14:
        raise InputError(f'The {method} iteration turned singular on this data. Use "det-max".')
    change = np.abs(np.diff(iterates[-2:], axis=0)).max(initial=0) / np.abs(iterates[-1]).max()
    settled = len(iterates) > 1 and change < 1e-5 * every
    iterates = np.pad(iterates, ((0, 0), (0, 0), (0, 1)))
    return _Run(subspace, iterates, bool(settled), iterations, subspace.noise)


def _express(
    run: _Run, data: Array, polytope: Polytope, has_offset: bool, history: bool
) -> Factorization:
    subspace = run.subspace
    mean, axes, spread, whitened, ordinary = (
        tensor.cpu().numpy()
        for tensor in (
            subspace.mean,
            subspace.axes,
            subspace.spread,
            subspace.whitened,
            subspace.ordinary,
        )
    )

    def mixing_of(final: Array) -> tuple[Array, Array]:
        """data ≈ mean + loadings @ whitened, with (whitened, 1) solved from a source."""
        loadings = axes.T * spread
        if len(axes) < polytope.dim:
            return np.column_stack([loadings, mean]) @ np.linalg.inv(final), np.zeros_like(mean)
        mixing = loadings @ np.linalg.inv(final[:, :-1])
        return mixing, mean - mixing @ final[:, -1] if has_offset else np.zeros_like(mean)

    turn, shift = canonical_map(mixing_of(run.iterates[-1])[0], polytope, has_offset)
    iterates = turn.T @ run.iterates
    iterates[:, :, -1] += shift
    mixing, offset = mixing_of(iterates[-1])
    unmixing = iterates[:, :, :-1] / spread @ axes
    intercept = iterates[:, :, -1] - unmixing @ mean
    unmixed, sources = np.empty((2, len(data), polytope.dim))
    missed = size = 0.0
    for block in blocks(len(data), 8 * data.shape[1]):
        columns = iterates[-1, :, :-1] @ whitened[:, block] + iterates[-1, :, -1:]
        unmixed[block], sources[block] = columns.T, polytope.project_columns(columns).T
        rows = (data[block] - offset) / spread[0]
        size += np.einsum("ij,ij->", rows, rows)
        rows -= sources[block] @ (mixing.T / spread[0])
        missed += np.einsum("ij,ij->", rows, rows)
    trail = None
    if history:
        some = whitened[:, np.flatnonzero(ordinary)[:: 1 + len(data) // 1000]]
        trail = History(unmixing, intercept, *_trace(iterates, some, polytope))
    return Factorization(
        mixing=mixing,
        offset=offset,
        sources=sources,
        unmixed=unmixed,
        unmixing=unmixing[-1],
        intercept=intercept[-1],
        converged=run.converged,
        iterations=run.steps,
        residual=float(np.sqrt(missed / size)),
        noise=run.noise or 0.0,
        stiffness=run.stiffness,
        starts_agree=run.starts_agree,
        outliers=np.flatnonzero(~ordinary),
        bound=None,
        history=trail,
    )


def _trace(iterates: Array, whitened: Array, polytope: Polytope) -> tuple[Array, Array]:
    """The log determinant and the violation of each iterate."""
    linear = iterates[:, :, :-1]
    volumes = np.linalg.slogdet(linear.transpose(0, 2, 1) @ linear)[1] / 2
    columns = np.hstack(list(linear @ whitened + iterates[:, :, -1:]))
    squares = ((columns - polytope.project_columns(columns)) ** 2).sum(axis=0)
    return volumes - volumes[-1], np.sqrt(squares.reshape(len(iterates), -1).mean(axis=1))


def _optimality_bound(fit: Factorization, polytope: Polytope) -> float:
    """γ⁻ᵈ, from the proven margin of the unprojected sources, provided that they lie in P."""
    unmixed = np.delete(fit.unmixed, fit.outliers, axis=0)
    if not polytope.contains(unmixed, tol=1e-6).all():
        return np.inf
    margin = check_scattering(unmixed, polytope, tol=1e-6).margin_bounds[0]
    return margin**-polytope.affine_dim if margin > 1e-6 else np.inf
