"""Read typed inequalities into A x <= b. The grammar is in docs/geometry.md."""

from itertools import product
from math import isfinite

import numpy as np

from pmfviz.arrays import Array
from pmfviz.errors import InputError, LimitError
from pmfviz.geometry.statements import CONSTANT, Linear, Statement, in_plain_spelling
from pmfviz.geometry.stopping import checkpoint
from pmfviz.rounding import typed_errors

MAX_CHARACTERS = 1_000_000


def parse_inequalities(text: str, max_dim: int, max_rows: int) -> tuple[Array, Array]:
    """Rows (a, b), and how far each number may be off through the rounding of the typed ones.

    Statements are separated by semicolons or lines; # starts a comment.
    """
    if not isinstance(text, str) or len(text) > MAX_CHARACTERS:
        raise InputError(f"Inequalities must be text of at most {MAX_CHARACTERS:,} characters.")
    rows: list[Linear] = []
    numbers: list[float] = []
    for line in in_plain_spelling(text).splitlines():
        for part in filter(None, map(str.strip, line.partition("#")[0].split(";"))):
            statement = Statement(part)
            numbers += statement.numbers
            for total in statement.comparisons():
                if any(weight < 0 for weight, _ in total.absolutes):
                    raise statement.error("it is not convex: bound absolute values from above only")
                if len(rows) + 2 ** len(total.absolutes) > max_rows:
                    raise LimitError(
                        str(
                            statement.error(
                                f"it makes more than {max_rows:,} halfspaces, the limit"
                            )
                        )
                    )
                for signs in product((1, -1), repeat=len(total.absolutes)):
                    checkpoint()
                    row = dict(total.linear)
                    for sign, (weight, inner) in zip(signs, total.absolutes, strict=True):
                        for name, value in inner.items():
                            row[name] = row.get(name, 0) + sign * weight * value
                    if not all(map(isfinite, row.values())):
                        raise statement.error("a number is too large")
                    rows.append(row)
    names = coordinate_order({name for row in rows for name in row} - {CONSTANT}, max_dim)
    table = np.array([[row.get(name, 0.0) for name in [*names, CONSTANT]] for row in rows])
    table = np.column_stack([table[:, :-1] + 0.0, 0.0 - table[:, -1]])
    return table, _errors(table, np.array(numbers))


def _errors(table: Array, typed: Array) -> Array:
    """A number computed from typed ones, as in y/1.732, is as coarse as the coarsest of them."""
    typed = np.unique(typed[np.isfinite(typed) & (typed > 0)])
    errors = typed_errors(typed)
    if not errors.any():
        return np.zeros_like(table)
    sizes = np.abs(table)
    place = np.searchsorted(typed, sizes).clip(max=len(typed) - 1)
    computed = np.where(sizes % 1 == 0, 0.0, 2 * (errors / typed).max() * sizes)
    return np.where(typed[place] == sizes, errors[place], computed)


def coordinate_order(names: set[str], max_dim: int) -> list[str]:
    """s1, s2, ... by number; x, y, z, w in that order; other words alphabetically."""
    if not names:
        raise InputError("No inequality names a coordinate. Try: |s1| + |s2| <= 1")
    if len(names) > max_dim:
        raise LimitError(f"{len(names)} coordinates are past the limit of {max_dim}.")
    stems = {name.rstrip("0123456789") for name in names}
    if stems == names:
        return sorted(names, key="xyzw".index if names <= set("xyzw") else None)
    stem = min(stems)
    first = 0 if f"{stem}0" in names else 1
    ordered = [f"{stem}{first + index}" for index in range(len(names))]
    if len(stems) > 1 or stem in names:
        raise InputError(
            f"The coordinates {', '.join(sorted(names))} mix ways of naming. Use s1, s2, ..."
        )
    if missing := [name for name in ordered if name not in names]:
        raise InputError(f"The set is unbounded along {missing[0]}, which no inequality names.")
    return ordered
