"""A second factorization that Det-Max likes at least as well as the true one."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pmfviz.arrays import Array, as_generator, as_matrix
from pmfviz.errors import InputError
from pmfviz.factorization.fit import factorize
from pmfviz.factorization.scores import EXACT_SIR, sir
from pmfviz.geometry.polytope import Polytope
from pmfviz.geometry.symmetry import symmetry

_SLACK = 1e-6
_TRIES = 8


@dataclass(frozen=True, eq=False)
class Rival:
    """`sources` = samples @ map.T lie in the polytope too, with `gain` times the determinant."""

    map: Array
    sources: Array
    gain: float
    sir: float  # of the rival's sources against the true ones


def find_rival(samples: Any, polytope: Polytope, seed: Any = 0) -> Rival | None:
    """Search for a map that mixes the sources, keeps them in the polytope and loses no volume.

    A rival that is returned has been verified. None proves nothing.

    >>> from pmfviz import polytope
    >>> round(find_rival([[1, 0], [0, 1], [-1, 0], [0, -1]], polytope("antisparse", 2)).gain, 6)
    2.0
    """
    own = symmetry(polytope).map
    samples, rng = as_matrix(samples, "samples", polytope.dim), as_generator(seed)
    if not polytope.contains(samples, _SLACK).all():
        raise InputError("Some samples lie outside the polytope, so they are no factorization.")
    for attempt in range(_TRIES):
        if own is not None and not attempt:
            matrix = own
        else:
            matrix = factorize(samples, polytope, noise=0, seed=rng).unmixing
        sources, gain = samples @ matrix.T, abs(float(np.linalg.det(matrix)))
        if gain >= 1 - _SLACK and polytope.contains(sources, _SLACK).all():
            score = sir(np.linalg.inv(matrix), np.eye(polytope.dim), samples)
            if score < EXACT_SIR:
                return Rival(matrix, sources, gain, score)
            if gain > 1 + 1e3 * _SLACK:
                break  # the optimum only rescales, and other tries would find it again
    return None
