"""What the Factorize page is asked to factorize."""

from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from pmfviz.arrays import Array, is_nonnegative
from pmfviz.geometry.named import NAMES
from pmfviz.geometry.polytope import Polytope
from pmfviz.io.pictures import Pictures, photographs, read_pictures
from pmfviz.io.scenes import MAX_DIM, Scene
from pmfviz.simulation.mixing import Mixture
from pmfviz.ui.analyse.mixtures import mixing_controls
from pmfviz.ui.analyse.uploads import Loaded, hold_files, read_upload, table_upload
from pmfviz.ui.common.chrome import kept, remember
from pmfviz.ui.explore.scene_controls import scene_controls
from pmfviz.ui.explore.scene_store import SceneStore

FROM_EXPLORE, PHOTOGRAPHS, OWN_PICTURES, TABLE, EXAMPLE = SOURCES = (
    "Samples from Explore",
    "Two photographs",
    "Your pictures",
    "Your data file",
    "The example from Check data",
)
EXPLORE_POLYTOPE = "the one on Explore"


@dataclass(frozen=True, eq=False)
class Problem:
    """Observations, with the `truth` if it is known. `key` changes whenever any of it does."""

    key: Any
    data: Array
    polytope: Polytope
    truth: Mixture | None = None
    pictures: Pictures | None = None
    loaded: Loaded | None = None
    options: dict[str, Any] = field(default_factory=dict)


def choose_problem() -> Problem | None:
    """None while a file is awaited."""
    offered = SOURCES if "example" in st.session_state else SOURCES[:-1]
    source = st.selectbox("What to factorize", offered, **kept("source"))
    if source == FROM_EXPLORE:
        return scene_problem()
    if source == EXAMPLE:
        return _table_problem(st.session_state.example)
    if source == TABLE:
        loaded = read_upload(files) if (files := table_upload()) else None
        return _table_problem(loaded) if loaded else None
    if source == PHOTOGRAPHS:
        return _picture_problem(remember("pictures", source, photographs), mixed=False)
    files = hold_files("pictures", "Two to six pictures", many=True)
    mixed = st.toggle("They are mixtures already", **kept("mixed already"))
    if len(files) < 2:
        return None
    return _picture_problem(remember("pictures", files, lambda: read_pictures(files)), mixed)


def scene_problem(scene: Scene | None = None) -> Problem:
    """A scene's samples, by default Explore's, mixed; nonnegative ones by a nonnegative matrix."""
    if scene is None:
        store = SceneStore.of_visitor()
        with st.expander("Polytope and samples"):
            scene_controls(store)
            store.show_problem()
        scene = store.scene
    choice = mixing_controls(scene.samples, nonnegative=is_nonnegative(scene.samples))
    mixture = remember("mixture", (scene, choice), lambda: choice.apply(scene.samples))
    return Problem((scene, choice), mixture.data, scene.polytope, mixture)


def chosen_polytope(name: str, rank: int) -> Polytope:
    scene = SceneStore.of_visitor().scene if name == EXPLORE_POLYTOPE else Scene(name, rank)
    return scene.polytope


def _table_problem(loaded: Loaded) -> Problem:
    name = st.selectbox("Polytope", [*NAMES, EXPLORE_POLYTOPE], **kept("fit:polytope"))
    st.session_state.setdefault("fit:rank", 2)
    rank = st.number_input(
        "Rank r", 1, MAX_DIM, disabled=name == EXPLORE_POLYTOPE, **kept("fit:rank")
    )
    shape = chosen_polytope(name, rank)
    if shape.affine_dim < shape.dim:
        options = {"normalize": st.toggle("Scale each sample to sum 1", **kept("fit:normalize"))}
    else:
        options = {"offset": st.toggle("The data has an offset", **kept("fit:offset"))}
    return Problem(
        (loaded, shape, options), loaded.table.values, shape, loaded=loaded, options=options
    )


def _picture_problem(pictures: Pictures, mixed: bool) -> Problem:
    shape = Scene("nonnegative-antisparse", pictures.values.shape[1]).polytope
    if mixed:
        return Problem(pictures, pictures.values, shape, pictures=pictures)
    choice = mixing_controls(pictures.values, nonnegative=True)
    mixture = remember("mixture", (pictures, choice), lambda: choice.apply(pictures.values))
    return Problem((pictures, choice), mixture.data, shape, mixture, pictures)
