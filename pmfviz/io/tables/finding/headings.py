"""The row that names the columns, and the axis that such names may spell."""

import re
from itertools import islice

import numpy as np

from pmfviz.arrays import Array, Indices
from pmfviz.io.tables.finding import signs
from pmfviz.io.tables.finding.block import Block, has_letters
from pmfviz.io.tables.finding.layout import Layout, Role, Use
from pmfviz.io.tables.finding.rows import odd_titles
from pmfviz.io.tables.grid import Grid
from pmfviz.io.tables.numbers import ABSENT, EMPTY, MISSING, NUMBER, WORD, to_number

BESIDE_NAMES = Use(Role.IGNORED, "beside the names")

_MOST_HEADINGS = 4  # rows: such as groups, names and units
_FARTHEST = 12  # rows above the table
_COMPARED = 20  # rows
_PROBED_COLUMNS = 2_000
# R puts an X before a name that starts with a digit.
_ON_AXIS = re.compile(
    r"(?:X|(?i:nm|wl|m/?z)[ _]?)?([-+]?[\d.,]+(?:[eE][-+]?\d+)?)[ _]?"
    r"([nuµμm]m|cm\^?[-⁻][1¹]|k?eV|[kMGT]?Hz|ppm|Da|[nm]?s|min|°|)"
)


def find_heading(grid: Grid, block: Block, layout: Layout, header: bool | None) -> None:
    """Set the layout's heading row, and its axis row if it has one of its own."""
    candidates = _rows_above(grid, block, layout)
    first = int(layout.body[0])
    numeric = header is None and _is_numeric_heading(grid, block, layout, bool(candidates))
    if (numeric or (header and not candidates)) and len(layout.body) > 1:
        layout.take_out([first], Use(Role.AXIS, "the axis"))
        candidates = candidates or [first]
    if candidates:
        # Names differ from each other more than groups or units do, and stand above their units.
        order = candidates[::-1] if len(candidates) < signs.FEW else candidates
        layout.heading_row = max(order, key=lambda row: _as_names(grid, row, block.columns))
        layout.rows |= dict.fromkeys(candidates, BESIDE_NAMES)
        layout.rows[layout.heading_row] = Use(Role.LABEL, "the names")


def headings_in(grid: Grid, row: int, body: Indices) -> list[str]:
    """A row's cells, one over each column."""
    width = grid.kinds.shape[1]
    texts = [" ".join(text.split()) for text in grid.text(row, np.arange(width))]
    texts = [text.strip('"') if text[:1] == text[-1:] else text for text in texts]
    texts[0] = texts[0].removeprefix("#").strip() or texts[0]
    # A matrix with both its axes has a filler in the corner.
    corner = grid.values([row], range(min(width, signs.FEW)))[0]
    apart = len(corner) == signs.FEW and signs.beyond(corner[:1], corner[1:], signs.WILD).any()
    if apart and corner[0] == 0:
        texts[0] = ""
    return ["", *texts[:-1]] if _lacks_its_corner(grid, row, body) else texts


def _lacks_its_corner(grid: Grid, row: int, body: Indices) -> bool:
    """R writes no heading over its row names, so that its first row is one cell short."""
    if not len(body) or np.sum(grid.kinds[body[0]] != ABSENT) <= np.sum(grid.kinds[row] != ABSENT):
        return False
    unheaded = grid.kinds[body, np.flatnonzero(grid.kinds[row] > EMPTY).max(initial=-1) + 1]
    # Words there are remarks, unless the rows' names are words too.
    return signs.mostly(unheaded > EMPTY) and (NUMBER in unheaded or grid.kinds[body[0], 0] == WORD)


def spelled_axis(names: list[str]) -> tuple[Array, str]:
    """The number in each name such as 412 or "412 nm", NaN for other names; and the unit."""
    matches = [_ON_AXIS.fullmatch(name) for name in names]
    mark = "," if any("," in match[1] for match in matches if match) else "."
    numbers = [to_number(match[1], mark) if match else None for match in matches]
    units = {match[2] for match in matches if match}
    axis = np.array(numbers if len(units) == 1 else [None] * len(names), dtype=np.float64)
    return axis, min(units, default="")


def _rows_above(grid: Grid, block: Block, layout: Layout) -> list[int]:
    """The rows that could hold names, nearest first."""
    found: list[int] = []
    top = int(layout.body[0])
    above = (row for row in range(top - 1, -1, -1) if row not in layout.rows)
    for row in islice(above, _FARTHEST):
        cells = grid.kinds[row] > EMPTY
        over = np.count_nonzero(cells[block.columns])
        several = cells.sum() > 1 or np.count_nonzero(grid.kinds[top] > EMPTY) == 1
        if 2 * over >= len(block.columns) and several:
            if _holds_names(grid, row, block):
                found.append(row)
            elif has_letters(grid, row) and (found or not _is_faulty_sample(grid, row, block)):
                break
        elif found or (over and has_letters(grid, row) and grid.text(row, 0)[0][:1] != "#"):
            break
    return found[:_MOST_HEADINGS]


def _holds_names(grid: Grid, row: int, block: Block) -> bool:
    """As opposed to a rule, a setting with its value, or a sample with a faulty cell."""
    kinds = grid.kinds[row, block.columns]
    numbers = grid.values([row], block.columns)[0, kinds == NUMBER]
    words = np.count_nonzero(kinds == WORD)
    if not len(numbers):
        return has_letters(grid, row)
    if _has_names_above(grid, row, block):
        return False
    if words >= max(2, len(numbers)):
        return True
    after_corner = grid.kinds[row, 0] == WORD or kinds[-1] == ABSENT
    if not after_corner:
        return bool(words > 1) or (
            len(numbers) >= signs.ORDERED_BY_DESIGN and signs.is_ordered(numbers)
        )
    if len(numbers) == 1:
        return False
    below = grid.values(block.body[:_COMPARED], block.columns[kinds == NUMBER])
    return _stands_out(numbers, below, corner=True)


def _is_faulty_sample(grid: Grid, row: int, block: Block) -> bool:
    numbers = int(np.count_nonzero(grid.kinds[row, block.columns] >= NUMBER))
    return 2 * numbers > len(block.columns) or _has_names_above(grid, row, block)


def _has_names_above(grid: Grid, row: int, block: Block) -> bool:
    return row > 0 and bool(np.all(grid.kinds[row - 1, block.columns] == WORD))


def _is_numeric_heading(grid: Grid, block: Block, layout: Layout, named: bool) -> bool:
    """Wavelengths, or the 0, 1, 2 that pandas writes, in what looks like a first sample."""
    columns = block.columns[:_PROBED_COLUMNS]
    lines = grid.values(layout.body[: _COMPARED + 1], columns)
    given = np.isfinite(lines[0])
    if len(lines) < 2 or given.sum() < 2:
        return False
    # The corner, over an index or an axis, is empty or holds a filler.
    corner = not given[0] and np.isfinite(lines[1:, 0]).all() and given[given.argmax() :].all()
    corner = bool(corner or odd_titles(grid, layout.body, 1)[0])
    filler = len(columns) > signs.ORDERED_BY_DESIGN and not signs.is_ordered(lines[0])
    given[0] &= not filler
    line, below = lines[0, given], lines[1:, given]
    if named and len(line) < signs.ORDERED_BY_DESIGN:
        return len(line) > signs.FEW and signs.is_ordered(line) and _is_far(line, below)
    return _stands_out(line, below, corner and not named) and (not named or signs.is_ordered(line))


def _stands_out(line: Array, below: Array, corner: bool) -> bool:
    """Whether numbers are names or an axis, and no sample like those below them."""
    round_among_fractions = signs.whole(line) and not signs.whole(below.T).any()
    if not signs.is_ordered(line):
        return bool(round_among_fractions and (corner or _is_far(line, below)))
    alone = not signs.ordered(below.T).any()
    if _is_far(line, below) or (alone and (corner or len(line) >= signs.ORDERED_BY_DESIGN)):
        return True
    counting = round_among_fractions and (corner or signs.counts(line))
    return bool(len(below) > signs.FEW and (counting or (alone and signs.even(line))))


def _is_far(line: Array, below: Array) -> bool:
    enough = len(below) >= signs.FEW and len(line) > 1
    return enough and signs.mostly(signs.beyond(line, below, signs.WILD))


def _as_names(grid: Grid, row: int, columns: Indices) -> tuple[int, int, int]:
    texts = grid.text(row, columns)
    numbers, filled = (int(np.sum(grid.kinds[row] >= kind)) for kind in (NUMBER, MISSING))
    return len(set(texts) - {""}), -numbers, filled
