"""Unmix's choice of sources, its four sliders, and the handles that do the same on the picture."""

from contextlib import suppress

import numpy as np
import streamlit as st

from pmfviz.errors import InputError
from pmfviz.figures.unmixing import hand_figure
from pmfviz.io.scenes import Scene
from pmfviz.simulation.by_hand import Attempt, Hand, Outcome, Puzzle, hand_map
from pmfviz.ui.common.chrome import Line, kept
from pmfviz.ui.common.gestures import Frame, Gesture, Live
from pmfviz.ui.common.live_chart import live_charts, live_slider
from pmfviz.ui.explore.captions import describe
from pmfviz.ui.explore.scene_store import SceneStore
from pmfviz.ui.explore.verdicts import is_small

CASES = {
    "Sources in a square": Scene(),
    "Sources in a diamond": Scene("sparse"),
    "Sources in a triangle": Scene("nonnegative-sparse"),
    "Too few: 15 in a square": Scene(sampler="uniform", n=15, seed=1),
}
FROM_EXPLORE = "The scene on Explore"
MIXTURE = "hand:mixture"  # its number, in the session's state
# Label, least, most and step, in the order of a Hand.
_SLIDERS = {
    "hand-turn": ("Turn, in degrees", -180.0, 180.0, 0.5),
    "hand-shear": ("Shear", -1.5, 1.5, 0.01),
    "hand-wide": ("Stretch along s1", 0.2, 3.0, 0.01),
    "hand-tall": ("Stretch along s2", 0.2, 3.0, 0.01),
}


def start_again() -> None:
    _set_sliders(Hand())


def next_mixture() -> None:
    st.session_state[MIXTURE] = st.session_state.get(MIXTURE, 0) + 1
    start_again()


def chosen_scene() -> tuple[Scene, str]:
    """The sources, and a note on them if they come from elsewhere."""
    options = [*CASES, FROM_EXPLORE]
    title = st.selectbox(
        "Sources",
        options,
        on_change=start_again,
        width=320,
        label_visibility="collapsed",
        **kept("hand:case"),
    )
    if title in CASES:
        return CASES[title], ""
    scene = SceneStore.of_visitor().scene
    with suppress(InputError):  # Explore says what is wrong with its polytope
        if is_small(scene) and scene.polytope.dim == scene.polytope.affine_dim == 2:
            return scene, describe(scene)
    return Scene(), "Explore has no 2-D scene of modest size, so this is the square."


class ByHand:
    """Making one draws the sliders."""

    def __init__(self, puzzle: Puzzle) -> None:
        self.puzzle = puzzle
        self.sliders = [
            live_slider(label, key, low, high, start, step)
            for (key, (label, low, high, step)), start in zip(_SLIDERS.items(), Hand(), strict=True)
        ]
        self.hand = Hand(*(slider.value for slider in self.sliders))
        self.attempt = puzzle.attempt(hand_map(*self.hand))
        self.finding = _finding(self.attempt)

    def show(self) -> None:
        live = Live(
            lambda gesture: self._frame(*self._dragged(gesture)),
            {"handle": self.puzzle.handles(self.hand)},
            lambda gesture: _set_sliders(self._dragged(gesture)),
            sliders=self.sliders,
            slide=self._frame,
        )
        figure = hand_figure(self.puzzle, self.hand, self.attempt)
        live_charts([figure], "by-hand", 300, room_below=0.5, live=live)

    def _frame(self, *controls: float) -> Frame:
        attempt = self.puzzle.attempt(hand_map(*controls))
        figure = hand_figure(self.puzzle, Hand(*controls), attempt)
        return Frame({"by-hand": [figure]}, {"finding": [_finding(attempt)]})

    def _dragged(self, gesture: Gesture) -> Hand:
        """The nearest setting that the sliders can show."""
        wanted = self.puzzle.dragged(self.hand, gesture.index, gesture.at)
        low, high, step = np.array([limits for _, *limits in _SLIDERS.values()]).T
        return Hand(*np.clip(np.round(wanted / step) * step, low, high).round(6).tolist())


def _set_sliders(hand: Hand) -> None:
    st.session_state.update(zip(_SLIDERS, hand, strict=True))


def _finding(attempt: Attempt) -> Line:
    score = f"Your determinant is {attempt.determinant:.0%} of the true one."
    sir = f"an SIR of {round(attempt.sir)} dB"
    match attempt.outcome:
        case Outcome.OUTSIDE:
            count = "1 sample is" if attempt.outside == 1 else f"{attempt.outside:,} samples are"
            return Line.finding(False, f"{count} outside.", f"{score} It counts once all fit.")
        case Outcome.SOLVED:
            return Line.finding(True, "These are the sources,", f"with {sir}. {score}")
        case Outcome.RIVAL:
            gain = f"{attempt.determinant:.0%} of the true determinant"
            return Line.finding(
                False, "A rival.", f"All fit, with {gain}, yet they are blends: {sir}."
            )
    return Line.finding(
        None, score, "Spread the cloud as far as it goes, with every sample inside."
    )
