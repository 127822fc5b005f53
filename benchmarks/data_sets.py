"""Generated data sets with known truth, good and bad, for judging `diagnose`."""

from dataclasses import dataclass

import numpy as np

import pmfviz as pv
from pmfviz.arrays import unit_rows
from pmfviz.geometry.named import NAMES
from pmfviz.scattering.samplers import samples_needed

KINDS = ["scattered"] * 3 + ["inflated"] * 2 + ["uniform"] * 2 + ["correlated"]
KINDS += ["missing corner"] * 2 + ["gaussian", "ball", "heavy tails"]


@dataclass
class Case:
    kind: str
    polytope: pv.Polytope
    offset: bool
    snr: float | None
    data: np.ndarray
    mixing: np.ndarray
    sources: np.ndarray


def make_case(seed):
    rng = np.random.default_rng(seed)
    kind, name = KINDS[seed % len(KINDS)], NAMES[rng.integers(len(NAMES))]
    rank, count = int(rng.integers(2, 7)), int(np.exp(rng.uniform(np.log(100), np.log(20_000))))
    polytope = pv.polytope(name, rank)
    if kind == "scattered":
        sources = pv.sample(polytope, max(count, samples_needed(polytope, kind)), kind, rng)
    elif kind in ("inflated", "uniform", "correlated"):
        sources = pv.sample(polytope, count, kind, rng, inflation=rng.uniform(1.3, 2.5))
    elif kind == "missing corner":
        sources = pv.sample(polytope, 2 * count, "inflated", rng, inflation=2)
        frame = polytope.ellipsoid.frame
        corner = unit_rows(frame.to_local(rng.choice(polytope.vertices)))
        sources = sources[frame.to_local(sources) @ corner < rng.uniform(0.3, 0.9)][:count]
    else:
        polytope = pv.polytope("antisparse", rank)
        sources = rng.standard_normal((count, rank))
        if kind == "ball":
            sources = unit_rows(sources) * rng.random((count, 1)) ** (1 / rank)
        elif kind == "heavy tails":
            sources /= np.sqrt(rng.chisquare(3, (count, rng.choice([1, rank]))) / 3)
    snr = [None, None, 40, 30, 30, 20, 10][rng.integers(7)]
    channels = rank + int(rng.choice([0, 1, 3, rank, 10, 20]))
    mixture = pv.mix(sources, channels, snr=snr, seed=rng)
    offset = polytope.name in NAMES[:3] and rng.random() < 0.3
    data = mixture.data + offset * 2 * mixture.data.std() * rng.standard_normal(channels)
    return Case(kind, polytope, offset, snr, data, mixture.mixing, sources)
