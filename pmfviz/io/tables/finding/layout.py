"""What each row and column of a grid is for."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from pmfviz.arrays import Indices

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


@dataclass(eq=False)
class Layout:
    """Filled in step by step. Rows and columns count from 0."""

    body: Indices  # the rows of values
    rows: dict[int, Use] = field(default_factory=dict)  # all others that are not blank
    columns: dict[int, Use] = field(default_factory=dict)  # those that hold no values
    headings: list[str] = field(default_factory=list)  # as typed; "" for a column with none
    names: list[str] = field(default_factory=list)  # one for each column, all different
    heading_row: int | None = None
    limit_row: int | None = None  # of detection limits
    period: int = 0  # the rows of one sample, if the file has one value a row
    pixels: np.ndarray | None = None  # filled with the samples' numbers
    doubts: list[str] = field(default_factory=list)

    @property
    def value_columns(self) -> Indices:
        return np.setdiff1d(np.arange(len(self.names)), [*self.columns]).astype(np.intp)

    def columns_with(self, *roles: Role) -> list[int]:
        return sorted(column for column, use in self.columns.items() if use.role in roles)

    def rows_with(self, *roles: Role) -> list[int]:
        return sorted(row for row, use in self.rows.items() if use.role in roles)

    def take_out(self, rows: list[int], use: Use) -> None:
        """Give rows of the body another use."""
        self.rows |= dict.fromkeys(rows, use)
        self.body = self.body[~np.isin(self.body, rows)]


def unique_names(given: list[str], word: str) -> list[str]:
    names: dict[str, None] = {}
    for number, name in enumerate(given, start=1):
        name = name or f"{word} {number}"
        while name in names:
            name += f" ({word} {number})"
        names[name] = None
    return list(names)
