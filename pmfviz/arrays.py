"""Turn what callers pass into checked float64 arrays."""

from collections.abc import Iterator
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pmfviz.errors import InputError, LimitError
from pmfviz.tolerances import NONNEGATIVE

Array = NDArray[np.floating]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

LARGEST_VALUE = 1e150  # its square is still a float64
_BLOCK_CELLS = 1 << 18


def as_array(values: Any, name: str, gaps: bool = False) -> Array:
    """Convert an array-like, DataFrame or tensor to finite float64 numbers.

    With `gaps`, cells may be missing: NaN, masked or pandas' NA. They all become NaN.
    """
    if hasattr(values, "detach"):
        values = values.detach().cpu()
    if hasattr(values, "toarray"):
        raise InputError(f"{name} is a sparse matrix. Pass a dense one, from .toarray().")
    try:
        array = np.asarray(values)
        if array.dtype == object and hasattr(values, "isna"):
            array = np.where(values.isna(), np.nan, array)
        if array.dtype.kind in "cmM":
            raise TypeError(f"it holds {array.dtype} values")
        array = array.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must be real numbers in rows of one length: {error}") from None
    if np.ma.is_masked(values):
        if not gaps:
            raise InputError(f"{name} has masked values. Remove those rows or fill them in.")
        array = np.where(values.mask, np.nan, array)
    if array.size and not (array.min() > -LARGEST_VALUE and array.max() < LARGEST_VALUE):
        cells = np.atleast_1d(array)
        bad = (cells >= LARGEST_VALUE) | (cells <= -LARGEST_VALUE)
        if not gaps:
            bad |= np.isnan(cells)
        if not bad.any():
            return array
        place = np.array(np.unravel_index(bad.argmax(), bad.shape))
        value = cells[tuple(place)]
        what = "NaN" if np.isnan(value) else "infinite" if np.isinf(value) else "too large"
        raise InputError(
            f"{name}{place.tolist()} is {what}. Remove that row or give it a finite value."
        )
    return array


def as_matrix(values: Any, name: str, columns: int | None = None, gaps: bool = False) -> Array:
    """Like `as_array`, for a non-empty matrix. With `columns`, one bare row is accepted too."""
    array = as_array(values, name, gaps)
    if array.size == 0:
        raise InputError(f"{name} is empty. Give at least one row of numbers.")
    if array.ndim == 1 and columns in (1, array.size):
        array = array.reshape(-1, columns)
    if array.ndim != 2:
        raise InputError(f"{name} must be a matrix, one row each, but its shape is {array.shape}.")
    if columns is not None and array.shape[1] != columns:
        hint = " Rows are samples: transpose it." if len(array) == columns else ""
        raise InputError(
            f"{name} has {array.shape[1]} columns, but the polytope's dimension is {columns}.{hint}"
        )
    return array


def as_count(value: Any, name: str, lowest: int = 1, highest: int | None = None) -> int:
    """Check a whole number against its range."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < lowest:
        raise InputError(f"{name} must be a whole number of at least {lowest}, not {value!r}.")
    if highest is not None and int(value) > highest:
        raise LimitError(f"{name} is {value:,}, above the limit of {highest:,}.")
    return int(value)


def as_number(value: Any, name: str, lowest: float, highest: float) -> float:
    """Check a real number against its closed range."""
    if not isinstance(value, Real) or not lowest <= float(value) <= highest:
        raise InputError(f"{name} must be a number from {lowest:g} to {highest:g}, not {value!r}.")
    return float(value)


def as_generator(seed: Any) -> np.random.Generator:
    """A private random generator: the global one is never touched."""
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError):
        raise InputError(f"seed must be a whole number of at least 0, not {seed!r}.") from None


def blocks(rows: int, width: int) -> Iterator[slice]:
    """Slices of `rows` such that a block of rows x `width` stays in the processor's cache."""
    step = max(1, _BLOCK_CELLS // max(1, width))
    return (slice(start, start + step) for start in range(0, rows, step))


def is_nonnegative(values: Array) -> bool:
    return bool(values.min() >= -NONNEGATIVE)


def unit_rows(rows: Array) -> Array:
    """Each row scaled to length 1; zero rows stay zero."""
    lengths = np.linalg.norm(rows, axis=-1, keepdims=True)
    return rows / np.where(lengths > 0, lengths, 1)
