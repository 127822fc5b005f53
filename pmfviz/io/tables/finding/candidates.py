"""The columns that still count as values, while their roles are being found."""

import re
from dataclasses import dataclass

import numpy as np

from pmfviz.arrays import Array, Indices, Mask
from pmfviz.io.tables.finding.layout import Layout, Use
from pmfviz.io.tables.grid import Grid


@dataclass(frozen=True, eq=False)
class Candidates:
    """An `index` counts among these columns, and `places` gives each one's column in the grid."""

    grid: Grid
    layout: Layout
    rows: Indices  # some that stand for the whole body
    places: Indices
    sample: Array  # `rows` by `places`

    @property
    def headings(self) -> list[str]:
        return [self.layout.headings[place] for place in self.places]

    def line(self, index: int) -> Array:
        return self.grid.values(self.layout.body, [self.places[index]])[:, 0]

    def give(self, index: int, use: Use) -> None:
        self.layout.columns[int(self.places[index])] = use

    def named(self, pattern: re.Pattern[str]) -> Mask:
        """A name that most columns share, as "Sample" or "t=5" may be, singles none out."""
        matches = np.array([bool(pattern.fullmatch(heading)) for heading in self.headings])
        return matches if 2 * matches.sum() <= len(matches) + 1 else np.zeros_like(matches)
