from visiting import finding, open_page, press, sound

import pmfviz as pv
from pmfviz.io.scenes import Scene, as_rows
from pmfviz.simulation.by_hand import Hand, Puzzle
from pmfviz.ui.learn.unmixing import FROM_EXPLORE


def setting(app, hand):
    for slider, value in zip(app.slider, hand, strict=True):
        slider.set_value(float(value))
    return sound(app.run())


def solution(scene):
    return Puzzle.of(scene.samples, scene.polytope, 0).solution


def test_explores_scene_plays_no_part_unless_it_is_chosen():
    app = open_page("unmix", Scene(sampler="uniform", n=15))
    assert setting(app, solution(Scene())).success
    assert not press(app, "Start again").success


def test_a_rival_gets_no_tick():
    scene = Scene(points=as_rows(0.5 * pv.polytope("sparse", 2).vertices))
    app = open_page("unmix", scene, **{"hand:case": FROM_EXPLORE})
    turn, shear, wide, tall = solution(scene)
    setting(app, Hand(turn + 45, shear, 1.2 * wide, 1.2 * tall))
    assert app.warning
    assert "rival" in finding(app)
