"""Is the table the logarithm of a mixture? Logarithms do not add, so no fit to them is right."""

import numpy as np

from pmfviz.arrays import Array
from pmfviz.factorization.prepare.prepared import Prepared
from pmfviz.subsampling import subsample

_BASES = {"2": 2.0, "e": np.e, "10": 10.0}
_SPANS = 20.0, 1e18  # of the values once undone: nobody takes logarithms of less, or has more
_BETTER = 0.97
_AS_GOOD = 1.15
_LEVEL = 0.8  # of the variance
_WORST_RATIO = 5.0
_FEATURES = 100
_WHOLE = 0.1


def logarithm_base(prepared: Prepared, dim: int) -> str | None:
    """The base whose powers `dim` directions explain better than they do the values themselves.

    Under heavy noise it is enough that they do as well, if the rows differ mostly by a constant:
    that is what a logarithm makes of brightness.
    """
    rows = prepared.probe()
    if rows.shape[1] > _FEATURES:
        rows = rows[:, subsample(rows.T, _FEATURES)]
    rows = _without_gaps(rows)
    if dim == 1 or min(rows.shape) <= dim + 1:
        return None
    own = np.linalg.norm(rows - _truncated(rows, dim))
    misses = {
        name: _miss_of_powers(rows, dim, base)
        for name, base in _BASES.items()
        if np.log(_SPANS[0]) < np.ptp(rows) * np.log(base) < np.log(_SPANS[1])
    }
    levelled = rows.mean(axis=1).var() > _LEVEL * rows.var(axis=0).mean()
    best = min(misses, key=misses.__getitem__, default=None)
    return best if best and misses[best] < own * (_AS_GOOD if levelled else _BETTER) else None


def _without_gaps(rows: Array) -> Array:
    """Drop the columns with the most gaps until a tenth of the rows is whole, and keep those."""
    gaps = np.isnan(rows)
    order = np.lexsort((np.nansum(rows, axis=0), gaps.sum(axis=0)))
    whole = ~np.logical_or.accumulate(gaps[:, order], axis=1)
    width = max(1, int((whole.mean(axis=0) >= _WHOLE).sum()))
    return rows[whole[:, width - 1]][:, order[:width]]


def _miss_of_powers(rows: Array, dim: int, base: float) -> float:
    """In the units of `rows`. Scaling rows and columns keeps the rank, and evens the noise."""
    centred = rows - rows.mean(axis=0)
    powers = base ** (centred - centred.mean(axis=1, keepdims=True))
    powers /= np.linalg.norm(powers, axis=1, keepdims=True)
    ratios = (_truncated(powers, dim) / powers).clip(1 / _WORST_RATIO, _WORST_RATIO)
    return float(np.linalg.norm(np.log(ratios)) / np.log(base))


def _truncated(rows: Array, dim: int) -> Array:
    if len(rows) < rows.shape[1]:
        return _truncated(rows.T, dim).T
    axes = np.linalg.eigh(rows.T @ rows)[1][:, -dim:]
    return rows @ axes @ axes.T
