"""Small random choices that the generators share."""

from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np
from scipy.ndimage import gaussian_filter1d

from pmfviz.arrays import Array, unit_rows

Choice = TypeVar("Choice")
Rng = np.random.Generator


def log_uniform(rng: Rng, low: float, high: float, size: Any = None) -> Any:
    return np.exp(rng.uniform(np.log(low), np.log(high), size))


def pick(rng: Rng, odds: Mapping[Choice, float]) -> Choice:
    chances = np.array([*odds.values()], dtype=float)
    return [*odds][rng.choice(len(odds), p=chances / chances.sum())]


def happens(rng: Rng, chance: float) -> bool:
    return bool(rng.random() < chance)


def smooth_curves(rng: Rng, count: int, length: int, width: float) -> Array:
    """Rows of unit mean square that bend on the scale of `width`, a share of their length."""
    white = rng.standard_normal((count, length))
    return unit_rows(gaussian_filter1d(white, max(0.3, width * length))) * length**0.5


def summing_to_one(rows: Array) -> Array:
    rows = rows + 1e-300
    return rows / rows.sum(axis=1, keepdims=True)
