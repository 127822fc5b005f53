"""A scattering report in words."""

from collections.abc import Sequence

import streamlit as st

from pmfviz.geometry.polytope import Polytope
from pmfviz.scattering.guarantee import guarantee
from pmfviz.scattering.nmf import NMFReport
from pmfviz.scattering.report import ScatteringReport, Verdict
from pmfviz.ui.common.chrome import MARKS, Line


def verdict_lines(report: ScatteringReport, shape: Polytope) -> list[Line]:
    """The headline, then each condition and the margin."""
    result = guarantee(report, shape)
    good = None if result.verdict == Verdict.UNDECIDED else result.verdict == Verdict.HOLDS
    idle = len(shape.local_facets) - len(shape.ellipsoid.contacts) if shape.name == "custom" else 0
    finding = Line.finding(good, result.headline, result.reason)
    return [finding, *condition_lines(report, idle=idle)]


def condition_lines(
    report: ScatteringReport, family: str = "PMF", idle: int = 0, brief: bool = False
) -> list[Line]:
    """`idle` counts the facets that do not touch the ellipsoid."""
    facets = "1 facet" if idle == 1 else f"{idle} facets"
    aside = f" Not counted: {facets} clear of the ellipsoid." if idle else ""
    reasons = {
        f"{MARKS[report.ss1]} {family}.SS.i {report.ss1}": report.ss1_reason,
        f"{MARKS[report.ss2]} {family}.SS.ii {report.ss2}": report.ss2_reason + aside,
        f"Margin γ = {report.margin_text}": "How much of the ellipsoid fits.",
    }
    return [Line(finding, small="" if brief else reason) for finding, reason in reasons.items()]


def nmf_lines(report: NMFReport, brief: bool) -> list[Line]:
    """The two conditions and the margin, then the older conditions."""
    rank = report.scaled.shape[1]
    purity = "too costly to find" if report.purity is None else f"{report.purity:.3f}"
    needed = f" (it must exceed {(rank - 1) ** -0.5:.3f})" if rank > 2 else ""
    name, reason = "Not separable", "some axis holds no sample"
    if report.separable:
        name, reason = "Separable", "every axis holds a sample"
    separable = f"{name}." if brief else f"{name}: {reason}."
    older = Line(separable, f"Lin's purity level is {purity}{needed}.")
    return [*condition_lines(report.scattering, "NMF", brief=brief), older]


def show_conditions(lines: Sequence[Line]) -> None:
    """The two conditions and the margin side by side, and any other line on its own."""
    widths = [6, 6, 5]
    if len(lines) >= len(widths):
        for column, line in zip(st.columns(widths), lines, strict=False):
            column.markdown(line.markdown)
        lines = lines[len(widths) :]
    for line in lines:
        st.markdown(line.markdown)


def show_lines(lines: Sequence[Line]) -> None:
    """A headline, and the conditions below it."""
    lines[0].show_boxed()
    show_conditions(lines[1:])


def show_verdicts(report: ScatteringReport, shape: Polytope) -> None:
    show_lines(verdict_lines(report, shape))
