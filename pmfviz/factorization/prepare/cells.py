"""A table's cells in units of their noise, a block of rows at a time to spare a copy."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from torch import Tensor

from pmfviz.arrays import Array, Indices
from pmfviz.devices import to_tensor


@dataclass(frozen=True, eq=False)
class Cells:
    """Cells that hold NaN or one of `codes` are missing.

    `even`: all cells of a feature count alike, except in rows that are missing altogether.
    """

    values: Array
    sigma: Array | None
    scales: Array
    codes: tuple[float, ...]
    device: Any = "cpu"
    even: bool = False

    def marked(self, rows: slice | Indices) -> Array:
        """In the data's units, with NaN for every missing cell."""
        values = self.values[rows]
        for code in self.codes:
            values = np.where(values == code, np.nan, values)
        return values

    def scaled(self, rows: slice | Indices) -> tuple[Tensor, Tensor | None]:
        """A new array of the values over `scales`, 0 where missing; and their precision, unless
        that is 1 throughout."""
        values = self.marked(rows) / self.scales
        precision = None
        if self.sigma is not None and not self.even:
            precision = self._precision(rows)
            # Beside cells of unknown uncertainty, a stated one can only lessen a cell's say.
            unsure = (np.isnan(precision) & ~np.isnan(values)).any(axis=1)
            precision[unsure] = np.fmin(precision[unsure], 1)
        if np.isnan(values.max(initial=0)):
            missing = np.isnan(values)
            values[missing] = 0
            precision = np.where(missing, 0.0, 1.0 if precision is None else precision)
        tensor = to_tensor(values, self.device)
        return tensor, None if precision is None else to_tensor(precision, self.device)

    def stated_precision(self, rows: slice | Indices) -> Array:
        """That of the cells that have both a value and an uncertainty; 0 for the others."""
        return np.where(np.isnan(self.marked(rows)), 0, np.nan_to_num(self._precision(rows)))

    def _precision(self, rows: slice | Indices) -> Array:
        assert self.sigma is not None
        with np.errstate(divide="ignore"):  # a missing cell may have any uncertainty
            return (self.scales / np.broadcast_to(self.sigma, self.values.shape)[rows]) ** 2
