"""The pages without a browser: no setting may end in a traceback."""

import subprocess
import sys
from itertools import product

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest
from sweeping import ODD_TEXTS, shows_something, touch_a_control
from truths import ROOT

from pmfviz.geometry.gallery import GALLERY
from pmfviz.geometry.named import NAMES
from pmfviz.io.scenes import Scene
from pmfviz.scattering.samplers import METHODS
from pmfviz.ui.common import live_chart
from pmfviz.ui.explore.scene_store import SceneStore
from pmfviz.ui.learn.lesson import STEPS

PANELS = ["Ellipsoid and certificate", "Edit the samples", "Share and export", "Show the code"]


@pytest.fixture(autouse=True)
def no_empty_picture(monkeypatch):
    empty, to_json = [], live_chart.to_json

    def watched(content):
        empty.extend(f["layout"]["title"] for f in content["figures"] if not shows_something(f))
        return to_json(content)

    monkeypatch.setattr(live_chart, "to_json", watched)
    yield
    assert not empty


def open_page(name, scene=None, **state):
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120)
    if scene:
        state["store:explore"] = SceneStore("explore", scene)
    for key, value in state.items():
        app.session_state[key] = value
    app.run()
    return sound(app if name == "explore" else app.switch_page(f"pages/{name}.py").run())


def sound(app):
    assert not app.exception, app.exception[0].stack_trace
    assert app.success or app.warning or app.info or app.error
    return app


def press(app, label):
    button = next((each for each in app.button if each.label == label and not each.disabled), None)
    return sound(button.click().run()) if button else app


def random_scene(seed):
    rng = np.random.default_rng(seed)
    texts = [*ODD_TEXTS, *GALLERY.values()]
    return Scene(
        shape="inequalities" if seed < len(texts) else NAMES[seed % 5],
        text=texts[seed] if seed < len(texts) else "",
        dim=int(rng.choice([2, 3, 4, 7])),
        sampler=METHODS[rng.integers(5)],
        n=int(rng.choice([1, 2, 3, 60])),
        inflation=float(rng.choice([0.5, 5.0])),
        correlation=float(rng.choice([0.0, 0.99])),
        axes=(2, 0) if seed % 2 else (0, 1, 2),
        cone=True,
    )


@pytest.mark.parametrize("seed", range(36))
def test_random_scenes_on_every_page(seed):
    scene = random_scene(seed)
    app = open_page("explore", scene, panel=PANELS[seed % 4])
    for label in ("Find a rival", "Add 100", "Undo"):
        press(app, label)
    press(open_page("factorize", scene), "Run")
    press(open_page("compare", scene, iterations=100), "Run")
    open_page("unmix", scene)


@pytest.mark.parametrize(
    ("name", "seed"),
    [*product(["explore", "factorize"], range(4)), ("unmix", 0), ("check_data", 0)],
)
def test_controls_at_random(name, seed):
    app, rng, done = open_page(name), np.random.default_rng(seed), []
    for _ in range(12):
        done.append(touch_a_control(app, rng, lambda label: 500 if label == "Samples N" else 5))
        assert not app.run().exception, done


@pytest.mark.parametrize("name", NAMES)
def test_the_highest_dimension(name):
    for sampler, panel in (("uniform", PANELS[0]), ("vertices", PANELS[2])):
        open_page("explore", Scene(name, 20, sampler=sampler), panel=panel)


@pytest.mark.parametrize("form", ["Inequalities", "Halfspaces", "Vertices", "File"])
def test_each_editor_opens_on_good_and_bad_polytopes(form):
    assert open_page("explore", Scene("vertices", rows=((0, 0), (1, 0), (0, 1))), form=form).success
    assert open_page("explore", Scene("inequalities", text="x >= 0"), form=form).error


def test_mend_and_undo():
    app = open_page("explore", Scene(sampler="uniform"))
    assert press(app, "Mend it").success
    assert press(app, "Undo").warning


@pytest.mark.parametrize(
    ("number", "key", "value"),
    [
        (1, "angle", 0),
        (6, "t", "√2 − 1"),
        (7, "a", "0.75"),
        (8, "turn", 60),
        (9, "n", 1000),
        (10, "snr", 25),
    ],
)
def test_challenges_start_open_and_can_be_solved(number, key, value):
    step = f"{number}. {STEPS[number - 1].title}"
    assert not open_page("learn", step=step).success
    assert open_page("learn", step=step, **{f"l:{key}": value}).success


@pytest.mark.parametrize(
    ("number", "name", "what", "index", "place"),
    [
        (2, "forms", "vertex", 3, [0, 0]),
        (3, "john", "vertex", 3, [-1.1, 0.7]),
        (4, "scatter", "sample", 7, [1.2, -0.6]),
        (5, "polar", "sample", 0, [-0.5, 0]),
    ],
)
def test_dragging_challenges(number, name, what, index, place):
    app = open_page("learn", step=f"{number}. {STEPS[number - 1].title}")
    assert not app.success
    edit = {"action": "move", "what": what, "index": index, "at": place, "gesture": 1, "done": True}
    app.session_state[f"store:{name}"].edit(edit)
    assert sound(app.run()).success


def test_explore_loads_neither_torch_nor_cvxpy():
    script = f"""
import sys
from streamlit.testing.v1 import AppTest
app = AppTest.from_file({str(ROOT / "app.py")!r}, default_timeout=60).run()
app.number_input(key="explore:dim").set_value(3).run()
assert app.success and not app.exception
print([name for name in ("torch", "cvxpy", "sklearn") if name in sys.modules])
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout.strip() == "[]", result.stderr
