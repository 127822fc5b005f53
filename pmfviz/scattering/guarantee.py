"""The headline: do the samples and the polytope's shape together guarantee recovery?"""

from dataclasses import dataclass

from pmfviz.errors import InputError, LimitError, SolveError, Stopped
from pmfviz.geometry.polytope import Polytope, require_polytope
from pmfviz.geometry.stopping import watching
from pmfviz.geometry.symmetry import Symmetry, remembered_symmetry, with_distance
from pmfviz.progress import Progress
from pmfviz.scattering.report import ScatteringReport, Verdict

HEADLINES = {
    Verdict.HOLDS: "Recovery is guaranteed.",
    Verdict.FAILS: "Recovery is not guaranteed.",
    Verdict.UNDECIDED: "Undecided.",
}


@dataclass(frozen=True, eq=False)
class Guarantee:
    """Whether Det-Max's optimum is sure to be the true sources, and why.

    Attributes
    ----------
    verdict : Verdict
        "fails" means that there is no guarantee; recovery may still succeed.
    reason : str
        Why, in plain words.
    symmetry : Symmetry or None
        The test of the polytope's shape; None where it does not apply or was not finished.
    """

    verdict: Verdict
    reason: str
    symmetry: Symmetry | None

    @property
    def headline(self) -> str:
        """The verdict as a sentence."""
        return HEADLINES[self.verdict]

    def __str__(self) -> str:
        return f"{self.headline} {self.reason}"

    def __repr__(self) -> str:
        return f"Guarantee({self.verdict}. {self.reason})"


def guarantee(
    report: ScatteringReport,
    polytope: Polytope,
    offset: bool = False,
    *,
    progress: Progress | None = None,
) -> Guarantee:
    """Join a scattering report to the polytope's symmetry test.

    Parameters
    ----------
    report : ScatteringReport
        From `check_scattering` on this polytope.
    polytope : Polytope
        The one that holds the samples.
    offset : bool, default False
        Whether the data has an unknown mean.
    progress : callable, optional
        Called during long work. Returning False leaves the shape untested.

    Returns
    -------
    Guarantee
        Its `verdict`, `headline` and `reason`, and the `symmetry`.

    Examples
    --------
    >>> from pmfviz import GALLERY, Polytope, check_scattering
    >>> hexagon = Polytope.parse(GALLERY["Regular hexagon (not identifiable)"])
    >>> report = check_scattering(hexagon.vertices, hexagon)
    >>> print(report.ss2, guarantee(report, hexagon).headline)
    holds Recovery is not guaranteed.
    """
    require_polytope(polytope)
    try:
        with watching(progress):
            shape = remembered_symmetry(polytope, offset)
    except (LimitError, SolveError, Stopped) as error:
        if report.ss2 == Verdict.FAILS:
            return Guarantee(Verdict.FAILS, _about_samples(report), None)
        return Guarantee(Verdict.UNDECIDED, str(error) or "The check was stopped.", None)
    except InputError as error:
        return Guarantee(Verdict.FAILS, str(error), None)
    if not shape.scattering_suffices:
        return Guarantee(Verdict.FAILS, shape.message, shape)
    if report.ss2 == Verdict.HOLDS:
        return Guarantee(Verdict.HOLDS, with_distance(_about_samples(report), shape), shape)
    return Guarantee(report.ss2, _about_samples(report), shape)


def _about_samples(report: ScatteringReport) -> str:
    if report.rounded and report.ss2 == Verdict.UNDECIDED:
        return "The polytope is identifiable, but the samples' rounding is too coarse for a proof."
    if len(report.outside) and not report.rounded:
        return "Samples outside the polytope cannot be its sources."
    return {
        Verdict.HOLDS: "The samples are sufficiently scattered in an identifiable polytope.",
        Verdict.FAILS: "The samples are not sufficiently scattered. It may still succeed.",
        Verdict.UNDECIDED: "The polytope is identifiable, but the check was not finished.",
    }[report.ss2]
