"""The roles that the user gives: by name, by number from 1, or by a range such as "3-7"."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from pmfviz.errors import InputError
from pmfviz.io.tables.finding.layout import ON_REQUEST, Role, Use
from pmfviz.io.tables.finding.rows import titles
from pmfviz.io.tables.grid import Grid

Wishes = Mapping[Any, str]

_SPAN = re.compile(r"(?:(?:row|column|feature) )?(\d{1,9})(?:-(\d{1,9}))?")
_NAMES_LISTED = 8


def wished_rows(grid: Grid, wishes: Wishes) -> dict[int, Use]:
    rows = np.arange(len(grid.kinds))
    by_number = all(_SPAN.fullmatch(str(key)) for key in wishes)
    return _resolved(wishes, [] if by_number else titles(grid, rows), len(rows), "row")


def wished_columns(names: list[str], wishes: Wishes) -> dict[int, Use]:
    return _resolved(wishes, names, len(names), "column")


def with_features_as_rows(rows: Wishes, columns: Wishes) -> tuple[Wishes, Wishes]:
    """The features of a transposed array can be left out by the names that they get."""
    features = {key: role for key, role in columns.items() if str(key).startswith("feature ")}
    return {**rows, **features}, {key: columns[key] for key in columns if key not in features}


def _resolved(wishes: Wishes, names: list[str], count: int, what: str) -> dict[int, Use]:
    """A name comes before a number that is spelled the same, and a later wish before an earlier."""
    found: dict[int, Use] = {}
    for key, role in wishes.items():
        if role not in tuple(Role):
            raise InputError(f"{role!r} is no role. Choose from: {', '.join(Role)}.")
        use, span = Use(Role(role), ON_REQUEST), _SPAN.fullmatch(str(key))
        if key and key in names:
            found[names.index(key)] = use
        elif span and 1 <= int(span[1]) <= int(span[2] or span[1]) <= count:
            found |= dict.fromkeys(range(int(span[1]) - 1, int(span[2] or span[1])), use)
        else:
            first = ", ".join(filter(None, names[:_NAMES_LISTED]))
            known = f" The first are: {first}." if first else ""
            raise InputError(f"There is no {what} {key!r} among {count:,}.{known}")
    return found
