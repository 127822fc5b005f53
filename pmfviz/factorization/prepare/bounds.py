"""Where data piles up for reasons of its own: zeros in counts, clipping and rounding."""

import numpy as np

from pmfviz.arrays import Array, Indices, Mask
from pmfviz.factorization.prepare.prepared import Prepared

_FEWEST_ROWS = 50


class OwnBounds:
    """The least and greatest value of each feature, where several distinct rows share it.

    `stepped` is whether all values lie on a grid and recur, as counts and pixels do.
    """

    def __init__(self, prepared: Prepared) -> None:
        self._values = values = prepared.cells.values
        self._distinct = prepared.distinct
        self._bounds = np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0)
        probe = prepared.probe()
        recur = len(probe) >= _FEWEST_ROWS and 2 * len(np.unique(probe)) < probe.size
        self.stepped = recur and all(map(_on_a_grid, probe.T))

    def hold(self, rows: Indices) -> Mask:
        """Which of these rows lie on a bound, with another of them."""
        cells, held = self._values[rows], np.zeros(len(rows), dtype=bool)
        for bound in self._bounds:
            there = cells == bound
            held |= there[:, there[self._distinct[rows]].sum(axis=0) > 1].any(axis=1)
        return held


def _on_a_grid(values: Array) -> bool:
    steps = np.diff(np.unique(values[~np.isnan(values)]))
    steps /= steps.min(initial=np.inf)
    return bool(np.abs(steps - steps.round()).max(initial=0) < 0.01)
