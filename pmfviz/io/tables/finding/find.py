"""Find the table in a grid, and let the user overrule each guess."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from pmfviz.errors import InputError
from pmfviz.io.tables.finding import signs
from pmfviz.io.tables.finding.block import Block, find_block
from pmfviz.io.tables.finding.columns import doubt_wild_columns, find_column_roles
from pmfviz.io.tables.finding.headings import find_heading, headings_in
from pmfviz.io.tables.finding.keys import REPEAT
from pmfviz.io.tables.finding.layout import ON_REQUEST, Layout, Role, Use, unique_names
from pmfviz.io.tables.finding.rows import (
    doubt_wild_ends,
    find_row_roles,
    take_in_faulty_ends,
    titles,
)
from pmfviz.io.tables.grid import Grid
from pmfviz.io.tables.numbers import EMPTY, NUMBER

Wishes = Mapping[Any, str]  # roles by name, by number from 1, or by a range such as "3-7"


@np.errstate(all="ignore")  # a sign that overflows is simply not shown
def find_layout(
    grid: Grid,
    header: bool | None,
    rows: Wishes,
    columns: Wishes,
    transpose: bool,
    features: Collection[str] = (),
) -> Layout:
    """Any column that is named among `features` holds values."""
    if transpose and grid.texts is None:
        rows, columns = _features_as_rows(rows, columns)
    width = grid.kinds.shape[1]
    row_wishes = _row_wishes(grid, rows)
    kept = [row for row, role in row_wishes.items() if role == Role.VALUE]
    taken = {row: Use(role, ON_REQUEST) for row, role in row_wishes.items() if role != Role.VALUE}
    block = _block(grid, np.array([*taken], dtype=np.intp))
    layout = Layout(block.body, rows=dict(taken), pixels=grid.pixels)
    naming = layout.rows_with(Role.LABEL) or layout.rows_with(Role.AXIS)
    layout.heading_row = naming[0] if naming else None
    if grid.names is None and not layout.rows_with(Role.LABEL):
        find_heading(grid, block, layout, False if int(block.body[0]) in kept else header)
    sample = signs.probe(grid, layout.body, block.columns[-1])
    if grid.pixels is None:
        find_row_roles(grid, block, layout, sample)
    layout.body = np.union1d(layout.body, kept).astype(np.intp) if kept else layout.body
    layout.rows = {row: use for row, use in layout.rows.items() if row not in kept}
    layout.heading_row = None if layout.heading_row in kept else layout.heading_row
    sample = sample[np.isin(sample, layout.body)]

    layout.headings = list(grid.names or [""] * width)
    if layout.heading_row is not None:
        layout.headings = headings_in(grid, layout.heading_row, sample)
    word = "column" if grid.pixels is None else "feature"
    layout.names = unique_names(layout.headings, word)
    wished = _resolved(columns, layout.names, "column", word)
    known = set(features)
    wished |= {c: Role.VALUE for c, heading in enumerate(layout.headings) if heading in known}
    layout.columns = {column: Use(Role.IGNORED, why) for column, why in grid.unused.items()}
    layout.columns |= {column: Use(role, ON_REQUEST) for column, role in wished.items()}
    find_column_roles(grid, layout, sample)
    layout.columns |= {column: Use(role, ON_REQUEST) for column, role in wished.items()}
    layout.columns = {c: use for c, use in sorted(layout.columns.items()) if use.role != Role.VALUE}
    if REPEAT in layout.columns.values():
        _name_pairs(layout)
    if not len(layout.value_columns):
        raise InputError("No column of measurements is left. Give one the role 'value'.")

    take_in_faulty_ends(grid, block, layout)
    doubt_wild_columns(grid, layout, sample)
    doubt_wild_ends(grid, layout, sample)
    _account_for_the_rest(grid, block, layout)
    return layout


def _features_as_rows(rows: Wishes, columns: Wishes) -> tuple[Wishes, Wishes]:
    """The features of a transposed array can be left out by the names that they get."""
    named = {key: role for key, role in columns.items() if str(key).startswith("feature ")}
    rest = {key: role for key, role in columns.items() if key not in named}
    return {**rows, **{key.removeprefix("feature "): role for key, role in named.items()}}, rest


def _block(grid: Grid, taken: np.ndarray) -> Block:
    if grid.texts is not None and grid.names is None:
        return find_block(grid, taken)
    # An array or a data frame is a block already.
    height = len(grid.kinds)
    body = np.setdiff1d(np.arange(height), taken, assume_unique=True)
    columns = np.flatnonzero(grid.kinds.max(axis=0, initial=EMPTY) >= NUMBER)
    if not len(body) or not len(columns):
        raise InputError("No column of numbers was found. Save the table as plain numbers.")
    return Block(body, columns, np.ones(height, dtype=bool), [])


def _row_wishes(grid: Grid, wishes: Wishes) -> dict[int, Role]:
    rows = np.arange(len(grid.kinds))
    by_number = all(re.fullmatch(r"\d+(-\d+)?", str(key)) for key in wishes)
    return _resolved(wishes, range(len(rows)) if by_number else titles(grid, rows), "row", "row")


def _resolved(wishes: Wishes, names: Sequence[Any], what: str, word: str) -> dict[int, Role]:
    """A name comes before a number that is spelled the same."""
    found: dict[int, Role] = {}
    for key, role in wishes.items():
        if role not in tuple(Role):
            raise InputError(f"{role!r} is no role. Choose from: {', '.join(Role)}.")
        span = re.fullmatch(rf"(?:{what} |{word} )?(\d{{1,9}})(?:-(\d{{1,9}}))?", str(key))
        if isinstance(key, str) and key and not isinstance(names, range) and key in names:
            found[names.index(key)] = Role(role)
        elif span and 1 <= int(span[1]) <= int(span[2] or span[1]) <= len(names):
            found |= dict.fromkeys(range(int(span[1]) - 1, int(span[2] or span[1])), Role(role))
        else:
            first = [name for name in names[:8] if isinstance(name, str) and name]
            listed = f" The first are: {', '.join(first)}." if first else ""
            raise InputError(f"There is no {what} {key!r} among {len(names):,}.{listed}")
    return found


def _name_pairs(layout: Layout) -> None:
    """Where each spectrum brings its axis, its name stands over that axis."""
    for column in layout.value_columns.tolist():
        if column and not layout.headings[column]:
            layout.headings[column - 1 : column + 1] = ["", layout.headings[column - 1]]
    layout.names = unique_names(layout.headings, "column")


def _account_for_the_rest(grid: Grid, block: Block, layout: Layout) -> None:
    for rows in block.others:
        if not np.isin(rows, layout.body).all():
            layout.doubts.append(
                f"Another table, in rows {rows[0] + 1} to {rows[-1] + 1}, was left out: give those "
                "rows the role 'value' to add it."
            )
    rest = block.filled.copy()
    rest[layout.body] = False
    for row in np.flatnonzero(rest).tolist():
        place = "above" if row < layout.body[0] else "below" if row > layout.body[-1] else "within"
        layout.rows.setdefault(row, Use(Role.IGNORED, f"text {place} the table"))
