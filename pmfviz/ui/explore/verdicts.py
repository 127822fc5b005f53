"""Run a scene's check, stoppably, and put its verdicts into words."""

from collections.abc import Callable
from dataclasses import fields, replace
from functools import partial

import streamlit as st

from pmfviz.arrays import Array
from pmfviz.geometry.polytope import Polytope
from pmfviz.io.scenes import Scene
from pmfviz.jobs import Result
from pmfviz.scattering.guarantee import guarantee
from pmfviz.scattering.nmf import NMFReport
from pmfviz.scattering.report import ScatteringReport, Verdict
from pmfviz.ui.common.chrome import MARKS, headline, plain
from pmfviz.ui.common.work import work
from pmfviz.ui.explore import tasks

_TITLES = {
    Verdict.HOLDS: "Recovery is guaranteed.",
    Verdict.FAILS: "Recovery is not guaranteed.",
    Verdict.UNDECIDED: "Undecided.",
}


# Within these bounds every step of the work on a scene takes milliseconds.
SMALL_DIM = 3
_FEW_SAMPLES = 20_000
_FEW_ROWS = 100
_SHORT_TEXT = 500


def is_small(scene: Scene) -> bool:
    """Whether work on the scene may be tried in the server itself: `work`'s `quick`."""
    brief = len(scene.rows) <= _FEW_ROWS and len(scene.text) <= _SHORT_TEXT
    return brief and scene.n <= _FEW_SAMPLES and scene.polytope.dim <= SMALL_DIM


def geometry_of(scene: Scene) -> Scene:
    """A key that holds no samples, and that a change of view leaves equal."""
    return replace(scene, axes=(), cone=False)


def checked(scene: Scene, slot: str = "report") -> ScatteringReport:
    """The scene's report; its polytope and samples are then at hand. Stop may end the page here."""
    task, label = partial(tasks.check, scene), "Drawing the samples and checking them"
    twin, report = _or_stop(work(slot, geometry_of(scene), task, label, quick=is_small(scene)))
    _adopt(scene, twin)
    return report


def drawn(scene: Scene) -> Array:
    """`scene.samples`, with a slow sampler run as a job. Stop ends the page here."""
    task, label = partial(tasks.draw, scene), "Drawing the samples"
    _adopt(scene, _or_stop(work("samples", geometry_of(scene), task, label, quick=is_small(scene))))
    return scene.samples


def _or_stop(result: Result | None) -> Result:
    if result is None:
        st.stop()
    return result


def _adopt(scene: Scene, twin: Scene) -> None:
    """Take over what a copy of the scene has worked out."""
    chosen = {field.name for field in fields(scene) if field.compare}
    vars(scene).update({name: value for name, value in vars(twin).items() if name not in chosen})


def stoppable(slot: str, key: object, check: Callable[..., Result]) -> Result:
    return _or_stop(work(slot, key, check, "Proving that no direction is left uncovered"))


def show_verdicts(report: ScatteringReport, shape: Polytope) -> None:
    """The headline, then each condition and the margin."""
    result = guarantee(report, shape)
    good = None if result.verdict == Verdict.UNDECIDED else result.verdict == Verdict.HOLDS
    headline(good, _TITLES[result.verdict], result.reason)
    show_conditions(report, "PMF", _idle_facets(shape))


def show_conditions(
    report: ScatteringReport, family: str = "PMF", idle: int = 0, brief: bool = False
) -> None:
    aside = f" Not counted: {idle} facet{'s' * (idle > 1)} clear of the ellipsoid." if idle else ""
    reasons = {
        f"{MARKS[report.ss1]} {family}.SS.i {report.ss1}": report.ss1_reason,
        f"{MARKS[report.ss2]} {family}.SS.ii {report.ss2}": report.ss2_reason + aside,
        f"Margin γ = {report.margin_text}": "How much of the ellipsoid fits.",
    }
    for column, (finding, reason) in zip(st.columns([6, 6, 5]), reasons.items(), strict=True):
        column.markdown(f"**{finding}**" + f"  \n:small[{plain(reason)}]" * (not brief))


def show_nmf(report: NMFReport, brief: bool) -> None:
    rank = report.scaled.shape[1]
    show_conditions(report.scattering, "NMF", brief=brief)
    purity = "too costly to find" if report.purity is None else f"{report.purity:.3f}"
    needed = f" (it must exceed {(rank - 1) ** -0.5:.3f})" * (rank > 2)
    separable = "**Separable**" if report.separable else "**Not separable**"
    if not brief:
        separable += ": every axis holds a sample" if report.separable else ": some axis holds none"
    st.markdown(f"**Lin's purity level** is {purity}{needed}. {separable}.")


def _idle_facets(shape: Polytope) -> int:
    if shape.name != "custom":
        return 0
    return len(shape.local_facets) - len(shape.ellipsoid.contacts)
