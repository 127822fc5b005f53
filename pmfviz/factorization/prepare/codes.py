"""Numbers that are no measurements: a code for "no data", and an instrument's ceiling."""

import numpy as np

from pmfviz.arrays import Array, blocks

_APART = 10.0  # a code is this many times as large as any true value
_PILE = 5  # a ceiling is met this many times as often as the value below it
_FEWEST_LEVELS = 20  # a table with fewer distinct values has its extremes often by nature


def fill_codes(values: Array) -> tuple[float, ...]:
    """The table's least or greatest value, such as -9999, if it recurs far from all the others."""
    low, high = float(np.fmin.reduce(values, None)), float(np.fmax.reduce(values, None))
    code, other = (high, low) if high >= -low else (low, high)
    if not abs(code) > _APART * abs(other):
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


def ceiling(rows: Array) -> float | None:
    """The greatest value of these distinct rows, if they pile up there as under clipping."""
    top = np.fmax.reduce(rows, None)
    count = int((rows == top).sum())
    if count < _PILE:
        return None
    levels, counts = np.unique(rows[rows < top], return_counts=True)
    piled = len(levels) >= _FEWEST_LEVELS and count >= _PILE * counts[-_PILE:].mean()
    return float(top) if piled and top else None
