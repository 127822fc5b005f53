"""A guided lesson, the paper's figures, and a map of where recovery succeeds."""

from functools import partial

import streamlit as st

from pmfviz.ui.common.chrome import explaining, headline, kept
from pmfviz.ui.learn.lesson import STEPS
from pmfviz.ui.learn.paper_figures import show_paper_figure
from pmfviz.ui.learn.recovery import show_recovery_map

EXTRAS = {"The paper's figures": show_paper_figure, "Recovery map": show_recovery_map}
TITLES = [f"{number}. {step.title}" for number, step in enumerate(STEPS, start=1)] + [*EXTRAS]

with st.container(horizontal=True, vertical_alignment="center"):
    title = st.selectbox(
        "Step", TITLES, label_visibility="collapsed", width=380, bind="query-params", **kept("step")
    )
    index = TITLES.index(title)
    # These are the keys that a presenter's clicker sends.
    for label, key, target in (("Back", "PageUp", index - 1), ("Next", "PageDown", index + 1)):
        move = {"step": TITLES[target % len(TITLES)]}
        go, exists = partial(st.session_state.update, move), 0 <= target < len(TITLES)
        st.button(label, on_click=go, disabled=not exists, shortcut=key)


@st.fragment
def figure_and_challenge() -> None:
    with explaining():
        if title in EXTRAS:
            EXTRAS[title]()
            return
        step = STEPS[index]
        words, figure = st.columns([4, 7], gap="medium")
        words.subheader(step.title, anchor=False)
        words.markdown(step.text)
        with figure:
            solved = step.play()
        with words:
            if solved:
                headline(True, "Solved.", step.answer)
            else:
                headline(None, "Your turn.", step.challenge)


figure_and_challenge()
