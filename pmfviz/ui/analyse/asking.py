"""What Check data is asked: about which table, and with what given."""

from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from pmfviz.diagnosis.result import MAX_DIAGNOSED_RANK
from pmfviz.io.tables.table import Table, numbered_features
from pmfviz.simulation.examples import EXAMPLES, example
from pmfviz.simulation.landscape import WAVELENGTHS, landscape
from pmfviz.ui.analyse.options import (
    EXPLORE_POLYTOPE,
    FIND,
    POLYTOPES,
    choose_briefly,
    choose_nonnegative,
    chosen_scene,
    ranks_for,
)
from pmfviz.ui.analyse.uploads import Loaded
from pmfviz.ui.analyse.workspace import EXAMPLE_FILE, Workspace
from pmfviz.ui.common.chrome import kept, remember
from pmfviz.ui.explore.verdicts import geometry_of

LANDSCAPE = "A landscape in 60 colours"


def choose_example() -> Loaded:
    title = st.selectbox(
        "Example",
        [LANDSCAPE, *EXAMPLES],
        format_func="Example: {}".format,
        label_visibility="collapsed",
        width=300,
        **kept("example"),
    )
    return remember("example", title, partial(_load_example, title))


def choose_known(space: Workspace) -> bool:
    hint = "The rows are the sources themselves, not mixtures: check them exactly."
    return st.toggle("Known sources", help=hint, **space.bound("known", False))


def choose_source_polytope(space: Workspace) -> str:
    return choose_briefly(space, "Polytope", POLYTOPES, "known polytope", 280)


def choose_question(space: Workspace) -> tuple[dict[str, Any], object]:
    """Arguments for `diagnose`, and a key that stays equal as long as they do."""
    name = choose_briefly(space, "Polytope", [FIND, *POLYTOPES], "polytope", 190)
    scene = chosen_scene(name, 0) if name == EXPLORE_POLYTOPE else None
    ranks = [scene.polytope.dim] if scene else [FIND, *ranks_for(name, MAX_DIAGNOSED_RANK)]
    rank = choose_briefly(space, "Rank", ranks, "rank", 140)
    asked = {
        "rank": None if rank == FIND else rank,
        "polytope": None if name == FIND else name,
        "nonnegative": choose_nonnegative(space, brief=True),
    }
    if scene is None:
        return asked, asked
    return asked | {"polytope": scene.polytope}, (asked, geometry_of(scene))


def _load_example(title: str) -> Loaded:
    if title != LANDSCAPE:
        values = example(title)
        table = Table(values, tuple(numbered_features(values.shape[1])))
    else:
        cube = landscape()
        values = cube.reshape(-1, len(WAVELENGTHS))
        table = Table(
            values,
            tuple(f"{nm:g} nm" for nm in WAVELENGTHS),
            pixels=np.arange(len(values)).reshape(cube.shape[:2]),
            axis=WAVELENGTHS,
            axis_name="wavelength, nm",
        )
    return Loaded(EXAMPLE_FILE, table, {}, title)
