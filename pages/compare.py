"""Det-Max beside other methods, on the same data."""

from functools import partial

import streamlit as st

from pmfviz.baselines import comparison
from pmfviz.io.scenes import Scene
from pmfviz.ui.analyse.comparison import show_outcomes
from pmfviz.ui.analyse.problems import scene_problem
from pmfviz.ui.common.chrome import explaining, kept, progress_bar, recall, remember
from pmfviz.ui.common.navigation import enter_page

CASES = {
    "Correlated sources": Scene("antisparse", 2, sampler="correlated", n=3000, correlation=0.7),
    "Independent sources": Scene("antisparse", 2, sampler="uniform", n=3000),
    "No pure samples": Scene("simplex", 3, sampler="inflated", n=1000, inflation=1.3),
    "Far from the facets": Scene("sparse", 3, sampler="inflated", n=1000, inflation=0.9),
}

enter_page()
with st.container(horizontal=True, vertical_alignment="center"):
    started = st.button("Run", type="primary")
    case = st.segmented_control(
        "Sources",
        ["From Explore", *CASES],
        default="From Explore",
        required=True,
        label_visibility="collapsed",
        on_change=partial(st.session_state.update, {"compare at once": True}),
        **kept("case"),
    )
    started |= st.session_state.pop("compare at once", False)

with explaining():
    with st.sidebar:
        problem = scene_problem(CASES.get(case))
        iterations = st.select_slider(
            "Iterations of the published methods", [100, 1000, 10_000], 10_000, **kept("iterations")
        )
    truth, key = problem.truth, (problem.key, iterations)
    assert truth is not None
    with progress_bar("Running each method") as advance:
        if started:
            advance(0)
            runs = comparison.compare(
                truth, problem.polytope, iterations=iterations, progress=advance
            )
            remember("comparison", key, lambda: list(runs))
    if outcomes := recall("comparison", key):
        show_outcomes(problem, outcomes)
    else:
        st.info("Press Run to unmix the same data with each of these methods.")
        st.table({name: comparison.ASSUMPTIONS[name] for name in comparison.applicable(truth)})
