"""How close an estimated mixing matrix is to the true one, whatever its order and scale."""

from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from pmfviz.arrays import Array, as_matrix, unit_rows
from pmfviz.errors import InputError
from pmfviz.geometry.polytope import Polytope
from pmfviz.subsampling import some_rows

# Levels of SIR, in dB.
USABLE_SIR = 20.0
EXACT_SIR = 60.0  # above it, an answer only reorders and rescales the sources
PERFECT_SIR = 300.0  # float64 resolves no more


def sir(estimated_mixing: Any, true_mixing: Any, true_sources: Any = None) -> float:
    """The signal-to-interference ratio in dB: 20 is usable, 60 is exact for any purpose.

    It is the matched over the unmatched power in pinv(estimated) @ true, with each row scaled to
    length 1 and the best assignment of rows to columns.

    Parameters
    ----------
    estimated_mixing, true_mixing : array-like of shape (M, r)
    true_sources : array-like of shape (N, r), optional
        Their spreads weigh the sources. By default all count as equally strong.

    Returns
    -------
    float

    Examples
    --------
    >>> round(sir([[0, 2], [1, 0]], [[1, 0.01], [0.01, 1]]))
    40
    """
    power = _gains(estimated_mixing, true_mixing, true_sources) ** 2
    rows, columns = linear_sum_assignment(power, maximize=True)
    matched = power[rows, columns].sum()
    power[rows, columns] = 0
    # An output that carries none of the sources is all interference.
    unmatched = power.sum() + np.round(len(power) - matched - power.sum())
    floor = 10 ** (-PERFECT_SIR / 10)
    return float(10 * np.log10(np.clip(matched / max(unmatched, floor), floor, 1 / floor)))


def aligned(estimated_mixing: Any, true_mixing: Any, true_sources: Any) -> Array:
    """The signed permutation T with which estimated sources @ T line up with the true ones."""
    gains = _gains(estimated_mixing, true_mixing, true_sources)
    matches = linear_sum_assignment(gains**2, maximize=True)
    turn = np.zeros_like(gains)
    turn[matches] = np.where(gains[matches] < 0, -1, 1)
    return turn


def allowed_alignment(
    estimated_mixing: Array,
    true_mixing: Array,
    true_sources: Array,
    sources: Array,
    polytope: Polytope,
) -> Array:
    """`aligned`, if it keeps the estimated `sources` in the polytope; else the identity."""
    turn = aligned(estimated_mixing, true_mixing, true_sources)
    allowed = polytope.contains(some_rows(sources, 2000) @ turn, 1e-6).all()
    return turn if allowed else np.eye(len(turn))


def spectral_angle(estimated_mixing: Any, true_mixing: Any) -> float:
    """The mean angle between matched columns, whatever their signs.

    Parameters
    ----------
    estimated_mixing, true_mixing : array-like of shape (M, r)

    Returns
    -------
    float
        In degrees.

    Examples
    --------
    >>> round(spectral_angle([[1], [1]], [[2], [0]]))
    45
    """
    estimate, truth = (unit_rows(matrix.T) for matrix in _pair(estimated_mixing, true_mixing))
    angles = np.degrees(np.arccos(np.abs(estimate @ truth.T).clip(max=1)))
    return float(angles[linear_sum_assignment(angles)].mean())


def _pair(estimated_mixing: Any, true_mixing: Any) -> tuple[Array, Array]:
    estimate = as_matrix(estimated_mixing, "estimated_mixing")
    truth = as_matrix(true_mixing, "true_mixing")
    if estimate.shape != truth.shape:
        raise InputError(f"The mixing matrices differ in shape: {estimate.shape}, {truth.shape}.")
    return estimate, truth


def _gains(estimated_mixing: Any, true_mixing: Any, true_sources: Any) -> Array:
    """How much of each true source (column) is in each estimated one (unit row)."""
    estimate, truth = _pair(estimated_mixing, true_mixing)
    if true_sources is not None:
        sources = as_matrix(true_sources, "true_sources", truth.shape[1])
        spread, level = sources.std(axis=0), np.abs(sources).mean(axis=0)
        # A flat polytope may hold one source constant, and that too is to be recovered.
        truth = truth * np.where(spread > 1e-9 * level, spread, level)
    return unit_rows(np.linalg.pinv(unit_rows(estimate.T).T) @ truth)
