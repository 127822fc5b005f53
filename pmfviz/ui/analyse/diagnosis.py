"""A diagnosis, or the exact check of known sources, on the page."""

from dataclasses import replace
from functools import partial
from math import isqrt

import numpy as np
import streamlit as st

from pmfviz.diagnosis.result import Diagnosis, Readiness
from pmfviz.figures.domains import domains
from pmfviz.figures.report import diagnosis_report, overview_figures, result_figures
from pmfviz.figures.view import view_of
from pmfviz.geometry.named import NAMES
from pmfviz.geometry.polytope import Polytope
from pmfviz.io.tables.read import Table
from pmfviz.scattering.check import check_scattering
from pmfviz.ui.analyse.fit_results import factor_downloads
from pmfviz.ui.analyse.problems import EXAMPLE, EXPLORE_POLYTOPE, TABLE
from pmfviz.ui.analyse.uploads import Loaded
from pmfviz.ui.common.chrome import headline, plain
from pmfviz.ui.common.live_chart import live_charts
from pmfviz.ui.explore.verdicts import show_verdicts, stoppable


def show_diagnosis(
    found: Diagnosis, loaded: Loaded, asked: dict[str, object], example: bool
) -> None:
    headline(found.verdict == Readiness.READY, f"{found.verdict.capitalize()}.", found.summary)
    st.caption(plain(f"{loaded.table.summary} {found.CAVEAT}"))
    worries = [each for each in found.findings if each.level != Readiness.READY or each.advice]
    st.markdown(
        "\n".join(
            f"- {plain(each.text)} **{plain(each.advice)}**".removesuffix("****")
            for each in worries
        )
    )
    live_charts(overview_figures(found), "overview", 300)
    st.markdown(
        "\n".join(f"- {plain(each.text)}" for each in found.findings if each not in worries)
    )
    actions = st.container(horizontal=True)
    table = _as_image(loaded.table) if found.model else loaded.table
    with actions:
        if found.model and st.button("Factorize with these settings", type="primary"):
            _go_to_factorize(found, replace(loaded, table=table) if example else None)
        report = partial(diagnosis_report, found, table, loaded.name, loaded.settings | asked)
        st.download_button("report.html", report, "report.html", on_click="ignore")
        if found.model:
            factor_downloads(found.model.fit, table)
    for index, row in enumerate(result_figures(found, table)):
        live_charts(row, f"results-{index}", 320)


def show_exact_check(loaded: Loaded, shape: Polytope) -> None:
    sources = loaded.table.values
    report = stoppable("sources", (loaded, shape), partial(check_scattering, sources, shape))
    show_verdicts(report, shape)
    st.caption(
        plain(f"{loaded.table.summary} This check is exact, to a tolerance of {report.tol:.0e}.")
    )
    both = domains(sources, view_of(shape), report)
    live_charts([both.sample, both.polar], "sources", 420, linked=True, pairs=both.pairs)


def _as_image(table: Table) -> Table:
    """A file may hold an image without saying so; a square number of samples hints at one."""
    side = isqrt(len(table.values))
    if (
        table.pixels is not None
        or side < 10
        or len(table.names) < 20
        or side**2 != len(table.values)
    ):
        return table
    if not st.toggle(f"The samples are a {side} x {side} image, column by column"):
        return table
    return replace(table, pixels=np.arange(side**2).reshape(side, side).T)


def _go_to_factorize(found: Diagnosis, example: Loaded | None) -> None:
    if example:
        st.session_state.example = example
    st.session_state.update(
        {
            "source": EXAMPLE if example else TABLE,
            "fit:polytope": found.polytope if found.polytope in NAMES else EXPLORE_POLYTOPE,
            "fit:rank": found.rank,
            "fit:offset": found.offset,
            "fit:normalize": found.normalize,
            "method": "det-max",
            "run at once": True,
        }
    )
    st.switch_page("pages/factorize.py")
