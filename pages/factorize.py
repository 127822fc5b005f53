"""Mix known sources or upload data, and run Det-Max."""

from functools import partial

import streamlit as st

import pmfviz as pv
from pmfviz.factorization.result import Factorization
from pmfviz.io.pictures import PHOTOGRAPH_CREDIT
from pmfviz.ui.analyse import fit_results
from pmfviz.ui.analyse.problems import PHOTOGRAPHS, Problem, choose_problem
from pmfviz.ui.common.chrome import explaining, kept, plain, progress_bar, recall, remember
from pmfviz.ui.common.navigation import load_solver


def run(problem: Problem, method: str) -> Factorization:
    with progress_bar("Factorizing") as advance:
        advance(0)
        data, shape, options = problem.data, problem.polytope, problem.options
        return pv.factorize(data, shape, method=method, history=True, progress=advance, **options)


with explaining():
    with st.sidebar:
        problem = choose_problem()
        method = st.selectbox(
            "Method",
            ["det-max", "projected-ascent", "alternating"],
            help="The last two are the published iterations, 10,000 steps each.",
            **kept("method"),
        )
    if problem is None:
        st.info("Choose your files in the sidebar. They stay in your own session.")
        load_solver()
        st.stop()
    key = problem.key, method
    button, finding = st.columns([1, 7], vertical_alignment="center")
    started = button.button("Run", type="primary", width="stretch")
    with finding, explaining():
        if started or st.session_state.pop("run at once", False):
            remember("fit", key, partial(run, problem, method))
        if fit := recall("fit", key):
            fit_results.show_finding(problem, fit)
        else:
            st.info("Press Run to find the sources from the mixtures alone.")
    fit = recall("fit", key)
    with st.container():
        if problem.loaded:
            st.caption(plain(problem.loaded.table.summary))
        if problem.pictures:
            fit_results.show_pictures(problem, fit)
        if st.session_state.source == PHOTOGRAPHS:
            st.caption(PHOTOGRAPH_CREDIT)
    fit_results.show_clouds(problem, fit)
    if fit:
        fit_results.show_numbers(problem, fit)
load_solver()
