"""A row of plotly figures that follow gestures, and whose cameras survive every change."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.components.v1 import declare_component

from pmfviz.errors import InputError
from pmfviz.figures.domains import Pair
from pmfviz.figures.export import PLOT_CONFIG, plotly_folder, to_json
from pmfviz.figures.traces import Figure
from pmfviz.ui.common.channel import Offers, channel_address, served_at
from pmfviz.ui.common.chrome import kept, presenting
from pmfviz.ui.common.gestures import Live, Slider


def _joined(suffix: str) -> str:
    """The files of every chart/ folder, the common ones first. Joining needs no build step."""
    here = Path(__file__).parent
    paths = sorted(here.parent.glob(f"*/chart/*{suffix}"), key=lambda p: (here not in p.parents, p))
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)


@cache
def _component(_runtime: int) -> tuple[Callable[..., Any], str]:
    """The component and the address of plotly.js, registered once for each server."""
    # Declaring a folder is how Streamlit is made to serve files; this one is never mounted.
    served = declare_component("plotly", path=plotly_folder())
    mount = st.components.v2.component(
        "live_chart", js=_joined(".js"), css=_joined(".css"), isolate_styles=False
    )
    return mount, served_at(f"component/{served.name}/plotly.min.js")


def live_charts(
    figures: Sequence[Figure],
    key: str,
    height: int = 380,
    *,
    room_below: float | None = None,
    share: float = 1.0,
    linked: bool = False,
    pairs: Sequence[Pair] = (),
    live: Live | None = None,
    extras: Mapping[str, Any] | None = None,
    on_message: Callable[[Any], object] | None = None,
) -> None:
    """With `room_below`, in rem, the row takes its `share` of the window's remaining height.

    `height` is then its least. `linked` cameras turn together. `extras` holds data for the scripts
    that are registered under its names, whose `row.send` calls `on_message`.
    """
    mount, library = _component(id(st.runtime.get_instance()))
    offers = Offers.of_visitor()
    if live:
        offers.rows[key] = live

    def received() -> None:
        if not (sent := st.session_state[key].get("sent")):
            return
        st.session_state[f"{key}:seen"] = sent["number"]
        if "gesture" not in sent and on_message:
            on_message(sent["message"])
        elif live and live.commit:
            with suppress(InputError):  # its handle has gone meanwhile
                live.commit(live.gesture(sent["gesture"]))

    content = {
        "figures": figures,
        "key": key,
        "height": height,
        "roomBelow": room_below,
        "share": share,
        "library": library,
        "config": PLOT_CONFIG,
        "presenting": presenting(),
        "linked": linked,
        "extras": extras or {},
        "pairs": [
            {
                "side": pair.side,
                "facet": pair.facet.tolist(),
                "middle": pair.facet.mean(axis=0).tolist(),
                "vertex": pair.vertex.tolist(),
            }
            for pair in pairs
        ],
        "live": live and _described(live) | {"token": offers.token, "address": channel_address()},
        "seen": st.session_state.get(f"{key}:seen"),
    }
    mount(key=key, data=to_json(content).encode(), on_sent_change=received)


def _described(live: Live) -> dict[str, Any]:
    return {
        "handles": {what: list(points.T) for what, points in live.handles.items()},
        "doubleClick": live.double_click,
        "sliders": {slider.key: slider.value for slider in live.sliders},
    }


def live_slider(
    label: str, key: str, low: float, high: float, start: float, step: float, **options: Any
) -> Slider:
    """A slider for `Live.sliders`. Its `key` is of letters, digits and hyphens."""
    st.session_state.setdefault(key, start)
    return Slider(key, st.slider(label, low, high, step=step, **options, **kept(key)), low, high)


def live_choice(label: str, key: str, options: Sequence[object], start: int = 0) -> Slider:
    """A slider over `options`, whose value is a place among them."""
    st.session_state.setdefault(key, start)
    places = range(len(options))
    place = st.select_slider(label, places, format_func=lambda at: str(options[at]), **kept(key))
    return Slider(key, place, 0, places[-1])
