import numpy as np
import pytest
from truths import same_rows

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
