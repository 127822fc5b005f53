"""A diagnosis, or the exact check of known sources, on the page: finding, picture, numbers."""

from functools import partial
from typing import Any

import streamlit as st

from pmfviz.diagnosis.findings import Audience, Finding, Readiness
from pmfviz.diagnosis.result import Diagnosis
from pmfviz.diagnosis.words import percent
from pmfviz.errors import InputError
from pmfviz.figures.domains import domains
from pmfviz.figures.evidence import TextTable, component_table, evidence_figures, rank_table
from pmfviz.figures.report import diagnosis_report
from pmfviz.figures.view import view_of
from pmfviz.io.analysis_code import diagnosis_code
from pmfviz.io.scenes import Scene
from pmfviz.scattering.check import check_scattering
from pmfviz.ui.analyse import keeping
from pmfviz.ui.analyse.board import show_board, show_omissions
from pmfviz.ui.analyse.problems import go_to_factorize
from pmfviz.ui.analyse.workspace import Workspace
from pmfviz.ui.common.chrome import headline, plain, presenting
from pmfviz.ui.common.live_chart import live_charts
from pmfviz.ui.common.work import work
from pmfviz.ui.explore.findings import show_verdicts
from pmfviz.ui.explore.verdicts import geometry_of


def show_diagnosis(space: Workspace, best: Diagnosis, asked: dict[str, Any]) -> None:
    if best is not space.diagnosis:
        space.diagnosis = best
        space.choices.pop("shown rank", None)
    found = space.found
    assert found is not None
    _show_headline(found)
    tools = st.container(horizontal=True, vertical_alignment="center", key="tools")
    with tools:
        _step_through_ranks(space, best)
    shown = show_board(space, found.model.fit, found, tools) if found.model else None
    with tools:
        show_omissions(space)
        if presenting():
            given = [
                f"{name}: {getattr(value, 'name', value)}"
                for name, value in asked.items()
                if value is not None
            ]
            st.caption(plain("; ".join([space.title, *given])))
    _show_numbers(space, found)
    st.subheader("Keep it")
    with st.container(horizontal=True):
        if found.model:
            kind: Any = "primary" if found.verdict == Readiness.READY else "secondary"
            if found.verdict != Readiness.UNSUITABLE and st.button("Open in Factorize", type=kind):
                go_to_factorize(space)
        settings = space.loaded.settings | asked | {"left out": str(space.left_out) or "nothing"}
        report = partial(
            diagnosis_report, found, space.table, space.loaded.name, settings, Audience.PAGE, shown
        )
        keeping.download("report.html", report)
        if shown:
            keeping.board_downloads(space, *shown)
    if found.model:
        keeping.show_apply(space, found.model.fit)
    other_rank = None if found.rank == best.rank else found.rank
    keeping.show_code(space, lambda origin: diagnosis_code(origin, asked, other_rank))


def show_exact_check(space: Workspace, scene: Scene) -> None:
    """In the polytope of `scene`."""
    table, shape = space.loaded.table, scene.polytope
    if table.values.shape[1] != shape.dim:
        raise InputError(
            f"The table has {table.values.shape[1]} columns, but the polytope on Explore has "
            f"{shape.dim} coordinates. Choose another under Polytope."
        )
    if space.has_gaps:
        raise InputError("Known sources need a value in every cell. Skip the incomplete rows.")
    task = partial(check_scattering, table.values, shape, time_limit=30)
    report = work("sources", (table, geometry_of(scene)), task, "Checking every direction")
    if report is None:
        return
    show_verdicts(report, shape)
    both = domains(table.values, view_of(shape), report)
    figures = [both.sample, both.polar]
    live_charts(figures, "sources", 340, room_below=2.3, linked=True, pairs=both.pairs)
    st.caption(f"This check is exact, to a tolerance of {report.tol:.0e}.")


def _show_headline(found: Diagnosis) -> None:
    """On a projector there is room for one limit, and the lecturer gives the advice."""
    if found.verdict == Readiness.READY:
        reasons = [f"The chance that they are cleanly separated is {percent(found.confidence)}."]
    else:
        first, *others = found.limits
        reasons = [first.text]
        if not presenting():
            reasons += [first.advice_for(Audience.PAGE), *(each.text for each in others)]
    # An error bound on a model that does not describe the data would only mislead.
    claim = "" if found.verdict == Readiness.UNSUITABLE else f" {found.headline}."
    title = f"{found.verdict.capitalize()}.{claim}"
    headline(found.verdict == Readiness.READY, title, " ".join(reasons))


def _step_through_ranks(space: Workspace, best: Diagnosis) -> None:
    ranks = [each.rank for each in best.ranks]
    if len(ranks) > 1:
        st.segmented_control(
            "The rank that is shown",
            ranks,
            format_func=lambda rank: f"Rank {rank}, the best" if rank == best.rank else str(rank),
            required=True,
            label_visibility="collapsed",
            **space.bound("shown rank", best.rank, ranks),
        )


def _show_numbers(space: Workspace, found: Diagnosis) -> None:
    words, numbers = st.columns(2, gap="medium")
    with words:
        st.subheader("Findings")
        st.markdown(plain(found.summary))
        st.markdown("\n".join(map(_bullet, found.findings)))
        st.caption(found.CAVEAT)
    if found.model:
        with numbers:
            st.subheader("Numbers")
            _show_table(component_table(found, space.look(found.model.fit).names))
            _show_table(rank_table(found))
    if figures := evidence_figures(found):
        live_charts(figures, "evidence", 260)


def _bullet(finding: Finding) -> str:
    advice = finding.advice_for(Audience.PAGE)
    return f"- {plain(finding.text)}" + (f" **{plain(advice)}**" if advice else "")


def _show_table(rows: TextTable) -> None:
    cells = [{heading: plain(cell) for heading, cell in row.items()} for row in rows]
    st.table(cells, border="horizontal", hide_index=True)
