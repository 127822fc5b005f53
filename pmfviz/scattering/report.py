"""What a scattering check found."""

from dataclasses import dataclass
from enum import StrEnum
from math import floor, log10

from pmfviz.arrays import Array, Indices

_SAME_MARGIN = 1e-6
_SLIGHT_OVERSHOOT = 1e-4


class Verdict(StrEnum):
    """The answer to an exact question. Each equals its name in lower case.

    Attributes
    ----------
    HOLDS
        It comes with a proof.
    FAILS
        It comes with a witness.
    UNDECIDED
        Neither was found.

    Examples
    --------
    >>> Verdict.HOLDS == "holds"
    True
    """

    HOLDS = "holds"
    FAILS = "fails"
    UNDECIDED = "undecided"


@dataclass(frozen=True, eq=False)
class ScatteringReport:
    """The verdicts on PMF.SS.i and PMF.SS.ii, from `check_scattering`.

    Attributes
    ----------
    ss1, ss2 : Verdict
        Whether the samples' hull contains the MVIE, and touches it only where the polytope does.
    margin : float
        The best value found of γ, the share of the MVIE that fits in the hull.
    margin_bounds : tuple of two floats
        What is proven of γ.
    witness : ndarray of shape (r,) or None
        A unit direction that breaks a condition. Along it the samples stop short of the MVIE,
        touch it where the polytope does not, or pass beyond the polytope.
    outside : ndarray of int
        The rows that lie outside the polytope.
    tol : float
        The tolerance of the verdicts, as a share of the MVIE's radius.
    overshoot : float
        How far those rows lie outside, in the same unit.
    rounded : bool
        Whether the rounding of the samples explains all of that.

    Examples
    --------
    >>> from pmfviz import check_scattering, polytope
    >>> check_scattering([[-1], [0.5]], polytope("antisparse", 1)).margin_bounds
    (0.5, 0.5)
    """

    ss1: Verdict
    ss2: Verdict
    margin: float
    margin_bounds: tuple[float, float]
    witness: Array | None
    outside: Indices
    tol: float
    overshoot: float = 0.0
    rounded: bool = False

    def __repr__(self) -> str:
        verdicts = f"SS.i {self.ss1}, SS.ii {self.ss2}, margin {self.margin_text}"
        return f"ScatteringReport({verdicts}. {self.ss1_reason})"

    @property
    def margin_text(self) -> str:
        """The margin with enough digits that one short of 1 never looks like 1."""
        short = self.ss1 == Verdict.FAILS and self.margin < 1 - self.tol
        digits = max(3, 1 - floor(log10(1 - self.margin))) if short else 3
        low, high = self.margin_bounds
        if high - low <= max(2 * self.tol, _SAME_MARGIN):
            return f"{high:.{digits}f}"
        return f"{floor(low * 1000) / 1000:.3f} to {high:.{digits}f}"

    @property
    def ss1_reason(self) -> str:
        """The verdict on SS.i in plain words."""
        count = len(self.outside)
        finding = f"{count:,} sample{' lies' if count == 1 else 's lie'} outside the polytope"
        if self.rounded and self.ss1 == Verdict.FAILS:
            return "The ellipsoid sticks out of the samples' hull, by more than their rounding."
        if self.rounded:
            return (
                f"{finding}, but only by the rounding of the numbers, which is too coarse for a "
                "proof. Save the samples with more decimals."
            )
        if count and self.overshoot < _SLIGHT_OVERSHOOT:
            return f"{finding}, by only {self.overshoot:.0e}. If that is rounding, raise tol."
        if count:
            return f"{finding}."
        if self.ss1 == Verdict.FAILS and self.margin == 0:
            return "The samples do not surround the centre."
        return {
            Verdict.HOLDS: "The samples' hull contains the ellipsoid.",
            Verdict.FAILS: "The ellipsoid sticks out of the samples' hull.",
            Verdict.UNDECIDED: "No gap was found, but the proof was not finished.",
        }[self.ss1]

    @property
    def ss2_reason(self) -> str:
        """The verdict on SS.ii in plain words."""
        if self.ss1 == Verdict.FAILS:
            return "It cannot hold unless SS.i does."
        return {
            Verdict.HOLDS: "It touches it only where the polytope does.",
            Verdict.FAILS: "It touches it where the polytope does not.",
            Verdict.UNDECIDED: "No stray contact was found, but the proof was not finished.",
        }[self.ss2]
