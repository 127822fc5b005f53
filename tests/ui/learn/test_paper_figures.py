from visiting import open_page

from pmfviz.ui.learn.paper_figures import FIGURES


def test_each_figure_is_a_screen_of_its_own(figures):
    screens = set()
    for title in FIGURES:
        app = open_page("learn", step="1. Mixing")
        figures.clear()
        app.session_state["step"], app.session_state["figure"] = "The paper's figures", title
        assert not app.run().exception
        screens.add(repr(figures))
    assert len(screens) == len(FIGURES)
