"""How often samples pass the check, and how often they are recovered, by size and inflation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np
from joblib import Parallel, delayed

from pmfviz.arrays import Array, as_count, as_number
from pmfviz.errors import InputError, LimitError
from pmfviz.factorization.fit import factorize
from pmfviz.factorization.scores import sir
from pmfviz.geometry.polytope import Polytope, require_polytope
from pmfviz.geometry.symmetry import require_spanning
from pmfviz.progress import Progress
from pmfviz.scattering.check import check_scattering
from pmfviz.scattering.report import Verdict
from pmfviz.scattering.samplers import sample
from pmfviz.simulation.mixing import mix

RECOVERED = 40.0  # dB of SIR


@dataclass(frozen=True, eq=False)
class RecoveryMap:
    """Shares of the trials, by inflation and size; NaN where none has finished.

    Attributes
    ----------
    sizes : tuple of int
        The numbers of samples, one for each column.
    inflations : tuple of float
        One for each row.
    passed : ndarray
        The share in which both scattering conditions held.
    recovered : ndarray
        The share in which Det-Max reached an SIR of 40 dB.
    trials : ndarray
        How many trials have finished.
    """

    sizes: tuple[int, ...]
    inflations: tuple[float, ...]
    passed: Array
    recovered: Array
    trials: Array

    def __repr__(self) -> str:
        lines = [
            f"Recovered at {RECOVERED:.0f} dB (both conditions held), by samples and inflation"
        ]
        lines.append(" " * 5 + "".join(f"{size:>7,}".ljust(14) for size in self.sizes).rstrip())
        for factor, *rows in zip(self.inflations, self.recovered, self.passed, strict=True):
            cells = (f"{won:7.0%} ({held:.0%})".ljust(14) for won, held in zip(*rows, strict=True))
            lines.append(f"{factor:<5g}" + "".join(cells).rstrip())
        return "\n".join(lines)


def recovery_map(
    polytope: Polytope,
    sizes: Sequence[int] = (10, 20, 40, 80, 160, 320),
    inflations: Sequence[float] = (1.0, 1.1, 1.2, 1.4, 1.7, 2.0),
    trials: int = 10,
    *,
    seed: int = 0,
    n_jobs: int | None = None,
    progress: Callable[[RecoveryMap], object] | None = None,
) -> RecoveryMap:
    """Draw `inflated` samples, check them, mix them without noise and factorize them.

    Parameters
    ----------
    polytope : Polytope
        Where the sources lie.
    sizes : sequence of int, default (10, 20, 40, 80, 160, 320)
        The numbers of samples to try.
    inflations : sequence of float, default (1.0, 1.1, 1.2, 1.4, 1.7, 2.0)
        The values of `sample`'s `inflation` to try.
    trials : int, default 10
        For each size and inflation.
    seed : int, default 0
        The same seed gives the same map, however the trials are spread.
    n_jobs : int, optional
        The number of joblib's workers. `joblib.parallel_config` spreads the trials too, over Dask
        for one.
    progress : callable, optional
        Called with the map so far after each trial. Returning False stops, and gives that map.

    Returns
    -------
    RecoveryMap
        The shares of the trials that `passed` the check and were `recovered` at 40 dB.

    Examples
    --------
    >>> from pmfviz import polytope
    >>> recovery_map(polytope("antisparse", 2), [200], [2.0], trials=2).recovered
    array([[1.]])
    """
    require_spanning(require_polytope(polytope), offset=False)
    sizes = tuple(as_count(size, "Each size") for size in sizes)
    inflations = tuple(as_number(factor, "Each inflation", 0, 1e6) for factor in inflations)
    shape, seed = (len(inflations), len(sizes)), as_count(seed, "seed", lowest=0)
    cells = list(np.ndindex(as_count(trials, "trials"), *shape))
    stopped = False
    outcomes = Parallel(n_jobs=n_jobs, return_as="generator")(
        delayed(_trial)(polytope, sizes[column], inflations[row], (seed, turn, row, column))
        for turn, row, column in takewhile(lambda _: not stopped, cells)
    )
    counts = np.zeros((3, *shape))

    def so_far() -> RecoveryMap:
        passed, recovered = counts[:2] / np.where(counts[2] > 0, counts[2], np.nan)
        return RecoveryMap(tuple(sizes), tuple(inflations), passed, recovered, counts[2].copy())

    # After a stop, the trials under way are waited for, so that no worker is left running.
    for number, outcome in enumerate(outcomes):
        if not stopped:
            counts[:, *cells[number][1:]] += (*outcome, 1)
            stopped = progress is not None and progress(so_far()) is False
    return so_far()


def _trial(
    polytope: Polytope, size: int, inflation: float, seed: tuple[int, ...]
) -> tuple[bool, bool]:
    rng = np.random.default_rng(seed)
    sources = sample(polytope, size, "inflated", rng, inflation=inflation)
    passed = check_scattering(sources, polytope, n_jobs=1).ss2 == Verdict.HOLDS
    return passed, recovered_sir(sources, polytope, rng) >= RECOVERED


def recovered_sir(
    sources: Array,
    polytope: Polytope,
    rng: np.random.Generator,
    snr: float | None = None,
    progress: Progress | None = None,
) -> float:
    """Mix the sources, factorize the mixture, and score the answer."""
    mixture = mix(sources, 2 * polytope.dim, snr=snr, condition=3, seed=rng)
    try:
        fit = factorize(
            mixture.data, polytope, noise=0 if snr is None else None, seed=rng, progress=progress
        )
    except LimitError:
        raise
    except InputError:  # too few samples to span the space
        return -np.inf
    return sir(fit.mixing, mixture.mixing, sources)
