"""A small generated hyperspectral scene, to show maps on."""

import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.special import expit, softmax

from pmfviz.arrays import Array

WAVELENGTHS = np.linspace(400.0, 990.0, 60)  # nm
_SIDE = 56


def landscape(seed: int = 0) -> Array:
    """Height x width x wavelengths: patches like plants, soil and water, with blended edges."""
    rng = np.random.default_rng(seed)
    nm = WAVELENGTHS
    plants = 0.05 + 0.1 * np.exp(-(((nm - 550) / 35) ** 2)) + 0.5 * expit((nm - 715) / 14)
    soil = 0.1 + 0.3 * expit((nm - 590) / 50) - 0.12 * np.exp(-(((nm - 880) / 70) ** 2))
    water = 0.03 + 0.35 * np.exp(-(((nm - 470) / 90) ** 2))
    fields = gaussian_filter(rng.standard_normal((_SIDE, _SIDE, 3)), (5, 5, 0), mode="wrap")
    fields = (fields - fields.mean(axis=(0, 1))) / fields.std(axis=(0, 1))
    shares = softmax(2.2 * fields + 0.3 * rng.standard_normal(fields.shape), axis=2)
    cube = shares @ np.array([plants, soil, water])
    return cube + 0.006 * rng.standard_normal(cube.shape)
