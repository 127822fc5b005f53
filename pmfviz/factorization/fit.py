"""`factorize`: check the input and hand it to a method."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch

from pmfviz.arrays import Array, as_count, as_generator, as_matrix
from pmfviz.baselines import published
from pmfviz.devices import to_tensor
from pmfviz.errors import InputError
from pmfviz.factorization.assembly import express, optimality_bound
from pmfviz.factorization.prepare.weights import feature_scales
from pmfviz.factorization.result import Factorization
from pmfviz.factorization.runs import run_det_max, run_published
from pmfviz.geometry.polytope import Polytope, require_polytope
from pmfviz.geometry.symmetry import require_spanning
from pmfviz.progress import Progress

METHODS = ("det-max", "projected-ascent", "alternating")
MAX_RANK = 40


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
    rounds: int = 6,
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
    - `rounds`: how long to search for the best optimum. A named polytope gets up to this many
      batches of starts; any other gets batches until its best has stood for a multiple of them.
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
    sums, scales = data.sum(axis=1) if normalize else None, np.ones(data.shape[1])
    if normalize:
        data = normalized(data)
    elif noise is None and method == "det-max" and np.ptp(scales := feature_scales(data)):
        data = data / scales
    tensor, report = to_tensor(data, device), progress or (lambda _: None)
    with torch.inference_mode():
        if method == "det-max":
            run = run_det_max(
                tensor,
                polytope,
                offset,
                noise,
                init,
                as_count(rounds, "rounds"),
                as_generator(seed),
                report,
            )
        else:
            run = run_published(
                tensor, polytope, method, as_count(iterations, "iterations"), report
            )
    fit = replace(express(run, data, scales, polytope, offset, history), sums=sums)
    if bound:
        fit = replace(fit, bound=optimality_bound(fit, polytope))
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
