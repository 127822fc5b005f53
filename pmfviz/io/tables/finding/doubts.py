"""What was kept as values although it is unlike the rest. It may be right, but is never silent."""

import numpy as np

from pmfviz.arrays import Indices
from pmfviz.io.tables.finding import signs
from pmfviz.io.tables.finding.block import Block
from pmfviz.io.tables.finding.layout import Layout, Role
from pmfviz.io.tables.grid import Grid
from pmfviz.io.tables.numbers import WORD
from pmfviz.io.tables.table import listed


def doubts(grid: Grid, block: Block, layout: Layout, rows: Indices) -> list[str]:
    """`rows` are some that stand for the whole body."""
    found = [
        f"Another table, in rows {other[0] + 1} to {other[-1] + 1}, was left out."
        for other in block.others
        if not np.isin(other, [*layout.rows]).any() and not np.isin(other, layout.body).any()
    ]
    odd = [f"row {row + 1}" for row in _odd_ends(grid, layout, rows)]
    odd += [layout.names[column] for column in _odd_columns(grid, layout, rows)]
    if odd:
        found.append(f"Unlike the rest, yet kept as values: {listed(odd)}. Check their roles.")
    return found


def _odd_ends(grid: Grid, layout: Layout, rows: Indices) -> list[int]:
    """A first or last row that dwarfs the others, or is their sum; any with a word on an axis."""
    columns, odd = layout.value_columns, []
    for row in layout.body[[0, -1]].tolist() if len(rows) >= signs.ORDERED_BY_DESIGN else ():
        line, others = grid.values([row], columns)[0], grid.values(rows[rows != row], columns)
        total = signs.mostly(signs.beyond(line, others, 0)) and signs.is_statistic(line, others)
        if total or signs.mostly(signs.beyond(line, others, signs.WILD)):
            odd.append(row)
    for column in layout.columns_with(Role.AXIS) if not layout.period else ():
        odd += layout.body[grid.kinds[layout.body, column] == WORD].tolist()
    return odd


def _odd_columns(grid: Grid, layout: Layout, rows: Indices) -> Indices:
    """One or two that dwarf the others, as coordinates do; or that lack a heading."""
    columns = layout.value_columns
    unheaded = np.array([not layout.headings[column] for column in columns])
    odd = unheaded if 2 * unheaded.sum() < len(columns) else np.zeros_like(unheaded)
    if len(columns) > signs.FEW and len(rows):
        sample = np.abs(grid.values(rows, columns))
        sizes, whole = np.nan_to_num(np.fmax.reduce(sample)), signs.whole(sample)
        if len(columns) >= 2 * signs.FEW:
            odd |= np.fmin.reduce(sample) > signs.APART * np.sort(sizes)[-signs.FEW]
        # Whole numbers before fractions may be codes.
        odd[0] |= whole[0] and not whole[1:].any() and sizes[0] > signs.WILD * sizes[1:].max()
    return columns[odd]
