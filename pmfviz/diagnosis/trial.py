"""A model that could describe the data, and how two fits of such models compare."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pmfviz.arrays import Array
from pmfviz.factorization.scores import sir
from pmfviz.geometry.polytope import Polytope


@dataclass(frozen=True, eq=False)
class Candidate:
    polytope: Polytope
    offset: bool = False
    normalize: bool = False

    @property
    def settings(self) -> dict[str, Any]:
        return dict(vars(self))

    @property
    def label(self) -> str:
        label = f"{self.polytope.name}, rank {self.polytope.dim}"
        if self.normalize:
            return f"{label}, normalized"
        return f"{label}, with offset" if self.offset else label


def relative_error(turn: Array, sources: Array) -> float:
    """Of the mixing H @ turn, if H is the truth: 0.1 is an SIR of 20 dB."""
    return 10 ** (-sir(turn, np.eye(len(turn)), sources) / 20)


def turn_between(sources: Array, others: Array, offset: bool) -> Array:
    """The T with which H @ T is the mixing of `others`, if H is that of `sources`."""
    if offset:
        sources, others = sources - sources.mean(axis=0), others - others.mean(axis=0)
    return np.linalg.lstsq(others, sources)[0].T
