"""A visitor's scene, its undo history, and the edits that change it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from pmfviz.arrays import Array
from pmfviz.errors import InputError
from pmfviz.io.scenes import Scene
from pmfviz.ui.common.chrome import plain
from pmfviz.ui.common.gestures import Gesture
from pmfviz.ui.explore.edits import edited, with_samples

_UNDO_STEPS = 30


class SceneStore:
    """The scene is the one truth: widgets show its fields and change them through callbacks."""

    def __init__(self, name: str, start: Scene) -> None:
        self.name, self.start, self.scene = name, start, start
        self.history: list[Scene] = []
        self._problem: str | None = None

    @staticmethod
    def of_visitor(name: str = "explore", start: Scene | None = None) -> "SceneStore":
        if f"store:{name}" not in st.session_state:
            st.session_state[f"store:{name}"] = SceneStore(name, replace(start or Scene()))
        return st.session_state[f"store:{name}"]

    def set(self, scene: Scene) -> None:
        if scene != self.scene:
            # The copy leaves the cached samples behind.
            self.history = [*self.history[1 - _UNDO_STEPS :], replace(self.scene)]
            self.scene = scene

    def change(self, **fields: Any) -> None:
        """A new polytope or sampler draws new samples; a new view does not."""
        points = self.scene.points if set(fields) <= {"axes", "cone"} else None
        self.set(replace(self.scene, points=points, **fields))

    def undo(self) -> None:
        if self.history:
            self.scene = self.history.pop()

    def reset(self) -> None:
        self.set(replace(self.start))

    def bound(self, field: str) -> dict[str, Any]:
        """Arguments that tie a widget to a field of the scene."""
        value = getattr(self.scene, field)
        return showing(f"{self.name}:{field}", value, lambda new: self.change(**{field: new}))

    def attempt(self, action: Callable[..., object], *arguments: Any) -> None:
        """Run a callback; if it meets bad input, the scene stays and `show_problem` says why."""
        try:
            action(*arguments)
        except InputError as error:
            self._problem = str(error)

    def show_problem(self) -> None:
        if self._problem:
            st.error(plain(f"{self._problem} The scene below is unchanged."))
        self._problem = None

    def set_samples(self, samples: Array) -> None:
        self.set(with_samples(self.scene, samples))

    def edit(self, gesture: Gesture) -> None:
        self.set(with_samples(*edited(self.scene, gesture)))


def showing(key: str, value: Any, on_change: Callable[[Any], object]) -> dict[str, Any]:
    """Arguments for a widget that shows `value` and reports a new one."""
    state = st.session_state
    # On another page the same key is a new widget, which would show its default.
    if key not in state or state[key] != value or state.get(f"{key}:page") != state.page:
        state[key], state[f"{key}:page"] = value, state.page
    return {"key": key, "on_change": lambda: on_change(st.session_state[key])}
