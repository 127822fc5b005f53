"""What a page offers to the pointer, and what it answers with while a gesture lasts."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from math import inf
from typing import Any

from pmfviz.arrays import Array, as_count, as_matrix, as_number
from pmfviz.errors import InputError
from pmfviz.figures.traces import Figure
from pmfviz.ui.common.chrome import Line


@dataclass(frozen=True, eq=False)
class Gesture:
    """Handle `index` of the kind `what` was moved or deleted, or something was added.

    `at` is a point as drawn, and `reach` is a few pixels in the same units.
    """

    action: str
    what: str
    index: int
    at: Array
    reach: float = 0.0


@dataclass(frozen=True, eq=False)
class Frame:
    """One moment of a gesture. What it leaves out, or gives as None, stays as it is.

    `figures` go to rows of charts, by their keys, and are drawn on the axes that are there.
    `lines` take the place of the texts in containers, by their keys, one for one.
    """

    figures: Mapping[str, Sequence[Figure | None]] = field(default_factory=dict)
    lines: Mapping[str, Sequence[Line]] = field(default_factory=dict)

    def described(self) -> dict[str, Any]:
        lines = {key: [vars(line) for line in some] for key, some in self.lines.items()}
        return {"figures": self.figures, "lines": lines}


@dataclass(frozen=True)
class Slider:
    """A slider on the page, as `live_slider` made it."""

    key: str
    value: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Live:
    """The gestures of a row of charts.

    `handles` are points of its first figure, as drawn; of two in one place, the earlier is taken.
    While one is dragged `preview` is called, and `commit` when it is let go. With `double_click`,
    that adds a handle of the first kind or deletes one. `slide` gets the values of `sliders`
    while one moves. `answer` replies to a script's `row.ask`.

    Only `commit` runs in Streamlit. The others must change nothing and use nothing of `st`.
    """

    preview: Callable[[Gesture], Frame] | None = None
    handles: Mapping[str, Array] = field(default_factory=dict)
    commit: Callable[[Gesture], object] | None = None
    double_click: bool = False
    sliders: Sequence[Slider] = ()
    slide: Callable[..., Frame] | None = None
    answer: Callable[[Any], Any] | None = None

    def task(self, kind: str, content: Any) -> Callable[[], Any]:
        """The call that answers a message from the browser."""
        if kind == "ask" and self.answer:
            return partial(self.answer, content)
        if kind == "drag" and self.preview:
            return partial(self.preview, self.gesture(content))
        if kind == "slide" and self.slide:
            pairs = zip(self.sliders, content, strict=True)
            return partial(self.slide, *(as_number(at, s.key, s.low, s.high) for s, at in pairs))
        raise InputError("This figure has no such gesture.")

    def gesture(self, content: Mapping[str, Any]) -> Gesture:
        """The gesture that the browser describes, if this row offers it."""
        action, what = content["action"], content["what"]
        offered = ("move", "add", "delete") if self.double_click else ("move",)
        if action not in offered or what not in self.handles:
            raise InputError("That can no longer be edited.")
        count, dim = self.handles[what].shape
        index = 0 if action == "add" else as_count(content["index"], "The handle", 0, count - 1)
        at = as_matrix(content["at"], "The position", dim)[0]
        return Gesture(action, what, index, at, as_number(content["reach"], "reach", 0, inf))
