"""A 2-D mixture to undo by turning, shearing and stretching."""

from dataclasses import dataclass

import numpy as np

from pmfviz.arrays import Array
from pmfviz.factorization.scores import sir
from pmfviz.geometry.polytope import Polytope

FORGIVEN = 0.02  # of the polytope's size: sliders move in steps


@dataclass(frozen=True, eq=False)
class Attempt:
    sources: Array
    determinant: float  # as a share of the true sources' own
    outside: int
    sir: float


@dataclass(frozen=True, eq=False)
class Puzzle:
    sources: Array
    mixing: Array
    polytope: Polytope
    solution: tuple[float, float, float, float]

    @staticmethod
    def of(sources: Array, polytope: Polytope, seed: int) -> "Puzzle":
        """A mixture that some setting of the four controls undoes exactly."""
        rng = np.random.default_rng(seed)
        turn, shear = rng.choice([-1, 1], 2) * [rng.integers(20, 41), rng.integers(20, 61) / 100]
        solution = (turn, shear, *(rng.integers(150, 220, 2) / 100))
        return Puzzle(sources, np.linalg.inv(hand_map(*solution)), polytope, solution)

    @property
    def data(self) -> Array:
        return self.sources @ self.mixing.T

    def attempt(self, turn: float, shear: float, wide: float, tall: float) -> Attempt:
        matrix = hand_map(turn, shear, wide, tall)
        unmixed = self.data @ matrix.T
        return Attempt(
            unmixed,
            abs(float(np.linalg.det(matrix @ self.mixing))),
            int((~self.polytope.contains(unmixed, FORGIVEN)).sum()),
            sir(np.linalg.inv(matrix), self.mixing, self.sources),
        )


def hand_map(turn: float, shear: float = 0, wide: float = 1, tall: float = 1) -> Array:
    """Turn by `turn` degrees, then shear along s1, then stretch each axis."""
    cos, sin = np.cos(np.radians(turn)), np.sin(np.radians(turn))
    return np.array([[wide, wide * shear], [0, tall]]) @ np.array([[cos, -sin], [sin, cos]])
