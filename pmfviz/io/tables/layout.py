"""Where the table starts in the first rows of a sheet, and what its columns are called."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pmfviz.errors import InputError
from pmfviz.io.tables.numbers import cell_text, is_missing, is_number, to_number

HEAD_ROWS = 120

Rows = Sequence[Sequence[Any]]


@dataclass(frozen=True, eq=False)
class Sheet:
    """Cells below the header. The frame's index holds the row numbers that the user sees."""

    cells: pd.DataFrame
    names: list[str]  # "" for a column with none
    decimal: str = "."
    notes: tuple[str, ...] = ()


def find_layout(head: Rows, header: bool | None) -> tuple[int, list[str], tuple[str, ...]]:
    """The first row of data, the names above it, and notes on what was passed over."""
    filled = [index for index, row in enumerate(head) if any(map(cell_text, row))]
    filled = [index for index in filled if not cell_text(head[index][0]).startswith("#")] or filled
    width = max(map(len, head), default=0)
    numbers = np.zeros((len(head), width), dtype=bool)
    words = np.zeros_like(numbers)
    for index, row in enumerate(head):
        numbers[index, : len(row)] = [is_number(cell) for cell in row]
        words[index, : len(row)] = [
            not (number or is_missing(cell))
            for number, cell in zip(numbers[index], row, strict=False)
        ]
    body = filled[len(filled) // 2 :]
    numeric = numbers[body].any(axis=0) & (numbers[body].sum(axis=0) >= words[body].sum(axis=0))
    if not numeric.any():
        numeric = numbers[filled].any(axis=0)
    if not numeric.any():
        raise InputError("No column of numbers was found. Save the table as plain numbers.")
    half, count = numeric.sum() / 2, numbers[:, numeric].sum(axis=1)
    start = next((index for index in filled if count[index] > half), body[0])
    above = [index for index in filled if index < start]
    # Sparse rows of numbers just above are data with gaps, not titles.
    while above and count[above[-1]] and not words[above[-1], numeric].any():
        start = above.pop()
    worded = [i for i in range(start) if words[i, numeric].sum() >= max(half, 1 + (half >= 1))]
    # Of two rows of words, the second holds units.
    title = worded[-1] if worded else None
    if title is not None and title - 1 in worded and title - 1 in filled:
        title -= 1
    notes: list[str] = []
    rest = [head[index] for index in filled if index > start]
    if header or (header is None and rest and _is_numeric_header(head[start], rest, numeric)):
        if title is None or not header:
            title, start = start, start + 1
            notes += [f"The numbers in row {start} were taken as names."] * (header is None)
    elif worded and worded[-1] in above:
        start = worded[-1] + 1
        if start in above and not re.sub("[-=_]", "", "".join(map(cell_text, head[start]))):
            start += 1  # a rule under the names, or dashes for units
    names = [] if title is None else [_name(cell) for cell in head[title]]
    skipped = [index + 1 for index in above if index != title and index < start]
    notes += [f"Passed over above the table: row {', '.join(map(str, skipped))}."] * bool(skipped)
    return start, names, tuple(notes)


def _name(cell: Any) -> str:
    whole = isinstance(cell, float) and cell.is_integer()
    return cell_text(int(cell) if whole else cell).lstrip("#").strip()


def _is_numeric_header(row: Sequence[Any], rest: Rows, numeric: np.ndarray) -> bool:
    """Wavelengths, or the numbers 0, 1, 2 that pandas writes, as the names of columns."""

    def values(cells: Sequence[Any]) -> np.ndarray:
        kept = (cell for cell, keep in zip(cells, numeric, strict=False) if keep)
        found = (
            to_number(cell) if to_number(cell) is not None else to_number(cell, ",")
            for cell in kept
        )
        return np.array([value for value in found if value is not None])

    def ordered(cells: np.ndarray) -> bool:
        return bool(np.all(np.diff(cells) > 0) or np.all(np.diff(cells) < 0))

    if len(first := values(row)) < 2 or not ordered(first):
        return False
    others = [values(other) for other in rest[:20]]
    if numeric[0] and not is_number(row[0]) and not is_missing(row[0]):
        return True
    counting = first[0] in (0, 1) and np.all(np.diff(first) == 1)
    if counting and len(others) >= 5 and all(np.any(other % 1) for other in others):
        return True
    steps = np.abs(np.diff(first))
    even = len(first) >= 4 and np.ptp(steps) <= 1e-9 * steps.max()
    return bool(even or len(first) >= 10) and not any(map(ordered, others))
