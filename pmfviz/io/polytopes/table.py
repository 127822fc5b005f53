"""A polytope's vertices or halfspaces as a table. No cell that could be one of its numbers is
passed over: one row lost would make another polytope."""

import re
from contextlib import suppress

import numpy as np

from pmfviz.arrays import Array
from pmfviz.errors import InputError
from pmfviz.geometry.inequalities import coordinate_order
from pmfviz.geometry.polytope import Polytope
from pmfviz.geometry.statements import constant_of
from pmfviz.io.tables.delimited import text_cells
from pmfviz.io.tables.numbers import decimal_mark, is_number, to_number

_BOUND_NAMES = ("b", "rhs", "bound")
_COUNTER_NAMES = ("", "id", "index", "no", "no.", "row")
_SUMMARY = re.compile(r"(total|sum|mean|average)s?:?", re.I)
_COORDINATE = re.compile(r"[xyzw]|[a-z]+_?\d+")

Rows = dict[int, list[str]]  # by line number


def from_rows(rows: Array, exact: bool = False) -> Polytope:
    """From rows (a, b), each meaning a·x <= b."""
    if rows.ndim != 2 or rows.shape[1] < 2:
        raise InputError("Each halfspace needs its coefficients and then its bound b.")
    return Polytope.from_halfspaces(rows[:, :-1], rows[:, -1], exact=exact)


def parse_table(text: str, name: str, exact: bool) -> Polytope:
    headings, rows = _headings_and_rows(text, name)
    columns = _columns(headings, rows)
    names = [heading for heading, _ in columns]
    bound = [index for index, heading in enumerate(names) if heading in _BOUND_NAMES]
    if bound and "c" not in names:
        bounds = columns.pop(bound[0])[1]
        return Polytope.from_halfspaces(_in_coordinate_order(columns), bounds, exact=exact)
    if "a1" in names:
        raise InputError("Halfspaces need their bounds too, in a column named b.")
    values = _in_coordinate_order(columns)
    if not any(names):
        as_halfspaces = None
        with suppress(InputError):
            as_halfspaces = from_rows(values, exact)
        if as_halfspaces is not None and as_halfspaces.affine_dim == as_halfspaces.dim:
            raise InputError(
                f"The rows of {name} could be vertices or halfspaces. Add a header: "
                "s1,s2,... for vertices, or a1,a2,...,b for halfspaces."
            )
    return Polytope.from_vertices(values, exact=exact)


def _headings_and_rows(text: str, name: str) -> tuple[list[str], Rows]:
    """Titles and notes stand alone in their rows, above or below. A header holds no number."""
    lines = enumerate(([cell.strip() for cell in row] for row in text_cells(text)), start=1)
    rows = {line: kept for line, row in lines if any(kept := _without_comment(row))}
    numbered = [line for line, row in rows.items() if any(map(_is_value, row)) and _is_wide(row)]
    numbered = numbered or [line for line, row in rows.items() if any(map(_is_value, row))]
    if not numbered:
        raise InputError(f"{name} holds no numbers. Give a vertex or a halfspace in each row.")
    wide = any(_is_wide(rows[line]) for line in numbered)
    rows = {
        line: row
        for line, row in rows.items()
        if numbered[0] <= line <= numbered[-1] or not (wide and _is_note(row))
    }
    top = min(rows)
    pandas_default = rows[top] == ["", *map(str, range(len(rows[top]) - 1))]
    headings = (
        [cell.lower() for cell in rows.pop(top)] if top < numbered[0] or pandas_default else []
    )
    width = max(map(len, [headings, *rows.values()]))
    if len(headings) == width - 1 and all(len(row) == width and row[-1] for row in rows.values()):
        headings.insert(0, "")  # R gives its row labels no heading
    padded = {line: row + [""] * (width - len(row)) for line, row in rows.items()}
    return headings + [""] * (width - len(headings)), padded


def _without_comment(row: list[str]) -> list[str]:
    """NumPy writes its header as a comment. A spreadsheet's #DIV/0! only looks like one."""
    if not row or not row[0].startswith("#") or re.fullmatch(r"#[A-Z/0]+[!?]|#N/A|##+", row[0]):
        return row
    bare = [cell for cell in (row[0].lstrip("# "), *row[1:]) if cell]
    return bare if _is_wide(bare) and _are_names(bare) else []


def _are_names(row: list[str]) -> bool:
    return all(cell.lower() in _BOUND_NAMES or _COORDINATE.fullmatch(cell.lower()) for cell in row)


def _is_value(cell: str) -> bool:
    return is_number(cell) or constant_of(cell) is not None


def _is_wide(row: list[str]) -> bool:
    return sum(map(bool, row)) > 1


def _is_note(row: list[str]) -> bool:
    text = "".join(row)
    return row[0].lower().startswith("sep=") or (
        not _is_wide(row) and not _is_value(text) and bool(re.search(r"[^\W\d]{2}", text))
    )


def _columns(headings: list[str], rows: Rows) -> list[tuple[str, Array]]:
    """Each column of numbers, with its heading. Labels and row counters are left out."""
    try:
        mark = decimal_mark(cell for row in rows.values() for cell in row)
    except InputError as error:
        cause = str(error).partition(" Say which")[0]
        raise InputError(f"{cause} Write decimals with a point, and no thousands.") from None
    columns = []
    for place, heading in enumerate(headings):
        cells = {line: row[place] for line, row in rows.items()}
        numeric = heading in _BOUND_NAMES or _COORDINATE.fullmatch(heading)
        if heading and numeric and not any(cells.values()):
            raise InputError(f"The column {heading!r} is empty. Fill it in, or delete it.")
        if not numeric and not any(map(_is_value, cells.values())):
            if any(re.fullmatch("[>≥]=?|=[=>]?", cell) for cell in cells.values()):
                raise InputError(
                    "A table of halfspaces means a·x <= b in every row. Negate the other rows."
                )
            if summaries := [line for line, cell in cells.items() if _SUMMARY.fullmatch(cell)]:
                raise InputError(f"Row {summaries[0]} sums up the others. Delete it.")
        elif place or not any(headings) or heading not in _COUNTER_NAMES:
            values = [_value(cell, mark, line, place) for line, cell in cells.items()]
            columns.append((heading, np.array(values)))
    return columns


def _value(cell: str, mark: str, line: int, place: int) -> float:
    value = to_number(cell, mark)
    if value is None:
        value = constant_of(cell.replace(mark, "."))
    if value is None:
        what = f"holds {cell[:30]!r}, which is no number" if cell else "is empty"
        raise InputError(
            f"In row {line}, column {place + 1} {what}. Write it as 0.5, 1/2 or sqrt(2)/2."
        )
    return value


def _in_coordinate_order(columns: list[tuple[str, Array]]) -> Array:
    """Columns named s1, s2, ... or x, y, z go by their names, and any others by their places."""
    by_name = {name.replace("_", ""): column for name, column in columns}
    with suppress(InputError):
        if len(by_name) == len(columns) and all(map(_COORDINATE.fullmatch, by_name)):
            return np.array([by_name[n] for n in coordinate_order(set(by_name), len(by_name))]).T
    return np.array([column for _, column in columns]).T
