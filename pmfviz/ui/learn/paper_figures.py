"""Live counterparts of Figures 1 to 7 of Tatli and Erdogan's paper (arXiv 2202.09638)."""

import streamlit as st

from pmfviz.io.scenes import Scene
from pmfviz.ui.common.chrome import Line, kept
from pmfviz.ui.explore.findings import condition_lines, nmf_lines, show_conditions
from pmfviz.ui.explore.pictures import Picture, Staging
from pmfviz.ui.explore.scene_store import SceneStore
from pmfviz.ui.explore.stage import Stage

_SQUARE = Scene("antisparse", 2, n=40)
FIGURES = {
    "Figure 1: NMF's cone and its cut": (Scene("simplex", 3, n=40, cone=True), Staging(cone=True)),
    "Figure 2: scattered samples in the square": (_SQUARE, Staging(polar=False)),
    "Figure 3: the polars of Figure 2": (_SQUARE, Staging()),
    "Figure 4: the cube": (Scene("antisparse", 3, n=80), Staging()),
    "Figure 5: the l1 ball": (Scene("sparse", 3, n=80), Staging()),
    "Figure 6: nonnegative and sparse, in 2-D": (Scene("nonnegative-sparse", 2, n=40), Staging()),
    "Figure 7: nonnegative and sparse, in 3-D": (Scene("nonnegative-sparse", 3, n=60), Staging()),
}


def show_paper_figure() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        title = st.selectbox(
            "Figure",
            FIGURES,
            label_visibility="collapsed",
            width=440,
            bind="query-params",
            **kept("figure"),
        )
        start, staging = FIGURES[title]
        store = SceneStore.of_visitor(f"paper-{start.shape}-{start.dim}", start)
        st.button("Reset the figure", on_click=store.reset)
        if link := store.scene.to_link():
            st.page_link(
                "pages/explore.py",
                label=":primary[**Open in Explore**]",
                query_params={"scene": link},
            )
        st.caption("After Tatli and Erdogan, arXiv 2202.09638")
    stage = Stage(store, staging)
    with st.container(key="readings"):
        show_conditions(_lines(stage.picture))
    stage.show(0.5, lambda picture: {"readings": _lines(picture)})
    store.show_problem()


def _lines(picture: Picture) -> list[Line]:
    if picture.nmf:
        return nmf_lines(picture.nmf, brief=True)
    return condition_lines(picture.report, brief=True)
