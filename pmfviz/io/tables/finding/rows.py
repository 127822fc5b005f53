"""The rows of a block that are no samples: an axis, limits, settings and statistics."""

import numpy as np

from pmfviz.arrays import Indices
from pmfviz.io.tables.finding import names, signs
from pmfviz.io.tables.finding.evidence import Lines, judge
from pmfviz.io.tables.finding.layout import (
    AXIS,
    BESIDE_NAMES,
    CODES,
    INDEX,
    LABELS,
    POSITION,
    SUMMARY,
    UNCERTAINTIES,
    Layout,
    Role,
    Use,
)
from pmfviz.io.tables.grid import Grid
from pmfviz.io.tables.numbers import WORD

_UNLIKE = Use(Role.IGNORED, "unlike the samples")
_TOTALS = Use(Role.IGNORED, SUMMARY.reason)
_AS_A_ROW = {CODES: _UNLIKE, POSITION: _UNLIKE, SUMMARY: _TOTALS, INDEX: AXIS}


def titles(grid: Grid, rows: Indices) -> list[str]:
    """Each row's first word, if it has one."""
    words = grid.kinds[rows] == WORD
    first, worded = words.argmax(axis=1), words.any(axis=1)
    found = np.full(len(rows), "", dtype=object)
    found[worded] = grid.text(rows[worded], first[worded])
    return found.tolist()


def rows_as_lines(grid: Grid, body: Indices, columns: Indices) -> Lines:
    some = signs.probe(body, signs.PROBED)
    judged = np.unique([*body[: signs.EDGE], *some, *body[-signs.EDGE :]])
    return Lines(grid, True, body, columns, judged, names.Titles(titles(grid, judged)))


def find_row_roles(grid: Grid, layout: Layout, columns: Indices) -> None:
    """Takes rows from either end, and totals from anywhere."""
    lines = rows_as_lines(grid, layout.body, columns)
    # Under the names a sample is due, so it takes an odd title for a row's place to count.
    odd = lines.titles.odd
    stated = odd & lines.titles.match(names.SIGMA)
    leaves, uses, doubtful = judge(lines, stated.astype(int), may_lead=odd)
    # Only a row with a title of its own can leave, but for an axis under the names.
    titled = lines.titles.single & (odd | (lines.titles.kinds == names.PLAIN))
    titled[0] |= layout.heading_row is not None and lines.titles.kinds[0] == names.NONE
    top, bottom = signs.run(leaves & titled), len(leaves) - signs.run((leaves & titled)[::-1])
    if top < bottom:
        for place in [*range(top), *range(bottom, len(leaves))]:
            use = UNCERTAINTIES if stated[place] and place < top else uses[place]
            layout.take_out([lines.judged[place]], _AS_A_ROW.get(use, use))
        ends = np.unique([top, bottom - 1])
        doubtful[bottom - 1] |= odd[bottom - 1] and bottom < len(odd)  # one more statistic?
        layout.odd_rows = lines.judged[ends[(doubtful | leaves)[ends]]].tolist()
    worded = layout.body[grid.kinds[layout.body, 0] == WORD]
    layout.take_out(worded[names.Titles(grid.text(worded, 0)).match(names.SUMMARY)], _TOTALS)


def review_rows(grid: Grid, layout: Layout, transpose: bool) -> None:
    """What shows only once the columns have their roles."""
    columns = layout.value_columns
    for row, use in [*layout.rows.items()]:
        # What seemed a title may be a fault among the values, which must be reported.
        if use in (_UNLIKE, AXIS) and WORD in grid.kinds[row, columns]:
            layout.take_back([row])
        # Where samples are columns, a row beside their names may give their groups.
        elif transpose and use in (_UNLIKE, BESIDE_NAMES) and len({*grid.text(row, columns)}) > 1:
            layout.rows[row] = LABELS
    for column in layout.columns_with(Role.AXIS):
        layout.odd_rows += layout.body[grid.kinds[layout.body, column] == WORD].tolist()
    if layout.stack is not None:
        layout.odd_rows = []  # its rows are no samples
