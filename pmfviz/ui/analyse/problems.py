"""What the Factorize page is asked to factorize. The controls stand in the sidebar."""

from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from pmfviz.arrays import Array, is_nonnegative
from pmfviz.diagnosis.words import counted
from pmfviz.factorization.result import Factorization
from pmfviz.geometry.named import NAMES
from pmfviz.geometry.polytope import Polytope
from pmfviz.io.pictures import Pictures, photographs, read_pictures
from pmfviz.io.scenes import MAX_DIM, MAX_SEED, Scene
from pmfviz.simulation.mixing import Mixture
from pmfviz.ui.analyse.mixtures import mixing_controls
from pmfviz.ui.analyse.options import (
    EXPLORE_POLYTOPE,
    POLYTOPES,
    choose_nonnegative,
    chosen_scene,
    ranks_for,
    uploaded_files,
)
from pmfviz.ui.analyse.uploads import hold_files, read_upload
from pmfviz.ui.analyse.workspace import Workspace
from pmfviz.ui.common.chrome import kept, remember
from pmfviz.ui.explore.scene_controls import scene_controls
from pmfviz.ui.explore.scene_store import SceneStore
from pmfviz.ui.explore.verdicts import drawn, geometry_of

FROM_EXPLORE, PHOTOGRAPHS, OWN_PICTURES, TABLE, EXAMPLE = SOURCES = (
    "Samples from Explore",
    "Two photographs",
    "Your pictures",
    "Your data file",
    "The example from Check data",
)
_DET_MAX, *_PUBLISHED = "det-max", "projected-ascent", "alternating"
_LONG_SEARCH = 24  # rounds


@dataclass(frozen=True, eq=False)
class Problem:
    """Observations, with the `truth` if it is known. `origin` changes whenever they do.

    `options` are those of `factorize` that differ from its defaults.
    """

    origin: Any
    description: str
    data: Array
    polytope: Polytope
    truth: Mixture | None = None
    pictures: Pictures | None = None
    space: Workspace | None = None
    options: dict[str, Any] = field(default_factory=dict)

    @property
    def caption(self) -> str:
        """All that the result depends on, for an audience that does not see the sidebar."""
        words = {
            "method": "{}",
            "seed": "seed {}",
            "rounds": "a longer search",
            "offset": "an offset",
            "normalize": "normalized",
            "nonnegative": "nonnegative profiles"
            if self.options.get("nonnegative")
            else "any sign",
        }
        chosen = [words[name].format(value) for name, value in self.options.items()]
        return "; ".join([self.description, *chosen]) + "."

    @property
    def diagnosed_fit(self) -> Factorization | None:
        """The fit that Check data has made with these very settings, if it has."""
        diagnosis = self.space.diagnosis if self.space else None
        for each in diagnosis.ranks if diagnosis else ():
            given = _given({name: each.settings.get(name) for name in _MODEL_OPTIONS})
            if given == self.options and _same(each.polytope, self.polytope):
                return each.fit
        return None


_MODEL_OPTIONS = "offset", "normalize", "nonnegative"


def choose_problem() -> Problem | None:
    """None while a file is awaited."""
    offered = SOURCES if Workspace.held(is_example=True) else SOURCES[:-1]
    source = st.sidebar.selectbox("What to factorize", offered, **kept("source"))
    if source in (TABLE, EXAMPLE):
        space = Workspace.held(is_example=True) if source == EXAMPLE else _uploaded()
        with st.sidebar:
            return _table_problem(space) if space else None
    problem = _scene_problem() if source == FROM_EXPLORE else _picture_problem(source)
    if problem is None:
        return None
    with st.sidebar:
        options = _choose_search(lambda name, default: kept(f"factorize:{name}"), _PUBLISHED)
    return replace(problem, options=options)


def go_to_factorize(space: Workspace) -> None:
    """With the settings of the model that is shown."""
    space.choices = {name: v for name, v in space.choices.items() if not name.startswith("fit ")}
    st.session_state.source = EXAMPLE if space.is_example else TABLE
    st.switch_page("pages/factorize.py")


def _uploaded() -> Workspace | None:
    with st.sidebar:
        files = uploaded_files()
    return Workspace.of(read_upload(files)) if files else None


def _scene_problem() -> Problem:
    """Explore's samples, mixed; nonnegative ones by a nonnegative matrix."""
    store = SceneStore.of_visitor()
    with st.sidebar.expander("Change the scene on Explore"):
        scene_controls(store)
        store.show_problem()
    scene = store.scene
    samples, shape = drawn(scene), scene.polytope
    with st.sidebar:
        choice = mixing_controls(samples, nonnegative=is_nonnegative(samples))
    origin = geometry_of(scene), choice
    mixture = remember("mixture", origin, lambda: choice.apply(samples))
    sources = f"Explore's {counted(len(samples), 'sample')} in {shape.name}, r = {shape.dim}"
    description = f"{sources}; {choice.describe(shape.dim)}"
    return Problem(origin, description, mixture.data, shape, mixture)


def _picture_problem(source: str) -> Problem | None:
    with st.sidebar:
        if source == PHOTOGRAPHS:
            pictures, mixed = remember("pictures", source, photographs), False
        else:
            files = hold_files("pictures", "Two to six pictures", many=True)
            mixed = st.toggle("They are mixtures already", **kept("mixed already"))
            if len(files) < 2:
                return None
            pictures = remember("pictures", files, lambda: read_pictures(files))
        count = pictures.values.shape[1]
        shape = Scene("nonnegative-antisparse", count).polytope
        if mixed:
            return Problem(
                pictures, f"{count} mixed pictures", pictures.values, shape, None, pictures
            )
        choice = mixing_controls(pictures.values, nonnegative=True, page="pictures")
    mixture = remember("mixture", (pictures, choice), lambda: choice.apply(pictures.values))
    description = f"{count} pictures; {choice.describe(count)}"
    return Problem((pictures, choice), description, mixture.data, shape, mixture, pictures)


def _table_problem(space: Workspace) -> Problem:
    """The settings start as those of the table's diagnosis, if it has had one."""
    if (found := space.found) and found.model:
        name = found.polytope if found.polytope in NAMES else EXPLORE_POLYTOPE
        start = {"polytope": name, "rank": found.rank}
        start |= {"offset": found.offset, "normalize": found.normalize}
        space.choices = {f"fit {name}": value for name, value in start.items()} | space.choices

    def bound(name: str, default: Any) -> dict[str, Any]:
        return space.bound(f"fit {name}", default)

    table = space.rest
    name = st.selectbox("Polytope", POLYTOPES, **bound("polytope", POLYTOPES[0]))
    ranks, own_rank = ranks_for(name, MAX_DIM), name == EXPLORE_POLYTOPE
    rank = st.number_input(
        "Rank", ranks[0], ranks[-1], disabled=own_rank, **space.bound("fit rank", 2, ranks)
    )
    scene = chosen_scene(name, rank)
    shape, model, search = scene.polytope, st.container(), st.container()
    with search:
        # The published iterations need every value, and weigh all alike.
        plain_table = table.sigma is None and not space.has_gaps
        options = _choose_search(bound, _PUBLISHED if plain_table else [])
    with model:
        if shape.affine_dim < shape.dim:
            options["normalize"] = st.toggle(
                "Normalize: brightness varies", **bound("normalize", False)
            )
        elif "method" not in options:
            options["offset"] = st.toggle("The data has an offset", **bound("offset", False))
        if "method" not in options:
            options["nonnegative"] = choose_nonnegative(space)
    description = f"{space.title} in {shape.name}, r = {shape.dim}"
    if table.sigma is not None:
        description += "; weighted by the uncertainties"
    origin = table, geometry_of(scene)
    return Problem(origin, description, table.values, shape, space=space, options=_given(options))


def _choose_search(bound: Any, other_methods: list[str]) -> dict[str, Any]:
    hint = "The published iterations take 10,000 steps, and neither gaps nor uncertainties."
    method = st.selectbox(
        "Method", [_DET_MAX, *other_methods], help=hint, **bound("method", _DET_MAX)
    )
    if method != _DET_MAX:
        return {"method": method}
    seed = st.number_input("Seed of the search", 0, MAX_SEED, **bound("seed", 0))
    longer = st.toggle("A longer search", **bound("longer", False))
    return _given({"seed": seed, "rounds": _LONG_SEARCH if longer else None})


def _given(options: dict[str, Any]) -> dict[str, Any]:
    """Without the defaults. For `nonnegative` alone, False is a choice."""
    return {
        name: value
        for name, value in options.items()
        if value or (name == "nonnegative" and value is False)
    }


def _same(first: Polytope, second: Polytope) -> bool:
    """A polytope that comes back from a job is a copy."""
    if (first.name, first.dim) != (second.name, second.dim):
        return False
    return first.name in NAMES or first.vertices.tolist() == second.vertices.tolist()
