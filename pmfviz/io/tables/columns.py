"""Sort a sheet's columns into features and those to set aside."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from pmfviz.arrays import Array
from pmfviz.errors import InputError
from pmfviz.io.tables.layout import Sheet
from pmfviz.io.tables.numbers import cell_text, is_missing, to_number
from pmfviz.io.tables.rows import STATISTIC, SUMMARY, complete_rows, data_rows
from pmfviz.io.tables.table import SetAside

LEFT_OUT = "left out on request"
SUMMARY_COLUMN = "a summary of the others"

_AXIS_NAME = re.compile(
    r"(t|time|timestamp|date|zeit|sec|seconds|id|index|idx|no|nr|row|sample|frame|unnamed)([\W_].*)?"
    r"|.*[\W_](id|index|time)",
    re.I,
)
_CODE_NAME = re.compile(
    r"(.*[\W_])?(id|index)|(?-i:.*[a-z]I[Dd])|(sample|subject|patient)id"
    r"|replicate|rep|batch|plate|group|class|label|subject|trial|run",
    re.I,
)
_WITH_UNIT = re.compile(
    r"[-+(]?[$€£]\s?[-\d.,]+\)?|\(?[-+]?\d+([.,]\d+)*\s?[%$€£)-]|[-+]?\d*[.,]\d+ ?[^\W\d]{1,4}"
)


class Features(NamedTuple):
    values: Array
    names: list[str]
    set_aside: list[SetAside]
    labels: dict[str, np.ndarray]  # the cells of those that are not empty
    notes: list[str]


def features_of(
    sheet: Sheet,
    keep: Collection[str],
    drop: Collection[str],
    of_samples: bool,
    skip_incomplete: bool = False,
) -> Features:
    """Only a table `of_samples` can have an index or a time axis, or rows to spare."""
    cells, notes = data_rows(sheet)
    names = _unique_names(sheet.names, cells.shape[1])
    require_columns([*keep, *drop], names)
    columns: list[Array] = []
    kept, aside, faults = [], [], []
    incomplete, summary = np.zeros(len(cells), dtype=bool), -2  # the last such column's place
    raw = {name: column.to_numpy() for name, (_, column) in zip(names, cells.items(), strict=True)}
    for place, (name, column) in enumerate(raw.items()):
        values, words = _numbers(column, sheet.decimal)
        bad = ~np.isfinite(values)
        heading = sheet.names[place] if place < len(sheet.names) else ""
        # Beside the table, it is the few filled cells that are out of place.
        stray = not heading and bad.mean() > 0.9
        optional = of_samples and name not in keep
        if bad.all() and not words:
            if heading:
                aside.append(SetAside(name, "empty", None))
        elif name in drop:
            aside.append(SetAside(name, LEFT_OUT, None if bad.any() else values))
        elif name not in keep and _are_labels(values[~bad], words):
            aside.append(SetAside(name, "labels", None))
        elif bad.all() or stray or (bad.any() and not skip_incomplete):
            faults += [
                (cells.index[row], name, cell_text(column[row]))
                for row in np.flatnonzero(bad ^ stray)
            ]
        elif optional and (role := _axis_role(values, heading, not columns)):
            aside.append(SetAside(name, role, values))
        elif optional and _summarises(values, heading, columns, place == summary + 1):
            aside.append(SetAside(name, SUMMARY_COLUMN, values))
            summary = place
        else:
            incomplete |= bad
            columns.append(values)
            kept.append(name)
    if faults:
        raise bad_cells(sorted(faults, key=lambda fault: fault[0])[:3], len(faults), of_samples)
    if not columns:
        raise InputError("No column of measurements is left. Check the file, or keep a column.")
    rows = complete_rows(incomplete, cells.index.to_numpy(), notes)
    labels = {each.name: raw[each.name][rows] for each in aside if each.reason != "empty"}
    if incomplete.any():
        labels = {"row in the file": cells.index.to_numpy()[rows]} | labels
    aside = [
        each if each.values is None else replace(each, values=each.values[rows]) for each in aside
    ]
    return Features(np.column_stack(columns)[rows], kept, aside, labels, notes)


def require_columns(wanted: Collection[str], names: Sequence[str]) -> None:
    if unknown := [name for name in wanted if name not in names]:
        raise InputError(
            f"There is no column {unknown[0]!r}. The first are: {', '.join(names[:8])}."
        )


def bad_cells(first: list[tuple[int, str, str]], count: int, can_skip: bool = True) -> InputError:
    shown = "; ".join(
        f"row {row}, column {name!r} " + (f"holds {text[:30]!r}" if text else "is empty")
        for row, name, text in first
    )
    remedies = ", skip incomplete rows, or leave such a column out" * can_skip
    return InputError(
        f"{count:,} cell{' is' if count == 1 else 's are'} missing, stray or not a plain number: "
        f"{shown}. Correct the file{remedies}."
    )


def _unique_names(given: list[str], count: int) -> list[str]:
    names: dict[str, None] = {}
    for place in range(count):
        name = (given[place] if place < len(given) else "") or f"column {place + 1}"
        names[f"{name} (column {place + 1})" if name in names else name] = None
    return list(names)


def _numbers(column: np.ndarray, decimal: str) -> tuple[Array, list[str]]:
    """The column's values, NaN where there is none, and its cells that hold words."""
    if column.dtype.kind in "iuf":
        return column.astype(np.float64), []
    cells = [None if cell is pd.NA else cell for cell in column.tolist()]
    values = np.array([to_number(cell, decimal) for cell in cells], dtype=np.float64)
    strays = (cells[row] for row in np.flatnonzero(np.isnan(values)))
    return values, [cell_text(cell) for cell in strays if not is_missing(cell)]


def _are_labels(numbers: Array, words: list[str]) -> bool:
    """Mostly words, and no measurement that is written with a unit or is often off the scale."""
    if len(words) <= len(numbers) or _WITH_UNIT.fullmatch(words[0]):
        return False
    measured = np.count_nonzero(numbers % 1) >= 3 or (len(numbers) and words[0][0] in "<>")
    return not measured


def _summarises(values: Array, heading: str, before: list[Array], after_summary: bool) -> bool:
    """A total or mean of the columns before it, or a statistic that follows one."""
    if STATISTIC.fullmatch(heading):
        return after_summary
    if len(before) < 2 or not SUMMARY.fullmatch(heading):
        return False
    total = np.sum(before, axis=0)
    size = np.abs(before).sum(axis=0)
    gaps = (np.abs(values * count - total) for count in (1, len(before)))
    return any(np.mean(gap <= 0.02 * size) > 0.8 for gap in gaps)


def _axis_role(values: Array, heading: str, leading: bool) -> str | None:
    """Whether a column only counts or times the rows."""
    places = np.flatnonzero(np.isfinite(values))
    values = values[places]
    steps = np.diff(values) / np.diff(places)
    named, whole = bool(_AXIS_NAME.fullmatch(heading)), not np.any(values % 1)
    if whole and _CODE_NAME.fullmatch(heading):
        return "an index or code"
    if len(values) < (3 if named else 8) or not (np.all(steps > 0) or np.all(steps < 0)):
        return None
    drift = np.abs(values - np.interp(places, places[[0, -1]], values[[0, -1]])).max()
    if named or (leading and drift <= 0.2 * abs(steps.mean())):
        return "an index" if whole and np.all(steps == 1) else "a time or other axis"
    return None
