"""A corner of the grid as it was read, small enough to show."""

from dataclasses import dataclass

import numpy as np

from pmfviz.io.tables.finding.layout import Layout, Role, Use
from pmfviz.io.tables.grid import Grid
from pmfviz.io.tables.numbers import WORD

_ROWS_AT_AN_EDGE = 5
_COLUMNS_AT_AN_EDGE = 12
_MOST = 60  # rows or columns that are shown for a special role
_LONGEST = 40  # characters of a cell


@dataclass(frozen=True)
class Preview:
    """Rows and columns by their numbers from 1. Without a table, none has a use."""

    shape: tuple[int, int]
    rows: dict[int, Use | None]
    columns: dict[int, Use | None]
    names: dict[int, str]
    cells: list[list[str]]
    faults: set[tuple[int, int]]  # text among the values


def preview_of(grid: Grid, layout: Layout | None) -> Preview:
    """The edges of the file and of the table in it, and the places of doubt."""
    height, width = grid.kinds.shape
    rows = _edges(np.arange(height), _ROWS_AT_AN_EDGE if layout else _MOST // 2)
    columns = _edges(np.arange(width), _COLUMNS_AT_AN_EDGE)
    faults: list[tuple[int, int]] = []
    if layout is not None:
        values = layout.value_columns
        worded = layout.body[(grid.kinds == WORD)[:, values].any(axis=1)[layout.body]]
        for row in worded[:_ROWS_AT_AN_EDGE].tolist():
            faults += [(row, c) for c in values[grid.kinds[row, values] == WORD][:_MOST].tolist()]
        others = np.array(sorted(layout.rows), dtype=np.intp)
        rows |= _edges(layout.body, _ROWS_AT_AN_EDGE) | {row for row, _ in faults}
        rows |= _edges(others[others < layout.body[0]], _ROWS_AT_AN_EDGE)
        rows |= set(others[others > layout.body[0]][: 2 * _ROWS_AT_AN_EDGE].tolist())
        columns |= {*sorted(layout.columns)[:_MOST], *(column for _, column in faults[:_MOST])}
    shown = sorted(columns)
    return Preview(
        (height, width),
        {row + 1: _row_use(layout, row) for row in sorted(rows)},
        {c + 1: layout.columns.get(c, Use(Role.VALUE)) if layout else None for c in shown},
        {column + 1: layout.names[column] for column in shown} if layout else {},
        [[text[:_LONGEST] for text in grid.text(row, shown)] for row in sorted(rows)],
        {(row + 1, column + 1) for row, column in faults},
    )


def _edges(places: np.ndarray, count: int) -> set[int]:
    return {*places[:count].tolist(), *places[-(count // 2 + 1) :].tolist()}


def _row_use(layout: Layout | None, row: int) -> Use | None:
    if layout is None:
        return None
    return Use(Role.VALUE) if row in layout.body else layout.rows.get(row, Use(Role.IGNORED))
