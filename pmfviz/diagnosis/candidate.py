"""A model that could describe the data."""

from dataclasses import dataclass
from typing import Any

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
