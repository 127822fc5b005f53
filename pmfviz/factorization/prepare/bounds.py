"""Where data piles up for reasons of its own: zeros in counts, clipping and rounding."""

import numpy as np

from pmfviz.arrays import Indices, Mask
from pmfviz.factorization.prepare.prepared import Prepared

_FEWEST_ROWS = 50


class OwnBounds:
    """The least and greatest value of each feature, where several distinct rows share it.

    `stepped` is whether the values between those recur too, as counts and pixels do.
    """

    def __init__(self, prepared: Prepared) -> None:
        self._values = values = prepared.cells.values
        self._distinct = prepared.distinct
        self._bounds = np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0)
        probe = prepared.probe()
        inner = probe[(probe > self._bounds[0]) & (probe < self._bounds[1])]
        self.stepped = len(probe) >= _FEWEST_ROWS and 2 * len(np.unique(inner)) < len(inner)

    def hold(self, rows: Indices) -> Mask:
        """Which of these rows lie on a bound, with another of them."""
        cells, held = self._values[rows], np.zeros(len(rows), dtype=bool)
        for bound in self._bounds:
            there = cells == bound
            held |= there[:, there[self._distinct[rows]].sum(axis=0) > 1].any(axis=1)
        return held
