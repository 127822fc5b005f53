"""What a comparison gives, and how to see a method's error. Light enough for the server."""

from dataclasses import dataclass

import numpy as np

from pmfviz.arrays import Array, is_nonnegative
from pmfviz.factorization.scores import aligned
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


def applicable(mixture: Mixture) -> list[str]:
    return methods_for(mixture.mixing.min() >= 0 and is_nonnegative(mixture.sources))


def methods_for(nonnegative: bool) -> list[str]:
    return [name for name in ASSUMPTIONS if nonnegative or name not in NONNEGATIVE_ONLY]


def matched_sources(mixture: Mixture, mixing: Array) -> Array:
    """What `mixing` makes of the true sources, in their order, sign, mean and scale.

    As in the SIR, noise is left out and each output's gains have unit length. So the samples move
    the more, the lower the SIR.
    """
    truth = mixture.sources
    centre, spread = truth.mean(axis=0), truth.std(axis=0)
    transfer = (np.linalg.pinv(mixing) @ mixture.mixing).T @ aligned(mixing, mixture.mixing, truth)
    strength = np.linalg.norm(spread[:, None] * transfer, axis=0)
    return centre + (truth - centre) @ transfer * (
        spread / np.where(strength > 0, strength, np.inf)
    )


def worst_pair(truth: Array, found: Array) -> list[int]:
    """The two coordinates in which `found` is farthest from `truth`, each for its own spread."""
    spread = truth.var(axis=0)
    errors = np.mean((found - truth) ** 2, axis=0) / np.where(spread > 0, spread, np.inf)
    return sorted(np.argsort(-errors, kind="stable")[:2].tolist())
