"""How precisely numbers were saved."""

import numpy as np

from pmfviz.arrays import Array
from pmfviz.subsampling import some_rows
from pmfviz.tolerances import EPSILON


def rounding_error(values: Array, typed_decimals: int = 4) -> Array:
    """How far each column may be from the numbers it was saved from.

    Recognises float32, a fixed number of decimals and a fixed number of significant digits.
    A few short numbers (up to `typed_decimals` decimals or digits) were typed, and are exact.
    """
    largest = np.abs(values).max(axis=0)
    error = EPSILON * largest
    probe = np.unique(np.abs(some_rows(values, 1000)))
    probe = probe[(probe > 1e-30) & (probe < 1e30)]
    shortest = 3 if len(probe) > 30 else typed_decimals + 1

    def fewest_digits(numbers: Array) -> int | None:
        for digits in range(13):
            shifted = numbers * 10.0**digits
            if shifted.max(initial=0) > 1e13:
                break
            if np.all(np.abs(shifted - np.round(shifted)) <= 4 * EPSILON * shifted):
                return digits
        return None

    decimals = fewest_digits(probe)
    mantissa = fewest_digits(probe / 10.0 ** np.floor(np.log10(probe)))
    typed = len(probe) <= 30 and mantissa is not None and mantissa < typed_decimals
    if typed or (decimals is not None and decimals < shortest):
        return error
    if decimals is not None:
        error = np.maximum(error, 0.5 * 10.0**-decimals)
    if mantissa is not None and mantissa >= shortest - 1:
        leading = 10.0 ** np.ceil(np.log10(np.maximum(largest, 1e-30)) - 1)
        error = np.maximum(error, 0.5 * 10.0**-mantissa * leading)
    # Text written from float32 has up to nine significant digits.
    if (mantissa is not None and mantissa <= 8) or np.all(probe.astype(np.float32) == probe):
        error = np.maximum(error, 2.0**-24 * largest)
    return error
