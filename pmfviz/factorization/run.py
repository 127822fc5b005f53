"""What a method answers, in the reduced coordinates."""

from dataclasses import dataclass

import numpy as np

from pmfviz.arrays import Array
from pmfviz.errors import SolveError
from pmfviz.factorization.prepare.subspace import Subspace
from pmfviz.geometry.polytope import Polytope
from pmfviz.scattering.check import check_scattering

_EXACT = 1e-5  # of the MVIE's radius


@dataclass(frozen=True, eq=False)
class Run:
    """A method's answer, in no particular order of the components.

    Each of the `iterates` (T x r x (d + 1)) maps (whitened sample, 1) to its sources, or in a
    cone to its amounts. `nonnegative` is whether the mixing is to be so, unless the fit is exact.
    """

    subspace: Subspace
    polytope: Polytope
    iterates: Array
    converged: bool
    steps: int
    noise: float | None
    penalty_weight: float | None = None
    starts_agree: bool | None = None
    exact: bool = False
    nonnegative: bool = False

    @property
    def mixing(self) -> Array:
        """M x r, in the data's units."""
        return self._factors()[0]

    @property
    def offset(self) -> Array:
        return self._factors()[1]

    def unmixed(self) -> Array:
        """The sources of `subspace.rows`, before they are held to the polytope."""
        final = self.iterates[-1]
        return self.subspace.samples().cpu().numpy().T @ final[:, :-1].T + final[:, -1]

    def scattered(self) -> bool:
        """Whether the unmixed sources lie in the polytope, and their hull holds its MVIE."""
        sources = self.unmixed()
        if self.subspace.prepared.cone:
            sources = sources / sources.sum(axis=1, keepdims=True)
        return check_scattering(sources, self.polytope, tol=_EXACT).ss1 != "fails"

    def _factors(self) -> tuple[Array, Array]:
        subspace, final = self.subspace, self.iterates[-1]
        scales = subspace.prepared.scales
        loadings = scales[:, None] * (subspace.axes.T * subspace.spread).cpu().numpy()
        mean = scales * subspace.mean.cpu().numpy()
        flat = len(subspace.axes) < len(final)
        try:
            inverse = np.linalg.inv(final if flat else final[:, :-1])
        except np.linalg.LinAlgError:
            raise collapsed() from None
        if flat:
            return np.column_stack([loadings, mean]) @ inverse, np.zeros_like(mean)
        return loadings @ inverse, mean - loadings @ inverse @ final[:, -1]


def collapsed() -> SolveError:
    return SolveError("The components collapsed into fewer. Try a lower rank, or another seed.")
