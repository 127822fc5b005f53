"""From a grid whose rows and columns have their roles to a table."""

from collections import defaultdict
from itertools import groupby

import numpy as np

from pmfviz.arrays import Indices, blocks
from pmfviz.errors import InputError
from pmfviz.io.tables.finding.columns import BESIDE
from pmfviz.io.tables.finding.layout import ON_REQUEST, Layout, Role, Use
from pmfviz.io.tables.finding.names import SPECTRAL
from pmfviz.io.tables.grid import Grid
from pmfviz.io.tables.margins import margins
from pmfviz.io.tables.numbers import ABSENT, BELOW, NUMBER, WORD
from pmfviz.io.tables.table import SetAside, Table, counted, listed, spans
from pmfviz.io.tables.uncertainties import halve_limits, stated_uncertainties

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
    sigma, notes = stated_uncertainties(grid, layout), _passed_over(grid, layout)
    if not transpose and layout.stack is None:
        notes += _on_spectra_in_columns(layout)
    if (below := kinds == BELOW).any():
        sigma = np.full_like(values, np.nan) if sigma is None else sigma
        notes += halve_limits(grid, layout, below, values, sigma)
    if layout.stack is not None:
        places, absent = np.searchsorted(rows, layout.stack), layout.stack < 0
        values = np.where(absent, np.nan, values[places, 0])
        sigma = None if sigma is None else np.where(absent, np.nan, sigma[places, 0])
    elif transpose:
        values = np.ascontiguousarray(values.T)
        sigma = None if sigma is None else np.ascontiguousarray(sigma.T)
    uses = layout.columns.items()
    return Table(
        values,
        set_aside=tuple(SetAside(layout.names[c], _why(use)) for c, use in uses if use.reason),
        notes=(*notes, *layout.doubts),
        pixels=None if transpose and layout.stack is None else layout.pixels,
        sigma=sigma,
        **margins(grid, layout, transpose)._asdict(),
    )


def _why(use: Use) -> str:
    return f"{use.role} {ON_REQUEST}" if use.reason == ON_REQUEST else use.reason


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


def _on_spectra_in_columns(layout: Layout) -> list[str]:
    axes = (layout.headings[column] for column in layout.columns_with(Role.AXIS))
    advice = "The rows run along {}: if each spectrum is one sample, transpose the table."
    return [advice.format(name) for name in axes if SPECTRAL.fullmatch(name)][:1]


def _passed_over(grid: Grid, layout: Layout) -> list[str]:
    notes = [
        f"The numbers in row {row + 1} were taken as names, not values."
        for row in layout.rows_with(Role.LABEL, Role.AXIS)
        if NUMBER in grid.kinds[row, layout.value_columns]
    ]
    # Blank rows do not break a range; the table's own rows do.
    rows, ranges = sorted(layout.rows), defaultdict(list)
    places = dict(zip(rows, np.searchsorted(layout.body, rows).tolist(), strict=True))
    for (use, _), run in groupby(rows, key=lambda row: (layout.rows[row], places[row])):
        if use.role == Role.IGNORED:
            first, *rest = (row + 1 for row in run)
            ranges[use.reason].append(f"{first}-{rest[-1]}" if rest else str(first))
    if ranges:
        reasons = (f"{listed(each)} ({reason})" for reason, each in ranges.items())
        notes.append(f"Rows left out: {'; '.join(reasons)}.")
    return notes
