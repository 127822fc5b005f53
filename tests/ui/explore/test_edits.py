import numpy as np
import pytest
from truths import same_rows
from visiting import open_page, press

from pmfviz.errors import InputError
from pmfviz.io.scenes import Scene
from pmfviz.ui.common.gestures import Gesture
from pmfviz.ui.explore.edits import edited, handles
from pmfviz.ui.explore.scene_store import SceneStore

CORNERS = Scene(sampler="vertices", n=4)


def test_a_grip_and_its_corner_make_the_same_move():
    found, step = handles(CORNERS.polytope, CORNERS.samples), np.array([0.4, 0.3])
    wanted = CORNERS.polytope.vertices
    wanted[0] += step
    for what in ("vertex", "grip"):
        scene, samples = edited(CORNERS, Gesture("move", what, 0, found[what][0] + step))
        assert same_rows(scene.polytope.vertices, wanted)
        assert scene.polytope.contains(samples).all()


def test_a_sample_in_the_simplex_keeps_its_sum():
    _, samples = edited(Scene("simplex", 3), Gesture("add", "sample", 0, np.array([5.0, 0.1])))
    assert samples[-1].sum() == pytest.approx(1)
    assert samples[-1].min() == pytest.approx(0)


@pytest.mark.parametrize(
    ("scene", "gesture"),
    [
        (Scene(points=((0, 0),)), Gesture("delete", "sample", 0, np.zeros(2))),
        (
            Scene("vertices", rows=((0, 0), (1, 0), (0, 1))),
            Gesture("move", "vertex", 2, np.array([2.0, 0])),
        ),
    ],
)
def test_an_edit_that_leaves_no_scene_changes_nothing(scene, gesture):
    store = SceneStore("a", scene)
    with pytest.raises(InputError):
        store.edit(gesture)
    assert (store.scene, store.history) == (scene, [])


def test_a_shadow_has_no_handles():
    scene = Scene(dim=4)
    assert not handles(scene.polytope, scene.samples)


def test_adding_keeps_the_old_samples_and_is_one_step_of_undo():
    app = press(open_page("explore", CORNERS), "Add 100")
    store = app.session_state["store:explore"]
    assert len(store.scene.samples) == 104
    np.testing.assert_array_equal(store.scene.samples[:4], CORNERS.samples)
    press(app, "Undo")
    assert store.scene == CORNERS


def test_the_simplex_of_four_coordinates_is_dragged_in_three():
    scene = Scene("simplex", 4)
    assert handles(scene.polytope, scene.samples)["sample"].shape == (100, 3)
