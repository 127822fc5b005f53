"""Find the table in a grid: the block, its names, then the role of each row and column."""

from collections.abc import Collection

import numpy as np

from pmfviz.arrays import Indices
from pmfviz.errors import InputError
from pmfviz.io.tables.finding import signs
from pmfviz.io.tables.finding.block import Block, find_block
from pmfviz.io.tables.finding.columns import find_column_roles
from pmfviz.io.tables.finding.doubts import doubts
from pmfviz.io.tables.finding.headings import BESIDE_NAMES, find_heading, headings_in
from pmfviz.io.tables.finding.keys import REPEAT
from pmfviz.io.tables.finding.layout import LABELS, Layout, Role, Use, unique_names
from pmfviz.io.tables.finding.rows import find_row_roles, take_in_ends
from pmfviz.io.tables.finding.wishes import (
    Wishes,
    wished_columns,
    wished_rows,
    with_features_as_rows,
)
from pmfviz.io.tables.grid import Grid
from pmfviz.io.tables.numbers import WORD


@np.errstate(all="ignore")  # a sign that overflows is simply not shown
def find_layout(
    grid: Grid,
    header: bool | None,
    rows: Wishes,
    columns: Wishes,
    transpose: bool,
    features: Collection[str] = (),
) -> Layout:
    """The user's wishes overrule each guess. A column named among `features` holds values."""
    if transpose and grid.texts is None:
        rows, columns = with_features_as_rows(rows, columns)
    wished = wished_rows(grid, rows)
    kept = [row for row, use in wished.items() if use.role == Role.VALUE]
    taken = {row: use for row, use in wished.items() if use.role != Role.VALUE}
    block = find_block(grid, np.array([*taken], dtype=np.intp))
    layout = Layout(block.body, rows=taken, pixels=grid.pixels)
    naming = layout.rows_with(Role.LABEL) or layout.rows_with(Role.AXIS)
    layout.heading_row = naming[0] if naming else None
    if grid.names is None and not layout.rows_with(Role.LABEL):
        find_heading(grid, block, layout, False if block.body[0] in kept else header)
    if transpose:
        _label_samples(grid, block, layout)
    sample = signs.probe(grid, layout.body)

    sample = _settle_rows(grid, block, layout, sample, kept)
    _settle_columns(grid, layout, sample, columns, features)
    if not layout.period and take_in_ends(grid, block, layout):
        sample = _settle_rows(grid, block, layout, sample, kept)
    if grid.pixels is None:
        layout.doubts = doubts(grid, block, layout, sample)
    _account_for_the_rest(block, layout)
    return layout


def _label_samples(grid: Grid, block: Block, layout: Layout) -> None:
    """Where samples are columns, a row beside their names may give their groups."""
    for row, use in layout.rows.items():
        texts = set(grid.text(row, block.columns[1:])) if use == BESIDE_NAMES else {""}
        if len(texts) > 1 and grid.kinds[row, 0] == WORD and block.columns[0] > 0:
            layout.rows[row] = LABELS


def _settle_rows(
    grid: Grid, block: Block, layout: Layout, sample: Indices, kept: list[int]
) -> Indices:
    """Gives those rows of the `sample` that are still in the body."""
    if grid.pixels is None:
        find_row_roles(grid, block, layout, sample)
    if kept:
        layout.body = np.union1d(layout.body, kept)
        layout.rows = {row: layout.rows[row] for row in layout.rows.keys() - kept}
        layout.heading_row = None if layout.heading_row in kept else layout.heading_row
    return sample[np.isin(sample, layout.body)]


def _settle_columns(
    grid: Grid, layout: Layout, sample: Indices, wishes: Wishes, features: Collection[str]
) -> None:
    layout.headings = list(grid.names or [""] * grid.kinds.shape[1])
    if layout.heading_row is not None:
        layout.headings = headings_in(grid, layout.heading_row, sample)
    layout.names = unique_names(layout.headings, "column" if grid.pixels is None else "feature")
    known = set(features)
    wished = {c: Use(Role.VALUE) for c, heading in enumerate(layout.headings) if heading in known}
    wished |= wished_columns(layout.names, wishes)
    layout.columns = {column: Use(Role.IGNORED, why) for column, why in grid.unused.items()}
    layout.columns |= wished
    find_column_roles(grid, layout, sample)
    uses = sorted((layout.columns | wished).items())
    layout.columns = {column: use for column, use in uses if use.role != Role.VALUE}
    if not len(layout.value_columns):
        raise InputError("No column of measurements is left. Give one the role 'value'.")
    if REPEAT in layout.columns.values():
        _name_pairs(layout)


def _name_pairs(layout: Layout) -> None:
    """Where each spectrum brings its axis, its name stands over that axis."""
    for column in layout.value_columns.tolist():
        if column and not layout.headings[column]:
            layout.headings[column - 1 : column + 1] = ["", layout.headings[column - 1]]
    layout.names = unique_names(layout.headings, "column")


def _account_for_the_rest(block: Block, layout: Layout) -> None:
    rest = block.filled.copy()
    rest[layout.body] = False
    for row in np.flatnonzero(rest).tolist():
        place = "above" if row < layout.body[0] else "below" if row > layout.body[-1] else "within"
        layout.rows.setdefault(row, Use(Role.IGNORED, f"text {place} the table"))
