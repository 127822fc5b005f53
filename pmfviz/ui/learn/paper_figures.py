"""Live counterparts of Figures 1 to 7 of Tatli and Erdogan's paper (arXiv 2202.09638)."""

import streamlit as st

from pmfviz.figures.domains import domains
from pmfviz.figures.view import view_of
from pmfviz.io.scenes import Scene
from pmfviz.ui.common.chrome import kept
from pmfviz.ui.common.live_chart import live_charts
from pmfviz.ui.explore.details import show_cone
from pmfviz.ui.explore.findings import condition_lines, show_conditions
from pmfviz.ui.explore.scene_store import SceneStore
from pmfviz.ui.explore.verdicts import checked

FIGURES = {
    "Figure 1: NMF's cone and its cut": Scene("simplex", 3, n=40, cone=True),
    "Figure 2: scattered samples in the square": Scene("antisparse", 2, n=40),
    "Figure 3: the polars of Figure 2": Scene("antisparse", 2, n=40),
    "Figure 4: the cube": Scene("antisparse", 3, n=80),
    "Figure 5: the l1 ball": Scene("sparse", 3, n=80),
    "Figure 6: nonnegative and sparse, in 2-D": Scene("nonnegative-sparse", 2, n=40),
    "Figure 7: nonnegative and sparse, in 3-D": Scene("nonnegative-sparse", 3, n=60),
}


def show_paper_figure() -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        title = st.selectbox("After Tatli and Erdogan, arXiv 2202.09638", FIGURES, **kept("figure"))
        scene = FIGURES[title]
        if st.button("Open in Explore", type="primary"):
            SceneStore.of_visitor().set(scene)
            st.switch_page("pages/explore.py")
    if scene.cone:
        show_cone(scene, alone=True)
        return
    report = checked(scene)
    show_conditions(condition_lines(report))
    both = domains(scene.samples, view_of(scene.polytope), report)
    live_charts(
        [both.sample, both.polar], "paper", 300, room_below=0.5, linked=True, pairs=both.pairs
    )
