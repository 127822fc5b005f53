"""The rank, the noise and the offset, as the singular values show them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pmfviz.arrays import Array
from pmfviz.devices import to_tensor
from pmfviz.diagnosis.result import MAX_DIAGNOSED_RANK
from pmfviz.factorization.prepare.principal import principal_axes
from pmfviz.factorization.prepare.subspace import noise_level
from pmfviz.tolerances import RANK

_CLEAR_GAP = 2.0
_POWERFUL_TEST = 2000  # samples, from which passing for Gaussian means something
_SHORT_TAIL = 3  # so few equal singular values may as well be sources of equal strength


class Reading(NamedTuple):
    dim: int
    sure: bool  # that the rest is noise


@dataclass(frozen=True, eq=False)
class Spectrum:
    """Of the centred data. `values` are standard deviations, the first of them along `axes`."""

    mean: Array
    values: Array
    axes: Array
    samples: int

    @staticmethod
    def of(data: Array) -> "Spectrum":
        mean = data.mean(axis=0)
        found = principal_axes(to_tensor(data), to_tensor(mean), MAX_DIAGNOSED_RANK)
        (values, axes), count = (part.numpy() for part in found), len(data) - 1
        return Spectrum(mean, values[:count] / np.sqrt(len(data)), axes[:count], len(data))

    @property
    def exact_dim(self) -> int:
        """The number of directions in which the data varies at all."""
        return int((self.values > RANK * max(self.values[0], np.abs(self.mean).max())).sum())

    def noise(self, dim: int) -> float | None:
        """Per feature, if `dim` directions are signal; None if no direction is left to tell."""
        if dim >= len(self.values):
            return None
        if dim >= self.exact_dim:
            return 0.0
        return noise_level(
            self.values[dim:] * np.sqrt(self.samples), self.samples - dim - 1, len(self.mean) - dim
        )

    def readings(self, data: Array) -> list[Reading]:
        """How many directions may be signal, most first. If two, the fits choose between them."""
        count = self.exact_dim
        gaps = self.values[: count - 1] / self.values[1:count]
        wide = [
            dim
            for dim in range(1, min(count, MAX_DIAGNOSED_RANK + 1))
            if gaps[dim - 1] >= _CLEAR_GAP
        ]
        white = next((dim for dim in range(count - 1) if self._is_white(dim)), None)
        if white == 0 or count == 1:
            return [Reading(count, sure=True)]
        if count > MAX_DIAGNOSED_RANK:
            if white is not None and (white <= MAX_DIAGNOSED_RANK or gaps[white - 1] >= _CLEAR_GAP):
                # Weak sources stand only just clear of the noise, and so does real misfit.
                stragglers = white <= MAX_DIAGNOSED_RANK and wide and gaps[wide[-1] - 1] > 10
                return [Reading(wide[-1] if stragglers and gaps[white - 1] < 1.3 else white, True)]
            if count < len(self.values) - 1 and self.values[count - 1] > 1e-4 * self.values[0]:
                return [Reading(count, sure=True)]
            # Real data fades into its noise with no floor: cut at the last clear gap.
            return [
                Reading(
                    wide[-1] if wide else int(gaps[:MAX_DIAGNOSED_RANK].argmax()) + 1, bool(wide)
                )
            ]
        # With few features, the smallest values may be noise or may be weak sources.
        lower = white or (wide[-1] if wide else count - 1)
        gaussian = self._is_gaussian_beyond(data, lower)
        cut_off = count < len(self.values) - 1
        flat = bool(white) and count - lower > _SHORT_TAIL and not cut_off
        if flat or (gaussian and self.samples >= _POWERFUL_TEST and not cut_off):
            return [Reading(lower, sure=gaussian or gaps[lower - 1] >= _CLEAR_GAP)]
        if gaussian or gaps[lower - 1] >= (1 if white else 5) * _CLEAR_GAP:
            sure = gaussian and not cut_off and gaps[lower - 1] >= _CLEAR_GAP
            return [Reading(count, sure=True), Reading(lower, sure)]
        return [Reading(count, sure=True)]

    def _is_gaussian_beyond(self, data: Array, dim: int) -> bool:
        """Whether the directions past `dim` are Gaussian, and independent of the others.

        Sources in a polytope are neither: far out along one axis, they have less room on the rest.
        """
        count = self.exact_dim
        scores = (data - self.mean) @ self.axes[:count].T / self.values[:count]
        kept, tail = scores[:, :dim], scores[:, dim:]
        energy, spare = (tail**2).sum(axis=1), count - dim
        excess = (energy - spare) / np.sqrt(2 * spare)
        reach = (kept**2).sum(axis=1)
        # Each is standard normal for Gaussian noise.
        tests = [
            (energy**2).mean() / spare / (spare + 2) - 1,
            (excess * (reach - reach.mean())).mean() / max(reach.std(), 1e-9),
            *(excess @ kept / len(data)),
        ]
        tests[0] /= np.sqrt(8 / spare / (spare + 2))
        return bool(np.abs(tests).max() * np.sqrt(len(data)) < 3.7)

    def _is_white(self, dim: int) -> bool:
        """Whether the values past `dim` spread no more than those of white noise do."""
        energy = (self.values[dim : self.exact_dim] / self.values[dim]) ** 2
        longer = max(self.samples - 1, len(self.mean)) - dim
        # The edge of the Marchenko-Pastur law, with room for its fluctuation.
        edge = (1 + (np.sqrt(len(energy)) + 1.5) / np.sqrt(longer)) ** 2
        return bool(energy[0] <= 1.05 * edge * energy.mean())
