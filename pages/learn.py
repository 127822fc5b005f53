"""A guided lesson, the paper's figures, and a map of where recovery succeeds."""

import streamlit as st

from pmfviz.jobs import preload
from pmfviz.ui.common.chrome import explaining, kept
from pmfviz.ui.learn.lesson import STEPS
from pmfviz.ui.learn.paper_figures import show_paper_figure
from pmfviz.ui.learn.plays import CHALLENGE
from pmfviz.ui.learn.recovery import show_recovery_map

EXTRAS = {"The paper's figures": show_paper_figure, "Recovery map": show_recovery_map}
TITLES = [f"{number}. {step.title}" for number, step in enumerate(STEPS, start=1)] + [*EXTRAS]


def go(steps: int) -> None:
    target = TITLES.index(st.session_state.step) + steps
    st.session_state.step = TITLES[min(max(target, 0), len(TITLES) - 1)]


preload("pmfviz.factorization.fit")
with st.container(horizontal=True, vertical_alignment="center"):
    title = st.selectbox(
        "Step", TITLES, label_visibility="collapsed", width=380, bind="query-params", **kept("step")
    )
    index = TITLES.index(title)
    # A clicker sends these keys. page.js finds the buttons by them, wherever the focus is.
    for label, key, steps in (("Back", "PageUp", -1), ("Next", "PageDown", 1)):
        exists = 0 <= index + steps < len(TITLES)
        st.button(label, key, on_click=go, args=(steps,), disabled=not exists, shortcut=key)

with explaining():
    if title in EXTRAS:
        EXTRAS[title]()
    else:
        step = STEPS[index]
        words, figure = st.columns([4, 7], gap="medium")
        words.subheader(step.title, anchor=False)
        words.markdown(step.text)
        challenge, aside = words.container(key=CHALLENGE), words.container()
        with figure:
            solved = step.play.show(f"step-{index + 1}", step.challenge_line, aside)
        with challenge:
            step.challenge_line(solved).show_boxed()
