"""A guided lesson, the paper's figures, and a map of where recovery succeeds."""

import streamlit as st

from pmfviz.ui.chrome import explaining, headline, kept, presentation_button
from pmfviz.ui.lesson import STEPS
from pmfviz.ui.navigation import enter_page
from pmfviz.ui.paper_figures import show_paper_figure
from pmfviz.ui.recovery import show_recovery_map

EXTRAS = {"The paper's figures": show_paper_figure, "Recovery map": show_recovery_map}
TITLES = [f"{number}. {step.title}" for number, step in enumerate(STEPS, start=1)] + [*EXTRAS]

enter_page()
with st.container(horizontal=True, vertical_alignment="center"):
    title = st.selectbox("Step", TITLES, label_visibility="collapsed", width=380, **kept("step"))
    index = TITLES.index(title)
    for label, target in (("Back", index - 1), ("Next", index + 1)):
        move = {"step": TITLES[target % len(TITLES)]}
        exists = 0 <= target < len(TITLES)
        st.button(label, on_click=st.session_state.update, args=(move,), disabled=not exists)
    presentation_button()


@st.fragment
def figure_and_challenge() -> None:
    with explaining():
        if title in EXTRAS:
            EXTRAS[title]()
            return
        step = STEPS[index]
        words, figure = st.columns([3, 7], gap="medium")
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
