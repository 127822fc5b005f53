"""A row of plotly figures whose cameras survive every change, which st.plotly_chart's do not."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.components.v1 import declare_component

from pmfviz.arrays import Array
from pmfviz.figures.domains import Pair
from pmfviz.figures.export import PLOT_CONFIG, plotly_folder, to_json
from pmfviz.figures.traces import Figure
from pmfviz.ui.common.chrome import presenting

# A component takes one script, and joining these needs no build step.
_SCRIPT = "\n".join(
    path.read_text(encoding="utf-8") for path in sorted(Path(__file__).parent.glob("chart/*.js"))
)


@cache
def _component(_runtime: int) -> tuple[Callable[..., Any], str]:
    """The component and the address of plotly.js, registered once for each server."""
    # Declaring a folder is how Streamlit is made to serve files; this one is never mounted.
    served = declare_component("plotly", path=plotly_folder())
    base = "/".join(filter(None, st.get_option("server.baseUrlPath").split("/")))
    mount = st.components.v2.component("live_chart", js=_SCRIPT, isolate_styles=False)
    return mount, f"{'/' if base else ''}{base}/component/{served.name}/plotly.min.js"


def live_charts(
    figures: Sequence[Figure],
    key: str,
    height: int = 380,
    *,
    room_below: float | None = None,
    linked: bool = False,
    pairs: Sequence[Pair] = (),
    editable: dict[str, Array] | None = None,
    on_edit: Callable[[dict[str, Any]], None] | None = None,
) -> None:
    """With `room_below`, in rem, the row reaches down the window, and `height` is its least.

    `linked` cameras turn together. `editable` names the points of the first figure to drag.
    """
    mount, library = _component(id(st.runtime.get_instance()))

    def edited() -> None:
        if on_edit and (edit := st.session_state[key].get("edit")):
            st.session_state[f"{key}:seen"] = edit["number"]
            on_edit(edit)

    content = {
        "figures": figures,
        "key": key,
        "height": height,
        "roomBelow": room_below,
        "library": library,
        "config": PLOT_CONFIG,
        "large": presenting(),
        "linked": linked,
        "pairs": [
            {
                "side": pair.side,
                "facet": pair.facet.tolist(),
                "middle": pair.facet.mean(axis=0).tolist(),
                "vertex": pair.vertex.tolist(),
            }
            for pair in pairs
        ],
        "editable": {what: list(at.T) for what, at in editable.items()} if editable else None,
        "seen": st.session_state.get(f"{key}:seen"),
    }
    mount(key=key, data=to_json(content).encode(), on_edit_change=edited)
