"""The largest regular block of numbers in a grid."""

import re
from typing import NamedTuple

import numpy as np

from pmfviz.arrays import Indices, Mask
from pmfviz.errors import InputError
from pmfviz.io.tables.finding import signs
from pmfviz.io.tables.grid import Grid
from pmfviz.io.tables.numbers import ABSENT, EMPTY, MISSING, NUMBER, WORD

# Excel's errors start with # too.
_REMARK = re.compile(r"#(?!N/?[ABDV]|\S+[!?]).*|[-=_*+~ ]+", re.DOTALL)


class Block(NamedTuple):
    body: Indices
    columns: Indices  # those that are full of numbers
    filled: Mask  # for each row of the grid: whether it holds anything
    settings: Mask  # and whether it is a name with its value
    others: Indices  # the rows of any other tables of the same kind


def find_block(grid: Grid, taken: Indices) -> Block:
    """The rows that are `taken` have another role already."""
    free = np.ones(len(grid.kinds), dtype=bool)
    free[taken] = False
    counts = np.count_nonzero(grid.kinds >= NUMBER, axis=1) * free
    if not counts.any():
        raise InputError("No column of numbers was found. Save the table as plain numbers.")
    if grid.is_table:
        columns = np.flatnonzero(grid.kinds.max(axis=0) >= NUMBER)
        return Block(np.flatnonzero(free), columns, np.ones_like(free), ~free, taken[:0])
    columns = _numeric_columns(grid.kinds[_rich(counts)])
    kinds = grid.kinds[:, columns]
    numbers, words = (kinds >= NUMBER).sum(axis=1) * free, (kinds == WORD).sum(axis=1) * free
    filled = grid.kinds.max(axis=1) > EMPTY
    clean = (words == 0) & (kinds[:, -1] != ABSENT)
    solid = _rich(numbers * clean if (numbers * clean).any() else numbers)
    text = filled & free & (numbers <= words) & ~solid
    # A sample's name may start with # too, and its missing cells may be dashes.
    sample = solid | (_rich(numbers) & (columns[0] > 0))
    outside = np.any(grid.kinds == WORD, axis=1) | (np.cumsum(solid) == 0)
    remarks = _remarks(grid, np.flatnonzero(filled & outside & ~sample))
    first, last, breaks, others = _extent(grid, columns, solid, text & ~remarks, filled)

    # Rows with gaps or faults at either end belong to the table, as far as they touch it.
    gappy = clean & (kinds.max(axis=1) >= MISSING)
    faulty = (numbers > 0) & ((kinds.min(axis=1) > EMPTY) | _rich(numbers))
    settings, skipped = _settings(grid, first, last), remarks | ~free
    loose = ((gappy | faulty) & ~settings) | skipped
    first -= signs.run(loose[:first][::-1])
    last += signs.run(loose[last + 1 :])
    inside = first + np.flatnonzero((filled & ~skipped & ~breaks)[first : last + 1])
    return Block(inside, columns, filled, settings, others)


def _rich(counts: np.ndarray) -> Mask:
    """The rows with over half as many numbers as the row of a typical number has."""
    share = np.cumsum(np.bincount(counts) * np.arange(counts.max() + 1))
    return np.asarray(counts > np.searchsorted(share, share[-1] / 2) / 2)


def _numeric_columns(kinds: np.ndarray) -> Indices:
    numbers = (kinds >= NUMBER).sum(axis=0)
    merit = np.where(numbers, numbers - signs.FEW * (kinds == WORD).sum(axis=0), -np.inf)
    return np.flatnonzero(merit >= min(merit.max(), merit.max() / 2))


def _remarks(grid: Grid, rows: Indices) -> Mask:
    """Which of these rows are comments, or rules of dashes."""
    remarks = np.zeros(len(grid.kinds), dtype=bool)
    starts = grid.lines(rows, range(min(signs.EDGE, grid.kinds.shape[1])))
    remarks[rows] = [bool(_REMARK.fullmatch("".join(cells))) for cells in starts]
    return remarks


def _settings(grid: Grid, first: int, last: int) -> Mask:
    """Rows of a name and one number, if there are several and none lies within the table."""
    pairs = np.all(grid.kinds[:, :2] == [WORD, NUMBER], axis=1)
    pairs &= (grid.kinds > EMPTY).sum(axis=1) == 2
    return pairs & (pairs.sum() > 1 and not pairs[first : last + 1].any())


def _extent(
    grid: Grid, columns: Indices, solid: Mask, text: Mask, filled: Mask
) -> tuple[int, int, Mask, Indices]:
    """The first and last `solid` row, the breaks of page or section, and other tables' rows.

    Text cuts the rows into runs, and the runs that are like the longest are the table. So no rows
    are lost to a failed measurement among them: that row stays inside, and is reported.
    """
    rows = np.flatnonzero(solid)
    worded = text & (grid.kinds[:, columns] == WORD).any(axis=1)
    runs = np.cumsum(worded)[rows]
    rows = rows[np.isin(runs, _like_the_longest(grid, columns, rows, runs))]

    texts = np.flatnonzero(text)
    wording = [*map(tuple, grid.lines(texts, [0, *columns[: signs.EDGE]]))]
    above = set(wording[: np.searchsorted(texts, rows[0])])
    new, naming = np.zeros((2, len(text)), dtype=bool)
    new[texts] = [cells not in above for cells in wording]
    naming[texts] = [len({*cells[1:]} - {""}) > 1 for cells in wording]
    gaps = np.cumsum(solid)
    spaced, renamed, named = (np.bincount(gaps, each)[gaps] > 0 for each in (~filled, new, naming))
    # Another table stands apart, under names that are more than those of a new page.
    tables = np.cumsum(spaced & renamed & named & ~solid)[rows]
    largest = tables == np.bincount(tables).argmax()
    breaks = (text & ~new & (np.arange(len(text)) > rows[0])) | (new & spaced)
    return int(rows[largest][0]), int(rows[largest][-1]), breaks, rows[~largest]


def _like_the_longest(grid: Grid, columns: Indices, rows: Indices, runs: Indices) -> Indices:
    longest = np.bincount(runs).argmax()
    ends = np.flatnonzero(np.diff(runs, prepend=-1) + np.diff(runs, append=runs[-1] + 1))
    lines = grid.values(rows[ends], columns).T
    usual = grid.values(signs.probe(rows[runs == longest], len(columns)), columns)
    low, high = np.fmin.reduce(usual)[:, None], np.fmax.reduce(usual)[:, None]
    far = signs.mostly(np.abs(lines - np.clip(lines, low, high)) > high - low)
    setting = np.all(lines == lines[0], axis=0) & (len(columns) >= signs.FEW)
    return np.append(runs[ends][~(far | setting)], longest)
