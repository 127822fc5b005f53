"""How likely each number of directions is to be the signal's, from the singular values.

Real misfit is never white, so a tail that is not flat proves little. What marks the rank is a wide
gap with no other after it.
"""

import numpy as np
from scipy.special import expit

from pmfviz.arrays import Array, unit_rows
from pmfviz.diagnosis.risks import Numbers, weighted_sum

MOST_DIRECTIONS = 40
_GAPS = (1.3, 2.0, 3.0, 6.0, 30.0)  # a gap's worth is linear in its logarithm between these
_DISTANCE = 0.1  # what a log gap loses for each direction that lies before it
_LONG_TAIL = 4  # fewer equal values may as well be sources of equal strength
_SURE = 5.0  # standard deviations


def rank_chances(evidence: Numbers, weights: Numbers) -> Array:
    """Entry k - 1 is the chance of k directions: each is signal, and the next is not."""
    real = expit(weighted_sum(weights, evidence))
    return np.cumprod(np.append(1, real)) * np.append(1 - real, 1)


def rank_evidence(
    spectra: Array, scores: Array, shape: tuple[int, int], filled: int | None
) -> dict[str, Array]:
    """Whether the second direction is signal, the third, and so on.

    `spectra` has the singular values that are not zero, of data of that `shape`, in one row for
    each weighting. `scores` are the samples along the first directions. If gaps were filled from
    some number of directions, that left a step there which the data does not have.
    """
    values, count = spectra[0], spectra.shape[1]
    spare = min(shape) - count
    exact = spare > 0 and count <= MOST_DIRECTIONS
    # Any few samples span a direction each, and a square table's last values fall by chance.
    last = count if exact else min(count, MOST_DIRECTIONS, max(4, shape[0] // 2), filled or count)
    dims = np.arange(1, max(1, last) + 1)
    gaps = np.append(np.log(spectra[:, :-1] / spectra[:, 1:]).max(axis=0), 0)[dims - 1]
    step = gaps * (dims == filled)
    gaps = (gaps - step) * (dims <= max(shape) // 2)
    long = np.minimum(1, (count - dims) / _LONG_TAIL)
    above = np.append(_above_noise(values, shape), 0)
    shaped = np.pad(_shapeliness(scores), (0, len(dims)))[dims - 1]
    floor_next = (above[dims] == 0) * above[dims - 1].clip(max=0.3) * long
    evidence = {
        "base": np.ones(len(dims)),
        "second": dims == 2,
        "log_rank": np.log(dims),
        **_in_pieces("gap_ahead", _ahead(gaps, _DISTANCE)),
        **_in_pieces("gap_before", np.roll(gaps * long, 1)),
        "gap_before_few": np.roll(gaps * (1 - long), 1).clip(max=4),
        "step_ahead": _ahead(step, _DISTANCE).clip(max=2),
        "exact_ahead": np.full(len(dims), exact),
        "far_exact_ahead": np.full(len(dims), exact * np.log(np.clip(spare, 1, 8))),
        "above_noise": above[dims - 1].clip(max=0.1),
        "far_above_noise": above[dims - 1].clip(0.1, 0.7) - 0.1,
        "noise_next": floor_next,
        "noise_ahead": _ahead(floor_next, _DISTANCE / 2),
        "strength": np.log(values[dims - 1] / values[0]).clip(-3, -1) + 1,
        "weakness": np.log(values[dims - 1] / values[0]).clip(-7, -3) + 3,
        "few_left": 1 - long,
        "last": dims == count,
        "shaped": shaped,
        "shaped_few_left": shaped * (1 - long),
        "shaped_ahead": _ahead(shaped, _DISTANCE),
    }
    return {name: numbers[1:].astype(float) for name, numbers in evidence.items()}


def _ahead(numbers: Array, discount: float) -> Array:
    """The largest from each place on, less `discount` for each step to it."""
    steps = discount * np.arange(len(numbers))
    return np.maximum.accumulate((numbers - steps)[::-1])[::-1] + steps


def _in_pieces(name: str, log_gaps: Array) -> dict[str, Array]:
    knots = np.log([1, *_GAPS])
    return {
        f"{name}_to_{gap:g}": (log_gaps.clip(low, high) - low)
        for gap, low, high in zip(_GAPS, knots, knots[1:], strict=False)
    }


def _above_noise(values: Array, shape: tuple[int, int]) -> Array:
    """The log of each value over the largest that white noise would leave in its place."""
    left = np.arange(len(values), 0, -1)
    level = np.sqrt(np.cumsum(values[::-1] ** 2)[::-1] / left)
    longer = max(shape) - len(values) + left
    # The edge of the Marchenko-Pastur law, with room for its fluctuation.
    return np.log(values / level / (1 + (np.sqrt(left) + 1) / np.sqrt(longer))).clip(min=0)


def _shapeliness(scores: Array) -> Array:
    """From 0 to 1 for each direction: is it bounded by the earlier ones, or bent by them?

    Far out along one axis, sources in a polytope have less room on the rest, or room on one side
    only. Noise has the same room everywhere, or more.
    """
    centred = scores - scores.mean(axis=0)
    white = unit_rows(centred.T).T * len(scores) ** 0.5
    earlier = np.tril(np.ones((white.shape[1], white.shape[1])), -1)
    before = earlier.sum(axis=1)
    # Both are about standard normal for a Gaussian direction that ignores the earlier ones.
    excess = white**2 - 1
    room = (excess * (excess @ earlier.T) + (excess**2 - 2) / 2).mean(axis=0)
    bounded = -room * np.sqrt(len(white) / (4 * before + 6))
    bends = np.stack([(white * column[:, None]).T @ white for column in white.T]) ** 2 / len(white)
    pairs = before * (before + 1) / 2
    bent = (np.einsum("kab,ka,kb->k", bends, earlier, earlier) / 2 - pairs) / np.sqrt(2 * pairs + 1)
    return (np.maximum(bounded, np.sqrt(bent.clip(min=0))) / _SURE).clip(0, 1)
