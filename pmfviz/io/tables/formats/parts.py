"""A file's sheets or variables, and the choice among them."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from pmfviz.errors import InputError
from pmfviz.io.tables.grid import Grid
from pmfviz.io.tables.table import listed

_DOMINANT = 5  # times the size of the next part


@dataclass(frozen=True, eq=False)
class Part:
    cells: int
    load: Callable[[], Grid | np.ndarray]  # an array has not said which way round it lies


@dataclass(frozen=True, eq=False)
class Contents:
    parts: dict[str, Part] = field(default_factory=dict)
    unreadable: dict[str, str] = field(default_factory=dict)  # what each of these is
    vectors: dict[str, np.ndarray] = field(default_factory=dict)  # could be an axis, or names
    scalars: dict[str, float] = field(default_factory=dict)
    leftovers: list[str] = field(default_factory=list)  # no choice, but worth a word

    @property
    def offered(self) -> list[str]:
        """Largest first."""
        return sorted(self.parts, key=lambda name: -self.parts[name].cells)

    @property
    def obvious(self) -> str | None:
        """The part that is surely meant: by far the largest, with nothing unreadable beside it."""
        sizes = [self.parts[name].cells for name in self.offered]
        if self.unreadable or not sizes or (sizes[1:] and sizes[0] < _DOMINANT * sizes[1]):
            return None
        return self.offered[0]

    def choose(self, part: str | None, file_name: str) -> str:
        chosen = self.obvious if part is None else part
        if chosen in self.parts:
            return chosen
        faults = [f"{name or 'It'} is {what}" for name, what in self.unreadable.items()]
        unread = f" {listed(faults)}, which cannot be read." if faults else ""
        if not self.parts:
            raise InputError(f"{file_name} holds no table or cube of plain numbers.{unread}")
        if self.offered == [""]:
            raise InputError(f"{file_name} has no sheets or variables, and so no {part!r}.")
        choices = listed(self.offered, 20)
        raise InputError(f"Choose the sheet or variable of {file_name}: {choices}.{unread}")


def only(cells: int, load: Callable[[], Grid | np.ndarray]) -> Contents:
    """Of a format that holds one table."""
    return Contents({"": Part(cells, load)})
