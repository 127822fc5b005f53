"""Make observations from known sources."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pmfviz.arrays import Array, as_count, as_generator, as_matrix, as_number, unit_rows


@dataclass(frozen=True, eq=False)
class Mixture:
    """data (N x M) = sources (N x r) @ mixing.T + noise."""

    data: Array
    mixing: Array
    sources: Array


def mix(
    sources: Any,
    channels: int | None = None,
    *,
    snr: float | None = None,
    condition: float | None = None,
    nonnegative: bool = False,
    seed: Any = None,
) -> Mixture:
    """Mix the rows of `sources` into `channels` observations each (by default as many as sources).

    The mixing matrix is Gaussian, or random with the given `condition` number; `nonnegative`
    gives it no negative entry. `snr` adds white noise that many dB below the mean square.

    >>> mix([[1, 0], [0, 1], [1, 1]], channels=5, seed=0).data.shape
    (3, 5)
    """
    sources = as_matrix(sources, "sources")
    rank, rng = sources.shape[1], as_generator(seed)
    channels = rank if channels is None else as_count(channels, "channels", lowest=rank)
    mixing = rng.standard_normal((channels, rank))
    if condition is not None:
        condition = as_number(condition, "condition", 1, 1e12)
    if condition is not None and nonnegative:
        # Orthonormal columns on separate channels, each then blended with the sum of all.
        apart = (1 + np.abs(mixing)) * (np.arange(channels)[:, None] % rank == np.arange(rank))
        mixing = unit_rows(apart.T).T @ (np.eye(rank) + (condition - 1) / rank) / condition
    elif condition is not None:
        left, _, right = np.linalg.svd(mixing, full_matrices=False)
        mixing = left * np.geomspace(1, 1 / condition, rank) @ right
    elif nonnegative:
        mixing = np.abs(mixing)
    data = sources @ mixing.T
    if snr is not None:
        level = np.sqrt(np.mean(data**2)) * 10 ** (-as_number(snr, "snr", -100, 400) / 20)
        data += level * rng.standard_normal(data.shape)
    return Mixture(data, mixing, sources)
