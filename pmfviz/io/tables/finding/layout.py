"""What each row and column of a grid is for."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from pmfviz.arrays import Indices
from pmfviz.io.tables.table import listed, spans

ON_REQUEST = "on request"


class Role(StrEnum):
    VALUE = "value"
    AXIS = "axis"
    LABEL = "label"
    UNCERTAINTY = "uncertainty"
    IGNORED = "ignored"


class Use(NamedTuple):
    role: Role
    reason: str = ""  # none where it is not worth a word


LABELS = Use(Role.LABEL, "labels")
POSITION = Use(Role.AXIS, "a position")
BESIDE_NAMES = Use(Role.IGNORED, "beside the names")
UNCERTAINTIES = Use(Role.UNCERTAINTY, "uncertainties")
LIMITS = Use(Role.IGNORED, "detection limits")
CODES = Use(Role.LABEL, "an index or code")
INDEX = Use(Role.AXIS, "an index")
AXIS = Use(Role.AXIS, "a time or other axis")
SUMMARY = Use(Role.LABEL, "a summary of the others")


@dataclass(eq=False)
class Layout:
    """Filled in step by step. Rows and columns count from 0."""

    body: Indices  # the rows of values
    rows: dict[int, Use] = field(default_factory=dict)  # all others that are not blank
    columns: dict[int, Use] = field(default_factory=dict)  # those that hold no values
    headings: list[str] = field(default_factory=list)  # as typed; "" for a column with none
    names: list[str] = field(default_factory=list)  # one for each column, all different
    heading_row: int | None = None
    # If the file has one value a row: samples by features, filled with those rows, or with -1.
    stack: np.ndarray | None = None
    pixels: np.ndarray | None = None  # filled with the samples' numbers
    odd_rows: list[int] = field(default_factory=list)  # unlike the rest, yet kept
    odd_columns: list[int] = field(default_factory=list)
    other_tables: list[int] = field(default_factory=list)  # their rows

    @property
    def doubts(self) -> list[str]:
        """What may be right, but is never done in silence."""
        odd = [f"row {row + 1}" for row in self.odd_rows]
        odd += [self.names[column] for column in self.odd_columns if column not in self.columns]
        found = []
        if odd:
            found.append(f"Unlike the rest, yet kept as values: {listed(odd)}. Check their roles.")
        if self.other_tables:
            rows = spans([row + 1 for row in self.other_tables])
            found.append(f"Another table was left out, in rows {rows}.")
        return found

    @property
    def value_columns(self) -> Indices:
        return np.setdiff1d(np.arange(len(self.names)), [*self.columns]).astype(np.intp)

    @property
    def measured_columns(self) -> Indices:
        """Those of values, and those that the user gave another role."""
        asked = [column for column, use in self.columns.items() if use.reason == ON_REQUEST]
        return np.union1d(self.value_columns, asked).astype(np.intp)

    def columns_with(self, *roles: Role) -> list[int]:
        return sorted(column for column, use in self.columns.items() if use.role in roles)

    def rows_with(self, *roles: Role) -> list[int]:
        return sorted(row for row, use in self.rows.items() if use.role in roles)

    def take_out(self, rows: Indices | list[int], use: Use) -> None:
        """Give rows of the body another use."""
        self.rows |= dict.fromkeys(map(int, rows), use)
        self.body = self.body[~np.isin(self.body, rows)]

    def take_back(self, rows: list[int]) -> None:
        lacking = np.array(sorted(rows), dtype=np.intp)
        lacking = lacking[~np.isin(lacking, self.body, kind="table")]
        self.body = np.insert(self.body, np.searchsorted(self.body, lacking), lacking)
        self.rows = {row: self.rows[row] for row in self.rows.keys() - rows}
        self.heading_row = None if self.heading_row in rows else self.heading_row

    def give(self, columns: Indices | list[int], use: Use) -> None:
        """Give it to those of these columns that have no use yet."""
        self.columns = dict.fromkeys(map(int, columns), use) | self.columns

    def overrule(self, given: dict[int, Use]) -> None:
        uses = sorted((self.columns | given).items())
        self.columns = {column: use for column, use in uses if use.role != Role.VALUE}


def unique_names(given: list[str], word: str) -> list[str]:
    names: dict[str, None] = {}
    for number, name in enumerate(given, start=1):
        name = name or f"{word} {number}"
        while name in names:
            name += f" ({word} {number})"
        names[name] = None
    return list(names)
