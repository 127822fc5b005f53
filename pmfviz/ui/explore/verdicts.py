"""Run a scene's check, stoppably, and put its verdicts into words."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pmfviz.geometry.polytope import Polytope
from pmfviz.io.scenes import Scene
from pmfviz.scattering.check import check_scattering
from pmfviz.scattering.guarantee import guarantee
from pmfviz.scattering.nmf import NMFReport
from pmfviz.scattering.report import ScatteringReport, Verdict
from pmfviz.ui.common.chrome import MARKS, Result, headline, plain, remember

_TITLES = {
    Verdict.HOLDS: "Recovery is guaranteed.",
    Verdict.FAILS: "Recovery is not guaranteed.",
    Verdict.UNDECIDED: "Undecided.",
}


def stoppable(slot: str, key: object, check: Callable[..., Result]) -> Result:
    """Remember a check. A long one shows a bar and Stop, after which it gets no time."""
    place = st.empty()
    stopped = st.session_state.get(f"stopped:{slot}") == key
    bars: list[DeltaGenerator] = []

    def advance(share: float) -> None:
        if not bars:
            with place.container(horizontal=True, vertical_alignment="center"):
                bars.append(st.empty())
                # A click reruns the page, which interrupts the check at its next report.
                st.button(
                    "Stop",
                    key=f"stop:{slot}",
                    on_click=partial(st.session_state.update, {f"stopped:{slot}": key}),
                )
        bars[0].progress(share, "Proving that no direction is left uncovered")

    if not stopped:
        st.session_state.pop(f"stopped:{slot}", None)
    result = remember(
        slot, key, lambda: check(time_limit=0.08 if stopped else 30, progress=advance)
    )
    if bars:
        place.empty()
    return result


def checked(scene: Scene, slot: str = "report") -> ScatteringReport:
    key = replace(scene, axes=(), cone=False)
    return stoppable(slot, key, partial(check_scattering, scene.samples, scene.polytope))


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


@lru_cache(maxsize=32)
def _idle_facets(shape: Polytope) -> int:
    if shape.name != "custom":
        return 0
    return len(shape.local_facets) - len(shape.ellipsoid.contacts)
