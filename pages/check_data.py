"""From a researcher's own file to a verdict."""

from functools import partial

import streamlit as st

import pmfviz as pv
from pmfviz.diagnosis.result import MAX_DIAGNOSED_RANK
from pmfviz.geometry.named import NAMES
from pmfviz.io.tables.read import Table, numbered_features
from pmfviz.simulation.examples import EXAMPLES, example
from pmfviz.ui.analyse.diagnosis import show_diagnosis, show_exact_check
from pmfviz.ui.analyse.problems import EXPLORE_POLYTOPE, chosen_polytope
from pmfviz.ui.analyse.uploads import Loaded, read_upload, table_upload
from pmfviz.ui.common.chrome import explaining, kept, progress_bar, remember
from pmfviz.ui.common.navigation import load_solver

FIND = "find out"


def load_example(title: str) -> Loaded:
    values = example(title)
    return Loaded(title, Table(values, tuple(numbered_features(values.shape[1]))), {})


def diagnose(loaded: Loaded, asked: dict) -> "pv.Diagnosis":
    with progress_bar("Fitting each polytope and testing the best") as advance:
        advance(0)
        return pv.diagnose(loaded.table.values, **asked, names=loaded.table.names, progress=advance)


with explaining():
    with st.sidebar:
        upload = read_upload(files) if (files := table_upload()) else None
        title = (
            None
            if upload
            else st.selectbox("Or try an example", EXAMPLES, index=None, **kept("try"))
        )
        known = not title and st.toggle("These are known sources", **kept("known"))
        if known:
            name = st.selectbox("Polytope", [*NAMES, EXPLORE_POLYTOPE], **kept("known:polytope"))
        else:
            name = st.selectbox(
                "Polytope", [FIND, *NAMES, EXPLORE_POLYTOPE], **kept("check:polytope")
            )
            ranks: list[str | int] = [FIND, *range(1, MAX_DIAGNOSED_RANK + 1)]
            rank = st.selectbox("Rank", ranks, **kept("check:rank"))
    loaded = upload or (remember("example", title, partial(load_example, title)) if title else None)
    if loaded is None:
        st.info(
            "**Will PMF work on your data, at what rank, and in which polytope?** Upload a table "
            "in the sidebar, one sample a row, or try an example. It stays in your own session."
        )
    elif known:
        show_exact_check(loaded, chosen_polytope(name, loaded.table.values.shape[1]))
    else:
        shape = chosen_polytope(name, 0) if name == EXPLORE_POLYTOPE else name
        asked = {
            "rank": None if rank == FIND else rank,
            "polytope": None if name == FIND else shape,
        }
        found = remember("diagnosis", (loaded, asked), partial(diagnose, loaded, asked))
        show_diagnosis(found, loaded, asked, example=upload is None)
load_solver()
