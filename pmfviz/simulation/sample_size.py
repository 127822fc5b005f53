"""How many random samples it takes to recover the sources in a polytope."""

from dataclasses import dataclass
from math import ceil

import numpy as np

from pmfviz.arrays import as_count, as_number
from pmfviz.errors import InputError
from pmfviz.factorization.scores import USABLE_SIR
from pmfviz.geometry.polytope import Polytope
from pmfviz.geometry.symmetry import symmetry
from pmfviz.scattering.samplers import sample
from pmfviz.simulation.recovery import recovered_sir

_RANDOM_METHODS = ("uniform", "inflated", "correlated")


@dataclass(frozen=True)
class SampleSize:
    """`samples` is the first size at which enough trials were recovered, or None if none was.

    `tried` maps each size to (trials recovered, trials run). A size is given up once it has
    failed too often.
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
    **sampler: float,
) -> SampleSize:
    """Double the samples, up to `most`, until `share` of the trials are recovered at `sir` dB.

    Each trial draws with `sample`, which also gets `inflation=` or `correlation=`. It mixes into
    twice as many features, with condition number 3 and noise at `snr` dB, and factorizes. The
    answer is an estimate, good to a factor of 2.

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
    size, most, tried = 4 * polytope.dim, as_count(most, "most"), {}
    while True:
        size, recovered, run = min(size, most), 0, 0
        while run < trials and run - recovered <= trials - wanted:
            rng = np.random.default_rng([as_count(seed, "seed", lowest=0), size, run])
            sources = sample(polytope, size, method, rng, **sampler)
            recovered += recovered_sir(sources, polytope, rng, snr) >= sir
            run += 1
        tried[size] = recovered, run
        if recovered >= wanted or size == most:
            return SampleSize(size if recovered >= wanted else None, sir, tried)
        size *= 2
