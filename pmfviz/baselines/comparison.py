"""Run Det-Max beside other methods on one mixture."""

import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.decomposition import PCA, FastICA
from sklearn.exceptions import ConvergenceWarning

from pmfviz.arrays import Array, Indices, is_nonnegative
from pmfviz.baselines.nonnegative import nmf, tri_factorize
from pmfviz.baselines.published import ITERATIONS
from pmfviz.errors import InputError
from pmfviz.factorization.fit import factorize
from pmfviz.factorization.scores import aligned, sir
from pmfviz.geometry.polytope import Polytope
from pmfviz.progress import Progress
from pmfviz.simulation.mixing import Mixture

# What each method takes for granted, and so where it wins.
ASSUMPTIONS = {
    "Det-Max": "The sources fill the polytope, out to its facets.",
    "Projected ascent": "As Det-Max, with the published step sizes.",
    "Alternating": "As Det-Max, with the published weights.",
    "FastICA": "The sources are independent and not Gaussian.",
    "PCA": "The sources are uncorrelated and the mixing is orthogonal.",
    "NMF": "Both factors are nonnegative, and have many zeros.",
    "Tri-factorization": "As NMF, with a third factor between the two.",
    "Successive projection": "Each source appears alone in some sample.",
}
NONNEGATIVE_ONLY = ("NMF", "Tri-factorization", "Successive projection")


@dataclass(frozen=True, eq=False)
class Outcome:
    """One method's result. If it failed, `mixing` and `sir` are None and `note` says why."""

    method: str
    seconds: float
    mixing: Array | None
    sir: float | None
    note: str = ""


def compare(
    mixture: Mixture,
    polytope: Polytope,
    methods: Sequence[str] | None = None,
    *,
    iterations: int = ITERATIONS,
    seed: int = 0,
    progress: Progress | None = None,
) -> Iterator[Outcome]:
    """Yield each method's outcome as it ends; by default those of all methods that apply.

    The nonnegative methods apply if the sources and the mixing are; they see noise clipped at 0.
    """
    data, rank = mixture.data, polytope.dim
    methods = applicable(mixture) if methods is None else methods
    if unknown := [name for name in methods if name not in ASSUMPTIONS]:
        raise InputError(f"No method is named {unknown[0]!r}. Choose from {list(ASSUMPTIONS)}.")
    if len(data) <= rank:
        raise InputError(f"Too few samples: comparing at rank {rank} needs at least {rank + 1}.")
    positive = data.clip(min=0)

    def ours(method: str) -> Array:
        def report(share: float) -> None:
            if progress:
                progress((done + share) / len(methods))

        return factorize(
            data, polytope, method=method, iterations=iterations, seed=seed, progress=report
        ).mixing

    runs: dict[str, Callable[[], Array]] = {
        "Det-Max": lambda: ours("det-max"),
        "Projected ascent": lambda: ours("projected-ascent"),
        "Alternating": lambda: ours("alternating"),
        "FastICA": lambda: FastICA(rank, random_state=seed).fit(data).mixing_,
        "PCA": lambda: PCA(rank, random_state=seed).fit(data).components_.T,
        "NMF": lambda: nmf(positive, rank)[1],
        "Tri-factorization": lambda: tri_factorize(positive, rank, rank)[2],
        "Successive projection": lambda: positive[successive_projection(positive, rank)].T,
    }
    for done, name in enumerate(methods):  # noqa: B007 (`report` reads it)
        start = time.perf_counter()
        try:
            with warnings.catch_warnings(), np.errstate(all="ignore"):
                warnings.simplefilter("ignore", ConvergenceWarning)
                mixing = runs[name]()
            seconds = time.perf_counter() - start
            outcome = Outcome(name, seconds, mixing, sir(mixing, mixture.mixing, mixture.sources))
        except ValueError as error:
            outcome = Outcome(name, time.perf_counter() - start, None, None, str(error))
        yield outcome


def matched_sources(mixture: Mixture, mixing: Array) -> Array:
    """What `mixing` makes of the data, in the true sources' order, sign, mean and spread."""
    turn = aligned(mixing, mixture.mixing, mixture.sources)
    found, truth = mixture.data @ np.linalg.pinv(mixing).T @ turn, mixture.sources
    scores = (found - found.mean(axis=0)) / found.std(axis=0).clip(min=1e-300)
    return truth.mean(axis=0) + truth.std(axis=0) * scores


def applicable(mixture: Mixture) -> list[str]:
    nonnegative = mixture.mixing.min() >= 0 and is_nonnegative(mixture.sources)
    return [name for name in ASSUMPTIONS if nonnegative or name not in NONNEGATIVE_ONLY]


def successive_projection(data: Array, rank: int) -> Indices:
    """Rows that span the data: each is the longest once the earlier ones are projected out."""
    rest, chosen = data.copy(), []
    for _ in range(rank):
        lengths = np.einsum("ij,ij->i", rest, rest)
        chosen.append(int(lengths.argmax()))
        pivot = rest[chosen[-1]].copy()
        rest -= np.outer(rest @ pivot, pivot / max(lengths.max(), 1e-300))
    return np.array(chosen)
