"""Rows that scan something: the pixels of a map, or the points of one spectrum after another."""

import numpy as np

from pmfviz.arrays import Array
from pmfviz.io.tables.finding import signs
from pmfviz.io.tables.finding.candidates import Candidates
from pmfviz.io.tables.finding.layout import LABELS, Layout, Role, Use
from pmfviz.io.tables.grid import Grid
from pmfviz.io.tables.numbers import EMPTY, NUMBER

STACKED = Use(Role.AXIS, "the features, one a row")
POSITION = Use(Role.AXIS, "a position")


def find_map(columns: Candidates) -> None:
    """Two leading columns that scan a grid are the positions of an image's pixels."""
    for first in range(min(2, len(columns.places) - 1 - signs.FEW)):  # an index may precede them
        seen = columns.sample[:, first : first + 2]
        if np.sum(signs.ordered(seen, ties=True) & ~signs.ordered(seen)) == 1:
            columns.layout.pixels = _pixels(columns.line(first), columns.line(first + 1))
        if columns.layout.pixels is not None:
            for index in (first, first + 1):
                columns.give(index, POSITION)
            return


def _pixels(across: Array, down: Array) -> np.ndarray | None:
    """If these are different places of an even grid, and fill half of it or more."""
    (xs, x), (ys, y) = (np.unique(line, return_inverse=True) for line in (across, down))
    if len(xs) * len(ys) > 2 * len(x):
        return None
    if not all(len(places) == signs.FEW or signs.even(places) for places in (xs, ys)):
        return None
    pixels = np.full((len(ys), len(xs)), -1)
    pixels[y, x] = np.arange(len(x))
    return pixels if np.count_nonzero(pixels >= 0) == len(x) else None


def find_stack(grid: Grid, layout: Layout) -> None:
    """One value a row: the column before it runs through the features, once for each sample."""
    keys = np.flatnonzero(grid.kinds[layout.body[0], : layout.value_columns[-1]] > EMPTY).tolist()
    covered = set(layout.value_columns[:-1].tolist()) <= set(keys)
    if len(keys) not in range(2, 2 * signs.FEW) or not covered or layout.columns_with(Role.VALUE):
        return
    *samples, feature = keys
    if layout.columns.get(feature, LABELS) != LABELS:
        return
    head = layout.body[: signs.FEW]
    if len(head) < signs.FEW or any(len(set(grid.text(head, column))) > 1 for column in samples):
        return
    *lines, features = (_cells(grid, layout, column) for column in keys)
    period = 1 + int(np.argmax(features[1:] == features[0]))
    if len(features) % period or min(period, len(features) // period) < signs.FEW:
        return
    runs = features.reshape(-1, period)
    steady = all(np.all(line[::period] == line.reshape(-1, period).T) for line in lines)
    if steady and np.all(runs == runs[0]) and len(set(runs[0].tolist())) == period:
        layout.period = period
        if len(lines) == 2 and all(line.dtype != object for line in lines):
            layout.pixels = _pixels(*(line[::period] for line in lines))
        naming = LABELS if layout.pixels is None else POSITION
        layout.columns |= dict.fromkeys(samples, naming) | {feature: STACKED}


def _cells(grid: Grid, layout: Layout, column: int) -> np.ndarray:
    if np.all(grid.kinds[layout.body, column] == NUMBER):
        return grid.numbers[layout.body, column]
    return np.array(grid.text(layout.body, column), dtype=object)
