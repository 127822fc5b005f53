"""The largest regular block of numbers in a grid."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pmfviz.arrays import Indices, Mask
from pmfviz.errors import InputError
from pmfviz.io.tables.finding.signs import beyond, mostly, probe
from pmfviz.io.tables.grid import Grid
from pmfviz.io.tables.numbers import ABSENT, EMPTY, MISSING, NUMBER, WORD

_TITLES = 10  # words in a column of numbers: headings, totals and the like
_NO_NUMBERS = "No column of numbers was found. Save the table as plain numbers."


class Block(NamedTuple):
    body: Indices
    columns: Indices  # those in which the block has mostly numbers
    filled: Mask  # for each row of the grid: whether it holds anything
    others: list[Indices]  # the rows of any other tables of the same kind


def find_block(grid: Grid, ignored: Indices) -> Block:
    """Rows of text cut the grid into runs. The run with the most numbers is the table."""
    if grid.texts is None or grid.names is not None:
        return _whole(grid, ignored)
    is_number, is_word = grid.kinds >= NUMBER, grid.kinds == WORD
    filled = grid.kinds.max(axis=1) > EMPTY
    remarks = _comments(grid, is_word[:, 0], is_number)
    remarks[ignored] = True
    is_number[remarks] = is_word[remarks] = False
    columns = _numeric_columns(is_number, is_word)
    numbers, words = is_number[:, columns].sum(axis=1), is_word[:, columns].sum(axis=1)
    clean = (words == 0) & (grid.kinds[:, columns[-1]] != ABSENT)
    solid = (numbers > _typical(numbers) / 2) & clean
    if not solid.any():
        solid = numbers > _typical(numbers) / 2
    walls = words > numbers
    runs = [run for run in _cut(np.flatnonzero(solid), np.flatnonzero(walls)) if len(run)]
    main = max(range(len(runs)), key=lambda index: numbers[runs[index]].sum())
    first, last, repeats, others = _joined(grid, runs, main, columns, filled & ~remarks, walls)
    # Rows with gaps at either end belong to the table, as far as they touch it.
    gappy = clean & ~remarks & ((numbers > 0) | (grid.kinds[:, columns] == MISSING).any(axis=1))
    first -= int(np.argmin(np.append(gappy[:first][::-1], False)))
    last += int(np.argmin(np.append(gappy[last + 1 :], False)))
    if not numbers[first] and not has_letters(grid, first):
        first += 1  # dashes for units
    inside = filled & ~remarks
    inside[repeats] = False
    # A title after a blank row opens a section; any other row with only a label is a lost sample.
    bare = grid.kinds[1:-1, columns].max(axis=1) <= EMPTY
    inside[1:-1] &= ~(bare & ~filled[:-2] & filled[2:])
    return Block(first + np.flatnonzero(inside[first : last + 1]), columns, filled, others)


def _whole(grid: Grid, ignored: Indices) -> Block:
    """An array or a data frame is a block already."""
    body = np.setdiff1d(np.arange(len(grid.kinds)), ignored, assume_unique=True)
    columns = np.flatnonzero(grid.kinds.max(axis=0, initial=EMPTY) >= NUMBER)
    if not len(body) or not len(columns):
        raise InputError(_NO_NUMBERS)
    return Block(body, columns, np.ones(len(grid.kinds), dtype=bool), [])


def has_letters(grid: Grid, row: int) -> bool:
    """Whether a row is more than a rule of dashes."""
    columns = np.flatnonzero(grid.kinds[row] > EMPTY)
    return any(letter.isalnum() for text in grid.text(row, columns) for letter in text)


def _comments(grid: Grid, worded: Mask, is_number: Mask) -> Mask:
    """The rows that start with #. A sample's name may do so too, but then a full row follows."""
    comments = np.zeros(len(worded), dtype=bool)
    rows = np.flatnonzero(worded)
    counts = is_number[rows].sum(axis=1)
    named = is_number[:, 0].sum() < len(rows)
    rows = rows[counts < max(1, counts.max(initial=0)) / 2] if named else rows
    comments[rows] = [text.startswith("#") for text in grid.text(rows, 0)]
    return comments


def _typical(counts: np.ndarray) -> int:
    """How many numbers the row of a typical number has."""
    share = np.cumsum(np.bincount(counts) * np.arange(counts.max() + 1))
    return int(np.searchsorted(share, share[-1] / 2))


def _numeric_columns(is_number: Mask, is_word: Mask) -> Indices:
    counts = is_number.sum(axis=1)
    if not counts.any():
        raise InputError(_NO_NUMBERS)
    rich = (counts > _typical(counts) / 2)[:, None]
    numbers, words = (is_number & rich).sum(axis=0), (is_word & rich).sum(axis=0)
    steady = (words <= np.minimum(numbers, _TITLES)) & (2 * numbers >= numbers.max())
    return np.flatnonzero(steady if steady.any() else numbers)


def _cut(rows: Indices, walls: Indices) -> list[Indices]:
    return np.split(rows, np.unique(np.searchsorted(rows, walls)))


def _joined(
    grid: Grid, runs: list[Indices], main: int, columns: Indices, filled: Mask, walls: Mask
) -> tuple[int, int, list[int], list[Indices]]:
    """The table's first and last row, the repeated headings between them, and the other tables.

    A run that looks like the table is never dropped for a mere row of text, such as a failed
    measurement. That row stays inside, where it is reported as an error.
    """
    if len(runs) == 1:
        return int(runs[0][0]), int(runs[0][-1]), [], []
    usual = grid.values(probe(grid, runs[main]), columns)
    extremes = np.array([np.fmin.reduce(usual), np.fmax.reduce(usual)])

    def is_like(run: Indices) -> bool:
        lines = grid.values(run[[0, len(run) // 2, -1]], columns)
        constant = len(columns) > 2 and np.all(lines == lines[:, :1])
        return not constant and any(mostly(~beyond(line, extremes, 1)) for line in lines)

    def wording(row: int | np.integer) -> tuple[str, ...]:
        return tuple(grid.text(row, np.arange(grid.kinds.shape[1])))

    alike = [run for index, run in enumerate(runs) if index == main or is_like(run)]
    above = {wording(row) for row in np.flatnonzero(filled[: alike[0][0]])}
    tables, repeats = [[alike[0]]], []
    for before, run in pairwise(alike):
        between = np.arange(before[-1] + 1, run[0])
        texts = between[walls[between]]
        repeated = [int(row) for row in between if wording(row) in above]
        heads = any(len(set(grid.text(row, columns)) - {""}) > 1 for row in texts)
        if heads and not filled[between].all() and len(repeated) < filled[between].sum():
            tables.append([])
        tables[-1].append(run)
        repeats += repeated
    rows = [np.concatenate(table) for table in tables]
    largest = rows.pop(int(np.argmax([*map(len, rows)])))
    return int(largest[0]), int(largest[-1]), repeats, rows
