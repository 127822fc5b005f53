import pytest
from visiting import open_page

from pmfviz.io import scenes
from pmfviz.io.scenes import Scene
from pmfviz.ui.explore import tasks

LARGE = [Scene("sparse", 5), Scene("inequalities", text="|a| + |b| + |c| + |d| <= 1")]


@pytest.mark.parametrize("scene", LARGE)
def test_the_server_neither_draws_nor_checks_a_large_scene(scene, monkeypatch):
    def forbidden(*arguments, **options):
        raise AssertionError("This belongs in a worker.")

    monkeypatch.setattr(scenes, "sample", forbidden)
    monkeypatch.setattr(tasks, "check_scattering", forbidden)
    assert open_page("explore", scene).success


def test_a_change_of_axes_starts_no_job():
    app = open_page("explore", Scene("sparse", 5))
    job = app.session_state.work["report"].job
    app.selectbox(key="axis:x").set_value("s5").run()
    assert app.session_state["store:explore"].scene.axes == (4, 1, 2)
    assert app.session_state.work["report"].job is job
