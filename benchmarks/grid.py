"""The 18 cells on which factorizations are compared: r = 5, M = 10, N = 10,000."""

import numpy as np

import pmfviz as pv
from pmfviz.scattering.samplers import t_copula

SOURCES = [
    ("antisparse", 0.0),
    ("antisparse", 0.6),
    ("nonnegative-antisparse", 0.0),
    ("nonnegative-antisparse", 0.6),
    ("sparse", 0.0),
    ("nonnegative-sparse", 0.0),
]
CELLS = [(name, correlation, snr) for name, correlation in SOURCES for snr in (None, 30, 20)]


def make_cell(name, correlation, snr, seed, rank=5, channels=10, samples=10_000):
    rng = np.random.default_rng(seed)
    polytope = pv.polytope(name, rank)
    uniform = t_copula(samples, rank, correlation, rng)
    if name == "antisparse":
        sources = 2 * uniform - 1
    elif name == "nonnegative-antisparse":
        sources = uniform
    else:
        sources = polytope.project(4 * uniform - 2)
    return polytope, pv.mix(sources, channels, snr=snr, seed=rng)
