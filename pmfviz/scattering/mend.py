"""Add the few samples that make both conditions hold."""

import time
from typing import Any

import numpy as np

from pmfviz.arrays import Array, as_matrix
from pmfviz.errors import InputError
from pmfviz.geometry.polytope import Polytope, require_polytope
from pmfviz.scattering.check import check_scattering
from pmfviz.scattering.report import Verdict
from pmfviz.scattering.samplers import cut_corners, samples_needed

_MOST_CANDIDATES = 100_000


def mend(samples: Any, polytope: Polytope, time_limit: float = 5.0) -> Array:
    """The samples, any outside moved onto the polytope, followed by new ones; none is a vertex.

    Each new sample covers the weakest direction. If that takes more than `time_limit` seconds,
    all the corners of the `scattered` sampler are added, which is always enough.

    >>> from pmfviz import polytope
    >>> len(mend([[0.0, 0.0]], polytope("antisparse", 2)))
    9
    """
    samples = require_polytope(polytope).project(as_matrix(samples, "samples", polytope.dim))
    if (needed := samples_needed(polytope, "scattered")) > _MOST_CANDIDATES:
        raise InputError(f"Mending could take {needed:,} samples here. Choose a lower dimension.")
    corners = cut_corners(polytope, np.random.default_rng(0))
    deadline = time.monotonic() + time_limit
    while len(corners) and (left := deadline - time.monotonic()) > 0:
        report = check_scattering(samples, polytope, time_limit=left)
        if report.ss2 == Verdict.HOLDS:
            return samples
        if report.witness is None:
            break
        best = int((corners @ report.witness).argmax())
        samples, corners = np.vstack([samples, corners[best]]), np.delete(corners, best, axis=0)
    return np.vstack([samples, corners])
