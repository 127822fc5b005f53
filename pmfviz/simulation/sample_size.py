"""How many random samples it takes to recover the sources in a polytope."""

from dataclasses import dataclass
from math import ceil, log2
from typing import Any

import numpy as np

from pmfviz.arrays import as_count, as_number
from pmfviz.errors import InputError
from pmfviz.factorization.scores import USABLE_SIR
from pmfviz.geometry.polytope import Polytope
from pmfviz.geometry.symmetry import symmetry
from pmfviz.progress import Progress, portion
from pmfviz.scattering.samplers import sample
from pmfviz.simulation.recovery import recovered_sir

_RANDOM_METHODS = ("uniform", "inflated", "correlated")


@dataclass(frozen=True)
class SampleSize:
    """What `samples_to_recover` found.

    Attributes
    ----------
    samples : int or None
        The first size at which enough trials were recovered; None if there was none.
    sir : float
        The level, in dB, that counted as recovered.
    tried : dict
        For each size, (trials recovered, trials run). A size is given up once it has failed too
        often.
    """

    samples: int | None
    sir: float
    tried: dict[int, tuple[int, int]]

    def __repr__(self) -> str:
        size = max(self.tried)
        recovered, run = self.tried[size]
        finding = f"About {size:,} samples do" if self.samples else f"Even {size:,} samples fail"
        return f"SampleSize({finding}: {recovered} of {run} trials reached {self.sir:g} dB.)"


def samples_to_recover(
    polytope: Polytope,
    method: str = "uniform",
    *,
    sir: float = USABLE_SIR,
    snr: float | None = None,
    share: float = 0.9,
    trials: int = 10,
    most: int = 50_000,
    seed: int = 0,
    progress: Progress | None = None,
    **sampler: Any,
) -> SampleSize:
    """Double the number of random samples until Det-Max recovers them in enough trials.

    Each trial mixes into twice as many features, with condition number 3, and factorizes. The
    answer is an estimate, good to a factor of 2.

    Parameters
    ----------
    polytope : Polytope
        Where the sources lie. It must be identifiable.
    method : {"uniform", "inflated", "correlated"}, default "uniform"
        The sampler, as in `sample`.
    sir : float, default 20
        The SIR, in dB, that counts as recovered.
    snr : float, optional
        Add noise at this level, in dB.
    share : float, default 0.9
        The share of the trials that must be recovered.
    trials : int, default 10
        For each size.
    most : int, default 50000
        The largest size to try.
    seed : int, default 0
        The same seed gives the same answer.
    progress : callable, optional
        Called with the share that is done of the longest search. Returning False raises `Stopped`.
    **sampler : float
        `inflation` or `correlation`, for `sample`.

    Returns
    -------
    SampleSize
        Its `samples` is the number, or None if even `most` fail.

    Examples
    --------
    >>> from pmfviz import polytope
    >>> 10 < samples_to_recover(polytope("antisparse", 2)).samples < 200
    True
    """
    if not symmetry(polytope).identifiable:
        raise InputError("This polytope is not identifiable, so no number of samples is enough.")
    if method not in _RANDOM_METHODS:
        raise InputError(
            f"Choose a random sampler: {', '.join(_RANDOM_METHODS)}. "
            "For the others, samples_needed gives the count."
        )
    trials, sir = as_count(trials, "trials"), as_number(sir, "sir", 0, 150)
    wanted = ceil(as_number(share, "share", 0.01, 1) * trials - 1e-9)
    seed, most, first = as_count(seed, "seed", lowest=0), as_count(most, "most"), 4 * polytope.dim
    sizes = [first << doubling for doubling in range(ceil(log2(most / first)))] + [most]
    tried, steps = {}, len(sizes) * trials
    for stage, size in enumerate(sizes):
        recovered, run = 0, 0
        while run < trials and run - recovered <= trials - wanted:
            rng, step = np.random.default_rng([seed, size, run]), stage * trials + run
            sources = sample(polytope, size, method, rng, **sampler)
            in_trial = portion(progress, step / steps, (step + 1) / steps)
            recovered += recovered_sir(sources, polytope, rng, snr, in_trial) >= sir
            run += 1
        tried[size] = recovered, run
        if recovered >= wanted:
            return SampleSize(size, sir, tried)
    return SampleSize(None, sir, tried)
