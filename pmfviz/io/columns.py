"""Sort a sheet's columns into features and those to set aside."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pmfviz.arrays import Array
from pmfviz.errors import InputError
from pmfviz.io.layout import Sheet
from pmfviz.io.numbers import cell_text, is_missing, to_number

_AXIS_NAME = re.compile(
    r"(t|time|timestamp|date|zeit|sec|seconds|id|index|idx|no|nr|row|sample|frame|unnamed)([\W_].*)?"
    r"|.*[\W_](id|index|time)",
    re.I,
)
_SUMMARY = re.compile(r"(grand )?(total|sum|summe|mean|average|gesamt)s?:?", re.I)
_WITH_UNIT = re.compile(
    r"[-+(]?[$€£]\s?[-\d.,]+\)?|\(?[-+]?\d+([.,]\d+)*\s?[%$€£)-]|[-+]?\d*[.,]\d+ ?[^\W\d]{1,4}"
)


@dataclass(frozen=True, eq=False)
class SetAside:
    """A column that is no feature. One with `values` is numeric, and can be taken back."""

    name: str
    reason: str
    values: Array | None


def features_of(
    sheet: Sheet, keep: Collection[str], drop: Collection[str], find_axes: bool
) -> tuple[Array, list[str], list[SetAside], list[str]]:
    """The numbers, their columns' names, the other columns, and notes."""
    cells, notes = _data_rows(sheet)
    names = _unique_names(sheet.names, cells.shape[1])
    if unknown := [name for name in [*keep, *drop] if name not in names]:
        raise InputError(
            f"There is no column {unknown[0]!r}. The first are: {', '.join(names[:8])}."
        )
    columns: list[Array] = []
    kept, aside, faults = [], [], []
    for name, (place, column) in zip(
        names, enumerate(cells.values for _, cells in cells.items()), strict=True
    ):
        values, words = _numbers(column, sheet.decimal)
        bad = ~np.isfinite(values)
        heading = sheet.names[place] if place < len(sheet.names) else ""
        if bad.all() and not words:
            if heading:
                aside.append(SetAside(name, "empty", None))
        elif name in drop:
            aside.append(SetAside(name, "left out on request", None if bad.any() else values))
        elif len(words) > (~bad).sum() and name not in keep and not _WITH_UNIT.fullmatch(words[0]):
            aside.append(SetAside(name, "labels", None))
        elif bad.any():
            # Beside the table, it is the few filled cells that are out of place.
            stray = not heading and bad.mean() > 0.9
            faults += [
                (cells.index[row], name, cell_text(column[row]))
                for row in np.flatnonzero(bad ^ stray)
            ]
        elif find_axes and name not in keep and (role := _axis_role(values, heading, not columns)):
            aside.append(SetAside(name, role, values))
        else:
            columns.append(values)
            kept.append(name)
    if faults:
        raise bad_cells(sorted(faults, key=lambda fault: fault[0])[:3], len(faults))
    if not columns:
        raise InputError("No column of measurements is left. Check the file, or keep a column.")
    return np.column_stack(columns), kept, aside, notes


def bad_cells(first: list[tuple[int, str, str]], count: int) -> InputError:
    shown = "; ".join(
        f"row {row}, column {name!r} " + (f"holds {text[:30]!r}" if text else "is empty")
        for row, name, text in first
    )
    return InputError(
        f"{count:,} cell{' is' if count == 1 else 's are'} missing, stray or not a plain number: "
        f"{shown}. Correct the file, or leave such a column out."
    )


def _data_rows(sheet: Sheet) -> tuple[pd.DataFrame, list[str]]:
    """Without empty rows and comments, and without the remarks and totals at the end."""
    cells = sheet.cells
    blank = cells.isna().to_numpy(copy=True)
    for place, (_, column) in enumerate(cells.items()):
        if not pd.api.types.is_numeric_dtype(column):
            texts = column.map(cell_text, na_action="ignore")
            blank[:, place] |= (texts == "").to_numpy()
            if place == 0:
                # A label or a spreadsheet's error may start with # too; a comment has no numbers.
                for row in np.flatnonzero(texts.astype(str).str.startswith("#")):
                    if all(to_number(cell, sheet.decimal) is None for cell in cells.iloc[row]):
                        blank[row] = True
    cells, notes = cells[~blank.all(axis=1)], []
    while len(cells) > 1:
        last = [cell for cell in cells.iloc[-1] if not is_missing(cell)]
        words = [cell_text(cell) for cell in last if to_number(cell, sheet.decimal) is None]
        remark = len(words) == len(last) == 1 and cells.shape[1] > 1
        if not remark and not any(map(_SUMMARY.fullmatch, words)):
            break
        notes.append(f"Passed over below the table: row {cells.index[-1]} ({words[0][:30]}).")
        cells = cells.iloc[:-1]
    if not len(cells):
        raise InputError("The table has no rows below its header.")
    return cells, notes


def _unique_names(given: list[str], count: int) -> list[str]:
    names: dict[str, None] = {}
    for place in range(count):
        name = (given[place] if place < len(given) else "") or f"column {place + 1}"
        names[f"{name} (column {place + 1})" if name in names else name] = None
    return list(names)


def _numbers(column: np.ndarray, decimal: str) -> tuple[Array, list[str]]:
    """The column's values, NaN where there is none, and its cells that hold words."""
    if isinstance(column, np.ndarray) and column.dtype.kind in "iuf":
        return column.astype(np.float64), []
    cells = [None if cell is pd.NA else cell for cell in column.tolist()]
    values = np.array([to_number(cell, decimal) for cell in cells], dtype=np.float64)
    strays = (cells[row] for row in np.flatnonzero(np.isnan(values)))
    return values, [cell_text(cell) for cell in strays if not is_missing(cell)]


def _axis_role(values: Array, heading: str, leading: bool) -> str | None:
    """Whether a column only counts or times the rows."""
    steps = np.diff(values)
    named = bool(_AXIS_NAME.fullmatch(heading))
    whole = not np.any(values % 1)
    if named and whole and heading.lower().endswith(("id", "index")):
        return "an index"
    if len(values) < (3 if named else 8) or not (np.all(steps > 0) or np.all(steps < 0)):
        return None
    drift = np.abs(values - np.linspace(values[0], values[-1], len(values))).max()
    if named or (leading and drift <= 0.2 * abs(steps.mean())):
        return "an index" if whole and np.all(steps == 1) else "a time or other axis"
    return None
