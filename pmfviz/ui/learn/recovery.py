"""The recovery map, filling in as it runs."""

from typing import TYPE_CHECKING

import streamlit as st

import pmfviz as pv
from pmfviz.figures.charts import recovery_figures
from pmfviz.geometry.named import NAMES
from pmfviz.ui.common.chrome import headline, kept, recall, remember
from pmfviz.ui.common.live_chart import live_charts

if TYPE_CHECKING:
    from pmfviz.simulation.recovery import RecoveryMap

_TRIALS_PER_PICTURE = 18


def show_recovery_map() -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox("Polytope", NAMES, **kept("map:polytope"))
        rank = st.number_input("Dimension r", 2, 5, **kept("map:rank"))
        trials = st.number_input("Trials a cell", 1, 50, 10, **kept("map:trials"))
        started = st.button("Run", type="primary")
    key, place, pictures = (name, rank, trials), st.empty(), 0

    def fill_in(so_far: "RecoveryMap") -> None:
        nonlocal pictures
        if so_far.trials.sum() % _TRIALS_PER_PICTURE == 1:
            pictures += 1
            with place.container():
                st.progress(so_far.trials.mean() / trials, "Sampling, checking and factorizing")
                live_charts(recovery_figures(so_far), f"map-{pictures}", 420)

    if started:
        remember(
            "map",
            key,
            lambda: pv.recovery_map(pv.polytope(name, rank), trials=trials, progress=fill_in),
        )
    with place.container():
        if (done := recall("map", key)) is None:
            st.info(
                "Each trial draws inflated samples, checks them, mixes them and runs Det-Max. "
                "Press Run to see where the check passes and where recovery succeeds."
            )
            return
        passed, recovered = done.passed.mean(), done.recovered.mean()
        finding = f"{passed:.0%} of the trials pass the check, and {recovered:.0%} are recovered."
        headline(None, finding, "The conditions are sufficient, not necessary.")
        live_charts(recovery_figures(done), "map", 420)
