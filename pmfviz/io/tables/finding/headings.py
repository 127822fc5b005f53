"""The rows that name the columns."""

import re

import numpy as np

from pmfviz.arrays import Indices
from pmfviz.io.tables.finding import names, signs
from pmfviz.io.tables.finding.block import Block
from pmfviz.io.tables.finding.evidence import ENOUGH, judge
from pmfviz.io.tables.finding.layout import BESIDE_NAMES, Layout, Role, Use, unique_names
from pmfviz.io.tables.finding.rows import rows_as_lines
from pmfviz.io.tables.grid import Grid
from pmfviz.io.tables.numbers import ABSENT, EMPTY, NUMBER, WORD


def find_names(grid: Grid, block: Block, layout: Layout, header: bool | None) -> None:
    """A format may hold them apart from the cells, or the user may have chosen their row."""
    chosen = layout.rows_with(Role.LABEL)
    layout.heading_row = next(iter(chosen + layout.rows_with(Role.AXIS)), None)
    if not chosen and grid.names is None:
        _find_heading(grid, block, layout, header)
    layout.headings = list(grid.names or [""] * grid.kinds.shape[1])
    if layout.heading_row is not None:
        rows = signs.probe(layout.body, len(layout.headings))
        layout.headings = _headings_in(grid, layout.heading_row, rows)
    layout.names = unique_names(layout.headings, "column" if grid.pixels is None else "feature")


def _find_heading(grid: Grid, block: Block, layout: Layout, header: bool | None) -> None:
    """Of the rows over the table, the one with the most different cells has the names."""
    stack = _rows_over(grid, block, layout)
    if not stack and len(layout.body) > 1 and (header or (header is None and _heads(grid, block))):
        units = grid.kinds[layout.body[1 : signs.FEW]][:, block.columns].max(axis=1) == WORD
        stack = layout.body[: 1 + signs.run(units)].tolist()

    unused = grid.kinds[layout.body[: signs.EDGE]].max(axis=0, initial=EMPTY) <= EMPTY

    def as_names(row: int) -> tuple[int, ...]:
        kinds, different = grid.kinds[row], len({"", *grid.text(row, block.columns)})
        # Of rows that are otherwise equal the upper has the names, and the lower their units.
        return different, -np.sum(kinds[unused] > EMPTY), np.sum(kinds == WORD), -row

    layout.take_out(stack, BESIDE_NAMES)
    if stack:
        layout.heading_row = max(stack, key=as_names)
        layout.rows[layout.heading_row] = Use(Role.LABEL, "the names")


def _rows_over(grid: Grid, block: Block, layout: Layout) -> list[int]:
    """The nearest rows that span the table, upwards. Titles and rules below them do not count."""
    filled, width = grid.kinds[: layout.body[0]] > EMPTY, len(block.columns)
    cells = filled.any(axis=1) + filled[:, 1:].sum(axis=1)  # the corner may be empty
    spanning = cells >= max(width / 2, min(signs.FEW, width))
    spanning[: -signs.EDGE] = spanning[[row for row in layout.rows if row < len(cells)]] = False
    upwards = np.arange(np.flatnonzero(spanning).max(initial=-1), -1, -1)
    return upwards[: signs.run(spanning[upwards] & ~block.settings[upwards])].tolist()


def _heads(grid: Grid, block: Block) -> bool:
    """Whether what looks like a first sample is wavelengths, or the 0, 1, 2 that pandas writes."""
    first, columns = block.body[0], block.columns
    # The corner of a long row may hold a filler.
    lines = rows_as_lines(grid, block.body, columns[1:] if len(columns) > signs.MANY else columns)
    # Names start with a word or a gap even where the samples' labels are plain words too.
    corner = names.Titles(grid.text(first, 0)).kinds[0] <= names.PLAIN and not lines.titles.odd[0]
    known = np.zeros(len(lines.judged), dtype=int)
    known[0] = ENOUGH if np.sum(grid.kinds[first, columns] == WORD) > 1 else corner
    return len({*grid.text(first, columns)}) > 1 and bool(judge(lines, known).leaves[0])


def _headings_in(grid: Grid, row: int, body: Indices) -> list[str]:
    """A row's cells, one over each column."""
    cells = grid.text(row, np.arange(grid.kinds.shape[1]))
    texts = [" ".join(cell.split()).strip('"') for cell in cells]
    texts[0] = texts[0].removeprefix("#").strip() or texts[0]
    # A matrix with both its axes has a zero for a filler in the corner.
    corner, first, second = names.spelled_axis([*texts, "", ""][: signs.FEW])[0]
    if corner == 0 and abs(first) > signs.WILD * abs(second - first):
        texts[0] = ""
    return ["", *texts[:-1]] if _lacks_its_corner(grid, row, texts, body) else texts


def _lacks_its_corner(grid: Grid, row: int, texts: list[str], body: Indices) -> bool:
    """R writes no heading over its row names, so that the last column seems to have none."""
    last = [*texts, ""].index("")
    if not 1 < last < len(texts) or any(texts[last:]):
        return False
    whole = signs.whole(grid.values(body, np.arange(last)))
    evidence = [
        2 * signs.mostly(grid.kinds[body, last] > EMPTY),
        np.sum(grid.kinds[row] == ABSENT) > np.sum(grid.kinds[body[0]] == ABSENT),
        whole[0] and (NUMBER not in grid.kinds[body, 0] or not whole.all()),
        re.sub(r"\d", "", texts[0]) == re.sub(r"\d", "", texts[1]),
    ]
    return sum(map(int, evidence)) >= ENOUGH
