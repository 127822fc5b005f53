"""Make observations from known sources."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pmfviz.arrays import Array, as_count, as_generator, as_matrix, as_number, unit_rows


@dataclass(frozen=True, eq=False)
class Mixture:
    """Observations with their truth: data = sources @ mixing.T + noise.

    Attributes
    ----------
    data : ndarray of shape (N, M)
        The observations.
    mixing : ndarray of shape (M, r)
        A column for each source.
    sources : ndarray of shape (N, r)
        What was mixed.

    Examples
    --------
    >>> mixture = mix([[1, 0], [0, 1]], seed=0)
    >>> np.allclose(mixture.data, mixture.sources @ mixture.mixing.T)
    True
    """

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
    """Multiply sources by a random mixing matrix, and add noise.

    Parameters
    ----------
    sources : array-like of shape (N, r)
        A sample in each row.
    channels : int, default r
        The number of features M; at least r.
    snr : float, optional
        Add white noise this many dB below the data's mean square.
    condition : float, optional
        The mixing matrix's condition number. Without it, the entries are Gaussian.
    nonnegative : bool, default False
        Give the mixing matrix no negative entry.
    seed : int or numpy.random.Generator, optional
        The same seed gives the same mixture.

    Returns
    -------
    Mixture
        The data (N x M), with the mixing matrix and the sources.

    Examples
    --------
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
