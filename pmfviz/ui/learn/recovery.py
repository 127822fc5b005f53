"""The recovery map, filling in as it runs."""

from functools import partial
from itertools import count

import streamlit as st

from pmfviz.figures.traces import Figure
from pmfviz.geometry.named import NAMES
from pmfviz.jobs import preload
from pmfviz.ui.common.chrome import headline, kept
from pmfviz.ui.common.live_chart import live_charts
from pmfviz.ui.common.work import was_stopped, work
from pmfviz.ui.learn.tasks import map_recovery

_HEIGHT = 300


def show_recovery_map() -> None:
    preload("pmfviz.simulation.recovery")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox("Polytope", NAMES, **kept("map:polytope"))
        rank = st.number_input("Dimension r", 2, 5, **kept("map:rank"))
        trials = st.number_input("Trials a cell", 1, 50, 10, **kept("map:trials"))
        pressed = st.button("Run", type="primary")
    key, pictures = (name, rank, trials), count()

    def preview(figures: list[Figure]) -> None:
        # Streamlit takes each key only once in a run.
        live_charts(figures, f"map-{next(pictures)}", _HEIGHT, room_below=0.5)

    task, label = partial(map_recovery, *key), "Sampling, checking and factorizing"
    if done := work("map", key, task, label, start=pressed, preview=preview):
        finding = (
            f"Of {done.trials:,} trials, {done.passed:.0%} pass the check, "
            f"and {done.recovered:.0%} are recovered."
        )
        headline(None, finding, "The conditions are sufficient, not necessary.")
        live_charts(done.figures, "map", _HEIGHT, room_below=0.5)
    elif not was_stopped("map", key):
        st.info(
            "Each trial draws inflated samples, checks them, mixes them and runs Det-Max. "
            "Press Run to see where the check passes and where recovery succeeds."
        )
