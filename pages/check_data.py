"""From a researcher's own file to a verdict that they can question."""

from functools import partial

import streamlit as st

from pmfviz.jobs import preload
from pmfviz.ui.analyse import asking, tasks
from pmfviz.ui.analyse.board import show_omissions
from pmfviz.ui.analyse.diagnosis import show_diagnosis, show_exact_check
from pmfviz.ui.analyse.options import chosen_scene, results_area, uploaded_files
from pmfviz.ui.analyse.uploads import read_upload
from pmfviz.ui.analyse.workspace import Workspace
from pmfviz.ui.common.chrome import explaining
from pmfviz.ui.common.work import work

preload("pmfviz.diagnosis.diagnose")
controls = st.container(horizontal=True, vertical_alignment="center", key="asking")
results = results_area()
with controls:
    files = uploaded_files()
    example = None if files else asking.choose_example()

with results:
    space, found, known = None, None, False
    with explaining():
        space = Workspace.of(read_upload(files) if files else example, is_example=not files)
    if space is None:
        st.stop()
    with explaining():
        with controls:
            known = bool(files) and asking.choose_known(space)
            if known:
                name = asking.choose_source_polytope(space)
            else:
                asked, key = asking.choose_question(space)
        if known:
            show_exact_check(space, chosen_scene(name, space.loaded.table.values.shape[1]))
        else:
            task = partial(tasks.diagnose, space.rest, asked)
            found = work("diagnosis", (space.rest, key), task, "Fitting and judging each model")
        if found:
            show_diagnosis(space, found, asked)
    if not (found or known):
        show_omissions(space)
