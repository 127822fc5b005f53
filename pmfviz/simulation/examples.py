"""Generated observations to try a diagnosis on, good and bad."""

import numpy as np

from pmfviz.arrays import Array
from pmfviz.geometry.named import polytope
from pmfviz.scattering.samplers import sample
from pmfviz.simulation.mixing import mix


def _bounded_signals(rng: np.random.Generator) -> Array:
    time = np.arange(2000) / 100
    waves = [np.sin(2 * time), 2 * (0.53 * time % 1) - 1, np.clip(2 * np.sin(7.3 * time), -1, 1)]
    return mix(np.column_stack(waves), 8, snr=35, condition=4, seed=rng).data


def _spectra(rng: np.random.Generator) -> Array:
    bands = np.linspace(0, 1, 80)[:, None, None]
    peaks = np.exp(-(((bands - rng.uniform(0.05, 0.95, (3, 4))) / 0.05) ** 2))
    shares = sample(polytope("simplex", 3), 600, "inflated", rng, inflation=1.6)
    return shares @ (0.1 + peaks.sum(axis=2)).T + 0.01 * rng.standard_normal((600, 80))


def _missing_corner(rng: np.random.Generator) -> Array:
    sources = sample(polytope("nonnegative-sparse", 3), 3000, "uniform", rng)
    return mix(sources[sources[:, 0] < 0.12], 7, snr=35, condition=3, seed=rng).data


def _few_noisy(rng: np.random.Generator) -> Array:
    sources = sample(polytope("antisparse", 4), 150, "uniform", rng)
    return mix(sources, 12, snr=15, condition=2, seed=rng).data


def _gaussian(rng: np.random.Generator) -> Array:
    return mix(rng.standard_normal((2000, 3)), 8, snr=35, condition=3, seed=rng).data


EXAMPLES = {
    "Three bounded signals (good)": _bounded_signals,
    "Blends of three spectra (good)": _spectra,
    "A corner is missing (doubtful)": _missing_corner,
    "Few, noisy samples (doubtful)": _few_noisy,
    "A Gaussian cloud (bad)": _gaussian,
}


def example(title: str) -> Array:
    return EXAMPLES[title](np.random.default_rng(0))
