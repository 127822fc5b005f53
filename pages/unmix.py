"""Unmix a cloud by hand, then watch Det-Max do it."""

import streamlit as st

import pmfviz as pv
from pmfviz.figures.factors import cloud_figure, iterates_figure
from pmfviz.figures.traces import ELLIPSOID
from pmfviz.figures.view import view_of
from pmfviz.io.scenes import MAX_SEED, Scene
from pmfviz.simulation.by_hand import FORGIVEN, Puzzle
from pmfviz.ui.common.chrome import explaining, headline, kept, remember
from pmfviz.ui.common.live_chart import live_charts
from pmfviz.ui.common.navigation import load_solver
from pmfviz.ui.explore.scene_store import SceneStore

START = {"turn": 0.0, "shear": 0.0, "wide": 1.0, "tall": 1.0}

with explaining():
    scene = SceneStore.of_visitor().scene
    if not scene.polytope.dim == scene.polytope.affine_dim == 2:
        scene = Scene()
        st.caption("The scene on Explore is not 2-D, so this is the square.")
    for name, value in START.items():
        st.session_state.setdefault(f"hand:{name}", value)
    finding = st.container()
    sliders, yours, machine = st.columns([2, 4, 4], gap="medium")
    with sliders:
        controls = (
            st.slider("Turn, in degrees", -180.0, 180.0, step=0.5, **kept("hand:turn")),
            st.slider("Shear", -1.5, 1.5, step=0.01, **kept("hand:shear")),
            st.slider("Stretch along s1", 0.2, 3.0, step=0.01, **kept("hand:wide")),
            st.slider("Stretch along s2", 0.2, 3.0, step=0.01, **kept("hand:tall")),
        )
        again = {f"hand:{name}": value for name, value in START.items()}
        st.button("Start again", on_click=st.session_state.update, args=(again,))
        seed = st.number_input("Mixture number", 0, MAX_SEED, **kept("hand:seed"))
    puzzle = Puzzle.of(scene.samples, scene.polytope, seed)
    attempt = puzzle.attempt(*controls)
    score = f"Your determinant is {attempt.determinant:.0%} of the true one."
    with finding:
        if attempt.outside:
            headline(
                False,
                f"{attempt.outside:,} samples are outside.",
                f"{score} It counts once all fit.",
            )
        elif attempt.determinant > 0.9:
            headline(True, score, f"Against the true sources, your SIR is {attempt.sir:.0f} dB.")
        else:
            headline(None, score, "Spread the cloud as far as it goes, with every sample inside.")
    view = view_of(scene.polytope)
    with yours:
        figure = cloud_figure(attempt.sources, view, "Your unmixing", ELLIPSOID, FORGIVEN)
        live_charts([figure], "by-hand", 300, room_below=0.5)
    with machine:
        if st.toggle("Watch Det-Max do it", **kept("hand:watch")):
            with st.spinner("Factorizing"):
                fit = remember(
                    "film",
                    (scene, seed),
                    lambda: pv.factorize(puzzle.data, scene.polytope, noise=0, history=True),
                )
            assert fit.history is not None
            live_charts(
                [iterates_figure(puzzle.data, fit.history, view)], "film", 300, room_below=0.5
            )
load_solver()
