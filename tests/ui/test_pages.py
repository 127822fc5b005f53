"""Every page under odd settings: an error may show only where the library refuses the scene."""

import subprocess
import sys
from itertools import product

import numpy as np
import pytest
from sweeping import ODD_TEXTS, touch_a_control
from truths import ROOT
from visiting import button, errors, finding, open_page, press, sound, visit

import pmfviz as pv
from pmfviz.geometry.named import NAMES
from pmfviz.io.scenes import Scene
from pmfviz.scattering.samplers import METHODS

PAGES = sorted(path.stem for path in (ROOT / "pages").glob("*.py"))
PANELS = ["Ellipsoid and certificate", "Edit the samples", "Share and export", "Show the code"]
TEXTS = [*ODD_TEXTS, *pv.GALLERY.values()]
FEW_ITERATIONS = {"compare:From Explore:iterations": 100}


def random_scene(seed):
    rng = np.random.default_rng(seed)
    return Scene(
        shape="inequalities" if seed < len(TEXTS) else NAMES[seed % 5],
        text=TEXTS[seed] if seed < len(TEXTS) else "",
        dim=int(rng.choice([2, 3, 4, 7])),
        sampler=METHODS[rng.integers(5)],
        n=int(rng.choice([1, 2, 3, 60])),
        inflation=float(rng.choice([0.5, 5.0])),
        correlation=float(rng.choice([0.0, 0.99])),
        axes=(2, 0) if seed % 2 else (0, 1, 2),
        cone=True,
    )


def refusal(scene):
    """Why the library has no samples for the scene, if so."""
    try:
        scene.samples  # noqa: B018
    except pv.InputError as error:
        return " ".join(str(error).split())
    return None


def can_be_unmixed(scene):
    if refusal(scene):
        return False
    rank, samples = scene.polytope.dim, scene.samples
    return len(samples) > rank == np.linalg.matrix_rank(samples / (np.abs(samples).max(0) + 1e-300))


@pytest.mark.parametrize("seed", range(36))
def test_explore_gives_the_librarys_verdict(seed):
    scene = random_scene(seed)
    app = visit("explore", scene, panel=PANELS[seed % 4])
    if message := refusal(scene):
        assert errors(app) == [message]
        assert not app.success
        return
    report = pv.check_scattering(scene.samples, scene.polytope)
    verdict = pv.guarantee(report, scene.polytope).verdict
    assert bool(sound(app).success) == (verdict == "holds")
    before = finding(app)
    assert button(app, "Find a rival").disabled == (verdict != "fails")
    if verdict == "fails" and can_be_unmixed(scene):
        press(app, "Find a rival")
    press(app, "Add 100")
    assert len(app.session_state["store:explore"].scene.samples) == len(scene.samples) + 100
    assert finding(press(app, "Undo")) == before


@pytest.mark.parametrize(("name", "seed"), [*product(["factorize", "compare"], range(36))])
def test_random_scenes_are_unmixed_or_refused_for_a_reason(name, seed, figures):
    scene = random_scene(seed)
    app = visit(name, scene, **FEW_ITERATIONS)
    if message := refusal(scene):
        assert errors(app) == [message]
    elif can_be_unmixed(scene):
        figures.clear()
        assert "dB" in finding(press(app, "Run")) or app.success
        assert figures
    elif not errors(app):
        button(app, "Run").click().run()
        assert errors(app) or not app.info


@pytest.mark.parametrize("seed", range(36))
def test_unmix_takes_explores_scene_or_says_why_not(seed):
    scene = random_scene(seed)
    app = visit("unmix", scene, **{"hand:case": "The scene on Explore"})
    if can_be_unmixed(scene):
        sound(app)
    else:
        assert errors(app) or app.info or app.warning


@pytest.mark.parametrize("name", ["learn", "unmix", "check_data"])
def test_a_bad_scene_on_explore_spoils_no_other_page(name):
    open_page(name, Scene("inequalities", text="x >= 0"))


@pytest.mark.parametrize(("name", "seed"), [*product(PAGES, range(3))])
def test_controls_at_random(name, seed):
    app, rng, done = open_page(name, **FEW_ITERATIONS), np.random.default_rng(seed), []
    for _ in range(12):
        done.append(touch_a_control(app, rng, lambda label: 500 if label == "Samples N" else 5))
        shown, scene = errors(app.run()), app.session_state["store:explore"].scene
        typed = done[-1][0] == "text_area"
        hopeless = refusal(scene) if name == "explore" else not can_be_unmixed(scene)
        assert not shown or typed or hopeless, done


@pytest.mark.parametrize("name", NAMES)
def test_the_highest_dimension(name):
    for sampler, panel in (("uniform", PANELS[0]), ("vertices", PANELS[2])):
        scene = Scene(name, 20, sampler=sampler)
        message = refusal(scene)
        assert errors(visit("explore", scene, panel=panel)) == ([message] if message else [])


@pytest.mark.parametrize("form", ["Inequalities", "Halfspaces", "Vertices", "File"])
def test_each_editor_opens_on_good_and_bad_polytopes(form):
    assert open_page("explore", Scene("vertices", rows=((0, 0), (1, 0), (0, 1))), form=form).success
    unbounded = Scene("inequalities", text="x >= 0")
    assert errors(visit("explore", unbounded, form=form)) == [refusal(unbounded)]


def test_mend_and_undo():
    app = open_page("explore", Scene(sampler="uniform"))
    assert press(app, "Mend it").success
    assert press(app, "Undo").warning


def test_the_helpers_can_fail():
    with pytest.raises(AssertionError):
        open_page("explore", Scene("inequalities", text="x >= 0"))
    for label in ("No such button", "Undo"):
        with pytest.raises(AssertionError):
            press(open_page("explore"), label)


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
