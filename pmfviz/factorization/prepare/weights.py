"""Put features that were measured in very different units on one footing.

The model does not care about units, but the fit assumes that every feature is equally noisy.
"""

import numpy as np

from pmfviz.arrays import Array

_UNEVEN = 6.0  # the ratio of noise levels from which it matters
_UNEVEN_WITHOUT_NOISE = 1e3
_MOST_FEATURES = 300
_ROWS = 3000


def feature_scales(data: Array) -> Array:
    """What to divide each feature by; all 1 unless the noise plainly grows with their size."""
    ones = np.ones(data.shape[1])
    if not 1 < len(ones) <= _MOST_FEATURES:
        return ones
    probe = np.sort(data[:: 1 + len(data) // 300], axis=0)
    low, high = probe[len(probe) // 20], probe[-1 - len(probe) // 20]
    live = high > low
    spread = (high - low)[live]
    if len(spread) < 2 or _ratio(spread) < _UNEVEN:
        return ones
    rows = (data[:: 1 + len(data) // _ROWS, live] - low[live]) / spread
    rows = rows[np.abs(rows).max(axis=1) < 10]
    if len(rows) < 2 * len(ones):
        return ones
    covariance = np.cov(rows.T) + 1e-13 * np.eye(len(spread))
    # What the other features cannot predict of one is its noise, here as a share of its spread.
    energy, axes = np.linalg.eigh(covariance)
    share = (axes**2 @ (1 / energy.clip(min=1e-14))) ** -0.5
    typical = np.median(share)
    # A feature that repeats another seems to have no noise.
    share = np.where(share > typical / 100, share, typical)
    uneven = _UNEVEN if typical > 1e-6 else _UNEVEN_WITHOUT_NOISE
    if _ratio(share * spread) < max(uneven, 2 * _ratio(share)):
        return ones
    # A source that shows in one feature alone looks like its noise, and must not be scaled away.
    scales = spread * (_levelled(covariance, share) / typical).clip(0.1, 10)
    ones[live] = scales / np.median(scales)
    return ones


def _ratio(values: Array) -> float:
    return float(values.max() / values.min())


def _levelled(covariance: Array, noise: Array) -> Array:
    """Predictions are noisy too, so `noise` is too high. Correct it until the floor is flat."""
    floor = int((np.linalg.eigvalsh(covariance / np.outer(noise, noise)) < 2).sum())
    for _ in range(30 if 1 < floor < len(noise) else 0):
        energy, axes = np.linalg.eigh(covariance / np.outer(noise, noise))
        weights = axes[:, :floor] ** 2 + 1e-12
        # A direction with no noise at all is a repeated feature, and tells nothing.
        levels = np.where(energy[:floor] > 1e-4, energy[:floor], 1)
        noise = noise * np.sqrt(weights @ levels / weights.sum(axis=1)).clip(0.8, 1.25)
    return noise
