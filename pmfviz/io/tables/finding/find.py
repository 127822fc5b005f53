"""Find the table in a grid: the block, its names, then the role of each row and column."""

import warnings
from collections.abc import Collection

import numpy as np
import pandas as pd

from pmfviz.errors import InputError
from pmfviz.io.tables.finding.block import Block, find_block
from pmfviz.io.tables.finding.columns import find_column_roles, sort_out_text
from pmfviz.io.tables.finding.headings import find_names
from pmfviz.io.tables.finding.layout import Layout, Role, Use
from pmfviz.io.tables.finding.rows import find_row_roles, review_rows
from pmfviz.io.tables.finding.scans import find_map, find_pairs, find_stack
from pmfviz.io.tables.finding.wishes import (
    Wishes,
    wished_columns,
    wished_rows,
    with_features_as_rows,
)
from pmfviz.io.tables.grid import Grid


def find_layout(
    grid: Grid,
    header: bool | None,
    rows: Wishes,
    columns: Wishes,
    transpose: bool,
    features: Collection[str],
) -> Layout:
    """The user's wishes overrule each guess. A column named among `features` holds values."""
    if transpose and grid.texts is None:
        rows, columns = with_features_as_rows(rows, columns)
    wished = wished_rows(grid, rows)
    kept = [row for row, use in wished.items() if use.role == Role.VALUE]
    taken = {row: wished[row] for row in wished.keys() - kept}
    guessing = grid.pixels is None  # a cube has only pixels and bands
    # A sign that overflows, or has no numbers to go by, is simply not shown.
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        block = find_block(grid, np.array([*taken], dtype=np.intp))
        layout = Layout(block.body, rows=taken, pixels=grid.pixels)
        find_names(grid, block, layout, header if guessing and block.body[0] not in kept else False)
        if guessing:
            find_row_roles(grid, layout, block.columns)
            find_pairs(grid, layout, block.columns, insisting=not columns)
        layout.take_back(kept)
        if not len(layout.body):
            raise InputError("No row of measurements is left. Give one the role 'value'.")
        known = np.flatnonzero(pd.Index(layout.headings).isin(features)).tolist()
        given = dict.fromkeys(known, Use(Role.VALUE)) | wished_columns(layout.names, columns)
        _settle_columns(grid, layout, given, guessing)
    review_rows(grid, layout, transpose)
    _account_for_the_rest(block, layout)
    return layout


def _settle_columns(grid: Grid, layout: Layout, given: dict[int, Use], guessing: bool) -> None:
    layout.columns |= {column: Use(Role.IGNORED, why) for column, why in grid.unused.items()}
    layout.overrule(given)
    sort_out_text(grid, layout)
    if guessing and len(layout.value_columns):
        find_stack(grid, layout, given)
        find_map(grid, layout)
        find_column_roles(grid, layout)
    layout.overrule(given)
    if not len(layout.value_columns):
        raise InputError("No column of measurements is left. Give one the role 'value'.")


def _account_for_the_rest(block: Block, layout: Layout) -> None:
    rest = block.filled.copy()
    rest[layout.body] = rest[[*layout.rows]] = False
    layout.other_tables = block.others[rest[block.others]].tolist()
    rows = np.flatnonzero(rest)
    for row, side in zip(rows.tolist(), np.searchsorted(layout.body[[0, -1]], rows), strict=True):
        place = ("above", "within", "below")[side]
        layout.rows[row] = Use(Role.IGNORED, f"text {place} the table")
