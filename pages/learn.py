"""A guided lesson, the paper's figures, and a map of where recovery succeeds."""

import streamlit as st

from pmfviz.ui.chrome import explaining, headline, kept, presentation_button
from pmfviz.ui.lesson import STEPS
from pmfviz.ui.paper_figures import show_paper_figure
from pmfviz.ui.recovery import show_recovery_map

EXTRAS = {"The paper's figures": show_paper_figure, "Recovery map": show_recovery_map}
TITLES = [f"{number}\\. {step.title}" for number, step in enumerate(STEPS, start=1)] + [*EXTRAS]

title = st.sidebar.radio("Lesson", TITLES, **kept("step"))
index = TITLES.index(title)
with st.container(horizontal=True, vertical_alignment="center"):
    st.markdown(f"**{title}**", width="stretch")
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
        st.markdown(step.text)
        challenge = st.container()
        solved = step.play()
        with challenge:
            headline(
                solved or None, *(("Solved.", step.answer) if solved else ("Try:", step.challenge))
            )


figure_and_challenge()
