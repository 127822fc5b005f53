"""From a grid whose rows and columns have their roles to a table."""

import re
from collections import defaultdict
from typing import Any

import numpy as np

from pmfviz.arrays import Array, Indices, blocks
from pmfviz.errors import InputError
from pmfviz.io.tables.finding import signs
from pmfviz.io.tables.finding.columns import BESIDE, EMPTY_COLUMN
from pmfviz.io.tables.finding.headings import spelled_axis
from pmfviz.io.tables.finding.keys import REPEAT
from pmfviz.io.tables.finding.layout import ON_REQUEST, Layout, Role, unique_names
from pmfviz.io.tables.finding.rows import titles
from pmfviz.io.tables.grid import EXACT_WHOLE, Grid
from pmfviz.io.tables.numbers import ABSENT, BELOW, EMPTY, NUMBER, WORD
from pmfviz.io.tables.table import SetAside, Table, counted, spans

# A value below a detection limit counts as half the limit, with 5/6 of the limit as its
# uncertainty: the rule of Polissar and others (1998), which receptor modelling follows.
_BELOW_VALUE, _BELOW_SIGMA = 1 / 2, 5 / 6
_FAULTS_SHOWN = 3


def assemble(grid: Grid, layout: Layout, transpose: bool, forgiving: bool) -> Table:
    """If `forgiving`, a cell that holds text counts as missing."""
    rows, columns = layout.body, layout.value_columns
    kinds = _gather(grid.kinds, rows, columns, np.uint8)
    overlong = _overlong(grid, layout)
    if not forgiving:
        _require_numbers(grid, layout, kinds, overlong)
    values = _gather(grid.numbers, rows, columns, np.float64)
    values[kinds < NUMBER] = values[overlong] = np.nan
    if grid.unit != 1:
        values /= grid.unit
    sigma, notes = _stated_uncertainties(grid, layout), _passed_over(grid, layout)
    if (below := kinds == BELOW).any():
        sigma = np.full_like(values, np.nan) if sigma is None else sigma
        notes += _halve_limits(grid, layout, below, values, sigma)
    aside = [
        SetAside(layout.names[column], use.reason)
        for column, use in layout.columns.items()
        if use != EMPTY_COLUMN or layout.headings[column]
    ]
    described: dict[str, Any] = (_by_columns if transpose else _by_rows)(grid, layout)
    if transpose:
        values = np.ascontiguousarray(values.T)
        sigma = None if sigma is None else np.ascontiguousarray(sigma.T)
    return Table(
        values, set_aside=tuple(aside), notes=(*notes, *layout.doubts), sigma=sigma, **described
    )


def _gather(cells: np.ndarray, rows: Indices, columns: Indices, dtype: type) -> np.ndarray:
    """Block by block, so that a large grid is copied once only."""
    gathered: np.ndarray = np.empty((len(rows), len(columns)), dtype)
    for block in blocks(len(rows), len(columns)):
        gathered[block] = cells[_as_slice(rows[block])][:, _as_slice(columns)]
    return gathered


def _as_slice(places: Indices) -> slice | Indices:
    return slice(places[0], places[-1] + 1) if places[-1] - places[0] < len(places) else places


def _overlong(grid: Grid, layout: Layout) -> Indices:
    """The places in the body of rows with a number too many, whose cells may all be shifted."""
    past = layout.value_columns[-1] + 1
    if layout.columns.get(past) == BESIDE:
        kinds = grid.kinds[layout.body, past]
        if np.mean(kinds == ABSENT) >= 1 / 2:
            return np.flatnonzero(kinds >= NUMBER)
    return np.empty(0, dtype=np.intp)


def _require_numbers(grid: Grid, layout: Layout, kinds: np.ndarray, overlong: Indices) -> None:
    words, short = kinds == WORD, np.flatnonzero(kinds[:, -1] == ABSENT)
    if count := np.count_nonzero(words):
        first = np.flatnonzero(words.any(axis=1))[:_FAULTS_SHOWN]
        within, places = (each[:_FAULTS_SHOWN] for each in np.nonzero(words[first]))
        rows, columns = layout.body[first[within]], layout.value_columns[places]
        shown = "; ".join(
            f"row {row + 1}, column {layout.names[column]!r} holds {text[:30]!r}"
            for row, column, text in zip(rows, columns, grid.text(rows, columns), strict=True)
        )
        raise InputError(
            f"{counted(count, 'cell is', 'cells are')} not a plain number: {shown}. Correct the "
            "file (NA marks a missing value), or give that row or column another role."
        )
    for places, fault in ((short, "fewer"), (overlong, "more")):
        if len(places):
            raise InputError(
                f"There are {fault} cells in row {spans((layout.body[places] + 1).tolist())} than "
                "in the others, so it is unclear which is which. Correct the file (NA marks a "
                "missing value), or give that row another role."
            )


def _stated_uncertainties(grid: Grid, layout: Layout) -> Array | None:
    """A column serves the one that it names, or else the one before it; a row serves all."""
    rows, columns = layout.rows_with(Role.UNCERTAINTY), layout.columns_with(Role.UNCERTAINTY)
    if not rows and not columns:
        return None
    served = layout.value_columns
    sigma = np.full((len(layout.body), len(served)), np.nan)
    for row in rows:
        # With one such row for each sample, it is that of the sample above.
        above = max(0, int(np.searchsorted(layout.body, row)) - 1)
        sigma[slice(None) if len(rows) == 1 else above] = grid.values([row], served)
    by_name = {layout.headings[column]: place for place, column in enumerate(served)}
    for column in columns:
        words = re.split(r"[\s_()]+", layout.headings[column])
        before = max(0, int(np.searchsorted(served, column)) - 1)
        place = next((by_name[word] for word in words if word and word in by_name), before)
        sigma[:, place] = grid.values(layout.body, [column])[:, 0]
    # Instruments write 0 where they have no estimate.
    return np.where(sigma > 0, sigma, np.nan)


def _halve_limits(
    grid: Grid, layout: Layout, below: np.ndarray, values: Array, sigma: Array
) -> list[str]:
    """In place. "<LOD" takes its limit from the row of detection limits, if there is one."""
    limits = values[below]
    if layout.limit_row is not None:
        stated = grid.values([layout.limit_row], layout.value_columns)[0]
        limits = np.where(np.isnan(limits), stated[np.nonzero(below)[1]], limits)
    values[below], sigma[below] = _BELOW_VALUE * limits, _BELOW_SIGMA * limits
    unknown, notes = np.count_nonzero(np.isnan(limits)), []
    if known := len(limits) - unknown:
        notes.append(
            f"{counted(known, 'value lies', 'values lie')} below a detection limit: taken as half "
            "the limit, with 5/6 of it as the uncertainty."
        )
    if unknown:
        notes.append(
            f"{counted(unknown, 'value lies', 'values lie')} below a detection limit that the file "
            "does not give: taken as missing."
        )
    return notes


def _passed_over(grid: Grid, layout: Layout) -> list[str]:
    groups, notes = defaultdict(list), []
    for row, use in sorted(layout.rows.items()):
        if use.role == Role.IGNORED:
            groups[use.reason].append(row + 1)
        elif (
            np.any(grid.kinds[row, layout.value_columns] == NUMBER) and use.role != Role.UNCERTAINTY
        ):
            notes.append(f"The numbers in row {row + 1} were taken as names.")
    if groups:
        listed = "; ".join(f"{spans(rows)} ({reason})" for reason, rows in groups.items())
        notes.append(f"Rows left out: {listed}.")
    return notes


def _by_rows(grid: Grid, layout: Layout) -> dict[str, Any]:
    """The names, axis, labels and pixels of a table whose rows are the samples."""
    columns = layout.value_columns
    names = [layout.names[column] for column in columns]
    axis, axis_name = spelled_axis([layout.headings[column] for column in columns])
    if grid.axis is not None:
        axis, axis_name = grid.axis[columns], grid.axis_name
    for row in layout.rows_with(Role.AXIS)[:1]:
        axis, axis_name = grid.values([row], columns)[0], titles(grid, np.array([row]))[0]
    labels = {
        layout.names[column]: _label_column(grid, layout, column)
        for column, use in layout.columns.items()
        if use.role in (Role.LABEL, Role.AXIS) or (use.reason == ON_REQUEST and grid.pixels is None)
    }
    declared = grid.axis is not None or bool(layout.rows_with(Role.AXIS))
    found = _described(names, axis, axis_name, declared)
    return found | {"labels": labels, "pixels": layout.pixels}


def _by_columns(grid: Grid, layout: Layout) -> dict[str, Any]:
    """The same of a table whose columns are the samples."""
    columns, axes = layout.value_columns, layout.columns_with(Role.AXIS)
    # An index says least about a feature, and a summary nothing.
    lines = {column: grid.values(layout.body, [column])[:, 0] for column in axes}
    axes.sort(key=lambda column: signs.counts(lines[column]))
    naming = [c for c in layout.columns_with(Role.LABEL) if c < columns[0]]
    naming = [c for c in axes if not signs.counts(lines[c])] + naming + axes
    naming += [c for c in layout.columns_with(Role.LABEL) if grid.kinds[layout.body[0], c] == WORD]
    given = grid.text(layout.body, naming[0]) if naming else []
    given = given or [f"feature {row + 1}" for row in layout.body - _rows_before(layout)]
    axis, axis_name = spelled_axis(given if given[0][:1].isdigit() else [""])
    if axes:
        axis, axis_name = lines[axes[0]], _axis_heading(grid, layout, axes[0])
    elif not axis_name:
        axis = np.full(1, np.nan)  # bare numbers that are no axis are codes
    labels = {}
    if any(layout.headings[column] for column in columns):
        labels["sample"] = np.array([layout.headings[column] for column in columns], dtype=object)
    for row in layout.rows_with(Role.LABEL, Role.AXIS):
        if row != layout.heading_row:
            name = titles(grid, np.array([row]))[0]
            texts = np.array(grid.text(row, columns), dtype=object)
            labels[name if name and name not in labels else f"row {row + 1}"] = texts
    return _described(unique_names(given, "feature"), axis, axis_name, bool(axes)) | {
        "labels": labels
    }


def _rows_before(layout: Layout) -> int:
    """Features without names keep their numbers when some are left out."""
    asked = [row for row, use in layout.rows.items() if use == (Role.IGNORED, ON_REQUEST)]
    return min([int(layout.body[0]), *asked])


def _axis_heading(grid: Grid, layout: Layout, column: int) -> str:
    """Where a spectrum's name stood over it, the axis is named in the row below."""
    if REPEAT in layout.columns.values() and not layout.headings[column] and layout.body[0]:
        return grid.text(layout.body[0] - 1, column)[0]
    return layout.headings[column]


def _described(names: list[str], axis: Array, axis_name: str, declared: bool) -> dict[str, Any]:
    usable = len(axis) == len(names) and np.isfinite(axis).all() and not signs.counts(axis)
    if usable and (declared or signs.is_ordered(axis)):
        return {"names": tuple(names), "axis": axis, "axis_name": axis_name}
    return {"names": tuple(names)}


def _label_column(grid: Grid, layout: Layout, column: int) -> np.ndarray:
    kinds = grid.kinds[layout.body, column]
    if layout.columns[column].role == Role.LABEL or np.any((kinds > EMPTY) & (kinds != NUMBER)):
        return np.array(grid.text(layout.body, column), dtype=object)
    line = grid.values(layout.body, [column])[:, 0]
    exact = np.all(np.abs(line) < EXACT_WHOLE) and signs.whole(line)
    return line.astype(np.int64) if exact else line
