"""Det-Max beside other methods, on the same data."""

import streamlit as st

from pmfviz.arrays import is_nonnegative
from pmfviz.baselines.outcomes import ASSUMPTIONS, methods_for
from pmfviz.jobs import preload
from pmfviz.ui.analyse.comparison import show_outcomes
from pmfviz.ui.analyse.contest import CASES, Contest
from pmfviz.ui.analyse.mixtures import mixing_controls
from pmfviz.ui.common.chrome import explaining, kept, plain
from pmfviz.ui.common.work import was_stopped, work
from pmfviz.ui.explore.scene_controls import scene_controls
from pmfviz.ui.explore.scene_store import SceneStore
from pmfviz.ui.explore.verdicts import drawn

FROM_EXPLORE = "From Explore"

preload("pmfviz.baselines.comparison", "pmfviz.ui.analyse.contest")
with st.container(horizontal=True, vertical_alignment="center"):
    pressed = st.button("Run", type="primary")
    case = st.segmented_control(
        "Sources",
        [FROM_EXPLORE, *CASES],
        default=FROM_EXPLORE,
        required=True,
        label_visibility="collapsed",
        **kept("case"),
    )

with explaining():
    if case == FROM_EXPLORE:
        store = SceneStore.of_visitor()
        with st.sidebar.expander("Explore's polytope and samples"):
            scene_controls(store, axes=False)
            store.show_problem()
        scene = store.scene
    else:
        scene = CASES[case]
    sources = drawn(scene)
    nonnegative = is_nonnegative(sources)
    # Each case has settings of its own, so that trying one cannot spoil another.
    with st.sidebar:
        mixing = mixing_controls(sources, nonnegative, f"compare:{case}")
        iterations = st.select_slider(
            "Iterations of the published methods",
            [100, 1000, 10_000],
            10_000,
            **kept(f"compare:{case}:iterations"),
        )
    contest, slot = Contest(scene, mixing, iterations), f"comparison of {case}"
    # A ready case is quick enough to start by itself.
    start = pressed if pressed or case == FROM_EXPLORE else None
    if result := work(slot, contest, contest.run, "Running each method", start=start):
        show_outcomes(contest, *result)
    elif not was_stopped(slot, contest):
        st.info("Press Run to unmix the same data with each of these methods.")
        st.caption(plain(contest.describe()))
        st.table({name: ASSUMPTIONS[name] for name in methods_for(nonnegative)})
