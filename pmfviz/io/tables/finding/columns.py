"""The role of each column: from its content first, and from its name where content is silent."""

import re

import numpy as np

from pmfviz.arrays import Indices
from pmfviz.io.tables.finding import signs
from pmfviz.io.tables.finding.candidates import Candidates
from pmfviz.io.tables.finding.headings import spelled_axis
from pmfviz.io.tables.finding.keys import find_keys
from pmfviz.io.tables.finding.layout import LABELS, Layout, Role, Use
from pmfviz.io.tables.finding.scans import find_map, find_stack
from pmfviz.io.tables.grid import Grid
from pmfviz.io.tables.numbers import ABSENT, BELOW, EMPTY, NUMBER, WORD, is_number

BESIDE = Use(Role.IGNORED, "beside the table")
_SUMMARY = Use(Role.LABEL, "a summary of the others")

_WITH_UNIT = re.compile(
    r"[-+(]?[$€£]\s?[-\d.,]+\)?|\(?[-+]?\d+([.,]\d+)*\s?[%$€£)-]|[-+]?\d*[.,]\d+ ?[^\W\d]{1,4}"
    r"|>.*|.*\d ?(±|\+/-) ?[\d.,]+"
)
_LAST_SUMMARIES = 8  # columns
_ROWS_JUDGED = 40
_FULL_HEIGHT = 0.75
_TOTAL_SLACK = 0.02  # of a column that is named as a total


def find_column_roles(grid: Grid, layout: Layout, rows: Indices) -> None:
    """`rows` are some that stand for the whole body."""
    _sort_out_text(grid, layout)
    if grid.pixels is not None:
        return  # a cube's columns are bands
    if len(layout.value_columns):
        find_stack(grid, layout)
    columns = layout.value_columns
    sample = grid.values(rows, columns)
    for step in (find_map, find_keys, _find_unlike_names, _find_summaries):
        left = ~np.isin(columns, [*layout.columns])
        if left.sum() > 1:
            step(Candidates(grid, layout, rows, columns[left], sample[:, left]))
    _find_uncertainties(layout)


def _sort_out_text(grid: Grid, layout: Layout) -> None:
    """Columns that are empty, that lie beside the table, or that hold words."""
    kinds = grid.kinds[layout.body[0] : layout.body[-1] + 1]
    inside = np.isin(np.arange(layout.body[0], layout.body[-1] + 1), layout.body)[:, None]
    numbers, words, filled = (
        np.count_nonzero(test(kinds, kind) & inside, axis=0)
        for test, kind in ((np.greater_equal, NUMBER), (np.equal, WORD), (np.greater, EMPTY))
    )
    unheaded = np.array([not heading for heading in layout.headings])
    blank = unheaded & (filled == 0)
    # Blank columns part the grid into blocks, of which the table is the tallest.
    blocks = np.cumsum(blank)
    heights = np.zeros(blocks[-1] + 1)
    np.maximum.at(heights, blocks, filled)
    short = heights[blocks] < _FULL_HEIGHT * filled.max()
    stray = unheaded & (signs.WILD * filled <= filled.max())
    for column in np.flatnonzero(short | (2 * numbers <= len(layout.body))).tolist():
        if column in layout.columns:
            continue
        if not numbers[column] + words[column]:
            layout.columns[column] = Use(Role.IGNORED, "" if blank[column] else "empty")
        elif short[column] or stray[column]:
            layout.columns[column] = BESIDE
        elif words[column] > numbers[column] and not _is_measured(grid, layout.body, column):
            layout.columns[column] = LABELS
        elif unheaded[column] and signs.mostly(grid.kinds[layout.body, column] == ABSENT):
            layout.columns[column] = BESIDE


def _is_measured(grid: Grid, body: Indices, column: int) -> bool:
    """Whether a column of mostly words still holds measurements, which must not be lost."""
    kinds = grid.kinds[body, column]
    fractions = np.count_nonzero(grid.values(body[kinds == NUMBER], [column]) % 1)
    words = grid.text(body[kinds == WORD][:_ROWS_JUDGED], column)
    with_units = _WITH_UNIT.fullmatch(words[0]) and not signs.is_ordered(spelled_axis(words)[0])
    other_mark = column > 0 and all(map(is_number, words))
    return bool(fractions >= signs.FEW or BELOW in kinds or with_units or other_mark)


def _find_unlike_names(columns: Candidates) -> None:
    """Beside a spectrum whose names are its axis, a column with another name is no part of it."""
    axis, _ = spelled_axis(columns.headings)
    off = np.isnan(axis)
    if signs.mostly(~off) and (~off).sum() >= signs.ORDERED_BY_DESIGN and signs.is_ordered(axis):
        for index in np.flatnonzero(off).tolist():
            columns.give(index, Use(Role.LABEL, "not on the axis"))


def _find_summaries(columns: Candidates) -> None:
    """A total or mean of the columns before it, and the statistics that follow it."""
    sample, headings = columns.sample[:_ROWS_JUDGED], columns.headings
    named = columns.named(signs.SUMMARY_NAME)
    closing = np.arange(len(headings)) >= max(signs.FEW, len(headings) - _LAST_SUMMARIES)
    start = None
    for index in np.flatnonzero(named | closing).tolist():
        if not re.fullmatch(r"\D+", headings[index]) or index < 2:
            continue
        line, before = sample[:, index], sample[:, : start or index].T
        total, size = np.nansum(before, axis=0), np.nansum(np.abs(before), axis=0)
        gaps = (np.abs(line * share - total) for share in (1, len(before)))
        near = named[index] and any(signs.mostly(gap <= _TOTAL_SLACK * size) for gap in gaps)
        spread = start is not None and signs.SIGMA_NAME.fullmatch(headings[index])
        if near or spread or signs.is_statistic(line, before):
            columns.give(index, _SUMMARY)
            start = start or index


def _find_uncertainties(layout: Layout) -> None:
    """Columns such as "Fe error": several of them, or one that names its feature."""
    columns = layout.value_columns.tolist()
    named = [c for c in columns[1:] if signs.SIGMA_NAME.fullmatch(layout.headings[c])]
    others = {layout.headings[column] for column in set(columns) - set(named)}
    for column in named:
        words = re.split(r"[\W_]+", layout.headings[column])
        if len(named) <= len(others) and (len(named) > 1 or len(others) == 1 or others & {*words}):
            layout.columns[column] = Use(Role.UNCERTAINTY, "uncertainties")
