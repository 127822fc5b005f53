"""What comes between the true mixture and the file: misfit, noise and damage."""

import numpy as np

from pmfviz.arrays import Array
from pmfviz.simulation.field.draws import Rng, log_uniform, smooth_curves

_MODES = 12  # in which a profile or a baseline varies


def with_misfit(rng: Rng, kind: str, sources: Array, mixing: Array) -> Array:
    """Data that the linear model describes only roughly, unless `kind` is "none"."""
    data, size = sources @ mixing.T, log_uniform(rng, 0.003, 0.06)
    (count, features), level = data.shape, np.sqrt(np.mean(data**2))

    def wobble() -> Array:
        strengths = np.arange(1, _MODES + 1) ** -rng.uniform(0.5, 1.5)
        modes = smooth_curves(rng, _MODES, features, log_uniform(rng, 0.01, 0.1))
        return rng.standard_normal((count, _MODES)) * strengths @ modes / np.linalg.norm(strengths)

    match kind:
        case "variability":
            for source, profile in zip(sources.T, mixing.T, strict=True):
                data += size * np.outer(source, profile) * wobble()
        case "drift":
            data += 0.5 * size * level * wobble()
        case "saturation":
            data -= size * data * np.abs(data) / np.abs(data).max()
        case "background":
            data += size * level
    return data


def with_noise(rng: Rng, kind: str, data: Array, snr: float) -> Array:
    """Noise that lies `snr` dB below the data's mean square."""
    level, white = np.sqrt(np.mean(data**2)) * 10 ** (-snr / 20), rng.standard_normal(data.shape)
    match kind:
        case "white":
            return data + level * white
        case "counts":
            quantum = level**2 / np.abs(data).mean()
            return quantum * rng.poisson(data.clip(min=0) / quantum)
        case "relative":
            return data * np.exp(10 ** (-snr / 20) * white)
        case "features":
            levels = np.exp(rng.uniform(0.3, 1) * rng.standard_normal(data.shape[1]))
            return data + level * white * levels / np.sqrt(np.mean(levels**2))
    return data


def with_bias(rng: Rng, data: Array, signal: Array) -> Array:
    """Noise whose mean is not zero, as stray light and rectified noise are."""
    levels = signal.sum(axis=1, keepdims=True)
    return data + rng.uniform(0.5, 2) * (data - signal).std(axis=0) * levels / levels.mean()


def with_damage(rng: Rng, kind: str, data: Array) -> Array:
    data, (count, features) = data.copy(), data.shape
    match kind:
        case "gaps":
            data[rng.random(data.shape) < rng.uniform(0.01, 0.25)] = np.nan
        case "clipping":
            data = data.clip(max=np.quantile(data, 1 - log_uniform(rng, 0.002, 0.04)))
        case "rounding":
            step = np.abs(data).max() / rng.choice([100, 255, 4095])
            data = step * (data / step).round()
        case "fill":
            data[rng.random(count) < rng.uniform(0.01, 0.15)] = rng.choice([0, -9999, 65535])
        case "outliers":
            wild = rng.choice(count, 1 + count // 200, replace=False)
            data[wild] += 3 * data.std() * np.abs(rng.standard_normal((len(wild), features)))
    return data
