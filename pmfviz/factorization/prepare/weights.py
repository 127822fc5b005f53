"""What each feature and each row is worth, by one principle: noise grows as a power of size.

The power is 0 for constant noise, 1/2 for counts, and 1 for relative noise or mixed units. It is
the one under which "a few directions plus even noise" describes the table best.
"""

from typing import NamedTuple

import numpy as np

from pmfviz.arrays import Array, Indices
from pmfviz.factorization.prepare.gaps import filled

_POWERS = np.linspace(0, 1, 5)
_MOST_FEATURES = 40  # that stand for all, evenly spread over the sizes
_MOST_DIRECTIONS = 12
_EVEN = 4.0  # features within this ratio of sizes, or of noise, gain nothing from weights
_OTHER_UNITS = 100.0  # the ratio of sizes from which mixed units are presumed
_ROWS_EACH = 3  # for each direction that is taken for signal
_SWEEPS = 4
_ZERO = 1e-14  # of the largest spread or variance: rounding
# Misfit grows with a row's brightness too, yet it is the bright rows that mark a cone's edges.
# So only this share of their power is applied.
ROW_SHARE = 0.5
_USUAL_POWER = 0.5  # of the rows, where it cannot be measured


class NoiseLaw(NamedTuple):
    scales: Array  # each feature's noise, over the median
    row_power: float
    dim: int  # of the signal
    level: float | None = None  # the noise of a feature whose scale is 1, if it can be measured


def noise_law(rows: Array, cone: bool, rank: int | None) -> NoiseLaw:
    """From distinct `rows`, with NaN where missing. What lies beyond `rank` counts as noise."""
    centre, sizes = _centre_and_size(rows)
    live = np.flatnonzero(sizes > _ZERO * max(sizes.max(), 1e-300))
    scales: Array = np.ones(rows.shape[1])
    if len(live) < _ROWS_EACH or len(rows) < _ROWS_EACH**2:
        if len(live) and _ratio(sizes[live]) > _OTHER_UNITS:
            scales[live] = sizes[live] / np.median(sizes[live])
        return NoiseLaw(scales, _USUAL_POWER, len(live))
    sizes = sizes[live]
    table: Array = (rows if cone else rows - centre)[:, live] / sizes
    table, lengths = _levelled(table, cone)
    if np.isnan(table).any():
        table = filled(table, min((rank or _MOST_DIRECTIONS) + (not cone), min(table.shape) // 2))
    if not cone:
        # The medians lie off the samples' flat, and their weighted mean on it.
        shrunk = lengths[1] / lengths[0]
        table -= np.outer(shrunk, shrunk @ table / (shrunk @ shrunk))
    chosen = _spread_over(sizes, max(_MOST_FEATURES, 2 * (rank or 0)))
    some = table[:, chosen]
    moments = some.T @ some / len(some)
    energy = np.linalg.eigvalsh(moments)
    found = int((energy > _ZERO * energy[-1]).sum())
    most = min(found - 1, rank or _MOST_DIRECTIONS, len(rows) // _ROWS_EACH)
    exact = found <= (rank or min(len(chosen), len(rows) - 1) // 2) and found < len(chosen)
    powers = _POWERS if _ratio(sizes) > _EVEN else _POWERS[:1]
    if _ratio(sizes) > _OTHER_UNITS:
        powers = powers[::-1]
    if exact:
        scales[live] = (sizes / np.median(sizes)) ** powers[0]
        return NoiseLaw(scales, _USUAL_POWER, found)
    best, dim = _likeliest(moments, sizes[chosen] ** (1 - powers[:, None]), len(some), most)
    law = sizes ** powers[best]
    # In mixed units, of all features or of a few, size is only a rough guide to noise.
    upper = np.sort(sizes)[(len(sizes) - 1) // 2 :]
    mixed = powers[best] == 1 or (upper[1:] > _EVEN**2 * upper[:-1]).any()
    if mixed and len(chosen) > 2 * dim:
        relative = _own_noise(table, chosen, dim)
        law = sizes * (relative / np.median(relative)).clip(min=1 / _EVEN)
    scales[live] = law / np.median(law)
    if _ratio(scales) <= _EVEN**0.5:
        scales[:] = 1
    noise = _row_noise(some * (sizes / law)[chosen], dim) * lengths[0] / lengths[1]
    level = float(np.median(noise) * np.median(law))
    power = _row_power(noise, lengths[0]) if cone else 0.0
    return NoiseLaw(scales, power, dim, level)


def _ratio(values: Array) -> float:
    return float(values.max() / values.min())


def _centre_and_size(rows: Array) -> tuple[Array, Array]:
    """Of each feature, without its farthest few values. A feature that is mostly one value has
    its size from the others."""
    ordered, counts = np.sort(rows, axis=0), (~np.isnan(rows)).sum(axis=0)
    every, last = np.arange(rows.shape[1]), np.maximum(counts - 1, 0)
    low, middle, high = (
        ordered[(last * at).round().astype(int), every] for at in (0.04, 0.5, 0.96)
    )
    sizes = np.where(high > low, high - low, ordered[last, every] - ordered[0])
    return np.nan_to_num(middle), np.where(sizes > 1e3 * _ZERO * np.abs(middle), sizes, 0)


def _levelled(table: Array, cone: bool) -> tuple[Array, Array]:
    """Scale rows so that no few of them decide; also gives their lengths, before and after."""
    seen = ~np.isnan(table)
    lengths = np.sqrt(np.square(np.where(seen, table, 0)).sum(axis=1) / seen.sum(axis=1).clip(1))
    lengths = lengths.clip(min=1e-30)
    levelled = lengths ** (1 - ROW_SHARE * _USUAL_POWER * cone)
    levelled = np.minimum(levelled, 2 * np.quantile(levelled, 0.8))
    return table * (levelled / lengths)[:, None], np.array([lengths, levelled])


def _spread_over(sizes: Array, count: int) -> Indices:
    places = np.linspace(0, len(sizes) - 1, min(len(sizes), count))
    return np.argsort(sizes, kind="stable")[places.round().astype(int)]


def _own_noise(table: Array, chosen: Indices, dim: int) -> Array:
    """What `dim` factors of the `chosen` features leave unexplained of each feature."""
    energy, noise = np.einsum("ij,ij->j", table, table), np.ones(table.shape[1])
    for _ in range(_SWEEPS):
        some = table[:, chosen] / noise[chosen]
        axes = np.linalg.eigh(some.T @ some)[1][:, len(chosen) - dim :]
        explained = np.square(np.linalg.qr(some @ axes)[0].T @ table).sum(axis=0)
        rest = np.maximum(energy - explained, _ZERO * energy + 1e-300)
        # A feature has a part in the factors, so explains some of its own noise.
        rest[chosen] /= (1 - np.square(axes).sum(axis=1)).clip(min=0.05)
        noise = np.sqrt(rest / np.median(rest)).clip(min=1e-3)
    return noise


def _likeliest(moments: Array, stretch: Array, count: int, most: int) -> tuple[int, int]:
    """The row of `stretch` and the number of directions with the best BIC, as probabilistic PCA.

    The first row is presumed, so any other must win by a clear margin.
    """
    size, dims = len(moments), np.arange(most + 1)
    stretch = stretch / np.exp(np.log(stretch).mean(axis=1, keepdims=True))
    energy = np.linalg.eigvalsh(moments * stretch[:, :, None] * stretch[:, None])
    energy = energy.clip(min=_ZERO * energy[:, -1:])
    rest = energy.cumsum(axis=1)[:, size - 1 - dims] / (size - dims)
    kept = np.pad(np.log(energy[:, ::-1]).cumsum(axis=1), ((0, 0), (1, 0)))[:, dims]
    cost = count * (kept + (size - dims) * np.log(rest))
    cost += np.log(count) * (dims * size - dims * (dims - 1) / 2)
    cost[1:] += np.log(count)
    best, dim = np.unravel_index(cost.argmin(), cost.shape)
    return int(best), int(dim)


def _row_noise(table: Array, dim: int) -> Array:
    axes = np.linalg.eigh(table.T @ table)[1][:, : table.shape[1] - dim]
    return np.sqrt(np.square(table @ axes).mean(axis=1))


def _row_power(noise: Array, lengths: Array) -> float:
    """The slope of log noise over log brightness. The dimmest rows are noise alone, so stay out."""
    lit = (lengths > np.quantile(lengths, 0.2)) & (noise > 0)
    brightness = np.log(lengths[lit])
    if lit.sum() < 3 or not np.ptp(brightness):
        return _USUAL_POWER
    brightness -= brightness.mean()
    return float(np.clip(brightness @ np.log(noise[lit]) / (brightness @ brightness), 0, 1))
