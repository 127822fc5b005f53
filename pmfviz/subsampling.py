"""The one way to let some rows stand for many."""

import numpy as np
from numpy.typing import NDArray

from pmfviz.arrays import Array, Indices, blocks

_ODD = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ over the golden ratio: a multiplier that mixes well


def subsample(values: Array, count: int, seed: int = 0) -> Indices:
    """The numbers of up to `count` rows, drawn evenly and given in a random order.

    A row's lot is a hash of its content. So the same rows are drawn, in the same order, however
    the rows and columns were arranged, and no period in the rows can alias with the draw.

    >>> rows = np.arange(20.0).reshape(10, 2)
    >>> np.array_equal(rows[subsample(rows, 4)], rows[::-1][subsample(rows[::-1], 4)])
    True
    """
    rows = values.reshape(len(values), -1) if values.size else np.empty((len(values), 0))
    lots = np.empty(len(rows), dtype=np.uint64)
    for block in blocks(len(rows), 8 * rows.shape[1]):
        bits = np.array(rows[block], dtype=np.float64).view(np.uint64)
        lots[block] = np.einsum("ij->i", _scramble(bits))
    lots = _scramble(lots + np.uint64(seed))
    ordered = np.sort(lots)
    # Equal rows need lots of their own, or they would be drawn all together or not at all.
    if (same := ordered[1:] == ordered[:-1]).any():
        places = np.arange(len(lots), dtype=np.uint64)
        lots[np.argsort(lots)] += places - np.maximum.accumulate(places * np.append(True, ~same))
    lots = _scramble(lots)
    if count >= len(lots):
        return np.argsort(lots)
    drawn = np.argpartition(lots, count)[:count]
    return drawn[np.argsort(lots[drawn])]


def some_rows(values: Array, count: int) -> Array:
    """All rows as they are if there are at most `count`; otherwise a `subsample` of them."""
    return values if len(values) <= count else values[subsample(values, count)]


def _scramble(bits: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """In place."""
    for _ in range(2):
        bits ^= bits >> np.uint64(32)
        bits *= _ODD
    bits ^= bits >> np.uint64(32)
    return bits
