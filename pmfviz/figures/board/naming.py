"""Names that follow their components from one fit to the next."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from pmfviz.arrays import Array, Indices, unit_rows

_ALIKE = np.cos(np.radians(10))  # a profile that has turned further is another component


@dataclass(frozen=True, eq=False)
class Names:
    """What someone called the columns of `mixing`, whose rows are these `features` of a table."""

    given: Mapping[int, str]
    mixing: Array
    features: Indices

    def carried_to(self, mixing: Array, features: Indices) -> dict[int, str]:
        """By component of another fit, whose order may differ, as may its rank and features."""
        _, old, new = np.intersect1d(self.features, features, return_indices=True)
        cosines = np.abs(unit_rows(self.mixing[old].T) @ unit_rows(mixing[new].T).T)
        return {
            int(after): self.given[before]
            for before, after in zip(*linear_sum_assignment(cosines, maximize=True), strict=True)
            if before in self.given and cosines[before, after] > _ALIKE
        }
