"""One data set of a family, with everything else about it drawn at random."""

from collections.abc import Callable
from dataclasses import dataclass
from zlib import crc32

import numpy as np

from pmfviz.arrays import Array
from pmfviz.geometry.named import NAMES, polytope
from pmfviz.geometry.polytope import Polytope
from pmfviz.simulation.field import amounts, instruments, profiles, signals
from pmfviz.simulation.field.draws import Rng, happens, log_uniform, pick, summing_to_one

# The diagnosis is calibrated on these families, and judged on the others.
CALIBRATED = (
    *("sparse", "absent", "even", "well_mixed", "skewed", "capped", "correlated", "groups"),
    *("reaction", "elution", "few_pure", "markers", "independent", "scattered", "inflated"),
    *("uniform", "dependent", "missing_corner", "central", "symbols", "rounded", "single"),
)
HELD_OUT = (
    *("design", "scene", "pairs", "sticks", "rectified", "titration"),
    *("waves", "saturated", "clusters"),
)

_RANKS = {2: 4, 3: 8, 4: 5, 5: 2.5, 6: 1.2, 7: 0.4, 8: 0.3}
_NONNEGATIVE_PROFILES = {
    profiles.positive: 3,
    profiles.peaks: 3,
    profiles.similar: 2,
    profiles.expression: 1,
    profiles.proportions: 1,
}
_MISFITS = {"none": 14, "variability": 3, "drift": 1, "saturation": 1, "background": 1}
_DAMAGES = {"none": 15, "gaps": 2, "clipping": 1, "rounding": 1, "fill": 0.5, "outliers": 0.5}
_MOST_CELLS = 150_000
_WORST_CONDITION = 100


@dataclass(frozen=True, eq=False)
class Case:
    """data ≈ sources @ mixing.T, plus a constant if `offset`. `traits` say what was drawn."""

    data: Array
    mixing: Array
    sources: Array
    polytope: Polytope
    offset: bool
    traits: dict[str, object]


def field_case(family: str, seed: int) -> Case:
    """The same case for the same family and seed.

    >>> case = field_case("sparse", 0)
    >>> case.data.shape == (len(case.sources), len(case.mixing))
    True
    """
    rng = np.random.default_rng([crc32(family.encode()), seed])
    rank = pick(rng, _RANKS)
    count = int(
        log_uniform(rng, 5 * rank + 10, 300) if happens(rng, 0.25) else log_uniform(rng, 200, 5000)
    )
    sources: Array
    if family == "single":
        rank, shape, brightness = 1, polytope("nonnegative-antisparse", 1), "own"
        sources, nonnegative = rng.lognormal(0, log_uniform(rng, 0.05, 1), (count, 1)), True
    elif hasattr(amounts, family):
        shape, sources = polytope("simplex", rank), getattr(amounts, family)(rng, count, rank)
        brightness = pick(rng, {"constant": 4, "own": 1.5, "narrow": 2.5, "wide": 2})
        sources = _brightened(rng, brightness, sources)
        nonnegative = np.ptp(sources.sum(axis=1)) > 1e-9 or happens(rng, 0.7)
    else:
        shape, brightness = polytope(NAMES[rng.integers(len(NAMES))], rank), "constant"
        sources = getattr(signals, family)(rng, count, shape)
        nonnegative = bool(shape.vertices.min() >= 0) and happens(rng, 0.5)
    draw = pick(rng, _NONNEGATIVE_PROFILES) if nonnegative else profiles.signed
    mixing = _mixing(rng, draw, len(sources), rank)
    sources = rng.permutation(sources)
    # Among a handful of features, misfit cannot be told from a component, nor a gap be filled.
    roomy = len(mixing) >= 2 * rank + 2
    misfit, damage = (pick(rng, odds) if roomy else "none" for odds in (_MISFITS, _DAMAGES))
    noises = {"none": 1, "white": 5, "features": 1.2}
    noise = pick(rng, noises | {"counts": 1.5, "relative": 1.5} if nonnegative else noises)
    snr = rng.triangular(12, 36, 65)
    data = instruments.with_misfit(rng, misfit, sources, mixing)
    data = instruments.with_noise(rng, noise, data, snr)
    bias = rng.spawn(1)[0]
    if nonnegative and noise != "none" and happens(bias, 0.2):
        data, noise = instruments.with_bias(bias, data, sources @ mixing.T), f"biased {noise}"
    offset = shape.name in NAMES[:2] and happens(rng, 0.3)
    if offset:
        data += 2 * data.std() * rng.standard_normal(len(mixing))
    if happens(rng, 0.06):
        units = log_uniform(rng, 0.03, 30, len(mixing))
        data, mixing = data * units, mixing * units[:, None]
    if happens(rng, 0.03):
        data, mixing = np.column_stack([data, data.sum(axis=1)]), np.vstack([mixing, mixing.sum(0)])
    data = instruments.with_damage(rng, damage, data)
    traits = {"brightness": brightness, "profiles": draw.__name__, "misfit": misfit}
    return Case(
        data,
        mixing,
        sources,
        shape,
        offset,
        traits | {"noise": noise, "snr": snr, "damage": damage},
    )


def _brightened(rng: Rng, kind: str, sources: Array) -> Array:
    if kind == "own":
        return sources
    spread = {"constant": 0, "narrow": log_uniform(rng, 0.03, 0.4), "wide": rng.uniform(0.4, 1.6)}
    return summing_to_one(sources) * rng.lognormal(0, spread[kind], (len(sources), 1))


def _mixing(rng: Rng, draw: Callable[[Rng, int, int], Array], count: int, rank: int) -> Array:
    """Redrawn with more features until its columns can be told apart."""
    most = max(3 * rank, min(_MOST_CELLS // count, 1500 if happens(rng, 0.15) else 200))
    features = (
        rank + int(rng.integers(4)) if happens(rng, 0.15) else int(log_uniform(rng, 2 * rank, most))
    )
    while (
        np.linalg.cond(mixing := profiles.with_strengths(rng, draw(rng, features, rank)))
        > _WORST_CONDITION
    ):
        features += 1
    return mixing
