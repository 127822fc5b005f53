"""The rows at either end of a block that are no samples: limits, settings and statistics."""

import numpy as np

from pmfviz.arrays import Indices
from pmfviz.io.tables.finding import signs
from pmfviz.io.tables.finding.block import Block
from pmfviz.io.tables.finding.layout import Layout, Role, Use
from pmfviz.io.tables.grid import Grid
from pmfviz.io.tables.numbers import EMPTY, NUMBER, WORD

_EDGE = 12  # rows at each end
_MOST_FAULTY = 1_000  # rows at each end; enough to report
_LABELS_COMPARED = 40
_STATISTIC_CELLS = 200_000
_SUMMARY = Use(Role.IGNORED, "a summary of the others")


def find_row_roles(grid: Grid, block: Block, layout: Layout, rows: Indices) -> None:
    """`rows` are some that stand for the whole body."""
    _take_out_summaries(grid, block, layout)
    _take_out_leaders(grid, block, layout, rows)


def titles(grid: Grid, rows: Indices) -> list[str]:
    """Each row's first cell, if that is a word."""
    first = (grid.kinds[rows] > EMPTY).argmax(axis=1)
    worded = grid.kinds[rows, first] == WORD
    found = np.full(len(rows), "", dtype=object)
    found[worded] = grid.text(rows[worded], first[worded])
    return found.tolist()


def odd_titles(grid: Grid, body: Indices, count: int) -> list[bool]:
    """For the first rows: whether each has a title without a digit, where samples have one."""
    found = titles(grid, body[: count + _LABELS_COMPARED])
    numbered = np.array([not title or any(map(str.isdigit, title)) for title in found])
    usual = signs.mostly(numbered[count:])
    return [usual and not each for each in numbered[:count]]


def take_in_ends(grid: Grid, block: Block, layout: Layout) -> bool:
    """Add the rows that touch the block and are samples too; say whether there were any."""
    columns, added = np.intersect1d(layout.value_columns, block.columns), []
    for rows in (range(block.body[0] - 1, -1, -1), range(block.body[-1] + 1, len(grid.kinds))):
        for row in rows[:_MOST_FAULTY]:
            if row in layout.rows or not _is_sample(grid, layout, row, columns):
                break
            added.append(row)
    if added:
        layout.body = np.union1d(layout.body, added)
    return bool(added)


def _is_sample(grid: Grid, layout: Layout, row: int, columns: Indices) -> bool:
    """A word for one of its values must be reported, and a word among numeric ids is an id."""
    kinds, title = grid.kinds[row, columns], titles(grid, np.array([row]))[0]
    numbers = int(np.count_nonzero(kinds >= NUMBER))
    if not numbers or title.startswith("#"):
        return False
    if WORD not in kinds and title:
        return numbers == len(columns) > 1  # with one number, it is a setting
    # Under the names, any row with a value is a sample; elsewhere it may be a note.
    if layout.heading_row is not None and layout.heading_row < row < layout.body[0]:
        return True
    return WORD in kinds and (2 * numbers >= len(columns) or bool(kinds.min() > EMPTY))


def _take_out_summaries(grid: Grid, block: Block, layout: Layout) -> None:
    """From the first total or statistic near the end, and totals by name anywhere."""
    body = layout.body
    last = titles(grid, body[-_LABELS_COMPARED:])
    for count in range(min(_EDGE, len(body) - 2), 0, -1):
        title, closing = last[-count], last[-count:]
        if all(map(_is_plain_word, closing)) and last.count(title) == 1:
            named = signs.SUMMARY_NAME.fullmatch(title)
            if named or _summarises_the_rest(grid, body[-count::-1], block.columns):
                layout.take_out(body[-count:].tolist(), _SUMMARY)
                break
    worded = layout.body[grid.kinds[layout.body, 0] == WORD]
    totals = [*map(signs.SUMMARY_NAME.fullmatch, grid.text(worded, 0))]
    if 0 < (count := len(totals) - totals.count(None)) <= len(layout.body) / 2:
        layout.take_out(worded[np.array(totals, dtype=bool)].tolist(), _SUMMARY)


def _is_plain_word(title: str) -> bool:
    return bool(title) and not title[-1].isdigit()


def _take_out_leaders(grid: Grid, block: Block, layout: Layout, rows: Indices) -> None:
    """Rows between the names and the samples, such as detection limits or exposure times."""
    body, columns = layout.body, np.setdiff1d(block.columns, [*layout.columns]).astype(np.intp)
    count = min(_EDGE, len(body) // 2)
    others = grid.values(rows[rows >= body[count]], columns)
    least = np.fmin.reduce(others, initial=np.nan)
    first = body[:count].tolist(), titles(grid, body[:count]), odd_titles(grid, body, count)
    for row, title, odd_title in zip(*first, strict=True):
        line = grid.values([row], columns)[0]
        wild = len(others) > signs.FEW and signs.mostly(signs.beyond(line, others, signs.WILD))
        flat = len(line) >= signs.FEW and (np.all(line < least) or np.all(line == line[0]))
        if signs.LIMIT_NAME.fullmatch(title):
            layout.limit_row = row
            layout.take_out([row], Use(Role.IGNORED, "detection limits"))
        elif signs.CODE_NAME.fullmatch(title) and 2 * len(np.unique(line)) <= len(line):
            layout.take_out([row], Use(Role.LABEL, "codes"))
        elif odd_title and signs.SIGMA_NAME.fullmatch(title):
            layout.take_out([row], Use(Role.UNCERTAINTY, "uncertainties"))
        elif odd_title and _summarises_the_rest(grid, body[body >= row], columns):
            layout.take_out([row], _SUMMARY)
        elif (odd_title and (wild or flat)) or (wild and not block.filled[row + 1]):
            layout.take_out([row], Use(Role.IGNORED, "unlike the samples"))
        else:
            break


def _summarises_the_rest(grid: Grid, rows: Indices, columns: Indices) -> bool:
    """Whether the first of these rows is a statistic of the others."""
    lines = grid.values(rows, columns[-max(signs.FEW, _STATISTIC_CELLS // len(rows)) :])
    return signs.is_statistic(lines[0], lines[1:])
