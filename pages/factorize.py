"""Mix known sources or upload data, and run Det-Max."""

from functools import partial

import streamlit as st

from pmfviz.io.pictures import PHOTOGRAPH_CREDIT
from pmfviz.jobs import preload
from pmfviz.ui.analyse import fit_results, tasks
from pmfviz.ui.analyse.board import show_omissions
from pmfviz.ui.analyse.options import results_area
from pmfviz.ui.analyse.problems import PHOTOGRAPHS, choose_problem
from pmfviz.ui.common.chrome import explaining, plain
from pmfviz.ui.common.work import work

preload("pmfviz.factorization.fit")
with results_area(), explaining():
    problem = choose_problem()
    if problem is None:
        st.info("Choose your files in the sidebar. They stay in your own session.")
        st.stop()
    space, fit = problem.space, None
    button, finding = st.columns([1, 8], vertical_alignment="center")
    started = button.button("Run", type="primary", width="stretch")
    if space and space.wants_refit:
        started, space.wants_refit = started or not problem.diagnosed_fit, False
    with finding, explaining():
        table = space.rest if space else problem.data
        task = partial(tasks.factorize, table, problem.polytope, problem.options)
        fit = work("fit", (problem.origin, problem.options), task, "Factorizing", start=started)
        fit = fit or problem.diagnosed_fit
        if fit:
            fit_results.show_finding(problem, fit)
        else:
            st.info("Press Run to find the sources from the mixtures alone.")
    tools = st.container(horizontal=True, vertical_alignment="center", key="tools")
    if space is None:
        fit_results.show_mixture(problem, fit)
    elif fit:
        fit_results.show_table_fit(problem, space, fit, tools)
    with tools:
        if space:
            show_omissions(space)
        st.caption(plain(problem.caption))
    if st.session_state.source == PHOTOGRAPHS:
        st.caption(PHOTOGRAPH_CREDIT)
