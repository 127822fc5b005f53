"""The two kinds of figure in the lesson: one follows a slider, the other is dragged."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pmfviz.figures.traces import Figure
from pmfviz.io.scenes import Scene
from pmfviz.ui.common.chrome import Line
from pmfviz.ui.common.gestures import Frame, Live
from pmfviz.ui.common.live_chart import live_charts, live_choice
from pmfviz.ui.explore.findings import show_conditions
from pmfviz.ui.explore.pictures import Picture, Staging
from pmfviz.ui.explore.scene_store import SceneStore
from pmfviz.ui.explore.stage import Stage

# The keys of the containers whose words follow a gesture.
_READINGS = "readings"
CHALLENGE = "challenge"


@dataclass(frozen=True, eq=False)
class Look:
    """A step's figures, the words above them, and whether its challenge is met."""

    figures: list[Figure]
    lines: Sequence[Line]
    solved: bool


Challenge = Callable[[bool], Line]


@dataclass(frozen=True)
class Sliding:
    """`look` gets the value of one of `options`, which are given by their labels.

    `prepare` is run first, on the page, if `look` needs the results of long work.
    """

    label: str
    options: dict[str, float]
    start: str
    look: Callable[[float], Look]
    prepare: Callable[[], object] | None = None

    def show(self, name: str, challenge: Challenge, aside: DeltaGenerator) -> bool:
        labels, values, key = [*self.options], [*self.options.values()], f"figures-{name}"
        slider = live_choice(self.label, f"slider-{name}", labels, labels.index(self.start))
        if self.prepare:
            self.prepare()

        def slide(place: float) -> Frame:
            now = self.look(values[round(place)])
            return Frame({key: now.figures}, _words(now, challenge))

        look = self.look(values[round(slider.value)])
        _show_readings(look)
        live = Live(sliders=[slider], slide=slide)
        live_charts(look.figures, key, 300, room_below=0.5, live=live)
        return look.solved


@dataclass(frozen=True)
class Dragging:
    start: Scene
    staging: Staging
    look: Callable[[Picture], Look]

    def show(self, name: str, challenge: Challenge, aside: DeltaGenerator) -> bool:
        store = SceneStore.of_visitor(name, self.start)
        stage = Stage(store, self.staging)
        look = self.look(stage.picture)
        _show_readings(look)
        stage.show(0.5, lambda picture: _words(self.look(picture), challenge))
        with aside.container(horizontal=True):
            st.button("Undo", on_click=store.undo, disabled=not store.history)
            st.button("Reset the figure", on_click=store.reset)
        with aside:
            store.show_problem()
        return look.solved


def _words(look: Look, challenge: Challenge) -> dict[str, Sequence[Line]]:
    return {_READINGS: look.lines, CHALLENGE: [challenge(look.solved)]}


def _show_readings(look: Look) -> None:
    with st.container(key=_READINGS):
        show_conditions(look.lines)
