"""The grid of cells that every format gives, before anything in it has a meaning."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pmfviz.arrays import Array
from pmfviz.errors import InputError
from pmfviz.io.tables.numbers import EMPTY, MISSING, NUMBER, WORD, read_cell

_PLAIN_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_SWAP_MARKS = bytes.maketrans(b".,", b",.")
_MARGIN = 100  # rows at each end of a column, where its titles and footnotes are
EXACT_WHOLE = 2**53  # below it, a float64 holds every whole number
_NONE = np.array(None)


@dataclass(frozen=True, eq=False)
class Grid:
    """Rows by columns of cells, with what the format itself declares about them."""

    numbers: np.ndarray  # of any real type; meaningful where the kind is NUMBER or BELOW
    kinds: np.ndarray
    texts: pa.Array | None = None  # column after column; null where a cell was stored as a number
    names: tuple[str, ...] | None = None  # of the columns, if stored apart from the cells
    keys: tuple[int, ...] = ()  # columns that are stored as an index or as categories
    pixels: np.ndarray | None = None  # the image that the rows make
    axis: Array | None = None  # of the columns
    axis_name: str = ""
    unused: dict[int, str] = field(default_factory=dict)  # columns, with the format's reason
    unit: float = 1.0  # the stored number that stands for 1

    @property
    def is_table(self) -> bool:
        """An array or a data frame has nothing around it."""
        return self.texts is None or self.names is not None

    def text(self, rows: Any, columns: Any) -> list[str]:
        """The cells at these places as typed. One number may stand for all rows or columns."""
        rows, columns = np.broadcast_arrays(np.atleast_1d(rows), columns)
        rows, columns = rows.astype(np.intp), columns.astype(np.intp)
        typed: list[Any] = [None] * len(rows)
        if self.texts is not None:
            typed = self.texts.take(columns * len(self.kinds) + rows).to_pylist()
        if None in typed:
            stored: Any = np.where(
                self.kinds[rows, columns] > EMPTY, self.numbers[rows, columns], _NONE
            )
            typed = [
                spell(number) if text is None else text
                for text, number in zip(typed, stored.tolist(), strict=True)
            ]
        return [text.strip() for text in typed]

    def lines(self, rows: Any, columns: Any) -> np.ndarray:
        """These rows by these columns, as typed."""
        across, down = np.meshgrid(columns, rows)
        return np.array(self.text(down.ravel(), across.ravel()), dtype=object).reshape(down.shape)

    def values(self, rows: Any, columns: Any) -> Array:
        """A copy of these rows by these columns, with NaN where a cell is no plain number."""
        places = np.ix_(np.asarray(rows, dtype=np.intp), np.asarray(columns, dtype=np.intp))
        return np.where(self.kinds[places] == NUMBER, self.numbers[places], np.float64(np.nan))


def spell(number: float | None) -> str:
    """The shortest text that gives the number back."""
    if number is None:
        return ""
    return str(int(number)) if abs(number) < EXACT_WHOLE and number % 1 == 0 else repr(number)


def grid_of_array(array: np.ndarray) -> Grid:
    """From a matrix, without a copy, or from a cube with its bands last."""
    if array.dtype.kind not in "biuf":
        raise InputError(f"The array holds {array.dtype} values, not real numbers.")
    numbers = array.reshape(-1, array.shape[-1] if array.ndim > 1 else 1)
    kinds = np.full_like(numbers, NUMBER, dtype=np.uint8)
    if numbers.dtype.kind == "f":
        kinds[np.isnan(numbers)] = MISSING
        kinds[np.isinf(numbers)] = WORD
    elif numbers.dtype.kind == "b":
        numbers = numbers.view(np.uint8)
    pixels = np.arange(len(numbers)).reshape(array.shape[:2]) if array.shape[2:] else None
    return Grid(numbers, kinds, pixels=pixels)


def grid_of_texts(texts: pa.Array, height: int, decimal: str) -> Grid:
    """From text cells, given column after column. Null is an empty cell."""
    if any_holds(texts, " "):
        texts = pc.ascii_trim_whitespace(texts)
    numbers, kinds = np.full(len(texts), np.nan), np.full(len(texts), EMPTY, dtype=np.uint8)
    pointed = texts if decimal == "." else _with_marks_swapped(texts)
    # Three passes, each slower than the last and over fewer cells.
    for top in range(0, len(texts), height) if height > 4 * _MARGIN else ():
        middle = slice(top + _MARGIN, top + height - _MARGIN)
        with suppress(pa.ArrowInvalid):
            _cast(pointed[middle][:_MARGIN])  # to fail on a whole column of words is slow
            numbers[middle] = _cast(pointed[middle])
    rest = np.flatnonzero(~np.isfinite(numbers) & texts.is_valid().to_numpy(zero_copy_only=False))
    unread = pointed.take(rest)
    plain = pc.match_substring_regex(unread, _PLAIN_NUMBER).to_numpy(zero_copy_only=False)
    numbers[rest[plain]] = _cast(unread.filter(plain))
    kinds[np.isfinite(numbers)] = NUMBER
    if len(rest := rest[~plain]):
        distinct = texts.take(rest).dictionary_encode()
        cells = [read_cell(cell, decimal) for cell in distinct.dictionary.to_pylist()]
        kinds[rest], numbers[rest] = np.array(cells, dtype=np.float64)[distinct.indices].T
    kinds[np.isinf(numbers)] = WORD
    return Grid(numbers.reshape(-1, height).T, kinds.reshape(-1, height).T, texts)


def any_holds(texts: pa.Array, letter: str) -> bool:
    return bool(np.any(np.frombuffer(texts.buffers()[2] or b"", np.uint8) == ord(letter)))


def _cast(texts: pa.Array) -> Array:
    return texts.cast(pa.float64()).to_numpy(zero_copy_only=False)


def _with_marks_swapped(texts: pa.Array) -> pa.Array:
    valid, offsets, letters = texts.buffers()
    swapped = pa.py_buffer(bytes(letters or b"").translate(_SWAP_MARKS))
    return pa.Array.from_buffers(
        texts.type, len(texts), [valid, offsets, swapped], offset=texts.offset
    )
