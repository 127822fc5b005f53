"""The model behind every estimate: an error is the largest of those that its causes bring.

The logarithm of each cause's error is logistic, about a weighted sum of a few measured numbers.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from json import loads
from typing import Any

import numpy as np
from scipy.special import expit

from pmfviz.arrays import Array

Numbers = Mapping[str, Any]  # each a float, or an array with one entry a component

_LOG_RANGE = (-25.0, 10.0)
_HALVINGS = 30


@cache
def calibration() -> dict[str, Any]:
    """As benchmarks/calibrate.py wrote it."""
    return loads(files(__package__).joinpath("calibration.json").read_text())


def weighted_sum(weights: Mapping[str, float], numbers: Numbers) -> Any:
    return sum(weight * numbers[name] for name, weight in weights.items())


@dataclass(frozen=True, eq=False)
class Risks:
    """For each cause, the centre and the spread of its log error."""

    centres: dict[str, Any]
    spreads: dict[str, float]

    @staticmethod
    def of(causes: Mapping[str, Mapping[str, Any]], numbers: Numbers) -> "Risks":
        centres = {
            name: cause["base"] + weighted_sum(cause["weights"], numbers)
            for name, cause in causes.items()
        }
        return Risks(centres, {name: cause["spread"] for name, cause in causes.items()})

    def chances_below(self, error: Any) -> dict[str, Any]:
        """For each cause, the chance that it stays under `error`."""
        return {
            name: expit((np.log(error) - centre) / self.spreads[name])
            for name, centre in self.centres.items()
        }

    def chance_below(self, error: Any) -> Any:
        return np.prod(np.broadcast_arrays(*self.chances_below(error).values()), axis=0)

    def quantile(self, chance: float) -> Array:
        low, high = map(np.asarray, _LOG_RANGE)
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            enough = self.chance_below(np.exp(middle)) >= chance
            low, high = np.where(enough, low, middle), np.where(enough, middle, high)
        return np.exp(high)
