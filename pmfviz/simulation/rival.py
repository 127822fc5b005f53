"""A second factorization that Det-Max likes at least as well as the true one."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from pmfviz.arrays import Array, as_generator, as_matrix
from pmfviz.errors import InputError, LimitError
from pmfviz.factorization.fit import factorize
from pmfviz.factorization.scores import EXACT_SIR, sir
from pmfviz.geometry.polytope import Polytope, require_polytope
from pmfviz.geometry.stopping import watching
from pmfviz.geometry.symmetry import remembered_symmetry
from pmfviz.progress import Progress, portion, report

_SLACK = 1e-6
_CLEAR_GAIN = 1.001
_TRIES = 8


@dataclass(frozen=True, eq=False)
class Rival:
    """`sources` = samples @ map.T lie in the polytope too, with `gain` times the determinant."""

    map: Array
    sources: Array
    gain: float
    sir: float  # of the rival's sources against the true ones


def find_rival(
    samples: Any, polytope: Polytope, seed: Any = 0, *, progress: Progress | None = None
) -> Rival | None:
    """Search for a map that mixes the sources, keeps them in the polytope and loses no volume.

    Parameters
    ----------
    samples : array-like of shape (N, r)
        The true sources, inside the polytope.
    polytope : Polytope
        The one that holds them.
    seed : int or Generator, default 0
        For the starts of the search.
    progress : callable, optional
        Called with the share of the search that is done. If it returns False, `Stopped` is raised.

    Returns
    -------
    Rival or None
        A rival has been verified: its `map`, its `sources`, their `gain` in volume and their
        `sir`. None proves nothing.

    Examples
    --------
    >>> from pmfviz import polytope
    >>> round(find_rival([[1, 0], [0, 1], [-1, 0], [0, -1]], polytope("antisparse", 2)).gain, 6)
    2.0
    """
    samples = as_matrix(samples, "samples", require_polytope(polytope).dim)
    if not polytope.contains(samples, _SLACK).all():
        raise InputError("Some samples lie outside the polytope, so they are no factorization.")
    for matrix in _candidates(samples, polytope, as_generator(seed), progress):
        sources, gain = samples @ matrix.T, abs(float(np.linalg.det(matrix)))
        if gain >= 1 - _SLACK and polytope.contains(sources, _SLACK).all():
            score = sir(np.linalg.inv(matrix), np.eye(polytope.dim), samples)
            if score < EXACT_SIR:
                return Rival(matrix, sources, gain, score)
            if gain > _CLEAR_GAIN:
                break  # the optimum only rescales, and other tries would find it again
    return None


def _candidates(
    samples: Array, polytope: Polytope, rng: np.random.Generator, progress: Progress | None
) -> Iterator[Array]:
    """The polytope's own symmetry, then Det-Max's answers to the samples themselves."""
    own = None
    with watching(progress), suppress(LimitError):
        own = remembered_symmetry(polytope, False).touching_map
    if own is not None:
        yield own
    for attempt in range(_TRIES):
        part = portion(progress, attempt / _TRIES, (attempt + 1) / _TRIES)
        report(part, 0)
        fit = factorize(samples, polytope, noise=0, nonnegative=False, seed=rng, progress=part)
        # On a flat polytope the fit's own unmixing is affine, and singular without its intercept.
        yield np.linalg.inv(fit.mixing)
