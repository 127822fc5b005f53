"""Rows that scan something: the pixels of a map, or the points of one spectrum after another."""

import numpy as np
import pandas as pd

from pmfviz.arrays import Array, Indices
from pmfviz.errors import InputError
from pmfviz.io.tables.finding import signs
from pmfviz.io.tables.finding.layout import AXIS, LABELS, POSITION, Layout, Role, Use, unique_names
from pmfviz.io.tables.grid import Grid
from pmfviz.io.tables.numbers import EMPTY, NUMBER

STACKED = Use(Role.AXIS, "the features, one a row")
REPEAT = Use(Role.IGNORED, "repeats the axis")


def find_map(grid: Grid, layout: Layout) -> None:
    """Two leading columns that scan a grid are the positions of an image's pixels."""
    columns = layout.value_columns
    for first in range(min(2, len(columns) - 1 - signs.FEW)):  # an index may precede them
        pair = columns[first : first + 2]
        if signs.ordered(grid.values(signs.probe(layout.body, 2), pair), ties=True).sum() == 1:
            _place_pixels(layout, pair, grid.values(layout.body, pair))


def _place_pixels(layout: Layout, columns: Indices | list[int], places: Array) -> None:
    """If these are different places of an even grid, and fill half of it or more."""
    (xs, x), (ys, y) = (np.unique(line, return_inverse=True) for line in places.T)
    regular = all(len(side) == signs.FEW or signs.even(side) for side in (xs, ys))
    if regular and len(xs) * len(ys) / 2 <= len(np.unique(x + len(xs) * y)) == len(x):
        layout.pixels = np.full((len(ys), len(xs)), -1)
        layout.pixels[y, x] = np.arange(len(x))
        layout.give(columns, POSITION)


def find_stack(grid: Grid, layout: Layout, given: dict[int, Use]) -> None:
    """One value a row: the column before it runs through the features, once for each sample."""
    body = layout.body
    keys = np.flatnonzero(grid.kinds[body[0], : layout.value_columns[-1]] > EMPTY).tolist()
    if len(keys) not in range(2, 2 * signs.FEW) or keys[-1] in given:
        return
    head = grid.lines(body[: signs.FEW], keys[:-1])
    if np.any(head != head[0]) or any(given[c].role == Role.VALUE for c in given.keys() & keys):
        return
    *labels, features = (_codes(grid, body, column) for column in keys)
    # A sample ends where its labels change, or where the features start again.
    starts = (features == 0) | np.any(np.diff(labels, prepend=-1), axis=0)
    shape = int(starts.sum()), int(features.max()) + 1
    if min(shape) < signs.FEW or len(body) < signs.MOSTLY * shape[0] * shape[1]:
        return
    stack = np.full(shape, -1)
    stack[np.cumsum(starts) - 1, features] = body
    if np.count_nonzero(stack >= 0) == len(body):
        layout.stack, layout.columns[keys[-1]] = stack, STACKED
        if len(keys) == signs.FEW:
            _place_pixels(layout, keys[:2], grid.values(body[starts], keys[:2]))
        layout.give(keys, LABELS)


def _codes(grid: Grid, rows: Indices, column: int) -> Indices:
    numeric = np.all(grid.kinds[rows, column] == NUMBER)
    cells = grid.numbers[rows, column] if numeric else np.array(grid.text(rows, column), object)
    return pd.factorize(cells)[0]


def find_pairs(grid: Grid, layout: Layout, columns: Indices, insisting: bool) -> None:
    """Each spectrum brings its own axis, and its name may stand over that."""
    in_order = signs.ordered(grid.values(signs.probe(layout.body, len(columns)), columns))
    alternating = np.array_equal(in_order, np.tile([True, False], max(2, len(columns) // 2)))
    if not alternating or len(layout.body) < signs.MANY:
        return
    axes = grid.values(layout.body, columns[::2])
    half_step = np.nanmedian(np.abs(np.diff(axes[:, 0]))) / 2
    differing = columns[::2][np.any(np.abs(axes - axes[:, :1]) > half_step, axis=0)]
    if len(differing) and insisting:
        raise InputError(
            f"The columns {layout.names[columns[0]]!r} and {layout.names[differing[0]]!r} are two "
            "different axes. Resample the spectra to one axis, or give these columns their roles."
        )
    layout.give(columns[:1], AXIS)
    layout.give(np.setdiff1d(columns[2::2], differing), REPEAT)
    for axis, spectrum in columns.reshape(-1, 2):
        if not layout.headings[spectrum]:
            layout.headings[axis], layout.headings[spectrum] = "", layout.headings[axis]
    layout.names = unique_names(layout.headings, "column")
