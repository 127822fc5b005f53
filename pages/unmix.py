"""Unmix a cloud by hand, then watch Det-Max do it."""

from functools import partial

import streamlit as st

from pmfviz.figures.unmixing import det_max_film
from pmfviz.jobs import preload
from pmfviz.simulation.by_hand import Puzzle
from pmfviz.ui.common.chrome import explaining, kept, remember
from pmfviz.ui.common.live_chart import live_charts
from pmfviz.ui.common.work import work
from pmfviz.ui.explore.verdicts import drawn
from pmfviz.ui.learn.unmixing import MIXTURE, ByHand, chosen_scene, next_mixture, start_again

preload("pmfviz.factorization.fit")
finding = st.container(key="finding")
with st.container(horizontal=True, vertical_alignment="center"):
    scene, note = chosen_scene()
    st.button("Another mixture", on_click=next_mixture)
    st.button("Start again", on_click=start_again)
    watching = st.toggle("Watch Det-Max do it", **kept("hand:watch"))
seed = st.session_state.get(MIXTURE, 0)
with explaining():
    if note:
        st.caption(note)
    samples = drawn(scene)
    puzzle = remember("puzzle", (scene, seed), lambda: Puzzle.of(samples, scene.polytope, seed))
    # On a phone the columns stack, and the picture comes first.
    yours, sliders, machine = st.columns([5, 2, 5], gap="medium")
    with sliders:
        by_hand = ByHand(puzzle)
    with finding:
        by_hand.finding.show_boxed()
    with yours:
        by_hand.show()
    with machine:
        task = partial(det_max_film, puzzle)
        if watching and (film := work("film", (scene, seed), task, "Factorizing")):
            live_charts([film], "film", 300, room_below=0.5)
