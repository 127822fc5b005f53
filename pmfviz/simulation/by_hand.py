"""A 2-D mixture to undo by turning, shearing and stretching."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from pmfviz.arrays import Array
from pmfviz.factorization.scores import USABLE_SIR, sir
from pmfviz.geometry.polytope import Polytope
from pmfviz.scattering.lazy_hull import outer_samples
from pmfviz.subsampling import subsample

FORGIVEN = 0.02  # of the polytope's size: sliders move in steps
_NEARLY_ALL = 0.9  # of the true determinant
_ARM = 0.6  # the length of a handle's arm before any stretch, in radii
_KNOB = 215  # degrees: where the handle that turns begins, away from the other two
_SHORTER = 0.7  # is its arm, since shear lengthens it
_MOST_OUTER = 500
_MOST_INNER = 1_000


class Hand(NamedTuple):
    """The four controls, as `hand_map` takes them."""

    turn: float = 0.0
    shear: float = 0.0
    wide: float = 1.0
    tall: float = 1.0


class Outcome(StrEnum):
    OUTSIDE = "outside"
    SMALL = "small"
    SOLVED = "solved"
    RIVAL = "rival"  # as good as the truth to Det-Max, and a blend all the same


@dataclass(frozen=True, eq=False)
class Attempt:
    sources: Array
    determinant: float  # as a share of the true sources' own
    outside: int
    sir: float

    @property
    def outcome(self) -> Outcome:
        if self.outside:
            return Outcome.OUTSIDE
        if self.sir >= USABLE_SIR:
            return Outcome.SOLVED if self.determinant > _NEARLY_ALL else Outcome.SMALL
        return Outcome.RIVAL if self.determinant >= 1 else Outcome.SMALL


@dataclass(frozen=True, eq=False)
class Puzzle:
    sources: Array
    mixing: Array
    polytope: Polytope
    solution: Hand

    @staticmethod
    def of(sources: Array, polytope: Polytope, seed: int) -> "Puzzle":
        """A mixture that some setting of the four controls undoes exactly.

        Of a large cloud it keeps the outer samples, which alone decide what fits, and some others.
        """
        if len(sources) > _MOST_OUTER + _MOST_INNER:
            outer = outer_samples(polytope.frame.to_local(sources), _MOST_OUTER)[:_MOST_OUTER]
            sources = sources[np.union1d(outer, subsample(sources, _MOST_INNER))]
        rng = np.random.default_rng(seed)
        turn, shear = rng.choice([-1, 1], 2) * [rng.integers(20, 41), rng.integers(20, 61) / 100]
        solution = Hand(turn, shear, *(rng.integers(150, 220, 2) / 100))
        return Puzzle(sources, np.linalg.inv(hand_map(*solution)), polytope, solution)

    @property
    def data(self) -> Array:
        return self.sources @ self.mixing.T

    @property
    def radius(self) -> float:
        """How far the polytope reaches along an axis from the origin, about which all turns."""
        return float(np.abs(self.polytope.vertices).max())

    def attempt(self, unmixing: Array) -> Attempt:
        unmixed = self.data @ unmixing.T
        return Attempt(
            unmixed,
            abs(float(np.linalg.det(unmixing @ self.mixing))),
            int((~self.polytope.contains(unmixed, FORGIVEN)).sum()),
            sir(np.linalg.pinv(unmixing), self.mixing, self.sources),
        )

    def handles(self, hand: Hand) -> Array:
        """Three points that move with the cloud: to turn it, to widen it, to lift and shear it."""
        stretch = _ARM * self.radius * hand_map(0, hand.shear, hand.wide, hand.tall)
        return np.array([_SHORTER * stretch @ hand_map(hand.turn + _KNOB)[:, 0], *stretch.T])

    def dragged(self, hand: Hand, handle: int, at: Array) -> Hand:
        """The controls that bring one of the `handles` as near to `at` as it can come."""
        across, up = at / (_ARM * self.radius)
        if handle == 0:
            x, y = np.linalg.solve(hand_map(0, hand.shear, hand.wide, hand.tall), [across, up])
            return hand._replace(turn=(np.degrees(np.arctan2(y, x)) - _KNOB + 180) % 360 - 180)
        if handle == 1:
            return hand._replace(wide=across)
        return hand._replace(shear=across / hand.wide, tall=up)


def hand_map(turn: float, shear: float = 0, wide: float = 1, tall: float = 1) -> Array:
    """Turn by `turn` degrees, then shear along s1, then stretch each axis."""
    cos, sin = np.cos(np.radians(turn)), np.sin(np.radians(turn))
    return np.array([[wide, wide * shear], [0, tall]]) @ np.array([[cos, -sin], [sin, cos]])
