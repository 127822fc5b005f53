"""What the margins of a table say: the features' names and axis, and the samples' labels."""

from typing import NamedTuple

import numpy as np

from pmfviz.arrays import Array, Indices
from pmfviz.io.tables.finding import signs
from pmfviz.io.tables.finding.layout import ON_REQUEST, Layout, Role, unique_names
from pmfviz.io.tables.finding.names import spelled_axis
from pmfviz.io.tables.finding.rows import titles
from pmfviz.io.tables.finding.scans import REPEAT, STACKED
from pmfviz.io.tables.grid import EXACT_WHOLE, Grid
from pmfviz.io.tables.numbers import EMPTY, NUMBER, WORD

Labels = dict[str, np.ndarray]


class Margins(NamedTuple):
    names: tuple[str, ...]
    labels: Labels
    axis: Array | None
    axis_name: str


def margins(grid: Grid, layout: Layout, transpose: bool) -> Margins:
    if layout.stack is not None:
        feature = next(column for column, use in layout.columns.items() if use == STACKED)
        labels = _row_labels(grid, layout, layout.stack.max(axis=1))
        del labels[layout.names[feature]]
        return _named_down(grid, layout, layout.stack.max(axis=0), feature, labels)
    if transpose:
        labels = _column_labels(grid, layout)
        return _named_down(grid, layout, layout.body, _naming_column(grid, layout), labels)
    return _named_across(grid, layout, _row_labels(grid, layout, layout.body))


def _named_across(grid: Grid, layout: Layout, labels: Labels) -> Margins:
    """Where the features are columns."""
    columns, axes = layout.value_columns, layout.rows_with(Role.AXIS)
    names = [layout.names[column] for column in columns]
    if axes:
        name = titles(grid, np.array(axes))[0]
        return _with_axis(names, labels, grid.values(axes, columns)[0], name)
    if grid.axis is not None:
        return _with_axis(names, labels, grid.axis[columns], grid.axis_name)
    axis, unit = spelled_axis([layout.headings[column] for column in columns])
    return _with_axis(names, labels, axis if signs.ordered(axis) else None, unit)


def _named_down(
    grid: Grid, layout: Layout, rows: Indices, column: int | None, labels: Labels
) -> Margins:
    """Where the features are rows, and `column` names them."""
    if column is None:
        # They keep their numbers when some are left out.
        asked = [row for row, use in layout.rows.items() if use == (Role.IGNORED, ON_REQUEST)]
        numbers = rows + 1 - min([rows[0], *asked])
        return _with_axis([f"feature {number}" for number in numbers], labels, None, "")
    given = grid.text(rows, column)
    names = unique_names(given, "feature")
    if layout.columns[column].role == Role.AXIS:
        axis = grid.values(rows, [column])[:, 0]
        return _with_axis(names, labels, axis, _axis_heading(grid, layout, column))
    # Among labels, bare numbers are codes.
    axis, unit = spelled_axis(given)
    return _with_axis(names, labels, axis if unit and signs.ordered(axis) else None, unit)


def _with_axis(names: list[str], labels: Labels, axis: Array | None, name: str) -> Margins:
    if axis is None or not np.isfinite(axis).all() or signs.counts(axis):
        return Margins(tuple(names), labels, None, "")
    return Margins(tuple(names), labels, axis, name)


def _naming_column(grid: Grid, layout: Layout) -> int | None:
    """An axis says most about a feature, then a label, and a mere count least."""
    axes, first = layout.columns_with(Role.AXIS), layout.value_columns[0]
    labels = [
        column
        for column in layout.columns_with(Role.LABEL)
        if column < first or grid.kinds[layout.body[0], column] == WORD
    ]
    telling = [c for c in axes if not signs.counts(grid.values(layout.body, [c])[:, 0])]
    return next(iter(telling + labels + axes), None)


def _axis_heading(grid: Grid, layout: Layout, column: int) -> str:
    """Where a spectrum's name stood over it, the axis is named in the row below."""
    if REPEAT in layout.columns.values() and not layout.headings[column] and layout.body[0]:
        return grid.text(layout.body[0] - 1, column)[0]
    return layout.headings[column]


def _row_labels(grid: Grid, layout: Layout, rows: Indices) -> Labels:
    """A column that the user left out may still say something of the samples."""
    labels = {}
    for column, use in layout.columns.items():
        kinds = grid.kinds[rows, column]
        left_out = use == (Role.IGNORED, ON_REQUEST) and grid.pixels is None
        if use.role not in (Role.LABEL, Role.AXIS) and not left_out:
            continue
        if use.role == Role.LABEL or np.any((kinds > EMPTY) & (kinds != NUMBER)):
            labels[layout.names[column]] = np.array(grid.text(rows, column), dtype=object)
        else:
            line = grid.values(rows, [column])[:, 0]
            exact = np.all(np.abs(line) < EXACT_WHOLE) and signs.whole(line)
            labels[layout.names[column]] = line.astype(np.int64) if exact else line
    return labels


def _column_labels(grid: Grid, layout: Layout) -> Labels:
    columns, labels = layout.value_columns, {}
    if any(layout.headings[column] for column in columns):
        labels["sample"] = np.array([layout.headings[column] for column in columns], dtype=object)
    for row in layout.rows_with(Role.LABEL, Role.AXIS):
        if row != layout.heading_row:
            title = titles(grid, np.array([row]))[0]
            name = title if title and title not in labels else f"row {row + 1}"
            labels[name] = np.array(grid.text(row, columns), dtype=object)
    return labels
