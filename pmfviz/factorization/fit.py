"""`factorize`: check the input, and take it through prepare, reduce, solve and assemble."""

from collections.abc import Iterable
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from pmfviz.arrays import as_generator
from pmfviz.devices import torch_has_the_cores
from pmfviz.errors import InputError, LimitError
from pmfviz.factorization.assembly import assemble, optimality_bound
from pmfviz.factorization.model import is_cone
from pmfviz.factorization.observations import Observations
from pmfviz.factorization.prepare.outliers import reduce
from pmfviz.factorization.prepare.prepared import Prepared, prepare
from pmfviz.factorization.prepare.subspace import Subspace, fit_subspace, require_rank
from pmfviz.factorization.result import Factorization
from pmfviz.factorization.settings import ITERATIONS, ROUNDS, Settings
from pmfviz.factorization.solve import solve
from pmfviz.geometry.polytope import Polytope, require_polytope
from pmfviz.geometry.symmetry import require_spanning
from pmfviz.progress import Progress, portion, report

MAX_RANK = 40
_CANCELLING = 0.1  # a row whose sum is below this share of its absolute sum has no direction


@torch_has_the_cores()
def factorize(
    data: Any,
    polytope: Polytope,
    *,
    seed: Any = 0,
    offset: bool = False,
    normalize: bool = False,
    nonnegative: bool | None = None,
    sigma: Any = None,
    noise: float | None = None,
    method: str = "det-max",
    init: str = "random",
    rounds: int = ROUNDS,
    iterations: int = ITERATIONS,
    device: Any = "cpu",
    bound: bool = False,
    history: bool = False,
    names: Iterable[Any] | None = None,
    progress: Progress | None = None,
) -> Factorization:
    """Find data ≈ sources @ mixing.T, with every row of sources in the polytope.

    Det-Max takes the mixing H whose image of the polytope has the least volume, and yet holds the
    samples up to their noise. It minimises log vol(H P) plus a penalty on the squared distances
    of the samples from H P, whose weight follows the noise.

    Parameters
    ----------
    data : array-like of shape (N, M)
        One sample a row. NaN and masked cells are missing. A cube's pixels are taken as rows.
    polytope : Polytope
        Its dimension is the rank r.
    seed : int or Generator, default 0
        For the random starts.
    offset : bool, default False
        The data has an unknown constant added to each feature. Not for flat polytopes.
    normalize : bool, default False
        Each sample has a brightness of its own, so the data is a cone. For the simplex.
    nonnegative : bool, optional
        Whether the mixing must be. By default it is if the data and the polytope are, unless an
        exact fit proves otherwise.
    sigma : array-like of shape (N, M) or (M,), optional
        The uncertainty of each cell or feature, by which it is weighted. NaN is an unknown one.
    noise : float, optional
        The standard deviation of the noise in every cell, which then is not estimated. With 0 no
        sample is in error, so Det-Max is exact and holds them all.
    method : {"det-max", "projected-ascent", "alternating"}, default "det-max"
        The last two are the published iterations. They refuse the options that they do not use.
    init : {"random", "nndsvd"}, default "random"
        "nndsvd" adds that start, for nonnegative data.
    rounds : int, default 6
        How long to search. A named polytope gets up to this many batches of starts; any other
        gets batches until its best has stood for a multiple of them.
    iterations : int, default 10000
        The steps of a published iteration.
    device : str or torch.device, default "cpu"
        It must support float64.
    bound : bool, default False
        Fill that field of the result.
    history : bool, default False
        Likewise.
    names : sequence of str, optional
        Of the features, by which `transform` matches new data. A DataFrame gives its own.
    progress : callable, optional
        Gets the share of the work that is done. If it returns False, `Stopped` is raised.

    Returns
    -------
    Factorization
        Its `status` says whether the fit succeeded.

    Examples
    --------
    >>> import pmfviz as pv
    >>> cube = pv.polytope("antisparse", 3)
    >>> mixture = pv.mix(pv.sample(cube, 200, "scattered", seed=0), channels=5, seed=0)
    >>> pv.sir(factorize(mixture.data, cube).mixing, mixture.mixing) > 60
    True
    """
    rng, number = as_generator(seed), int(seed) if isinstance(seed, Integral) else None
    settings = Settings(
        offset, normalize, nonnegative, noise, method, init, rounds, iterations, number
    )
    require_spanning(require_polytope(polytope), offset)
    observations = Observations.of(data, sigma, names)
    _require_solvable(observations, polytope, settings)
    report(progress, 0.0)
    cone = is_cone(polytope, settings)
    if normalize and not cone:
        observations, sums = observations.over_sums()
    # The published iterations take every sample as it is.
    known = settings.noise if method == "det-max" else 0.0
    prepared = prepare(
        observations, cone, known, device, polytope.dim if cone else polytope.affine_dim
    )
    subspace = reduce_for(prepared, polytope, settings, progress)
    run = solve(subspace, polytope, settings, rng, portion(progress, 0.1, 0.85))
    fit = assemble(run, settings, history, portion(progress, 0.85, 0.95))
    if normalize and not cone:
        fit = replace(fit, sums=sums)
    if bound:
        fit = replace(fit, bound=optimality_bound(fit, portion(progress, 0.95, 1)))
    report(progress, 1.0)
    return fit


def reduce_for(
    prepared: Prepared, polytope: Polytope, settings: Settings, progress: Progress | None = None
) -> Subspace:
    """The subspace that this model needs.

    Det-Max fits a flat polytope as a solid one with an offset, in one dimension fewer.
    """
    linear = prepared.cone or settings.method != "det-max"
    dim = polytope.dim if linear else polytope.affine_dim
    zero_allowed = settings.offset or bool(polytope.contains(np.zeros(polytope.dim)))
    subspace = reduce(prepared, dim, settings.offset or dim < polytope.dim, zero_allowed, progress)
    require_rank(subspace, polytope.dim)
    if prepared.cone:
        _require_one_sided(prepared)
    return subspace


def _require_one_sided(prepared: Prepared) -> None:
    """Noise may take a dark sample below zero, but a bright one must not cancel itself out."""
    rows = np.nan_to_num(prepared.probe()) / prepared.scales
    sizes = np.abs(rows).sum(axis=1)
    bright = sizes >= np.quantile(sizes, 0.8) / 2
    if np.mean(rows[bright].sum(axis=1) <= _CANCELLING * sizes[bright]) > _CANCELLING / 2:
        raise InputError(
            "normalize needs nonnegative samples, but many of these have large negative values. "
            "Leave normalize off."
        )


def _require_solvable(observations: Observations, polytope: Polytope, settings: Settings) -> None:
    (samples, features), rank = observations.values.shape, polytope.dim
    needed = rank + settings.offset
    if rank > MAX_RANK:
        raise LimitError(f"The rank is {rank}, above the limit of {MAX_RANK}.")
    if samples < needed:
        raise InputError(
            f"Too few samples: rank {rank} needs at least {needed}, and the data has {samples}."
        )
    if features < rank:
        raise InputError(
            f"The rank {rank} is above the data's {features} features. "
            "Choose a polytope of lower dimension."
        )
    if settings.normalize and polytope.affine_dim == rank:
        raise InputError("normalize makes the data flat, so it needs the simplex as its polytope.")
    if settings.method != "det-max" and observations.sigma is not None:
        raise InputError(f"The {settings.method} method has no use for sigma. Leave it out.")


def numerical_rank(observations: Observations, centre: bool) -> int:
    """The number of directions in which the data varies by more than its rounding; at least 1."""
    prepared = prepare(observations)
    if prepared.distinct.sum() <= centre:
        return 1
    return max(1, fit_subspace(prepared, 1, centre, prepared.distinct).numerical_rank())
