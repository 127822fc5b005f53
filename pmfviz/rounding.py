"""How precisely numbers were saved or typed."""

from collections.abc import Callable

import numpy as np

from pmfviz.arrays import Array, Mask, blocks
from pmfviz.progress import Progress, report
from pmfviz.tolerances import EPSILON

_MOST_DIGITS = 13  # longer numbers were never rounded
_FEWEST_DIGITS = 3  # shorter ones are meant as they stand
_TYPED_DIGITS = 4  # and so are these, among a few numbers
_FEW = 30
_FLOAT32_DIGITS = 9  # in text that was written from float32
_FLOAT32_ERROR = 2.0**-24
_RANGE = (1e-30, 1e30)


def rounding_error(values: Array, progress: Progress | None = None) -> Array:
    """How far each column may be from the numbers it was saved from.

    Recognises float32, a fixed number of decimals and a fixed number of significant digits, if
    every value has that form. Numbers of up to two decimals are exact. So are a few short
    numbers, which were typed.
    """
    largest = np.maximum(values.max(axis=0), -values.min(axis=0))
    error = EPSILON * largest
    decimals, digits = decimals_of(values, progress), _fewest(values, _has_digits, progress)
    fewest_decimals = _FEWEST_DIGITS
    if _are_few(values, progress):
        if digits is not None and digits <= _TYPED_DIGITS:
            return error
        fewest_decimals = _TYPED_DIGITS + 1
    if decimals is not None:
        if decimals < fewest_decimals:
            return error
        error = np.maximum(error, 0.5 * 10.0**-decimals)
    if digits is not None and digits >= fewest_decimals:
        leading = 10.0 ** np.ceil(np.log10(np.maximum(largest, _RANGE[0])))
        error = np.maximum(error, 0.5 * 10.0**-digits * leading)
    if (digits is not None and digits <= _FLOAT32_DIGITS) or _fewest(
        values, _is_float32, progress
    ) == 0:
        error = np.maximum(error, _FLOAT32_ERROR * largest)
    return error


def decimals_of(values: Array, progress: Progress | None = None) -> int | None:
    """The fewest decimals that hold every value; None if they were not rounded so."""
    return _fewest(values, _has_decimals, progress)


def typed_errors(values: Array) -> Array:
    """How far each number that describes a polytope may be from the one that was meant.

    Whole numbers are exact, and so is a description without a number of three digits or more.
    The others count as rounded to the decimals or digits that are usual among them.

    >>> typed_errors(np.array([1, 0.5, 0.866, 3**0.5]))
    array([0.    , 0.0005, 0.0005, 0.    ])
    """
    sizes, places = np.unique(np.abs(values), return_inverse=True)
    loose = (sizes % 1 != 0) & (sizes > _RANGE[0])
    numbers, errors = sizes[loose], np.zeros(len(sizes))
    digits = np.full(len(numbers), np.inf)
    for count in range(_MOST_DIGITS, 0, -1):
        digits[_has_digits(numbers, count)] = count
    leading = np.floor(np.log10(numbers)) + 1
    telling = np.isfinite(digits) & (digits >= _FEWEST_DIGITS)
    if np.any(digits > _FLOAT32_DIGITS) and _is_float32(numbers, 0).all():
        errors[loose] = _FLOAT32_ERROR * numbers
    elif telling.any():
        usual_digits, usual_decimals = (
            np.quantile(counts[telling], 0.5, method="lower")
            for counts in (digits, digits - leading)
        )
        decimals = np.maximum(digits - leading, np.minimum(usual_decimals, usual_digits - leading))
        errors[loose] = 0.5 * 10.0**-decimals
    return errors[places].reshape(values.shape)


def _has_decimals(sizes: Array, count: int) -> Mask:
    shifted = sizes * 10.0**count
    whole = np.abs(shifted - np.round(shifted)) <= 4 * EPSILON * shifted
    return whole & (shifted <= 10.0**_MOST_DIGITS)


def _has_digits(sizes: Array, count: int) -> Mask:
    return _has_decimals(sizes / 10.0 ** np.floor(np.log10(sizes)), count - 1)


def _is_float32(sizes: Array, _: int) -> Mask:
    return sizes.astype(np.float32) == sizes


def _fewest(
    values: Array, has_form: Callable[[Array, int], Mask], progress: Progress | None
) -> int | None:
    """The least count for which all values have the form. Unrounded ones show at once."""
    count = 0
    for block in blocks(len(values), 16 * values.shape[1]):
        report(progress, block.start / len(values))
        sizes = np.abs(values[block])
        sizes = sizes[(sizes > _RANGE[0]) & (sizes < _RANGE[1])]
        while len(sizes := sizes[~has_form(sizes, count)]):
            count += 1
            if count > _MOST_DIGITS:
                return None
    return count


def _are_few(values: Array, progress: Progress | None) -> bool:
    seen: Array = np.zeros(1)
    for block in blocks(len(values), 64 * values.shape[1]):
        report(progress, block.start / len(values))
        seen = np.union1d(seen, np.abs(values[block]))
        if len(seen) - 1 > _FEW:
            return False
    return True
