"""Qhull, which cannot be interrupted: a hull that may take long gets a process of its own."""

import io
import subprocess
import sys
import tempfile
from contextlib import suppress
from math import comb, factorial
from typing import NamedTuple

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from pmfviz.arrays import Array, Indices
from pmfviz.errors import SolveError
from pmfviz.geometry.stopping import checkpoint

_QUICK_FACETS = 100_000  # about half a second
_CHILD = """
import sys, numpy, scipy.spatial
hull = scipy.spatial.ConvexHull(numpy.load(sys.stdin.buffer), qhull_options=sys.argv[1] or None)
numpy.savez(sys.stdout.buffer, equations=hull.equations, simplices=hull.simplices)
"""


class Hull(NamedTuple):
    equations: Array  # a row (n, c) for each piece of a facet: n·x + c <= 0, with |n| = 1
    simplices: Indices  # the points of each piece

    @property
    def vertices(self) -> Indices:
        return np.unique(self.simplices)


def most_facets(points: int, dim: int) -> int:
    """McMullen's upper bound on the facets of a hull."""
    points = max(points, dim + 1)
    return comb(points - (dim + 1) // 2, dim // 2) + comb(points - dim // 2 - 1, (dim - 1) // 2)


def is_quick(points: int, dim: int) -> bool:
    """Whether the hull is small. Points on a sphere have about d!/4 facets each."""
    return min(most_facets(points, dim), points * factorial(dim) // 4) <= _QUICK_FACETS


def convex_hull(points: Array, joggled: bool = False) -> Hull:
    """Raises QhullError where nearly coplanar points defeat it, unless they are `joggled`."""
    checkpoint()
    options = "QJ" if joggled else ""
    if is_quick(*points.shape):
        hull = ConvexHull(points, qhull_options=options or None)
        return Hull(hull.equations, hull.simplices)
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as found:
        given.write(_as_bytes(points))
        given.seek(0)
        command = [sys.executable, "-P", "-c", _CHILD, options]
        with subprocess.Popen(
            command, stdin=given, stdout=found, stderr=subprocess.DEVNULL
        ) as child:
            try:
                while child.returncode is None:
                    checkpoint()
                    with suppress(subprocess.TimeoutExpired):
                        child.wait(0.05)
            finally:
                child.kill()
        if child.returncode and joggled:
            raise SolveError(
                "Qhull broke down on this hull, or ran out of memory. Use fewer points."
            )
        if child.returncode:
            raise QhullError("Qhull gave no hull.")
        found.seek(0)
        return Hull(**np.load(found))


def _as_bytes(points: Array) -> bytes:
    stream = io.BytesIO()
    np.save(stream, points)
    return stream.getvalue()
