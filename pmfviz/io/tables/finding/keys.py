"""The numeric columns that order or number the rows, and so measure nothing."""

import re

import numpy as np

from pmfviz.arrays import Array
from pmfviz.errors import InputError
from pmfviz.io.tables.finding import signs
from pmfviz.io.tables.finding.candidates import Candidates
from pmfviz.io.tables.finding.layout import Role, Use
from pmfviz.io.tables.finding.scans import POSITION
from pmfviz.io.tables.numbers import WORD, read_cell

REPEAT = Use(Role.IGNORED, "repeats the axis")
_CODE = Use(Role.LABEL, "an index or code")
_NEIGHBOURLY = 0.2  # of a column's size
_TYPED_AS_CODE = re.compile(r"0\d+|\d{16,}")  # a number would lose some of these digits


def find_keys(columns: Candidates) -> None:
    """Axes and codes. The last column that is left always holds values."""
    keys = _Keys(columns)
    left = len(columns.places)
    for index in range(left):
        if left > 1 and (index == keys.leading or keys.suspects[index]):
            use = keys.use(index)
            if use is not None:
                columns.give(index, use)
                keys.note(index, use)
                left -= 1


class _Keys:
    """Judges the columns from left to right."""

    def __init__(self, columns: Candidates) -> None:
        self.columns, self.headings = columns, columns.headings
        self.leading = 0  # the first column that has no other use yet
        self.axis: int | None = None
        self.ordered, self.whole = signs.ordered(columns.sample), signs.whole(columns.sample)
        self.sizes = np.fmax.reduce(np.abs(columns.sample))
        self.as_axis = columns.named(signs.AXIS_NAME)
        self.as_code = columns.named(signs.ID_NAME) | (columns.named(signs.CODE_NAME) & self.whole)
        self.as_place = columns.named(signs.PLACE_NAME)
        self.stored = np.isin(columns.places, columns.grid.keys)
        self.suspects = self.ordered | self.stored | self.as_code | self.as_axis | self.as_place
        if not signs.mostly(self.whole):
            self.suspects |= self.whole

    def note(self, index: int, use: Use) -> None:
        if index == self.leading:
            self.leading += 1
        if self.axis is None and use.role == Role.AXIS:
            self.axis = index

    def use(self, index: int) -> Use | None:
        line = self.columns.line(index)
        monotonic = self.ordered[index] and signs.is_ordered(line)
        if monotonic and self.axis is not None and self._repeats_axis(index, line):
            return REPEAT
        if self._is_typed_as_code(index):
            return _CODE
        if self.as_code[index]:
            return _ordering(line) if monotonic and signs.even(line) else _CODE
        if self.as_place[index]:
            return POSITION
        if self._is_index(index):
            return _ordering(line) if monotonic else _CODE
        if self._is_axis(index, line, monotonic):
            return _ordering(line)
        return _CODE if index == self.leading and self._is_code(index, line) else None

    def _is_typed_as_code(self, index: int) -> bool:
        texts = self.columns.grid.text(self.columns.rows, self.columns.places[index])
        if self.whole.all():  # counts of a fixed width, unless this column alone is padded
            others = self.columns.grid.text(self.columns.rows, self.columns.places[-1])
            texts = [] if any(map(_TYPED_AS_CODE.fullmatch, others)) else texts
        # Ids may mix whole numbers with different words, as faults do not.
        worded = {text for text in texts if read_cell(text, ".")[0] == WORD} if index == 0 else ()
        mixed = self.whole[index] and self.sizes[index] > 0 and len(worded) >= signs.FEW
        return mixed or any(map(_TYPED_AS_CODE.fullmatch, texts))

    def _is_index(self, index: int) -> bool:
        """Stored as one, or leading without a heading where the others have one."""
        if self.stored[index]:
            return True
        if index != self.leading or self.headings[index]:
            return False
        named = [bool(heading) for heading in self.headings[index:]]
        return any(named) and all(named[named.index(True) :])

    def _is_axis(self, index: int, line: Array, monotonic: bool) -> bool:
        """Measurements may be monotonic too: if sorted, or in kinetics. So one more sign is due."""
        count = np.isfinite(line).sum()
        if self.as_axis[index]:
            return count >= signs.FEW and signs.is_ordered(line, ties=count > signs.WILD)
        if not monotonic or count < signs.ORDERED_BY_DESIGN:
            return False
        others = np.flatnonzero(np.arange(len(self.sizes)) != index)[self.leading :]
        unordered = others[~self.ordered[others]]
        usual = self.sizes[unordered if len(unordered) else others].max()
        far = np.nanmedian(np.abs(line)) > signs.WILD * usual
        if far and (len(unordered) or index == self.leading):
            return True
        share = 1 - len(unordered) / len(others)
        if index == self.leading and self.axis is None:
            alone = share < 1 / signs.ORDERED_BY_DESIGN and not self._follows_the_next(index)
            return alone or signs.even(line)
        return share < 1 / 2 and signs.even(line)

    def _follows_the_next(self, index: int) -> bool:
        """As neighbouring channels do, and an axis does not."""
        line, following = self.columns.sample[:, index : index + 2].T
        return signs.mostly(np.abs(line - following) < _NEIGHBOURLY * self.sizes[index])

    def _is_code(self, index: int, line: Array) -> bool:
        """Whole numbers before fractions: sorted into groups, or of quite another size."""
        if not self.whole[index] or len(self.sizes) - index <= signs.FEW:
            return False
        if np.fmin.reduce(np.abs(line)) > signs.APART * np.fmax.reduce(self.sizes[index + 1 :]):
            return not self.headings[index] or not self.whole[index + 1 :].any()
        grouped = len(line) >= signs.ORDERED_BY_DESIGN and signs.is_ordered(line, ties=True)
        return bool(grouped) and not self.whole[index + 1 :].any()

    def _repeats_axis(self, index: int, line: Array) -> bool:
        """As where each spectrum brings its own."""
        assert self.axis is not None
        axis = self.columns.line(self.axis)
        if not np.any(
            np.abs(line - axis) > np.abs(np.median(np.diff(axis[np.isfinite(axis)]))) / 2
        ):
            return True
        pairs = self.ordered[self.axis :]
        alternating = len(pairs) % 2 == 0 and pairs[::2].all() and not pairs[1::2].any()
        if alternating and np.any(~signs.beyond(line, axis, 0)):
            places = self.columns.places[[self.axis, index]]
            first, second = (self.columns.layout.names[place] for place in places)
            raise InputError(
                f"The columns {first!r} and {second!r} are two different axes. Resample the "
                "spectra to one axis, or give these columns their roles."
            )
        return False


def _ordering(line: Array) -> Use:
    return Use(Role.AXIS, "an index" if signs.counts(line) else "a time or other axis")
