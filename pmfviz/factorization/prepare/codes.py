"""Numbers that are no measurements: a code for "no data", and an instrument's ceiling."""

import numpy as np

from pmfviz.arrays import Array, Indices, blocks
from pmfviz.factorization.prepare.gaps import filled

_APART = 10.0  # a code is this many times as large as any true value
_SMALLEST_CODE = 98
_FEWEST_LEVEL_CELLS = 3
_PILE = 5  # a ceiling is met this many times as often as the value below it
_FEWEST_LEVELS = 20  # a table with fewer distinct values has its extremes often by nature


def fill_codes(values: Array) -> tuple[float, ...]:
    """The table's least or greatest value, such as -9999, if it recurs far from all the others."""
    low, high = float(np.fmin.reduce(values, None)), float(np.fmax.reduce(values, None))
    code, other = (high, low) if high >= -low else (low, high)
    if not abs(code) > max(_APART * abs(other), _SMALLEST_CODE):
        return ()
    count, levels = 0, np.empty(0)
    for block in blocks(len(values), 8 * values.shape[1]):
        cells = values[block]
        coded = cells == code
        if ((np.abs(cells) * _APART > abs(code)) & ~coded).any():
            return ()
        count += int(coded.sum())
        if len(levels) < _FEWEST_LEVELS:
            levels = np.union1d(levels, cells)
    return (code,) if count > 1 and len(levels) >= _FEWEST_LEVELS else ()


def ceiling(rows: Array, scales: Array, dim: int) -> float | None:
    """The greatest value of these distinct rows, if they were clipped there.

    Values then pile up where up to `dim` directions and the other cells predict greater ones.
    """
    top = np.fmax.reduce(rows, None)
    at_top = rows == top
    dim = min(dim, min(rows.shape) - 1)
    if at_top.sum() < _PILE:
        return None
    levels, counts = np.unique(rows[rows < top], return_counts=True)
    if len(levels) < _FEWEST_LEVELS or at_top.sum() < _PILE * counts[-_PILE:].mean():
        return None
    hidden = np.where(at_top, np.nan, rows) / scales
    # Clipping adds directions of its own, so `dim` may be too high.
    for fewer in range(dim, 0, -1):
        predicted = (filled(hidden, fewer) * scales)[at_top]
        if np.mean(predicted > top + 1e-3 * (top - levels[0])) > 0.5:
            return float(top)
    return None


def level_rows(rows: Array) -> tuple[Indices, Array]:
    """The rows that hold one value throughout, apart from their gaps, and those values."""
    maybe = np.flatnonzero(~(np.abs(rows[:, 0] - rows[:, -1]) > 0))
    some = rows[maybe]
    highest = np.fmax.reduce(some, axis=1)
    level = (highest == np.fmin.reduce(some, axis=1)) & (highest != 0)
    level &= (some == highest[:, None]).sum(axis=1) >= _FEWEST_LEVEL_CELLS
    return maybe[level], highest[level]
