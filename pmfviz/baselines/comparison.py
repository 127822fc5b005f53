"""Run Det-Max beside other methods on one mixture."""

import time
import warnings
from collections.abc import Iterator, Sequence

import numpy as np
from sklearn.decomposition import PCA, FastICA
from sklearn.exceptions import ConvergenceWarning

from pmfviz.arrays import Array, Indices
from pmfviz.baselines.nonnegative import nmf, tri_factorize
from pmfviz.baselines.outcomes import ASSUMPTIONS, Outcome, applicable
from pmfviz.errors import InputError, Stopped
from pmfviz.factorization.fit import factorize
from pmfviz.factorization.scores import sir
from pmfviz.factorization.settings import ITERATIONS
from pmfviz.geometry.polytope import Polytope
from pmfviz.progress import Progress, portion, report
from pmfviz.simulation.mixing import Mixture

_PUBLISHED = {"Projected ascent": "projected-ascent", "Alternating": "alternating"}


def compare(
    mixture: Mixture,
    polytope: Polytope,
    methods: Sequence[str] | None = None,
    *,
    iterations: int = ITERATIONS,
    seed: int = 0,
    progress: Progress | None = None,
) -> Iterator[Outcome]:
    """Unmix one mixture with several methods, and score each against the truth.

    Parameters
    ----------
    mixture : Mixture
        The data (N x M) with its true mixing and sources, as `mix` gives them.
    polytope : Polytope
        The set that holds the sources. Every method gets its dimension as the rank.
    methods : sequence of str, optional
        Any of "Det-Max", "Projected ascent", "Alternating", "FastICA", "PCA", "NMF",
        "Tri-factorization" and "Successive projection". By default all, but the last three only
        if the sources and the mixing are nonnegative. Those three see the data clipped at 0.
    iterations : int, default 10,000
        The steps of the two published iterations, "Projected ascent" and "Alternating".
    seed : int, default 0
        For the methods that start at random.
    progress : callable, optional
        Called with the share of the work that is done. If it returns False, the comparison
        ends, and the method under way gives no outcome.

    Returns
    -------
    iterator of Outcome
        One for each method, as it ends: its `method`, `seconds`, `mixing` (M x r) and `sir` in dB.
        If it failed, the last two are None and `note` says why.

    Examples
    --------
    >>> import pmfviz as pv
    >>> square = pv.polytope("antisparse", 2)
    >>> mixture = pv.mix(pv.sample(square, 200, "scattered", 0), condition=3, seed=0)
    >>> [(each.method, each.sir > 60) for each in compare(mixture, square, ["Det-Max", "PCA"])]
    [('Det-Max', True), ('PCA', False)]
    """
    rank = polytope.dim
    methods = applicable(mixture) if methods is None else methods
    if unknown := [name for name in methods if name not in ASSUMPTIONS]:
        raise InputError(f"No method is named {unknown[0]!r}. Choose from {list(ASSUMPTIONS)}.")
    if len(mixture.data) <= rank:
        raise InputError(f"Too few samples: comparing at rank {rank} needs at least {rank + 1}.")

    def advance(share: float) -> None:
        """Raises, so that a method cut short is never scored as if it had ended."""
        report(progress, share)

    for done, name in enumerate(methods):
        step = portion(advance, done / len(methods), (done + 1) / len(methods))
        start = time.perf_counter()
        try:
            report(step, 0)
            with warnings.catch_warnings(), np.errstate(all="ignore"):
                warnings.simplefilter("ignore", ConvergenceWarning)
                mixing = _unmix(name, mixture.data, polytope, iterations, seed, step)
            seconds = time.perf_counter() - start
            outcome = Outcome(name, seconds, mixing, sir(mixing, mixture.mixing, mixture.sources))
        except Stopped:
            return
        except ValueError as error:
            outcome = Outcome(name, time.perf_counter() - start, None, None, str(error))
        yield outcome


def _unmix(
    method: str,
    data: Array,
    polytope: Polytope,
    iterations: int,
    seed: int,
    progress: Progress | None,
) -> Array:
    """The method's mixing matrix."""
    rank = polytope.dim
    if method == "Det-Max":
        return factorize(data, polytope, seed=seed, progress=progress).mixing
    if method in _PUBLISHED:
        name = _PUBLISHED[method]
        return factorize(
            data, polytope, method=name, iterations=iterations, seed=seed, progress=progress
        ).mixing
    if method == "FastICA":
        # A flat cloud has one direction fewer to whiten, and its mean stands in for that one.
        flat = polytope.affine_dim == rank - 1
        found = FastICA(polytope.affine_dim if flat else rank, random_state=seed).fit(data)
        return np.column_stack([found.mixing_, found.mean_]) if flat else found.mixing_
    if method == "PCA":
        return PCA(rank, random_state=seed).fit(data).components_.T
    positive = data.clip(min=0)
    if method == "NMF":
        return nmf(positive, rank, progress=progress)[1]
    if method == "Tri-factorization":
        return tri_factorize(positive, rank, rank, progress=progress)[2]
    return positive[successive_projection(positive, rank)].T


def successive_projection(data: Array, rank: int) -> Indices:
    """Rows that span the data: each is the longest once the earlier ones are projected out."""
    rest, chosen = data.copy(), []
    for _ in range(rank):
        lengths = np.einsum("ij,ij->i", rest, rest)
        chosen.append(int(lengths.argmax()))
        pivot = rest[chosen[-1]].copy()
        rest -= np.outer(rest @ pivot, pivot / max(lengths.max(), 1e-300))
    return np.array(chosen)
