"""What was kept as values although it is unlike the rest. It may be right, but is never silent."""

import numpy as np

from pmfviz.arrays import Indices
from pmfviz.io.tables.finding import signs
from pmfviz.io.tables.finding.block import Block
from pmfviz.io.tables.finding.layout import LABELS, Layout, Role
from pmfviz.io.tables.grid import Grid
from pmfviz.io.tables.numbers import WORD
from pmfviz.io.tables.table import listed


def doubts(grid: Grid, block: Block, layout: Layout, rows: Indices) -> list[str]:
    """`rows` are some that stand for the whole body."""
    settled = np.zeros(len(grid.kinds), dtype=bool)
    settled[layout.body] = settled[[*layout.rows]] = True
    others = [f"{o[0] + 1} to {o[-1] + 1}" for o in block.others if not settled[o].any()]
    found = [f"Another table was left out, in rows {listed(others)}."] if others else []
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
    """A few that differ from the others in size, in spread, or in where and how they stand."""
    columns = layout.value_columns
    if len(columns) <= signs.FEW or len(rows) < signs.FEW:
        return columns[:0]
    sample = np.nan_to_num(np.abs(grid.values(rows, columns)))
    sizes, whole = sample.mean(axis=0), signs.whole(sample)
    spreads = sample.std(axis=0) / sizes
    headings = [layout.headings[column] for column in columns]
    labels = [c for c, use in layout.columns.items() if use == LABELS and c < np.median(columns)]
    leading = np.arange(len(columns)) == 0
    tests = [
        np.array([not heading for heading in headings]),
        np.array([len(name) > 1 and bool(signs.AXIS_NAME.fullmatch(name)) for name in headings]),
        columns < max(labels, default=0),  # cut off from the others by text
        (sizes > signs.APART * np.sort(sizes)[-signs.FEW]) & (len(columns) >= 2 * signs.FEW),
        leading & whole & (whole.sum() == 1) & (sizes > signs.WILD * sizes[1:].max()),  # codes?
        leading & (signs.WILD * spreads < spreads[1:].min()),  # a setting?
    ]
    return columns[np.any([test & (2 * test.sum() < len(test)) for test in tests], axis=0)]
