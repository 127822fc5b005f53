"""The columns that hold no values: text, codes, axes, summaries and uncertainties."""

import re

import numpy as np

from pmfviz.arrays import Indices
from pmfviz.io.tables.finding import names, signs
from pmfviz.io.tables.finding.evidence import ENOUGH, Lines, judge
from pmfviz.io.tables.finding.layout import CODES, LABELS, UNCERTAINTIES, Layout, Role, Use
from pmfviz.io.tables.grid import Grid
from pmfviz.io.tables.numbers import ABSENT, BELOW, EMPTY, NUMBER, WORD

BESIDE = Use(Role.IGNORED, "beside the table")
_WORDS_JUDGED = 40
_TYPED_AS_CODE = re.compile(r"0\d+|\d{16,}")  # a number would lose some of these digits
# Such as 5%, $3, (0.2), 1.5 mg, >10, 1.5 ± 0.1, or a number with the other decimal mark.
_NEARLY_A_NUMBER = re.compile(
    r"[-+(]?[$€£]\s?[-\d.,]+\)?|\(?[-+]?\d+([.,]\d+)*\s?[%$€£)-]|>.*"
    r"|[-+]?\d*[.,]\d+([eE][-+]?\d+)? ?[^\W\d]{0,4}|.*\d ?(±|\+/-) ?[\d.,]+"
)


def sort_out_text(grid: Grid, layout: Layout) -> None:
    """Columns that are empty, that lie beside the table, or that hold words."""
    kinds = np.take(grid.kinds.T, layout.body, axis=1)  # counting is quicker along a row
    absent, numbers, words, filled = (
        np.count_nonzero(test(kinds, kind), axis=1)
        for test, kind in (
            (np.equal, ABSENT),
            (np.greater_equal, NUMBER),
            (np.equal, WORD),
            (np.greater, EMPTY),
        )
    )
    unheaded = np.array(layout.headings, dtype=object) == ""
    blank = unheaded & (filled == 0)
    # Blank columns part the grid into blocks, of which the table is the tallest.
    blocks = np.cumsum(blank)
    heights = np.zeros(blocks[-1] + 1)
    np.maximum.at(heights, blocks, filled)
    stray = unheaded & (filled <= np.maximum(absent, filled.max() / signs.WILD))
    layout.give(np.flatnonzero(blank), Use(Role.IGNORED))
    layout.give(np.flatnonzero(numbers + words == 0), Use(Role.IGNORED, "empty"))
    layout.give(np.flatnonzero(stray | (heights[blocks] < signs.MOSTLY * filled.max())), BESIDE)
    worded = np.intersect1d(layout.value_columns, np.flatnonzero(words))
    layout.give([column for column in worded if _holds_labels(grid, layout.body, column)], LABELS)
    layout.give(_typed_as_codes(grid, layout.body, layout.value_columns), CODES)


def _holds_labels(grid: Grid, body: Indices, column: int) -> bool:
    """Words among measurements are faults, which must be reported however many they are."""
    kinds = grid.kinds[body, column]
    words = grid.text(body[kinds == WORD][:_WORDS_JUDGED], column)
    fractions = np.count_nonzero(grid.values(body[kinds == NUMBER], [column]) % 1)
    if fractions >= signs.FEW or BELOW in kinds or _NEARLY_A_NUMBER.fullmatch(words[0]):
        return column == 0 and names.is_axis(words)
    # Ids may mix whole numbers with different words, as faults do not.
    mixed_ids = column == 0 and len(set(words)) >= signs.FEW
    return mixed_ids or np.sum(kinds == WORD) > np.sum(kinds == NUMBER)


def find_column_roles(grid: Grid, layout: Layout) -> None:
    """Of the columns of numbers."""
    columns = layout.value_columns
    headings = [layout.headings[column] for column in columns]
    titles = names.Titles(headings)
    kinds = titles.kinds
    fences = [column for column, use in sorted(layout.columns.items()) if use == LABELS]
    stretches = np.searchsorted(fences, columns)
    headed = kinds != names.NONE
    first = np.argmax(headed)
    codes = [
        np.isin(columns, grid.keys),
        # As pandas and R write their row names.
        (np.arange(len(columns)) < first) & headed[first:].all(),
        names.is_axis(headings) & (kinds != names.NUMERIC),
    ]
    together = stretches == stretches[len(columns) // 2]
    cut_off = ~together & signs.mostly(together)  # by a column of text
    lines = Lines(grid, False, columns, layout.body, columns, titles)
    leaves, uses, doubtful = judge(lines, ENOUGH * np.any(codes, axis=0) + cut_off)
    leaves[-1] &= not leaves.all()
    layout.columns |= {int(columns[place]): uses[place] for place in np.flatnonzero(leaves)}
    layout.odd_columns = columns[doubtful | signs.rare(~headed)].tolist()
    _find_uncertainties(layout)


def _typed_as_codes(grid: Grid, body: Indices, columns: Indices) -> Indices:
    """With leading zeros or very many digits, unless counts are all padded to one width."""
    rows, typed = signs.probe(body, len(columns)), np.zeros(len(columns), dtype=bool)
    places = np.flatnonzero(signs.whole(grid.values(rows, columns)))[: 2 * signs.MANY]
    cells = grid.lines(rows, columns[places]).T
    typed[places] = [any(map(_TYPED_AS_CODE.fullmatch, column)) for column in cells]
    return columns[signs.rare(typed)]


def _find_uncertainties(layout: Layout) -> None:
    """Columns such as "Fe error": one for each feature, or one that names its feature."""
    columns = layout.measured_columns
    headings = np.array(layout.headings, dtype=object)[columns]
    named = names.Titles([*headings]).match(names.SIGMA)
    features = set(headings[~named])
    one_each = named.sum() >= np.isin(columns[~named], layout.value_columns).sum()
    for column, heading in zip(columns[named], headings[named], strict=True):
        if one_each or features.intersection(re.split(r"[\W_]+", heading)):
            layout.give([column], UNCERTAINTIES)
