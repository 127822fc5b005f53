import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import plotly.graph_objects as go
import pytest

import pmfviz as pv
from pmfviz.io.scenes import Scene, as_rows
from pmfviz.io.snippets import scene_code

# Written by format 1, with the samples they stood for. They must open so in every release.
STORED = json.loads((Path(__file__).parent / "stored" / "scenes-1.json").read_text())


@pytest.mark.parametrize("stored", STORED, ids=lambda stored: stored["title"])
def test_stored_scenes_open_whole(stored):
    for scene in (Scene.from_link(stored["link"]), Scene.from_json(stored["file"])):
        np.testing.assert_allclose(scene.samples, stored["samples"], atol=1e-8)


@pytest.mark.parametrize("stored", STORED, ids=lambda stored: stored["title"])
def test_the_code_reproduces_the_scene(stored, monkeypatch, capsys):
    shown, names = [], {}
    monkeypatch.setattr(go.Figure, "show", lambda figure: shown.append(figure))
    scene = Scene.from_link(stored["link"])
    exec(scene_code(scene), names)
    np.testing.assert_array_equal(names["S"], scene.samples)
    assert [figure.layout.title.text for figure in shown] == ["Sample domain", "Polar domain"]
    promise = pv.guarantee(pv.check_scattering(scene.samples, scene.polytope), scene.polytope)
    assert capsys.readouterr().out.startswith(promise.headline)


def test_a_large_scene_needs_a_file():
    scene = Scene(points=as_rows(np.random.default_rng(0).random((2000, 2))))
    assert scene.to_link() is None
    assert Scene.from_json(scene.to_json()) == scene


@pytest.mark.parametrize("token", ["", "é", Scene().to_link()[:-9], "A" * 9000])
def test_bad_links_give_a_message(token):
    with pytest.raises(pv.InputError, match="link"):
        Scene.from_link(token)


@pytest.mark.parametrize(
    "change", [{"version": 3}, {"n": 10**9}, {"points": [[1], [2, 3]]}, {"shape": []}, {"axes": 1}]
)
def test_bad_files_give_a_message(change):
    with pytest.raises(pv.InputError, match="scene"):
        Scene.from_json(json.dumps(json.loads(Scene().to_json()) | change))


def test_a_stored_scene_keeps_its_meaning_when_it_is_saved_again():
    for stored in STORED:
        again = Scene.from_link(Scene.from_link(stored["link"]).to_link())
        np.testing.assert_allclose(again.samples, stored["samples"], atol=1e-8)


def test_a_changed_scene_keeps_its_polytope_until_that_changes():
    scene = Scene("inequalities", text="|x| + |y| <= 1")
    built = scene.polytope
    assert replace(scene, seed=1).polytope is built
    assert len(replace(scene, text="|x| <= 1").polytope.vertices) == 2
    assert Scene("inequalities", text=scene.text).polytope is not built


def test_too_many_samples_name_the_cause():
    with pytest.raises(pv.LimitError, match="scattered sampler needs 20,971,520"):
        _ = Scene(dim=20).samples
    with pytest.raises(pv.LimitError, match="fewer"):
        _ = Scene(dim=20, sampler="uniform", n=10**6).samples
