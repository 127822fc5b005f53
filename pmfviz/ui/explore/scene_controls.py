"""The sidebar's choice of polytope, samples and view."""

from contextlib import suppress

import streamlit as st

from pmfviz.errors import InputError
from pmfviz.figures.view import View, axis_names, view_of
from pmfviz.geometry.gallery import GALLERY
from pmfviz.geometry.named import NAMES
from pmfviz.io import scenes
from pmfviz.io.scenes import Scene
from pmfviz.scattering.samplers import METHODS
from pmfviz.ui.explore.polytope_editor import (
    built_inequalities,
    feature_builder,
    last_own_polytope,
    own_polytope,
)
from pmfviz.ui.explore.scene_store import SceneStore, showing
from pmfviz.ui.explore.verdicts import is_small

_BUILDER, _OWN = "Build from features", "Your own"
_POLYTOPE_HELP = (
    "antisparse: the cube [-1, 1]ʳ. sparse: the l1 ball. Their nonnegative forms are the parts "
    "with no negative coordinate. simplex: nonnegative coordinates that sum to 1."
)
_SAMPLER_HELP = """
- **scattered**: passes both conditions by construction.
- **inflated**: points of an enlarged ellipsoid, pushed back onto the polytope.
- **uniform**: evenly spread, so none lies on a facet.
- **correlated**: coordinates that rise and fall together.
- **vertices**: the corners themselves.
"""


def scene_controls(store: SceneStore, axes: bool = True) -> None:
    polytope_controls(store)
    _sampler_controls(store)
    if axes:
        with suppress(InputError):  # the page says what is wrong with the polytope
            view_controls(store)


def polytope_controls(store: SceneStore) -> None:
    def choose(choice: str) -> None:
        st.session_state.polytope_editor = choice
        if choice in NAMES:
            store.change(shape=choice, text="", rows=(), exact=False)
        elif choice != _OWN:
            text = built_inequalities() if choice == _BUILDER else GALLERY[choice]
            store.change(shape="inequalities", text=text, rows=(), exact=False)
        else:
            store.change(**last_own_polytope(store.scene))

    choice = _choice(store.scene)
    options = [*NAMES, _OWN, _BUILDER, *GALLERY]
    st.selectbox("Polytope", options, help=_POLYTOPE_HELP, **showing("polytope", choice, choose))
    if choice in NAMES:
        st.number_input("Dimension r", 2, scenes.MAX_DIM, **store.bound("dim"))
    elif choice == _BUILDER:
        feature_builder(store)
    elif choice == _OWN:
        own_polytope(store)
    else:
        st.code(store.scene.text, language=None, wrap_lines=True)


def scene_view(scene: Scene) -> View:
    """The scene's axes, or the first three if its polytope has no such axes."""
    try:
        return view_of(scene.polytope, scene.axes)
    except InputError:
        return view_of(scene.polytope)


def _choice(scene: Scene) -> str:
    if scene.shape in NAMES:
        return scene.shape
    editor = st.session_state.get("polytope_editor")
    if scene.shape != "inequalities" or editor == _OWN:
        return _OWN
    if editor == _BUILDER and scene.text == built_inequalities():
        return _BUILDER
    return next((title for title, text in GALLERY.items() if text == scene.text), _OWN)


def _sampler_controls(store: SceneStore) -> None:
    scene = store.scene
    st.selectbox("Sampler", METHODS, help=_SAMPLER_HELP, **store.bound("sampler"))
    if scene.sampler == "inflated":
        st.slider("Inflation", *scenes.INFLATIONS, step=0.05, **store.bound("inflation"))
    if scene.sampler == "correlated":
        st.slider("Correlation", *scenes.CORRELATIONS, step=0.01, **store.bound("correlation"))
    count, seed = st.columns(2)
    count.number_input("Samples N", 1, scenes.MAX_SAMPLES, step=10, **store.bound("n"))
    seed.number_input("Seed", 0, scenes.MAX_SEED, **store.bound("seed"))
    if scene.points is not None:
        st.caption(f"{len(scene.points):,} edited samples. A change above draws new ones.")
        return
    with suppress(InputError):
        # Counting a large polytope's edges is work for a job.
        if (scene.shape in NAMES or is_small(scene)) and scene.count > scene.n:
            st.caption(f"This sampler needs {scene.count:,} samples here, so it draws that many.")


def view_controls(store: SceneStore) -> None:
    view = scene_view(store.scene)
    if not view.partial:
        return
    names = axis_names(view.polytope)
    axes = [names.index(label) for label in view.labels]

    def choose(place: int, name: str) -> None:
        chosen = (
            axes[:2] if name == "none" else [*axes[:place], names.index(name), *axes[place + 1 :]]
        )
        if len(set(chosen)) < len(chosen):  # it is on show already: swap
            chosen = [axes[place] if axis == chosen[place] else axis for axis in axes]
            chosen[place] = names.index(name)
        store.change(axes=tuple(chosen))

    for place, (column, letter) in enumerate(zip(st.columns(3), "xyz", strict=True)):
        shown = view.labels[place] if place < view.dim else "none"
        options = names if place < 2 else ["none", *(n for n in names if n not in view.labels[:2])]
        tie = showing(f"axis:{letter}", shown, lambda name, place=place: choose(place, name))  # type: ignore[misc]
        column.selectbox(f"{letter} axis", options, **tie)
