"""A fit's linked views on a page, with the controls that question it."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import streamlit as st

from pmfviz.arrays import Array, as_matrix
from pmfviz.diagnosis.words import counted, percent
from pmfviz.factorization.result import Factorization
from pmfviz.figures.board.colouring import colour_choices
from pmfviz.figures.board.linked import AMOUNTS, CLOUD, PROFILES, Board
from pmfviz.figures.board.screen import Screen
from pmfviz.figures.board.subject import Look, Selection
from pmfviz.ui.analyse.workspace import Workspace
from pmfviz.ui.common.chrome import Line
from pmfviz.ui.common.gestures import Frame, Gesture, Live
from pmfviz.ui.common.live_chart import live_charts

if TYPE_CHECKING:
    from streamlit.delta_generator import DeltaGenerator

    from pmfviz.diagnosis.result import Diagnosis

_BELOW = 2.3  # rem, for the line under the figures
_SHOWN_AXES = 3
_LONGEST_NAME = 40


def show_board(
    space: Workspace, fit: Factorization, found: "Diagnosis | None", tools: "DeltaGenerator"
) -> tuple[Board, Look]:
    """`tools` is the row above the figures, to which the page may have added its own."""
    with tools:
        board, look, selecting = _choose(space, fit, found)
    figures = board.figures(look)

    def preview(gesture: Gesture) -> Frame:
        moved = board.dragged(look, gesture.index, gesture.at)
        rows = {f"board-{view}": row for view, row in board.figures(moved, moving=True).items()}
        return Frame(rows, {"consequence": [_consequence(board, moved, selecting)]})

    def commit(gesture: Gesture) -> None:
        space.remixes = {fit: board.dragged(look, gesture.index, gesture.at).remix}

    def select(view: str, message: Any) -> None:
        space.selection = board.selected(look, view, *_seen(board, view, message))

    def show(view: str, height: int, share: float = 1.0) -> None:
        live = Live(answer=partial(_answer, board, look, view))
        if view == CLOUD and board.movable and not selecting:
            handles = {"corner": board.cloud.handles(look)}
            live = replace(live, preview=preview, handles=handles, commit=commit)
        links = {"view": view, "probes": board.probes[view].tolist(), "selecting": selecting}
        live_charts(
            figures[view],
            f"board-{view}",
            height,
            room_below=_BELOW,
            share=share,
            linked=True,
            live=live,
            extras={"links": links},
            on_message=partial(select, view),
        )

    with st.container(key="board"):
        left, right = st.columns([3, 2] if look.polar else [9, 11], gap="xsmall")
        with left:
            show(CLOUD, 360)
        with right:
            show(PROFILES, 190, 0.53)
            show(AMOUNTS, max(150, 26 * (board.subject.rank + 2)))
    with st.container(key="consequence"):
        st.markdown(_consequence(board, look, selecting).markdown)
    return board, look


def show_omissions(space: Workspace) -> None:
    """Stands above the result, so that it is there when a refit fails, too."""
    if space.omissions:
        st.button(
            f"{space.left_out} left out: undo",
            icon=":material/undo:",
            on_click=space.undo,
            help="Takes back what was left out last.",
        )


def _choose(
    space: Workspace, fit: Factorization, found: "Diagnosis | None"
) -> tuple[Board, Look, bool]:
    look = space.look(fit)
    with st.popover("Names"):
        _name_components(space, fit)
    with st.popover("View"):
        board = space.board(fit, found, _choose_axes(space, fit, look))
        colours = [None, *colour_choices(board.subject)]
        colour_by = st.selectbox(
            "Colour the samples by",
            colours,
            format_func=lambda name: name or "nothing",
            placeholder="nothing",
            **space.bound("colour", None, colours),
        )
        polar = st.toggle("Show the polar", **space.bound("polar", False))
    if side := space.square_side:
        hint = "The samples are an image's pixels, column by column."
        st.toggle(f"{side} x {side} image", help=hint, **space.bound("image", False))
    selecting = st.toggle("Select", **space.bound("selecting", False))
    if space.selection:
        st.button(f"Leave out {space.selection}", type="primary", on_click=space.leave_out)
        st.button("Clear", on_click=setattr, args=(space, "selection", Selection.of()))
    if look.remix.is_moved:
        st.button("Put the corners back", on_click=space.remixes.clear)
    return board, replace(look, colour_by=colour_by, polar=polar), selecting


def _name_components(space: Workspace, fit: Factorization) -> None:
    given = space.given_names(fit)

    def rename(component: int) -> None:
        space.rename(fit, component, st.session_state[f"name:{component}"])

    for index, name in enumerate(Look.plain(fit.mixing.shape[1]).names):
        st.session_state[f"name:{index}"] = given.get(index, "")
        st.text_input(
            name, max_chars=_LONGEST_NAME, key=f"name:{index}", on_change=rename, args=(index,)
        )


def _choose_axes(space: Workspace, fit: Factorization, look: Look) -> tuple[int, ...]:
    first, shape = tuple(range(_SHOWN_AXES)), fit.polytope
    if shape.affine_dim <= _SHOWN_AXES or (
        shape.affine_dim < shape.dim and shape.name != "simplex"
    ):
        return first
    axes = st.multiselect(
        "Two or three components to draw",
        range(shape.dim),
        format_func=look.names.__getitem__,
        max_selections=_SHOWN_AXES,
        **space.bound(f"axes of {shape.dim}", list(first)),
    )
    return tuple(axes) if len(axes) > 1 else first


def _seen(board: Board, view: str, message: Any) -> tuple[Screen, Array]:
    screen = Screen.of(board.probes[view], message["seen"])
    return screen, as_matrix(message["pointer"], "The pointer", 2)


def _answer(board: Board, look: Look, view: str, message: Any) -> dict[str, Any]:
    screen, pointer = _seen(board, view, message)
    if (found := board.pointed(look, view, screen, pointer[0])) is None:
        return {}
    marks = {name: places.tolist() for name, places in found.marks.items()}
    return {"name": found.name, "marks": marks, "figure": found.figure}


def _consequence(board: Board, look: Look, selecting: bool) -> Line:
    if selecting:
        return Line("Click, or draw around,", "samples in the cloud or below, and features above.")
    if not look.remix.is_moved:
        drag = " Drag a corner to see what else would fit." if board.movable else ""
        return Line("Point at a sample", f"to see it in every view.{drag}")
    result = board.consequences(look)
    volume = f"Volume {result.volume:.2f} × the fit's."
    if result.allowed:
        return Line(volume, "This fits the data just as well. Only its volume speaks against it.")
    faults = []
    if result.outside:
        faults.append(f"{percent(result.outside)} of the samples are outside")
    if result.negative:
        faults.append(f"the profiles have {counted(result.negative, 'negative value')}")
    return Line(volume, f"The data speaks against this: {' and '.join(faults)}.")
